package server

import (
	"net/http"
	"testing"

	"github.com/porthole-mcp/porthole/internal/config"
)

func TestClientAddrTrustsOnlyProxies(t *testing.T) {
	cfg, err := config.Parse(map[string]string{"PORTHOLE_DATA_DIR": t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ peer, header, expected string }{
		{"192.0.2.1:9", "198.51.100.1", "192.0.2.1"},
		{"127.0.0.1:9", "", "127.0.0.1"},
		{"127.0.0.1:9", "198.51.100.1", "198.51.100.1"},
		{"10.0.0.1:9", "203.0.113.9, 198.51.100.1:44, 10.0.0.2", "198.51.100.1"},
		{"[::1]:9", "nonsense", "::1"},
	} {
		r := &http.Request{RemoteAddr: c.peer, Header: http.Header{"X-Forwarded-For": {c.header}}}
		if got := (&Server{config: cfg}).getClientAddr(r).String(); got != c.expected {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}
