package plot

import (
	"slices"
	"testing"
)

func TestOptionKeepsQuotesInSeriesNames(t *testing.T) {
	expected := []string{`it's`, `"quoted"`, `\'`, `\"`, `\u0027`, `','`}
	var series []map[string]string
	for _, name := range expected {
		series = append(series, map[string]string{"name": name})
	}
	option, err := encodeOption(map[string]any{"series": series})
	if err != nil {
		t.Fatal(err)
	}
	actual, err := option.SeriesNames()
	if err != nil || !slices.Equal(actual, expected) {
		t.Errorf("%s has the series %q, %v; expected %q", option, actual, err, expected)
	}
}
