package server

import (
	"crypto/sha256"
	"encoding/json/v2"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/porthole-mcp/porthole/internal/app"
	"github.com/porthole-mcp/porthole/internal/identity"
	"github.com/porthole-mcp/porthole/internal/web"
)

const (
	hostCSP = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src 'self' data:; " +
		"connect-src 'self'; frame-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"

	// The sandbox directive gives the proxy frame an opaque origin, so it needs no second port and cannot access the
	// host's page or cookies.
	sandboxCSP = "sandbox allow-scripts; frame-ancestors 'self'"
)

// addBuiltInHost serves the MCP Apps host that is built from views/host, and the assets that all pages share.
func (s *Server) addBuiltInHost(mux *http.ServeMux) error {
	hostHTML, err := s.readView("host")
	if err != nil {
		return err
	}
	sandboxHTML, err := s.readView("sandbox")
	if err != nil {
		return err
	}
	host := web.RequireRole(s.log, identity.Member, newStaticPage(hostHTML, hostCSP))
	mux.Handle("GET /{$}", host)
	mux.Handle("GET /card/{app}/{id}", host)
	mux.Handle("GET /sandbox", web.RequireRole(s.log, web.Anyone, newStaticPage(sandboxHTML, sandboxCSP)))
	mux.Handle("GET /host.json", web.RequireRole(s.log, identity.Member, s.serveHostInfo))
	mux.HandleFunc("GET /pages.css", func(w http.ResponseWriter, r *http.Request) {
		http.ServeFileFS(w, r, s.files, "views/dist/pages.css")
	})
	mux.HandleFunc("GET /favicon.ico", func(w http.ResponseWriter, r *http.Request) {
		http.ServeFileFS(w, r, web.Files, "favicon.svg")
	})
	return nil
}

// newStaticPage returns a handler that serves html with an ETag and the Content Security Policy csp.
func newStaticPage(html, csp string) web.PageHandler {
	getETag := sync.OnceValue(func() string { return fmt.Sprintf(`W/"%x"`, sha256.Sum256([]byte(html))) })
	return func(w http.ResponseWriter, r *http.Request, _ identity.Caller) error {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		w.Header().Set("Content-Security-Policy", csp)
		w.Header().Set("Cache-Control", "no-cache")
		w.Header().Set("ETag", getETag())
		http.ServeContent(w, r, "", time.Time{}, strings.NewReader(html))
		return nil
	}
}

// serveHostInfo serves the data of the built-in host's gallery and top bar.
func (s *Server) serveHostInfo(w http.ResponseWriter, r *http.Request, _ identity.Caller) error {
	visitor := web.VisitorOf(r)
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Cache-Control", "no-store")
	return json.MarshalWrite(w, struct {
		Version string     `json:"version"`
		MCPURL  string     `json:"mcpUrl"`
		Email   string     `json:"email,omitzero"`
		Links   []web.Link `json:"links"`
		Apps    []app.App  `json:"apps"`
	}{Version(), s.Auth.Resource(), visitor.Email, visitor.Links, s.apps})
}
