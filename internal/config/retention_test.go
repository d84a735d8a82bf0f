package config

import (
	"strings"
	"testing"
)

func TestRetention(t *testing.T) {
	parse := func(value string) (Config, error) {
		return Parse(map[string]string{"PORTHOLE_DATA_DIR": t.TempDir(), "PORTHOLE_RETENTION": value})
	}
	for value, hours := range map[string]float64{"90d": 2160, "90 Days": 2160, "720h": 720, "99999d": 2399976} {
		if c, err := parse(value); err != nil || c.Retention.Hours() != hours {
			t.Errorf("%q: got %v, %v", value, c.Retention, err)
		}
	}
	for _, value := range []string{"90", "6m", "6M", "0", "0d", "-1d", "1.5d", "1,000d", "1y", "999999d", "forever"} {
		if _, err := parse(value); err == nil || !strings.Contains(err.Error(), "PORTHOLE_RETENTION") {
			t.Errorf("%q: got %v", value, err)
		}
	}
}
