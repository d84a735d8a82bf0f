// Package oauth is the OAuth 2.1 authorization server by which a host, such as
// Claude, gets a token to act as a person. All its state is in Postgres, so each
// step of a flow may reach a different replica.
package oauth

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/porthole-mcp/porthole/internal/auth"
	"github.com/porthole-mcp/porthole/internal/web"
)

const (
	authorizePath = "/oauth/authorize"
	tokenPath     = "/oauth/token"
	registerPath  = "/oauth/register"
	revokePath    = "/oauth/revoke"

	maxBodyBytes   = 64 << 10        // of a request, or a client's metadata document
	requestTimeout = 8 * time.Second // Claude times out after 10
)

// A Server serves the OAuth endpoints.
type Server struct {
	Auth *auth.Store
	Log  *slog.Logger

	// Outbound fetches clients' metadata documents. Their URLs are untrusted, so it must have an
	// address guard.
	Outbound http.RoundTripper
}

// Mount adds the consent page to pages, and returns the endpoints that clients
// call, by path. Those read no cookie, and any site may call them. Registration
// needs the request's [web.Visitor].
func (s *Server) Mount(pages *http.ServeMux) map[string]http.Handler {
	consent := web.RequireRole(s.Log, web.Anyone, s.handleAuthorize)
	pages.Handle("GET "+authorizePath, consent)
	pages.Handle("POST "+authorizePath, consent)

	resource := s.newEndpoint(http.MethodGet, http.StatusOK, s.getResourceMetadata)
	server := s.newEndpoint(http.MethodGet, http.StatusOK, s.getServerMetadata)
	return map[string]http.Handler{
		"/.well-known/oauth-protected-resource":     resource,
		"/.well-known/oauth-protected-resource/mcp": resource,
		"/.well-known/oauth-authorization-server":   server,

		registerPath: s.newEndpoint(http.MethodPost, http.StatusCreated, s.handleRegister),
		tokenPath:    s.newEndpoint(http.MethodPost, http.StatusOK, s.handleToken),
		revokePath:   s.newEndpoint(http.MethodPost, http.StatusOK, s.handleRevoke),
	}
}

// A protocolError is an OAuth error response (RFC 6749, sections 4.1.2.1 and 5.2). The RFC limits
// Description to ASCII, so it never includes the client's input.
type protocolError struct {
	Code        string `json:"error"`
	Description string `json:"error_description"`

	status     int
	retryAfter time.Duration
}

func (e *protocolError) Error() string { return e.Description }

func newProtocolError(code, description string) *protocolError {
	return &protocolError{Code: code, Description: description, status: http.StatusBadRequest}
}

// newEndpoint returns a CORS-enabled handler for method. It writes the result of handle as JSON,
// with status, or writes its error.
func (s *Server) newEndpoint(method string, status int, handle func(*http.Request) (any, error)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Access-Control-Allow-Origin", "*")
		w.Header().Set("Access-Control-Allow-Headers", "Authorization, *") // the wildcard leaves that one out
		w.Header().Set("Access-Control-Expose-Headers", "*")
		w.Header().Set("Allow", method+", OPTIONS")
		switch r.Method {
		case http.MethodOptions:
			w.WriteHeader(http.StatusNoContent)
		case method:
			ctx, cancel := context.WithTimeout(r.Context(), requestTimeout)
			defer cancel()
			r = r.WithContext(ctx)
			r.Body = http.MaxBytesReader(w, r.Body, maxBodyBytes)
			body, err := handle(r)
			if err != nil {
				s.writeError(w, r, err)
				return
			}
			writeJSON(w, status, body)
		default:
			writeJSON(w, http.StatusMethodNotAllowed,
				newProtocolError("invalid_request", "This endpoint takes "+method+"."))
		}
	})
}

// writeError writes err if it is a protocolError, and otherwise logs it and writes a 503. A client
// discards its token on any error that is not temporary.
func (s *Server) writeError(w http.ResponseWriter, r *http.Request, err error) {
	e, ok := errors.AsType[*protocolError](err)
	if !ok {
		s.Log.Error("OAuth request failed", "path", r.URL.Path, "error", err)
		e = &protocolError{
			Code:        "temporarily_unavailable",
			Description: "Porthole cannot use its database. Try again in a few seconds.",
			status:      http.StatusServiceUnavailable,
			retryAfter:  2 * time.Second,
		}
	}
	if e.retryAfter > 0 {
		w.Header().Set("Retry-After", fmt.Sprintf("%.0f", max(e.retryAfter.Seconds(), 1)))
	}
	if e.status == http.StatusUnauthorized {
		w.Header().Set("WWW-Authenticate", `Basic realm="Porthole"`)
	}
	writeJSON(w, e.status, e)
}

func writeJSON(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Cache-Control", "no-store")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body)
}

// checkNoDuplicates returns an error for a repeated parameter (RFC 6749, section 3.1), except
// resource (RFC 8707).
func checkNoDuplicates(params url.Values) *protocolError {
	for name, values := range params {
		if len(values) > 1 && name != "resource" {
			return newProtocolError("invalid_request", "A parameter is given more than once.")
		}
	}
	return nil
}

func checkRequired(params url.Values, names ...string) *protocolError {
	for _, name := range names {
		if params.Get(name) == "" {
			return newProtocolError("invalid_request", "The parameter "+name+" is missing.")
		}
	}
	return nil
}

// isVisibleASCII reports whether s is 1 to maxURLLength printable ASCII characters without spaces,
// which excludes homoglyphs and text that Postgres cannot store.
func isVisibleASCII(s string) bool {
	isInvalid := func(r rune) bool { return r <= ' ' || r > '~' }
	return s != "" && len(s) <= maxURLLength && !strings.ContainsFunc(s, isInvalid)
}
