package mcpapp_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/porthole-mcp/porthole/mcpapp"
)

func newServer(html string) (*mcp.Server, *mcpapp.View) {
	server := mcp.NewServer(&mcp.Implementation{Name: "test"}, nil)
	return server, mcpapp.AddView(server, mcpapp.ViewOptions{Name: "card", HTML: html})
}

func TestBothHandshakesDeclareTheExtension(t *testing.T) {
	server, _ := newServer("<p>")
	handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server },
		&mcp.StreamableHTTPOptions{Stateless: true})
	endpoint := httptest.NewServer(handler)
	defer endpoint.Close()

	for _, version := range []string{"2025-06-18", "2026-07-28"} {
		session, err := mcp.NewClient(&mcp.Implementation{Name: "host"}, nil).Connect(t.Context(),
			&mcp.StreamableClientTransport{Endpoint: endpoint.URL}, &mcp.ClientSessionOptions{ProtocolVersion: version})
		if err != nil {
			t.Fatal(err)
		}
		result := session.InitializeResult()
		settings := toJSON(result.Capabilities.Extensions[mcpapp.ExtensionID])
		if result.ProtocolVersion != version || settings != `{"mimeTypes":["text/html;profile=mcp-app"]}` {
			t.Errorf("protocol %s: negotiated %s, with the extension %s", version, result.ProtocolVersion, settings)
		}
		session.Close()
	}
}

func TestOldURIResolvesToCurrentHTML(t *testing.T) {
	_, oldView := newServer("<p>old")
	server, view := newServer("<p>new")
	if oldView.URI() == view.URI() {
		t.Fatalf("both versions have the URI %s", view.URI())
	}
	session := connect(server)
	defer session.Close()
	result, err := session.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: oldView.URI()})
	if err != nil {
		t.Fatal(err)
	}
	contents := result.Contents[0]
	if contents.Text != "<p>new" || contents.URI != oldView.URI() || contents.MIMEType != mcpapp.MIMEType {
		t.Errorf("the contents are %s", toJSON(contents))
	}
}

func TestToolMetadataIsMergedWithoutChangingSharedMaps(t *testing.T) {
	_, view := newServer("<p>")
	shared := mcp.Meta{"vendor/key": 1, "ui": map[string]any{"entrypoints": "kept"}}
	before := toJSON(shared)
	tool := mcpapp.AppOnly(view.Bind(&mcp.Tool{Meta: shared}))

	expected := fmt.Sprintf(`{"ui":{"entrypoints":"kept","resourceUri":%[1]q,"visibility":["app"]},`+
		`"ui/resourceUri":%[1]q,"vendor/key":1}`, view.URI())
	if actual := toJSON(tool.Meta); actual != expected {
		t.Errorf("_meta is %s, expected %s", actual, expected)
	}
	if after := toJSON(shared); after != before {
		t.Errorf("the shared map changed to %s", after)
	}
}

func TestInvalidOptionsPanicWithTheCause(t *testing.T) {
	for expected, opts := range map[string]mcpapp.ViewOptions{
		`name "a b"`:           {Name: "a b", HTML: "<p>"},
		`URIPrefix "ui://app"`: {Name: "card", HTML: "<p>", URIPrefix: "ui://app"},
		"has no HTML":          {Name: "card"},
	} {
		t.Run(expected, func(t *testing.T) {
			defer func() {
				if message := fmt.Sprint(recover()); !strings.Contains(message, expected) {
					t.Errorf("the panic is %q", message)
				}
			}()
			mcpapp.AddView(mcp.NewServer(&mcp.Implementation{Name: "test"}, nil), opts)
		})
	}
}
