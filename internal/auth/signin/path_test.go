package signin

import "testing"

func TestSanitizeNextPath(t *testing.T) {
	for _, next := range []string{
		"/", "/?tool=add_note", "/card/notes/a-B_1", "/admin/audit.csv", "/account/",
		"/oauth/authorize?client_id=https%3A%2F%2Fexample.com%2Fc.json&redirect_uri=http://localhost:1/cb&scope=a+b",
	} {
		if got := sanitizeNextPath(next); got != next {
			t.Errorf("%q became %q", next, got)
		}
	}
	for _, next := range []string{
		"", "?a", "card", "https://example.com", "javascript:1", "//example.com", `/\example.com`, "/\t/example.com",
		"/.//example.com", "/a/..//example.com", "/%2e//example.com", " //example.com", "/a\n", "/?a\r\nSet-Cookie: b",
	} {
		if got := sanitizeNextPath(next); got != "/" {
			t.Errorf("%q passed as %q", next, got)
		}
	}
}
