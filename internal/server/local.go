package server

import (
	"net/http"
	"net/url"
	"strings"

	"github.com/porthole-mcp/porthole/internal/identity"
	"github.com/porthole-mcp/porthole/internal/outbound"
)

// requireLocalRequest runs requests as the local user, without sign-in. It therefore rejects any request that may be
// remote: from another origin, through DNS rebinding, or through a proxy or tunnel.
func requireLocalRequest(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		reason := findNonLocalReason(r)
		if reason != "" {
			message := "Porthole is in local mode, which has no sign-in, and this request " + reason +
				". To serve anyone else, set PORTHOLE_URL to the public URL: that turns team mode on."
			http.Error(w, message, http.StatusForbidden)
			return
		}
		next.ServeHTTP(w, r.WithContext(identity.WithCaller(r.Context(), identity.NewLocalCaller("HTTP"))))
	})
}

// findNonLocalReason returns a phrase that says why r may be remote, or "" if r is local.
func findNonLocalReason(r *http.Request) string {
	if !outbound.IsLoopback(&url.URL{Host: r.Host}) {
		return "names another host"
	}
	if origin := r.Header.Get("Origin"); origin != "" && origin != "http://"+r.Host {
		return "comes from another site's page"
	}
	for name := range r.Header {
		if isForwardingHeader(name) {
			return "came through a proxy or tunnel (it has the header " + name + ")"
		}
	}
	return ""
}

// isForwardingHeader reports whether proxies set the header name, which must be in canonical form.
func isForwardingHeader(name string) bool {
	switch name {
	case "Forwarded", "Via", "X-Real-Ip", "X-Client-Ip", "True-Client-Ip", "Cf-Connecting-Ip", "Fly-Client-Ip":
		return true
	}
	return strings.HasPrefix(name, "X-Forwarded-")
}
