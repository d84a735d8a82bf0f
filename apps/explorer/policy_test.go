package explorer

import (
	"context"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/porthole-mcp/porthole/apps/explorer/connection"
	"github.com/porthole-mcp/porthole/internal/app"
	"github.com/porthole-mcp/porthole/internal/app/apptest"
)

func TestSiteIsReadOnlyAfterItIsAllowed(t *testing.T) {
	s, publicAPI := startServer(t)
	read := args{"url": "http://news.test/a"}
	s.Call("resend_request", newPressArgs(s, s.Call("send_request", read),
		args{"method": "GET", "url": "http://news.test/a"})).Says("200 OK")
	draft := s.Call("send_request", read).Says(": draft.")
	s.Refuses("resend_request", newPressArgs(s, draft,
		args{"method": "GET", "url": "http://other.test", "allow_site": "http://news.test"}), "cannot allow")
	s.Call("resend_request", newPressArgs(s, draft,
		args{"method": "GET", "url": "http://news.test/a", "allow_site": "http://news.test"}))
	s.Call("send_request", read).Says("200 OK")

	s.Call("send_write_request", read).Says(": draft.")
	s.Call("send_request", args{"url": "http://news.test.evil.test"}).Says(": draft.")
	s.Person("sam@example.com", app.Member).Call("send_request", read).Says(": draft.")
	publicAPI.expectRequests(t, 3)
}

func TestAmbiguousPathsAreRefused(t *testing.T) {
	s, publicAPI := startServer(t)
	api := newMockAPI(t, nil)
	addConnection(t, s, api.URL+"/v1", connection.Allow)
	addConnection(t, s, api.URL+"/v1/pay", connection.Review)
	for _, path := range []string{"/v1/../admin", "/v1/%2e%2E/admin", "/v1/..%2fadmin", "/v1/%252e%252e/admin",
		"/v1/..;/admin", `/v1/..\admin`, "/v1//pay", "/v1/PAY", "/v1/%70ay"} {
		s.Call("send_write_request", args{"url": api.URL + path}).Says(": failed.", "path is ambiguous")
	}
	s.Call("send_request", args{"url": api.URL + "/v10"}).Says(": failed.", "porthole connection add NAME "+api.URL)
	s.Call("send_request", args{"url": strings.Replace(api.URL, "127.0.0.1", "localhost", 1) + "/v1"}).
		Says(": failed.", "only URLs that start with "+api.URL+"/v1")
	held := s.Call("send_write_request", args{"url": api.URL + "/v1/pay"}).Says(": failed.", "review")
	s.Call("resend_request", newPressArgs(s, held, args{"url": api.URL + "/v1/pay"})).Says(": failed.", "review")
	s.Refuses("send_request", args{"url": api.URL + "/v1", "headers": []header{{"host", "admin"}}}, "Host header")
	s.Call("send_request", args{"url": connection.SampleOrigin + ".evil.test"}).Says(": draft.")
	s.Refuses("send_request", args{"url": connection.SampleOrigin + "@evil.test"}, "user name")
	api.expectRequests(t, 0)
	publicAPI.expectRequests(t, 0)
}

func TestOwnOriginIsRefused(t *testing.T) {
	s, _ := startServer(t)
	self := strings.Replace(s.URL, "localhost", "127.0.0.1", 1)
	_, err := s.DB.Exec(t.Context(), `INSERT INTO explorer.connections VALUES ('self', $1, '', 'allow')`, self)
	if err != nil {
		t.Fatal(err)
	}
	for _, url := range []string{s.URL, self, connection.SampleOrigin + "/redirect-to?url=" + self} {
		s.Call("send_request", args{"url": url}).Says("is Porthole itself")
	}
}

func TestMethodOverrideIsAWrite(t *testing.T) {
	s, _ := startServer(t)
	api := newMockAPI(t, nil)
	addConnection(t, s, api.URL, connection.Confirm)
	for _, request := range []args{
		{"url": api.URL, "headers": []header{{"X-HTTP-Method-Override", "DELETE"}}},
		{"url": api.URL, "headers": []header{{"x_http_method", "DELETE"}}},
		{"url": api.URL + "?_method=DELETE"},
		{"url": api.URL + "?a=%;%5Fmethod=DELETE"},
		{"url": api.URL + "?method=delete"},
	} {
		s.Refuses("send_request", request, "send_write_request")
		request["method"] = "GET"
		s.Call("send_write_request", request).Says(": draft.")
	}
	s.Call("send_request", args{"url": api.URL + "?method=photos.search&payment_method=card"}).Says("200 OK")
	s.Call("send_request", args{"url": api.URL + "?to=/x%3F_method%3DDELETE"}).Says("not followed")
	api.expectRequests(t, 2)
}

func TestPolicyAppliesToEachRedirect(t *testing.T) {
	s, publicAPI := startServer(t)
	a, b := newMockAPI(t, nil), newMockAPI(t, nil)
	addConnection(t, s, a.URL, connection.Allow)
	key := []header{{"X-Api-Key", "sesame"}}
	s.Call("send_request", args{"url": a.URL + "?to=http://evil.test"}).
		Says("302 Found", "not a connection or an allowed site")
	s.Call("send_request", args{"url": a.URL + "?to=" + b.URL}).Says("private address")
	publicAPI.expectRequests(t, 0)

	addConnection(t, s, b.URL, connection.Confirm)
	s.Call("send_write_request", args{"url": a.URL + "?keep&to=" + b.URL}).Says("not followed", "need confirming")
	s.Call("send_write_request", args{"url": a.URL + "?to=" + b.URL, "headers": key, "body": "x"}).Says("200 OK")
	if got := b.expectRequests(t, 1)[0]; got.line != "GET /" || got.body != "" || got.header.Get("X-Api-Key") != "" {
		t.Errorf("the other server got %v", got)
	}
	s.Call("send_write_request", args{"url": a.URL + "?keep&to=/next", "headers": key, "body": "x"}).Says("200 OK")
	if got := a.expectRequests(t, 6)[5]; got.line != "POST /next" || got.body != "x" ||
		got.header.Get("X-Api-Key") != "sesame" {
		t.Errorf("the same server got %v", got)
	}
}

func TestRepeatedWriteIsSentOnce(t *testing.T) {
	s, _ := startServer(t)
	api := newMockAPI(t, nil)
	addConnection(t, s, api.URL, connection.Allow)
	write := args{"url": api.URL, "body": "refund"}
	var calls sync.WaitGroup
	for _, server := range []*apptest.Server{s, startReplica(t, s)} {
		for range 4 {
			calls.Go(func() { server.Try("send_write_request", write).Says("200 OK") })
		}
	}
	calls.Wait()
	s.Call("send_write_request", write).Says("repeats an earlier call", "on purpose")
	api.expectRequests(t, 1)

	_, err := s.DB.Exec(t.Context(), `UPDATE explorer.exchanges SET finished_at = now() - interval '61 seconds'`)
	if err != nil {
		t.Fatal(err)
	}
	s.Call("send_write_request", write)
	api.expectRequests(t, 2)
}

func TestDraftAndPressAreSentOnce(t *testing.T) {
	s, _ := startServer(t)
	api := newMockAPI(t, nil)
	addConnection(t, s, api.URL, connection.Confirm)
	proposed, edited := args{"url": api.URL, "body": "100"}, args{"url": api.URL, "body": "10"}
	draft := s.Call("send_write_request", proposed)
	s.Call("send_write_request", proposed).Says(draft.ID(), "repeats")

	firstPress, otherPress := newPressArgs(s, draft, edited), newPressArgs(s, draft, proposed)
	var calls sync.WaitGroup
	for range 4 {
		calls.Go(func() { s.Try("resend_request", firstPress).Says(draft.ID(), "200 OK") })
	}
	calls.Wait()
	s.Refuses("resend_request", otherPress, "sent already")
	s.Call("send_write_request", edited).Says("repeats", "edited the body")
	s.Call("send_write_request", proposed).Says(": draft.")
	api.expectRequests(t, 1)
	s.Call("resend_request", newPressArgs(s, draft, edited))
	api.expectRequests(t, 2)
}

func TestWriteIsAuditedFirstAndSurvivesDisconnect(t *testing.T) {
	s, _ := startServer(t)
	ctx, disconnect := context.WithCancel(t.Context())
	defer disconnect()
	disconnected := make(chan struct{})
	api := newMockAPI(t, func(http.ResponseWriter, *http.Request) {
		var entries int
		err := s.DB.QueryRow(t.Context(), `SELECT count(*) FROM core.audit WHERE action = 'explorer.write'`).
			Scan(&entries)
		if entries != 1 {
			t.Errorf("the write arrived with %d audit entries (%v)", entries, err)
		}
		disconnect()
		<-disconnected
	})
	addConnection(t, s, api.URL, connection.Allow)
	write := args{"url": api.URL}
	_, _ = s.Session.CallTool(ctx, &mcp.CallToolParams{Name: "send_write_request", Arguments: write})
	s.Call("get_exchange", nil).Says("sending")
	close(disconnected)
	s.Call("send_write_request", write).Says("repeats", "200 OK")
	api.expectRequests(t, 1)
}

func TestWriteWithoutResponseIsNotRetried(t *testing.T) {
	s, _ := startServer(t)
	api := newMockAPI(t, func(_ http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodDelete {
			panic(http.ErrAbortHandler)
		}
	})
	addConnection(t, s, api.URL, connection.Allow)
	s.Call("send_request", args{"url": api.URL}) // leaves a connection to reuse
	lost := s.Call("send_write_request",
		args{"url": api.URL, "method": "DELETE", "headers": []header{{"Idempotency-Key", "1"}}}).
		Says(": failed.", "may have taken effect")
	api.expectRequests(t, 2)

	// As a server that was killed in mid-flight leaves it.
	_, err := s.DB.Exec(t.Context(),
		`UPDATE explorer.exchanges SET state = 'sending', at = now() - interval '1 minute'`)
	if err != nil {
		t.Fatal(err)
	}
	s.Call("get_exchange", args{"id": lost.ID()}).Says(": failed.", "Porthole stopped")
}
