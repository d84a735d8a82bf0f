package mcpadapter

import (
	"context"
	"encoding/json/v2"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/porthole-mcp/porthole/mcpapp"
)

// statelessVersion is the first protocol version without the initialize handshake.
const statelessVersion = "2026-07-28"

type jsonObject = map[string]any

// postJSON sends body to handler. headers alternates names and values.
func postJSON(t *testing.T, handler http.Handler, body string, headers ...string) *httptest.ResponseRecorder {
	r := httptest.NewRequestWithContext(t.Context(), http.MethodPost, "/mcp", strings.NewReader(body))
	r.Header.Set("Content-Type", "application/json")
	r.Header.Set("Accept", "application/json, text/event-stream")
	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
	}
	w := httptest.NewRecorder()
	handler.ServeHTTP(w, r)
	return w
}

// callMethod returns the status and the decoded response of one call. target is a tool's name or a resource's URI.
func callMethod(t *testing.T, handler http.Handler, version, method, target string) (int, jsonObject) {
	t.Helper()
	params := jsonObject{}
	switch method {
	case "tools/call":
		params["name"] = target
	case "resources/read":
		params["uri"] = target
	case "initialize":
		params = jsonObject{"protocolVersion": version, "capabilities": jsonObject{}}
	}
	if version == statelessVersion {
		params["_meta"] = jsonObject{
			mcp.MetaKeyProtocolVersion:    version,
			mcp.MetaKeyClientCapabilities: jsonObject{},
		}
	}
	body, err := json.Marshal(jsonObject{"jsonrpc": "2.0", "id": 1, "method": method, "params": params})
	if err != nil {
		t.Fatal(err)
	}
	w := postJSON(t, handler, string(body), "Mcp-Protocol-Version", version, "Mcp-Method", method, "Mcp-Name", target)
	var response jsonObject
	if err := json.Unmarshal(w.Body.Bytes(), &response); err != nil {
		t.Fatalf("%s %s %s: %v in %s", version, method, target, err, w.Body)
	}
	return w.Code, response
}

// addFixtures adds a view, a binary resource and a tool to server, and returns it.
func addFixtures(server *mcp.Server) *mcp.Server {
	view := mcpapp.AddView(server, mcpapp.ViewOptions{Name: "view", HTML: "<p title=\"a&b\">é\u2028😀\\\n</p>"})
	server.AddResource(&mcp.Resource{URI: "test://blob", Name: "blob"},
		func(context.Context, *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
			return &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{{Blob: []byte{0, 255}}}}, nil
		})
	mcp.AddTool(server, view.Bind(&mcp.Tool{Name: "greet"}),
		func(context.Context, *mcp.CallToolRequest, struct{}) (*mcp.CallToolResult, jsonObject, error) {
			return nil, jsonObject{"greeting": "hello"}, nil
		})
	return server
}

func TestResponsesEqualTheSDKs(t *testing.T) {
	t.Parallel()
	info := mcp.Implementation{Name: "test", Version: "1"}
	opts := &mcp.ServerOptions{SetCacheable: func(_ context.Context, _ mcp.Request, c *mcp.Cacheable) {
		*c = mcp.Cacheable{CacheScope: "private", TTLMs: 1000}
	}}
	adapted := NewHTTPHandler(addFixtures(NewServer(info, opts)))
	sdkServer := addFixtures(mcp.NewServer(&info, opts))
	sdk := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return sdkServer },
		&mcp.StreamableHTTPOptions{Stateless: true, JSONResponse: true})

	const viewURI = "ui://view/0.html"
	for version, handshake := range map[string]string{
		"2025-03-26": "initialize", "2025-11-25": "initialize", statelessVersion: "server/discover",
	} {
		for _, call := range []struct{ method, target, member string }{
			{handshake, "", "result"},
			{"tools/list", "", "result"},
			{"tools/call", "greet", "result"},
			{"tools/call", "missing", "error"},
			{"resources/list", "", "result"},
			{"resources/read", viewURI, "result"},
			{"resources/read", "test://blob", "result"},
			{"resources/read", "test://missing", "error"},
		} {
			status, actual := callMethod(t, adapted, version, call.method, call.target)
			expectedStatus, expected := callMethod(t, sdk, version, call.method, call.target)
			if expected[call.member] == nil || status != expectedStatus || !reflect.DeepEqual(actual, expected) {
				t.Errorf("%s %v:\n got %d %v\n SDK %d %v", version, call, status, actual, expectedStatus, expected)
			}
		}
	}
}

func TestIconsAreSentOnlyInTheHandshake(t *testing.T) {
	t.Parallel()
	const icon = "data:image/png;base64,AAAA"
	handler := NewHTTPHandler(addFixtures(NewServer(mcp.Implementation{Icons: []mcp.Icon{{Source: icon}}}, nil)))
	for method, expected := range map[string]bool{"server/discover": true, "tools/list": false} {
		_, response := callMethod(t, handler, statelessVersion, method, "")
		text, _ := json.Marshal(response["result"])
		if response["result"] == nil || strings.Contains(string(text), icon) != expected {
			t.Errorf("%s: got %v, expected an icon: %t", method, response, expected)
		}
	}
}
