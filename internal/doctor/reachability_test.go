package doctor

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/porthole-mcp/porthole/internal/diagnostic"
)

func TestCheckClientDocuments(t *testing.T) {
	var isBlocked atomic.Bool
	publisher := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if isBlocked.Load() && r.Host == "claude.ai" {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		fmt.Fprintf(w, `{"client_id": "https://%s%s", "redirect_uris": ["http://localhost/"]}`, r.Host, r.URL.Path)
	}))
	defer publisher.Close()
	transport := &http.Transport{DialTLSContext: func(ctx context.Context, network, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, network, publisher.Listener.Addr().String())
	}}

	finding := checkClientDocuments(t.Context(), transport, "porthole.example")
	if finding.Status != diagnostic.Pass {
		t.Errorf("got %+v, expected a pass", finding)
	}
	isBlocked.Store(true)
	finding = checkClientDocuments(t.Context(), transport, "porthole.example")
	if finding.Status != diagnostic.Warn || strings.Count(finding.Text, "status 403") != 2 {
		t.Errorf("got %+v, expected a warning about Claude and Claude Code", finding)
	}
}

func TestFindAddressProblem(t *testing.T) {
	for _, c := range []struct{ addresses, port, expected string }{
		{"::ffff:93.184.216.34 2606:2800::1", "", ""},
		{"93.184.216.34 10.0.0.1", "", "private address 10.0.0.1"},
		{"100.64.0.1", "", "private address"},
		{"2606:2800::1", "", "no IPv4"},
		{"93.184.216.34", "8443", "port"},
	} {
		var addresses []netip.Addr
		for a := range strings.FieldsSeq(c.addresses) {
			addresses = append(addresses, netip.MustParseAddr(a))
		}
		got := findAddressProblem(addresses, c.port)
		if !strings.Contains(got, c.expected) || c.expected == "" && got != "" {
			t.Errorf("%v: got %q", c, got)
		}
	}
}
