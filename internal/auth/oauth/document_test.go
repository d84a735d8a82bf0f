package oauth_test

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/porthole-mcp/porthole/internal/auth"
	"github.com/porthole-mcp/porthole/internal/auth/oauth"
	"github.com/porthole-mcp/porthole/internal/identity"
)

// serveWith sends the flow's requests to an OAuth server that uses store and outbound.
func (f *flow) serveWith(store *auth.Store, outbound http.RoundTripper) {
	mux := http.NewServeMux()
	s := oauth.Server{Auth: store, Log: slog.New(slog.DiscardHandler), Outbound: outbound}
	for path, endpoint := range s.Mount(mux) {
		mux.Handle(path, endpoint)
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if c, err := store.Session(r); err == nil {
			r = r.WithContext(identity.WithCaller(r.Context(), c))
		}
		mux.ServeHTTP(w, r)
	}))
	f.t.Cleanup(server.Close)
	f.base = func() string { return server.URL }
}

// A publisher serves clients' documents on loopback. A URL's query holds the
// response's headers.
type publisher struct {
	*httptest.Server
	connections, fetches atomic.Int32
}

func startPublisher(t *testing.T) *publisher {
	p := &publisher{}
	p.Server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		p.fetches.Add(1)
		maps.Copy(w.Header(), r.URL.Query())
		if r.URL.Path == "/moved" {
			http.Redirect(w, r, "/client", http.StatusFound)
			return
		}
		extra := map[string]string{
			"/chatgpt": `,"token_endpoint_auth_method":"private_key_jwt",` +
				`"token_endpoint_auth_methods_supported":["none","private_key_jwt"]`,
			"/secret":   `,"token_endpoint_auth_method":"client_secret_basic"`,
			"/impostor": `,"client_id":"https://client.example/client"`,
			"/script":   `,"redirect_uris":["javascript:1"]`,
			"/huge":     `,"logo_uri":"` + strings.Repeat("x", 70_000) + `"`,
		}[r.URL.Path]
		fmt.Fprintf(w, `{"client_id":%q,"client_name":"Assistant","redirect_uris":[%q]%s}`,
			"https://"+r.Host+r.RequestURI, callback, extra)
	}))
	p.Config.ConnContext = func(ctx context.Context, _ net.Conn) context.Context {
		p.connections.Add(1)
		return ctx
	}
	p.StartTLS()
	t.Cleanup(p.Close)
	return p
}

func TestClientIDMetadataDocument(t *testing.T) {
	f, p := startFlow(t), startPublisher(t)
	f.serveWith(f.Auth, p.Client().Transport)
	f.clientID = p.URL + "/chatgpt"
	f.host.Get(f.authorizeURL()).Is(http.StatusSeeOther, "/signin")
	assertOAuthError(f.redeem("any"), "invalid_client")
	if p.fetches.Load() != 0 {
		t.Error("a stranger caused a fetch")
	}

	f.browser.Get(f.authorizeURL()).Is(http.StatusOK, "Assistant", "Name published by <strong>127.0.0.1")
	f.browser.Get(f.authorizeURL("redirect_uri", callback+"/other")).Is(http.StatusBadRequest, "has not registered")
	got := f.connect()
	f.assertAudited("access.grant", "Assistant (127.0.0.1)")
	if n := p.fetches.Load(); n != 1 {
		t.Errorf("fetched %d times, expected once", n)
	}

	p.Close()
	f.countRows(`UPDATE core.oauth_clients SET fresh_until = fresh_until - interval '1 year'`)
	f.prune()
	f.refresh(got.Refresh).Is(http.StatusOK)
	f.browser.Get(f.authorizeURL()).Is(http.StatusOK, "Assistant")
}

func TestBadDocuments(t *testing.T) {
	f, p := startFlow(t), startPublisher(t)
	f.browser.Get(f.authorizeURL("client_id", p.URL+"/client")).Is(http.StatusBadRequest, "no public server answered")
	if p.connections.Load() != 0 {
		t.Error("the server connected to loopback")
	}

	f.serveWith(f.Auth, p.Client().Transport)
	for path, expected := range map[string]string{
		"/moved": "status 302", "/secret": `"none"`, "/impostor": "not its own address",
		"/script": "redirect_uris[0]", "/huge": "64 KiB",
		"": "not registered", "/": "not registered", "/a/../client": "not registered",
		"/client#part": "not registered",
	} {
		f.browser.Get(f.authorizeURL("client_id", p.URL+path)).Is(http.StatusBadRequest, expected)
	}
	for range 30 {
		f.browser.Get(f.authorizeURL("client_id", p.URL+"/moved"))
	}
	f.browser.Get(f.authorizeURL("client_id", p.URL+"/client")).Is(http.StatusBadRequest, "too many")
}

func TestDocumentsAreCachedByTheirHeadersWithinBounds(t *testing.T) {
	f, p := startFlow(t), startPublisher(t)
	f.serveWith(f.Auth, p.Client().Transport)
	for headers, expected := range map[string]time.Duration{
		"":                                     5 * time.Minute,
		"Cache-Control=public,max-age=3600":    time.Hour,
		"Cache-Control=max-age=3600&Age=1800":  30 * time.Minute,
		"Cache-Control=max-age=3600,no-store":  5 * time.Minute,
		"Cache-Control=max-age=99999999999999": 24 * time.Hour,
		"Expires=" + url.QueryEscape(time.Now().Add(2*time.Hour).UTC().Format(http.TimeFormat)): 2 * time.Hour,
	} {
		id := p.URL + "/client?" + headers
		f.browser.Get(f.authorizeURL("client_id", id)).Is(http.StatusOK)
		const cachedSQL = `
			SELECT FROM core.oauth_clients WHERE id = $1 AND $2 - (fresh_until - now()) BETWEEN '0' AND '1 minute'`
		if f.countRows(cachedSQL, id, expected) != 1 {
			t.Errorf("with %q the document is not cached for %s", headers, expected)
		}
	}
}
