package server

import (
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"strings"

	"github.com/porthole-mcp/porthole/internal/auth"
	"github.com/porthole-mcp/porthole/internal/auth/oauth"
	"github.com/porthole-mcp/porthole/internal/auth/signin"
	"github.com/porthole-mcp/porthole/internal/errmap"
	"github.com/porthole-mcp/porthole/internal/identity"
	"github.com/porthole-mcp/porthole/internal/outbound"
	"github.com/porthole-mcp/porthole/internal/web"
)

// addTeamRoutes adds team mode's routes to mux. Those on pages are for browsers: they read the session cookie and
// reject cross-site posts. The OAuth endpoints read no cookie, and allow any origin.
func (s *Server) addTeamRoutes(mux, pages *http.ServeMux) {
	signin.Mount(pages, s.Auth, s.config.OIDC, s.config.Key, s.log)

	teamMux := http.NewServeMux()
	teamMux.Handle("/mcp", s.requireToken(s.newMCPHandler()))
	guard := outbound.Guard{SelfURL: s.config.URL, SelfPort: s.config.Port}
	oauthServer := oauth.Server{Auth: s.Auth, Log: s.log, Outbound: guard.Transport()}
	for path, endpoint := range oauthServer.Mount(pages) {
		teamMux.Handle(path, s.withPageContext(endpoint))
	}
	teamMux.Handle("/", s.requireSameOrigin(s.withSession(s.withPageContext(pages))))

	mux.Handle("/", s.requirePublicHost(teamMux))
}

// requirePublicHost rejects a request for another host name, as in DNS rebinding. It allows IP addresses, since tunnels
// and proxies often put one in Host.
func (s *Server) requirePublicHost(next http.Handler) http.Handler {
	public, _ := url.Parse(s.config.URL)
	publicHost, _ := outbound.HostPort(public)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		host, _ := outbound.HostPort(&url.URL{Host: r.Host})
		if host != publicHost && host != "localhost" {
			if _, err := netip.ParseAddr(host); err != nil {
				const format = "This server is %s, but the request was for %.80q. " +
					"Use that address, correct PORTHOLE_URL, or have the proxy pass on the Host header."
				http.Error(w, fmt.Sprintf(format, public, host), http.StatusForbidden)
				return
			}
		}
		if public.Scheme == "https" {
			w.Header().Set("Strict-Transport-Security", "max-age=31536000")
		}
		next.ServeHTTP(w, r)
	})
}

// requireSameOrigin rejects cross-origin requests other than GET and HEAD. This prevents cross-site request forgery:
// browsers send Origin with every POST, and a page cannot forge it.
func (s *Server) requireSameOrigin(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		origin, site := r.Header.Get("Origin"), r.Header.Get("Sec-Fetch-Site")
		isSafeMethod := r.Method == http.MethodGet || r.Method == http.MethodHead
		isCrossOrigin := origin != "" && origin != s.config.URL || site == "cross-site" || site == "same-site"
		if !isSafeMethod && isCrossOrigin {
			http.Error(w, "This request came from a page that is not at "+s.config.URL+".", http.StatusForbidden)
			return
		}
		next.ServeHTTP(w, r)
	})
}

// requireToken authenticates a bearer token, or the built-in host's session cookie. Its 401 response starts a host's
// OAuth flow (RFC 9728, section 5.1).
//
// Only the cookie needs the Origin check: a browser never adds a bearer token by itself, and hosts may send their own
// Origin.
func (s *Server) requireToken(next http.Handler) http.Handler {
	challenge := fmt.Sprintf(`Bearer resource_metadata="%s/.well-known/oauth-protected-resource/mcp"`, s.config.URL)
	nextIfSameOrigin := s.requireSameOrigin(next)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var c identity.Caller
		var err error
		scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		isBearer := strings.EqualFold(scheme, "Bearer")
		if isBearer {
			c, err = s.Auth.Authenticate(r.Context(), strings.TrimSpace(token), auth.Bearer)
		} else {
			c, err = s.Auth.Session(r)
		}
		switch {
		case err == nil && isBearer:
			next.ServeHTTP(w, r.WithContext(identity.WithCaller(r.Context(), c)))
		case err == nil:
			nextIfSameOrigin.ServeHTTP(w, r.WithContext(identity.WithCaller(r.Context(), c)))
		case !errors.Is(err, auth.ErrBadToken):
			s.log.Warn("cannot check a token", "error", err)
			writeRetryableError(w, errmap.NewUnavailableError(err))
		case isBearer:
			w.Header().Set("WWW-Authenticate", challenge+`, error="invalid_token"`)
			message := "The token is unknown, expired or revoked."
			if errors.Is(err, auth.ErrAccountSuspended) {
				message = "The OpenID provider no longer confirms this account. " +
					"Sign in again at " + s.config.URL + "."
			}
			http.Error(w, message, http.StatusUnauthorized)
		default:
			w.Header().Set("WWW-Authenticate", challenge)
			http.Error(w, "Sign in, or send a personal token as Authorization: Bearer.", http.StatusUnauthorized)
		}
	})
}

// withSession adds the signed-in user, if any, to the context. Each page checks the role that it requires.
func (s *Server) withSession(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		c, err := s.Auth.Session(r)
		switch {
		case err == nil:
			next.ServeHTTP(w, r.WithContext(identity.WithCaller(r.Context(), c)))
		case errors.Is(err, auth.ErrBadToken):
			next.ServeHTTP(w, r)
		default:
			web.WriteError(s.log, w, r, err)
		}
	})
}
