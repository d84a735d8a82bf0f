package auth

import (
	"strings"
	"testing"
)

func TestSanitizeName(t *testing.T) {
	t.Parallel()
	for name, expected := range map[string]string{
		"the  web\npage":         "the web page",
		"Clau\u200bde\u202e\xff": "Clau de",
		"\u200b\u00a0":           "",
		strings.Repeat("é", 60):  strings.Repeat("é", 60),
		strings.Repeat("é", 61):  strings.Repeat("é", 60) + "…",
	} {
		actual := SanitizeName(name)
		if actual != expected {
			t.Errorf("SanitizeName(%q) = %q, expected %q", name, actual, expected)
		}
	}
}
