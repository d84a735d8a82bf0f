package server_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/porthole-mcp/porthole/internal/app"
	"github.com/porthole-mcp/porthole/internal/app/apptest"
	"github.com/porthole-mcp/porthole/internal/identity"
)

var echo = apptest.App(func(h *app.Host) {
	app.AddTool(h, app.Tool{Name: "echo"}, func(context.Context, identity.Caller, struct{}) (app.Text, error) {
		return app.Text(strings.Repeat("echo ", 2000)), nil
	})
})

const callEcho = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"echo"}}`

// postMCP sends a JSON-RPC body. headers alternates names and values.
func postMCP(ctx context.Context, url, body string, headers ...string) (*http.Response, string, error) {
	req, _ := http.NewRequestWithContext(ctx, http.MethodPost, url+"/mcp", strings.NewReader(body))
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("Accept", "application/json, text/event-stream")
	for i := 0; i < len(headers); i += 2 {
		req.Header.Set(headers[i], headers[i+1])
	}
	req.Host = req.Header.Get("Host")
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return nil, "", err
	}
	defer resp.Body.Close()
	text, err := io.ReadAll(resp.Body)
	return resp, string(text), err
}

func TestLocalModeRejectsNonLocalRequests(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, echo)
	for _, c := range []struct {
		header, value string
		expected      int
	}{
		{"Origin", s.URL, http.StatusOK},
		{"Host", "127.0.0.1:9", http.StatusOK},
		{"Host", "[::1]:9", http.StatusOK},
		{"Host", "rebound.example", http.StatusForbidden},
		{"Host", "localhost.example", http.StatusForbidden},
		{"Origin", "https://other.example", http.StatusForbidden},
		{"Origin", "http://localhost:9", http.StatusForbidden},
		{"Origin", "null", http.StatusForbidden},
		{"X-Forwarded-For", "192.0.2.1", http.StatusForbidden},
		{"Forwarded", "for=192.0.2.1", http.StatusForbidden},
		{"CF-Connecting-IP", "192.0.2.1", http.StatusForbidden},
	} {
		resp, body, err := postMCP(t.Context(), s.URL, callEcho, c.header, c.value)
		if err != nil {
			t.Fatal(err)
		}
		namesSetting := strings.Contains(body, "PORTHOLE_URL")
		if resp.StatusCode != c.expected || namesSetting != (c.expected == http.StatusForbidden) {
			t.Errorf("%s: %s: got %d %.100s", c.header, c.value, resp.StatusCode, body)
		}
	}
}

func TestOlderVersionsGetTheExtensionAndCompression(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, echo)
	for _, version := range []string{"2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"} {
		_, body, err := postMCP(t.Context(), s.URL, `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{
			"protocolVersion":"`+version+`","capabilities":{},"clientInfo":{"name":"t","version":"1"}}}`)
		hasExtension := strings.Contains(body, "io.modelcontextprotocol/ui")
		if err != nil || !strings.Contains(body, version) || !hasExtension || strings.Contains(body, "logging") {
			t.Errorf("%s: got %s, %v", version, body, err)
		}
		resp, body, err := postMCP(t.Context(), s.URL, callEcho, "MCP-Protocol-Version", version)
		if err != nil || !resp.Uncompressed || !strings.Contains(body, "echo echo") {
			t.Errorf("%s: got %.100s, %v; expected a compressed echo", version, body, err)
		}
	}
}

func TestCallIsCancelledWhenAnOlderClientDisconnects(t *testing.T) {
	t.Parallel()
	ctx, disconnect := context.WithCancel(t.Context())
	ended := make(chan error)
	s := apptest.Start(t, apptest.App(func(h *app.Host) {
		app.AddTool(h, app.Tool{Name: "echo"}, func(ctx context.Context, _ app.Caller, _ struct{}) (app.Text, error) {
			disconnect()
			<-ctx.Done()
			ended <- ctx.Err()
			return "", ctx.Err()
		})
	}))
	_, _, _ = postMCP(ctx, s.URL, callEcho)
	err := <-ended
	if !errors.Is(err, context.Canceled) {
		t.Errorf("the call ended with %v", err)
	}
}
