package config

import (
	"errors"
	"net/netip"
	"net/url"
	"strings"

	"github.com/porthole-mcp/porthole/internal/outbound"
)

// parsePublicURL returns the origin in the form that browsers send and OAuth clients compare: in lower case, with no
// default port and no trailing slash.
func parsePublicURL(value string) (string, error) {
	u, err := url.Parse(strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(value), "/"), "/mcp"))
	switch {
	case err != nil:
		return "", err
	case u.Hostname() == "" || u.String() != u.Scheme+"://"+u.Host:
		return "", errors.New("not an origin")
	case u.Scheme == "https":
		return strings.TrimSuffix(u.String(), ":443"), nil
	case u.Scheme == "http" && outbound.IsLoopback(u):
		return strings.TrimSuffix(u.String(), ":80"), nil
	}
	return "", errors.New("not https")
}

// parseListenAddress returns value as IP:port, or an error if its port is usedPort. An empty host, as in ":9091", means
// every interface.
func parseListenAddress(value string, usedPort int) (string, error) {
	if strings.HasPrefix(value, ":") {
		value = "0.0.0.0" + value
	}
	address, err := netip.ParseAddrPort(strings.Replace(value, "localhost:", "127.0.0.1:", 1))
	if err == nil && int(address.Port()) == usedPort {
		err = errors.New("the port is in use")
	}
	return address.String(), err
}

// privateNetworks are the networks that a load balancer or a tunnel usually connects from.
var privateNetworks, _ = parseNetworks(
	"127.0.0.0/8 ::1 10.0.0.0/8 172.16.0.0/12 192.168.0.0/16 100.64.0.0/10 fc00::/7")

// parseNetworks parses a list of CIDR prefixes and single addresses, or "none".
func parseNetworks(value string) (prefixes []netip.Prefix, err error) {
	if value == "none" {
		return nil, nil
	}
	for _, item := range splitList(value) {
		prefix, err := netip.ParsePrefix(item)
		addr, addrErr := netip.ParseAddr(item)
		if addrErr == nil {
			prefix, err = addr.Prefix(addr.BitLen())
		}
		if err != nil {
			return nil, err
		}
		prefixes = append(prefixes, prefix)
	}
	return prefixes, nil
}
