//go:build upgrade

package upgrade

import (
	"context"
	"crypto/rand"
	"encoding/json/v2"
	"html"
	"io"
	"maps"
	"net"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const sessionCookie = "__Host-porthole_session"

// An object is a JSON object: a tool's arguments or result.
type object = map[string]any

// A client calls tools and requests pages as one user. It imports nothing of the server, so it works with any version.
type client struct {
	t       *testing.T
	http    *http.Client
	session *mcp.ClientSession // nil until the first tool call
}

// newClient returns a client with an empty cookie jar. It sends bearerToken unless that is empty.
func (s *server) newClient(t *testing.T, bearerToken string) *client {
	dial := func(ctx context.Context, network, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, network, s.address)
	}
	transport := &http.Transport{DialContext: dial, DialTLSContext: dial}
	t.Cleanup(transport.CloseIdleConnections)
	jar, err := cookiejar.New(nil)
	requireNoError(t, err)
	return &client{t: t, http: &http.Client{
		Transport:     bearerTransport{transport, bearerToken},
		Jar:           jar,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
}

// resumeSession returns a client that has the session cookie of an earlier sign-in.
func (s *server) resumeSession(t *testing.T, cookieValue string) *client {
	c := s.newClient(t, "")
	base, _ := url.Parse(publicURL)
	c.http.Jar.SetCookies(base, []*http.Cookie{{Name: sessionCookie, Value: cookieValue, Path: "/", Secure: true}})
	return c
}

type bearerTransport struct {
	next  http.RoundTripper
	token string
}

func (b bearerTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	if b.token != "" {
		r = r.Clone(r.Context())
		r.Header.Set("Authorization", "Bearer "+b.token)
	}
	return b.next.RoundTrip(r)
}

// A toolResult is the result of a tool call.
type toolResult struct {
	text      string
	fields    object // the structured content
	view      object // the fields that only the card receives
	cardToken any
	isError   bool
}

func (r toolResult) getID() string { return r.fields["id"].(string) }

// tryTool calls a tool and returns its result, which may be an error result.
func (c *client) tryTool(tool string, args object) toolResult {
	c.t.Helper()
	if c.session == nil {
		transport := &mcp.StreamableClientTransport{Endpoint: publicURL + "/mcp", HTTPClient: c.http}
		session, err := mcp.NewClient(&mcp.Implementation{Name: "upgrade"}, nil).Connect(c.t.Context(), transport, nil)
		requireNoError(c.t, err)
		c.t.Cleanup(func() { _ = session.Close() })
		c.session = session
	}
	result, err := c.session.CallTool(c.t.Context(), &mcp.CallToolParams{Name: tool, Arguments: args})
	requireNoError(c.t, err)
	fields := convertJSON[object](c.t, result.StructuredContent)
	view := convertJSON[object](c.t, result.Meta["porthole/view"])
	text := result.Content[0].(*mcp.TextContent).Text
	return toolResult{text, fields, view, result.Meta["porthole/token"], result.IsError}
}

// callTool calls a tool, and fails the test on an error result.
func (c *client) callTool(tool string, args object) toolResult {
	c.t.Helper()
	result := c.tryTool(tool, args)
	if result.isError {
		c.t.Fatalf("%s(%v) failed: %s", tool, args, result.text)
	}
	return result
}

// pressButton loads the card of a view, and calls tool with that card's id and token.
func (c *client) pressButton(view, id, tool string, args object) toolResult {
	c.t.Helper()
	card := c.callTool("load_"+view, object{"id": id})
	press := object{"id": id, "token": card.cardToken, "key": rand.Text()}
	maps.Copy(press, args)
	return c.callTool(tool, press)
}

// getPage returns the unescaped body at path, and fails the test unless the status is 200.
func (c *client) getPage(path string) string {
	c.t.Helper()
	_, body := c.sendRequest(http.MethodGet, path, "", "", http.StatusOK)
	return html.UnescapeString(body)
}

// submitForm posts form to path and returns the URL that the response redirects to.
func (c *client) submitForm(path string, form url.Values) string {
	c.t.Helper()
	header, _ := c.sendRequest(http.MethodPost, path, formType, form.Encode(), http.StatusSeeOther)
	return header.Get("Location")
}

const formType = "application/x-www-form-urlencoded"

// oauthTokens is a response of the token endpoint.
type oauthTokens struct {
	AccessToken  string `json:"access_token"`
	RefreshToken string `json:"refresh_token"`
}

func (c *client) requestTokens(form url.Values) (tokens oauthTokens) {
	c.t.Helper()
	_, body := c.sendRequest(http.MethodPost, "/oauth/token", formType, form.Encode(), http.StatusOK)
	requireNoError(c.t, json.Unmarshal([]byte(body), &tokens))
	return tokens
}

// sendRequest returns the response's header and body. path may start with publicURL.
func (c *client) sendRequest(method, path, contentType, body string, expectedStatus int) (http.Header, string) {
	c.t.Helper()
	target := publicURL + strings.TrimPrefix(path, publicURL)
	request, err := http.NewRequestWithContext(c.t.Context(), method, target, strings.NewReader(body))
	requireNoError(c.t, err)
	if contentType != "" {
		request.Header.Set("Content-Type", contentType)
	}
	response, err := c.http.Do(request)
	requireNoError(c.t, err)
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	requireNoError(c.t, err)
	if response.StatusCode != expectedStatus {
		c.t.Fatalf("%s %s: status %d, expected %d\n%.2000s", method, path, response.StatusCode, expectedStatus, content)
	}
	return response.Header, string(content)
}

// convertJSON encodes value as JSON and decodes that as a T.
func convertJSON[T any](t *testing.T, value any) (converted T) {
	t.Helper()
	encoded, err := json.Marshal(value)
	requireNoError(t, err)
	requireNoError(t, json.Unmarshal(encoded, &converted))
	return converted
}
