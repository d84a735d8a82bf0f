package server

import (
	"net/http"
	"net/netip"
	"slices"
	"strings"

	"github.com/porthole-mcp/porthole/internal/identity"
	"github.com/porthole-mcp/porthole/internal/web"
)

// maxFormBytes is the maximum size of a request body for a page.
const maxFormBytes = 32 << 20

// withPageContext adds what every page needs: the [web.Visitor], security headers and admission control.
func (s *Server) withPageContext(next http.Handler) http.Handler {
	next = s.admission.limitRequests(next)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Referrer-Policy", "same-origin")
		r.Body = http.MaxBytesReader(w, r.Body, maxFormBytes)

		visitor := web.Visitor{Addr: s.getClientAddr(r)}
		if c, ok := identity.CallerFrom(r.Context()); ok {
			visitor.Links = s.listMenuLinks(c)
			if s.config.Team() {
				visitor.Email = c.Email
			}
		}
		next.ServeHTTP(w, web.WithVisitor(r, visitor))
	})
}

// listMenuLinks returns the top bar's links that c's role allows.
func (s *Server) listMenuLinks(c identity.Caller) (links []web.Link) {
	for _, item := range s.menu {
		if c.Role.Includes(item.Role) {
			links = append(links, item.Link)
		}
	}
	return links
}

// getClientAddr returns the rightmost address in the forwarding chain that is not a trusted proxy. Entries to its left
// are controlled by the client.
func (s *Server) getClientAddr(r *http.Request) netip.Addr {
	peer, _ := netip.ParseAddrPort(r.RemoteAddr)
	addr := peer.Addr().Unmap().WithZone("")
	hops := strings.Split(strings.Join(r.Header.Values(s.config.ClientIPHeader), ","), ",")
	for _, hop := range slices.Backward(hops) {
		if !slices.ContainsFunc(s.config.TrustedProxies, func(p netip.Prefix) bool { return p.Contains(addr) }) {
			break
		}
		hop = strings.TrimSpace(hop)
		if withPort, err := netip.ParseAddrPort(hop); err == nil {
			hop = withPort.Addr().String()
		}
		previous, err := netip.ParseAddr(hop)
		if err != nil {
			break
		}
		addr = previous.Unmap().WithZone("")
	}
	return addr
}
