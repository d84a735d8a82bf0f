// Package outbound makes HTTP requests to untrusted URLs.
//
// Its guard checks the IP address of each connection immediately before dialing. It therefore
// covers redirects, alternative address notations and DNS rebinding.
package outbound

import (
	"cmp"
	"context"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"code.dny.dev/ssrf"
)

// The errors of a blocked address. No request was sent.
var (
	ErrPrivate = errors.New("the address is not on the public internet")
	ErrSelf    = errors.New("the address is Porthole's own")
)

// A Guard decides which addresses may be dialed. The zero value allows public addresses, on any
// port.
type Guard struct {
	// SelfURL and SelfPort are this server's public URL and listening port. Both are always
	// blocked.
	SelfURL  string
	SelfPort int

	// AllowPrivate allows private, loopback and link-local addresses. Set it only for a URL that
	// the operator configured.
	AllowPrivate bool

	Resolver *net.Resolver // nil for the system's
}

// MaxHeaders is the maximum size of a response's headers, in bytes.
const MaxHeaders = 256 << 10

// Client returns a guarded client that follows no redirects. The caller must limit how much of a
// response body it reads.
func (g Guard) Client(timeout time.Duration) *http.Client {
	return &http.Client{
		Transport:     g.Transport(),
		Timeout:       timeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

// Transport returns a guarded transport with compression disabled. Do not share it with another
// Guard: its pooled connections have passed only this one.
func (g Guard) Transport() *http.Transport {
	dialer := g.newDialer()
	return &http.Transport{
		Proxy: nil, // with a proxy, the guard would see only the proxy's address
		DialContext: func(ctx context.Context, network, address string) (net.Conn, error) {
			if err := g.Check(&url.URL{Host: address}); err != nil {
				return nil, err
			}
			return dialer.DialContext(ctx, network, address)
		},
		ForceAttemptHTTP2:      true,
		DisableCompression:     true,
		MaxResponseHeaderBytes: MaxHeaders,
		MaxIdleConns:           100,
		MaxIdleConnsPerHost:    16,
		IdleConnTimeout:        30 * time.Second,
		TLSHandshakeTimeout:    30 * time.Second,
	}
}

func (g Guard) newDialer() *net.Dialer {
	control := func(_, address string, _ syscall.RawConn) error {
		target, err := netip.ParseAddrPort(address)
		if err != nil {
			return err
		}
		return g.checkAddress(target.Addr(), strconv.Itoa(int(target.Port())))
	}
	return &net.Dialer{Timeout: 30 * time.Second, Resolver: g.Resolver, Control: control}
}

// Check returns [ErrSelf] or [ErrPrivate] if u is blocked by its literal host and port. It makes no
// DNS lookup, which could itself leak data, so a URL that passes may be blocked when dialed.
func (g Guard) Check(u *url.URL) error {
	host, port := HostPort(u)
	if self, err := url.Parse(g.SelfURL); err == nil {
		if selfHost, selfPort := HostPort(self); host == selfHost && port == selfPort {
			return ErrSelf
		}
	}
	if host == "localhost" || strings.HasSuffix(host, ".localhost") {
		host = "127.0.0.1"
	}
	if ip, err := netip.ParseAddr(host); err == nil {
		return g.checkAddress(ip, port)
	}
	return nil
}

// HostPort returns u's host and port, normalized for comparison.
func HostPort(u *url.URL) (host, port string) {
	defaultPort := "80"
	if u.Scheme == "https" {
		defaultPort = "443"
	}
	host = strings.TrimSuffix(strings.ToLower(u.Hostname()), ".")
	return host, cmp.Or(strings.TrimLeft(u.Port(), "0"), u.Port(), defaultPort)
}

// IsLoopback reports whether u names this machine by a loopback address or as localhost.
func IsLoopback(u *url.URL) bool {
	host, _ := HostPort(u)
	ip, err := netip.ParseAddr(host)
	return host == "localhost" || err == nil && ip.IsLoopback()
}

var publicAddresses = ssrf.New()

func (g Guard) checkAddress(ip netip.Addr, port string) error {
	ip = ip.Unmap().WithZone("")
	switch {
	case port == strconv.Itoa(g.SelfPort) && isLocalAddress(ip):
		return ErrSelf
	case !g.AllowPrivate && publicAddresses.SafeAddr(ip) != nil:
		return ErrPrivate
	}
	return nil
}

// isLocalAddress reports whether ip belongs to this machine. It returns true if the interfaces
// cannot be listed.
func isLocalAddress(ip netip.Addr) bool {
	if ip.IsLoopback() || ip.IsUnspecified() {
		return true
	}
	addresses, err := net.InterfaceAddrs()
	return err != nil || slices.ContainsFunc(addresses, func(a net.Addr) bool {
		network, ok := a.(*net.IPNet)
		return ok && network.IP.Equal(ip.AsSlice())
	})
}
