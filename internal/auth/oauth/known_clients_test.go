package oauth_test

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
)

const claudeClientID = "https://claude.ai/oauth/mcp-oauth-client-metadata"

// serveDocumentsWith sends every document request, whatever its host, to handler on loopback.
func (f *flow) serveDocumentsWith(handler http.HandlerFunc) {
	server := httptest.NewServer(handler)
	f.t.Cleanup(server.Close)
	f.serveWith(f.Auth,
		&http.Transport{DialTLSContext: func(ctx context.Context, network, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, network, server.Listener.Addr().String())
		}})
}

func writeBotChallenge(w http.ResponseWriter, status int) {
	w.WriteHeader(status)
	fmt.Fprint(w, "<!DOCTYPE html><title>Checking your browser</title>")
}

func TestKnownClientsConnectWithoutTheirDocuments(t *testing.T) {
	f := startFlow(t)
	f.serveDocumentsWith(func(w http.ResponseWriter, _ *http.Request) { writeBotChallenge(w, http.StatusForbidden) })
	for id, redirect := range map[string]string{
		claudeClientID: "https://claude.ai/api/mcp/auth_callback",
		"https://claude.ai/oauth/claude-code-client-metadata": "http://localhost:51234/callback",
		"https://chatgpt.com/oauth/client.json":               "https://chatgpt.com/connector_platform_oauth_redirect",
		"https://vscode.dev/oauth/client-metadata.json":       "http://127.0.0.1:33419/",
	} {
		f.clientID = id
		f.browser.Get(f.authorizeURL()).Is(http.StatusBadRequest, "has not registered")
		f.redeem(f.getCode("redirect_uri", redirect), "redirect_uri", redirect).Is(http.StatusOK)
	}
	f.browser.Get(f.authorizeURL("client_id", claudeClientID+"/other")).Is(http.StatusBadRequest, "status 403")
}

func TestStoredDocumentIsUsedWhileUnavailable(t *testing.T) {
	f := startFlow(t)
	var failureStatus atomic.Int32
	f.serveDocumentsWith(func(w http.ResponseWriter, _ *http.Request) {
		if status := failureStatus.Load(); status != 0 {
			writeBotChallenge(w, int(status))
			return
		}
		fmt.Fprintf(w, `{"client_id": %q, "redirect_uris": [%q]}`, claudeClientID, callback)
	})
	f.clientID = claudeClientID
	f.connect()
	for status, expected := range map[int32]int{
		http.StatusOK:                 http.StatusOK,
		http.StatusForbidden:          http.StatusOK,
		http.StatusServiceUnavailable: http.StatusOK,
		http.StatusGone:               http.StatusBadRequest,
	} {
		failureStatus.Store(status)
		f.countRows(`UPDATE core.oauth_clients SET fresh_until = now() - interval '1 day' WHERE id = $1`,
			claudeClientID)
		f.browser.Get(f.authorizeURL()).Is(expected)
	}
}
