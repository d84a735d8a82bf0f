package table

import (
	"cmp"
	"net/netip"
)

// compareNetworks orders inet or cidr values by family, common network prefix, prefix length and then address.
func compareNetworks(a, b []byte) int {
	x, y := parseNetwork(a), parseNetwork(b)
	commonBits := min(x.Bits(), y.Bits())
	networkX, _ := x.Addr().Prefix(commonBits)
	networkY, _ := y.Addr().Prefix(commonBits)
	return cmp.Or(networkX.Addr().Compare(networkY.Addr()), cmp.Compare(x.Bits(), y.Bits()), x.Addr().Compare(y.Addr()))
}

// parseNetwork parses an address with an optional prefix length.
func parseNetwork(text []byte) netip.Prefix {
	if address, err := netip.ParseAddr(string(text)); err == nil {
		return netip.PrefixFrom(address, address.BitLen())
	}
	prefix, _ := netip.ParsePrefix(string(text))
	return prefix
}
