package config

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
)

func TestInvalidSettingErrorIsOneLineWithoutTheValue(t *testing.T) {
	for name, value := range map[string]string{
		"PORT":                  "http",
		"PORTHOLE_LISTEN":       "0.0.0.0",
		"PORTHOLE_RATE_LIMIT":   "-1",
		"PORTHOLE_METRICS_ADDR": ":3001",
		"PORTHOLE_LOG_LEVEL":    "loud",
		"PORTHOLE_SECRET_KEY":   "hunter2",
		"PORTHOLE_DATA_DIR":     os.DevNull + "/x",
	} {
		_, err := Parse(map[string]string{"PORTHOLE_DATA_DIR": t.TempDir(), name: value})
		message := fmt.Sprint(err)
		if !strings.Contains(message, name) || strings.Contains(message, "\n") || strings.Contains(message, "hunter2") {
			t.Errorf("%s=%s: got %v", name, value, err)
		}
	}
}

func TestDotEnvAcceptsCommonEncodings(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv("PORT", "4000")
	for _, text := range []string{
		"PORT=5000\nPORTHOLE_APPS=a,b\n",
		"\uFEFFPORTHOLE_APPS=a,b\r\nPORT=5000\r\n",
		"# apps\rPORTHOLE_APPS=a,b\r",
		"# apps\n\nexport PORTHOLE_APPS = \"A, b\" # two\nPORT=5000",
	} {
		if err := os.WriteFile(".env", []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		env, err := Environment()
		if err != nil {
			t.Fatal(err)
		}
		env["PORTHOLE_DATA_DIR"] = t.TempDir()
		c, err := Parse(env)
		if err != nil || c.Port != 4000 || !slices.Equal(c.Apps, []string{"a", "b"}) {
			t.Errorf("%q: got port %d, apps %q, %v", text, c.Port, c.Apps, err)
		}
	}
}

func TestDotEnvErrorDoesNotQuoteTheFile(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile(".env", []byte("not a setting!\nSECRET=hunter2\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := Environment(); err == nil || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("got %v", err)
	}
}

func TestPublicURL(t *testing.T) {
	for value, expected := range map[string]string{
		"https://Porthole.Example.com:443/": "https://porthole.example.com",
		"https://example.com:8443/mcp":      "https://example.com:8443",
		"http://localhost:3001":             "http://localhost:3001",
		"http://example.com":                "",
		"example.com":                       "",
		"https://example.com/porthole":      "",
		"https://me@example.com":            "",
	} {
		if got, _ := parsePublicURL(value); got != expected {
			t.Errorf("%s: got %q, expected %q", value, got, expected)
		}
	}
}
