package outbound

import (
	"context"
	"encoding/binary"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"golang.org/x/net/dns/dnsmessage"
)

// newFakeResolver returns an in-memory resolver that resolves every name to ip.
func newFakeResolver(ip netip.Addr) *net.Resolver {
	answer := func(conn net.Conn) {
		defer conn.Close()
		var size uint16
		_ = binary.Read(conn, binary.BigEndian, &size)
		query, _ := io.ReadAll(io.LimitReader(conn, int64(size)))
		var m dnsmessage.Message
		if m.Unpack(query) != nil {
			return
		}
		m.Response, m.RecursionAvailable = true, true
		header := dnsmessage.ResourceHeader{Name: m.Questions[0].Name, Class: dnsmessage.ClassINET}
		if kind := m.Questions[0].Type; kind == dnsmessage.TypeA && ip.Is4() {
			m.Answers = []dnsmessage.Resource{{Header: header, Body: &dnsmessage.AResource{A: ip.As4()}}}
		} else if kind == dnsmessage.TypeAAAA && ip.Is6() {
			m.Answers = []dnsmessage.Resource{{Header: header, Body: &dnsmessage.AAAAResource{AAAA: ip.As16()}}}
		}
		reply, _ := m.Pack()
		_, _ = conn.Write(append(binary.BigEndian.AppendUint16(nil, uint16(len(reply))), reply...))
	}
	return &net.Resolver{PreferGo: true, Dial: func(context.Context, string, string) (net.Conn, error) {
		clientConn, serverConn := net.Pipe()
		go answer(serverConn)
		return clientConn, nil
	}}
}

var errAllowed = errors.New("allowed")

// getGuardResult returns g's error for a name that resolves to target, or errAllowed. It never
// opens a connection.
func getGuardResult(t *testing.T, g Guard, target string) error {
	ip, port, _ := net.SplitHostPort(target)
	g.Resolver = newFakeResolver(netip.MustParseAddr(ip))
	dialer := g.newDialer()
	guard := dialer.Control
	dialer.Control = func(network, address string, c syscall.RawConn) error {
		if err := guard(network, address, c); err != nil {
			return err
		}
		return errAllowed
	}
	_, err := dialer.DialContext(t.Context(), "tcp", "api.test:"+port)
	return err
}

func TestGuardChecksResolvedAddress(t *testing.T) {
	for target, expected := range map[string]struct{ public, private error }{
		"93.184.216.34:8443":     {errAllowed, errAllowed},
		"[2606:2800:220::1]:443": {errAllowed, errAllowed},
		"10.0.0.1:80":            {ErrPrivate, errAllowed},
		"100.64.0.9:80":          {ErrPrivate, errAllowed},
		"169.254.0.7:80":         {ErrPrivate, errAllowed},
		"127.0.0.1:80":           {ErrPrivate, errAllowed},
		"[64:ff9b::a00:1]:80":    {ErrPrivate, errAllowed},
		"[::ffff:10.0.0.1]:80":   {ErrPrivate, errAllowed},
		"[fd00::1]:80":           {ErrPrivate, errAllowed},
		"127.0.0.1:3001":         {ErrSelf, ErrSelf},
		"127.9.9.9:3001":         {ErrSelf, ErrSelf},
		"0.0.0.0:3001":           {ErrSelf, ErrSelf},
		"[::1]:3001":             {ErrSelf, ErrSelf},
	} {
		if got := getGuardResult(t, Guard{SelfPort: 3001}, target); !errors.Is(got, expected.public) {
			t.Errorf("%s: got %v, expected %v", target, got, expected.public)
		}
		got := getGuardResult(t, Guard{SelfPort: 3001, AllowPrivate: true}, target)
		if !errors.Is(got, expected.private) {
			t.Errorf("%s with AllowPrivate: got %v, expected %v", target, got, expected.private)
		}
	}
}

func TestCheckBlocksOwnOrigin(t *testing.T) {
	g := Guard{SelfURL: "https://porthole.test", SelfPort: 3001, AllowPrivate: true}
	for raw, expected := range map[string]error{
		"https://PORTHOLE.test.:0443/mcp": ErrSelf,
		"http://a.localhost:3001":         ErrSelf,
		"http://[::ffff:7f00:1]:3001":     ErrSelf,
		"https://porthole.test:8443":      nil,
		"http://localhost:3002":           nil,
	} {
		u, _ := url.Parse(raw)
		if got := g.Check(u); !errors.Is(got, expected) {
			t.Errorf("%s: got %v, expected %v", raw, got, expected)
		}
	}
}

func TestClientUsesNoProxyAndFollowsNoRedirect(t *testing.T) {
	var proxied atomic.Bool
	proxy := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { proxied.Store(true) }))
	defer proxy.Close()
	t.Setenv("HTTP_PROXY", proxy.URL)
	api := httptest.NewServer(http.RedirectHandler("/again", http.StatusFound))
	defer api.Close()
	address := netip.MustParseAddrPort(api.Listener.Addr().String())
	_, port, _ := net.SplitHostPort(address.String())
	named := "http://api.test:" + port // Go never proxies a loopback literal

	g := Guard{Resolver: newFakeResolver(address.Addr())}
	if _, err := g.Client(time.Minute).Get(named); !errors.Is(err, ErrPrivate) {
		t.Errorf("got %v, expected %v", err, ErrPrivate)
	}
	g.AllowPrivate = true
	response, err := g.Client(time.Minute).Get(named)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusFound || proxied.Load() {
		t.Errorf("got %s, proxied: %v", response.Status, proxied.Load())
	}
}
