package apptest

import (
	"encoding/json"
	"maps"
	"net/http"
	"reflect"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/porthole-mcp/porthole/internal/app"
	"github.com/porthole-mcp/porthole/internal/identity"
	"github.com/porthole-mcp/porthole/internal/schema"
)

// Args are a tool's arguments.
type Args = map[string]any

// A Client calls tools and fetches pages as one user.
type Client struct {
	Session *mcp.ClientSession
	HTTP    *http.Client // sends the user's credential, keeps cookies, and follows no redirect

	url string
	t   testing.TB
}

func (c *Client) connect(transport mcp.Transport) *Client {
	c.t.Helper()
	var err error
	client := mcp.NewClient(&mcp.Implementation{Name: "apptest", Version: "1"}, nil)
	c.Session, err = client.Connect(c.t.Context(), transport, nil)
	requireNoError(c.t, err)
	c.t.Cleanup(func() { _ = c.Session.Close() })
	return c
}

// Connect returns a client of a server in local mode that runs in another process.
func Connect(t testing.TB, url string) *Client {
	t.Helper()
	return connectHTTP(t, url, nil)
}

func connectHTTP(t testing.TB, url string, credential http.Header) *Client {
	t.Helper()
	c := newClient(t, url, credential)
	return c.connect(&mcp.StreamableClientTransport{Endpoint: url + "/mcp", HTTPClient: c.HTTP})
}

func connectAs(t testing.TB, server *mcp.Server, caller app.Caller) *Client {
	t.Helper()
	clientTransport, serverTransport := mcp.NewInMemoryTransports()
	_, err := server.Connect(identity.WithCaller(t.Context(), caller), serverTransport, nil)
	requireNoError(t, err)
	return (&Client{t: t}).connect(clientTransport)
}

// Try calls a tool and returns its reply, which may be an error. It is safe to
// call from any goroutine.
func (c *Client) Try(tool string, args any) Reply {
	result, err := c.Session.CallTool(c.t.Context(), &mcp.CallToolParams{Name: tool, Arguments: args})
	if err != nil {
		c.t.Errorf("%s: %v", tool, err)
		return Reply{CallToolResult: &mcp.CallToolResult{IsError: true}, Text: err.Error(), t: c.t}
	}
	return Reply{CallToolResult: result, Text: result.Content[0].(*mcp.TextContent).Text, t: c.t}
}

// Call calls a tool, and fails the test if the reply is an error.
func (c *Client) Call(tool string, args any) Reply {
	c.t.Helper()
	reply := c.Try(tool, args)
	if reply.IsError {
		c.t.Fatalf("%s: %s", tool, reply.Text)
	}
	return reply
}

// Refuses calls a tool, and fails the test unless the reply is an error that
// contains each of expected.
func (c *Client) Refuses(tool string, args any, expected ...string) {
	c.t.Helper()
	reply := c.Try(tool, args)
	if !reply.IsError {
		c.t.Fatalf("%s succeeded, expected an error with %q:\n%s", tool, expected, reply.Text)
	}
	reply.Says(expected...)
}

// A Reply is a tool's result.
type Reply struct {
	*mcp.CallToolResult
	Text string
	t    testing.TB
}

// Says fails the test unless the reply's text contains each of expected.
func (r Reply) Says(expected ...string) Reply {
	r.t.Helper()
	for _, part := range expected {
		if !strings.Contains(r.Text, part) {
			r.t.Errorf("the reply lacks %q:\n%s", part, r.Text)
		}
	}
	return r
}

// ID returns the id of the reply's card.
func (r Reply) ID() string {
	r.t.Helper()
	return As[app.Card](r).ID
}

// Press returns args with the fields of an [app.Press], as a card that got this
// reply would send them. The reply requireNoError be from an app-only tool.
func (r Reply) Press(args Args) Args {
	r.t.Helper()
	press := Args{"id": r.ID(), "token": r.Meta[app.MetaToken], "key": app.NewID()}
	maps.Copy(press, args)
	return press
}

// As decodes a reply into the tool's result type, view fields included.
func As[T any](r Reply) (result T) {
	r.t.Helper()
	convert := func(from, to any) {
		raw, err := json.Marshal(from)
		requireNoError(r.t, err)
		requireNoError(r.t, json.Unmarshal(raw, to))
	}
	convert(r.StructuredContent, &result)
	view, _ := r.Meta[app.MetaView].(map[string]any)
	for _, f := range schema.Fields(reflect.TypeFor[T]()) {
		if f.ViewOnly {
			convert(view[f.Name], reflect.ValueOf(&result).Elem().FieldByIndex(f.Index).Addr().Interface())
		}
	}
	return result
}
