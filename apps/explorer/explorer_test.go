package explorer

import (
	"context"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/porthole-mcp/porthole/apps/explorer/connection"
	"github.com/porthole-mcp/porthole/apps/explorer/exchange"
	"github.com/porthole-mcp/porthole/apps/explorer/sender"
	"github.com/porthole-mcp/porthole/internal/app"
	"github.com/porthole-mcp/porthole/internal/app/apptest"
)

type args = apptest.Args

// A header is a header in tool arguments.
type header struct {
	Name  string `json:"name"`
	Value string `json:"value,omitzero"`
}

// A mockAPI is an API on loopback that records its requests. It redirects
// to the parameter "to", with a 307 if there is also a "keep".
type mockAPI struct {
	*httptest.Server
	mu       sync.Mutex
	received []receivedRequest
}

type receivedRequest struct {
	line, body string
	header     http.Header
}

func newMockAPI(t *testing.T, handler http.HandlerFunc) *mockAPI {
	m := &mockAPI{}
	m.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		m.mu.Lock()
		m.received = append(m.received, receivedRequest{r.Method + " " + r.RequestURI, string(body), r.Header})
		m.mu.Unlock()
		switch query := r.URL.Query(); {
		case query.Has("keep"):
			http.Redirect(w, r, query.Get("to"), http.StatusTemporaryRedirect)
		case query.Has("to"):
			http.Redirect(w, r, query.Get("to"), http.StatusFound)
		case handler != nil:
			handler(w, r)
		}
	}))
	t.Cleanup(m.Close)
	return m
}

// expectRequests fails the test unless the mock has had n requests, and returns them.
func (m *mockAPI) expectRequests(t *testing.T, n int) []receivedRequest {
	t.Helper()
	m.mu.Lock()
	defer m.mu.Unlock()
	if len(m.received) != n {
		t.Fatalf("the API got %d requests, expected %d: %.300v", len(m.received), n, m.received)
	}
	return slices.Clone(m.received)
}

// startServer runs the app with a mock in place of the whole public internet.
func startServer(t *testing.T) (s *apptest.Server, publicAPI *mockAPI) {
	t.Parallel()
	publicAPI = newMockAPI(t, nil)
	return startWithSender(t, func(s *sender.Sender) {
		s.Public.DialContext = func(context.Context, string, string) (net.Conn, error) {
			return net.Dial("tcp", publicAPI.Listener.Addr().String())
		}
	}), publicAPI
}

func startWithSender(t *testing.T, configure func(*sender.Sender)) *apptest.Server {
	return apptest.Start(t, newAppWithSender(configure))
}

// newAppWithSender returns the app with configure applied to its sender at mount.
func newAppWithSender(configure func(*sender.Sender)) app.App {
	a := App
	a.Mount = func(h *app.Host) error {
		s := newServices(h)
		configure(s.sender)
		s.mount()
		return nil
	}
	return a
}

func addConnection(t *testing.T, s *apptest.Server, base string, writes connection.WriteRule) {
	t.Helper()
	_, err := s.Run("", "connection", "add", app.NewID(), base, "--writes", string(writes))
	if err != nil {
		t.Fatal(err)
	}
}

// newPressArgs returns the arguments of a press of Send in the card of a reply.
func newPressArgs(s *apptest.Server, reply apptest.Reply, request args) args {
	return s.Call("load_explorer", args{"id": reply.ID()}).Press(request)
}

func TestExamplesWorkOffline(t *testing.T) {
	s, publicAPI := startServer(t)
	for i, expected := range []string{`"Seattle"`, ": draft.", "401 Unauthorized"} {
		s.Call(App.Examples[i].Tool, App.Examples[i].Arguments).Says(expected, s.URL+"/card/explorer/")
	}
	draft := s.Call("send_write_request", args{"url": connection.SampleOrigin + "/post", "body": "ping"})
	s.Call("resend_request", newPressArgs(s, draft, args{"url": connection.SampleOrigin + "/post", "body": "ping"})).
		Says("200 OK")
	s.Call("send_request", args{"url": connection.SampleOrigin + "/redirect/10"}).Says("200 OK")
	s.Call("send_request", args{"url": connection.SampleOrigin + "/redirect/11"}).Says("Stopped after 10 redirects")
	publicAPI.expectRequests(t, 0)
}

func TestConnectionCommands(t *testing.T) {
	s, _ := startServer(t)
	addConnection(t, s, "HTTPS://API.example.test:443/v1/", connection.Review)
	s.Call("describe_api", nil).Says("https://api.example.test/v1 (writes: review", "sample: "+connection.SampleOrigin)
	for command, expected := range map[string]string{
		"add sample http://other.test":           "already has the name",
		"add x https://api.example.test/v1":      "already has the name",
		"add x api.example.test":                 "must start with http",
		"add x http://a.test?key=1":              "no query",
		"add x http://a.test --writes always":    "allow, confirm or review",
		"add x " + s.URL + "/mcp --writes allow": "Porthole's own",
		"add x http://a.test --secret-header K":  "one line on standard input",
		"add x http://a.test --approvers 2":      "under review",
		"set sample --users=":                    "Say who",
		"set sample --drop-header K":             "no secret header",
		"remove nothing":                         "no connection named",
	} {
		_, err := s.Run("", strings.Fields("connection "+command)...)
		if err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%s: got %v, expected %q", command, err, expected)
		}
	}
	_, err := s.Run("", "connection", "remove", "sample")
	if err != nil {
		t.Fatal(err)
	}
	restarted := startReplica(t, s)
	list, _ := restarted.Run("", "connection", "list")
	if strings.Contains(list, "sample") || !strings.Contains(list, "review") {
		t.Errorf("after a restart the list is:\n%s", list)
	}
	restarted.Call("send_request", args{"url": connection.SampleOrigin + "/get"}).Says(": draft.")
}

func startReplica(t *testing.T, s *apptest.Server) *apptest.Server {
	return apptest.StartWith(t, map[string]string{"DATABASE_URL": s.DB.Config().ConnString()}, App)
}

func TestHistoryShowsEditsOnlyToOwner(t *testing.T) {
	s, _ := startServer(t)
	first := s.Call("send_request", args{"url": connection.SampleOrigin + "/status/404"})
	edit := args{"method": "GET", "url": connection.SampleOrigin + "/status/204?key=sesame&sesame&_method=delete",
		"headers": []header{{"X-Api-Key", "sesame"}}}
	second := s.Call("resend_request", newPressArgs(s, first, edit)).Says("X-Api-Key: __secret_")
	s.Call("get_exchange", args{"id": first.ID()}).Says("404 Not Found", second.ID(), "edited the URL, headers")
	s.Refuses("resend_request", args{"id": first.ID(), "token": "guess", "key": "k",
		"url": connection.SampleOrigin}, "Only the person")

	var audit string
	err := s.DB.QueryRow(t.Context(), `SELECT string_agg(audit::text, ' ') FROM core.audit`).Scan(&audit)
	if err != nil ||
		!strings.Contains(audit, "/status/204?key=…&_method=…, overridden to DELETE") ||
		strings.Contains(audit, "sesame") {
		t.Errorf("the audit log is %s (%v)", audit, err)
	}

	for range exchange.PageSize - 1 {
		s.Call("send_request", args{"url": connection.SampleOrigin + "/get"})
	}
	s.Call("get_exchange", nil).Says(second.ID(), "For older ones")
	s.Call("get_exchange", args{"before": second.ID()}).Says(first.ID())

	sam := s.Person("sam@example.com", app.Member)
	sam.Call("get_exchange", nil).Says("no exchanges")
	for _, tool := range []string{"get_exchange", "load_explorer", "read_body"} {
		sam.Refuses(tool, args{"id": first.ID()}, "no exchange")
	}
}
