package integration

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/porthole-mcp/porthole/apps/approval"
	"github.com/porthole-mcp/porthole/apps/explorer"
	"github.com/porthole-mcp/porthole/internal/app"
	"github.com/porthole-mcp/porthole/internal/app/apptest"
)

type args = apptest.Args

const shopSecret = "sk-shop-0123456789"

// A shop is a mock API whose connection has the review policy, and a team in which Ray is the requester.
type shop struct {
	*testing.T
	server        *apptest.Server
	api           string
	ray, ada, bob *apptest.Client // Ray's model, and two approvers' browsers

	mu       sync.Mutex
	requests []receivedRequest
}

type receivedRequest struct {
	line, body string
	header     http.Header
}

func newShop(t *testing.T) *shop {
	t.Parallel()
	return newShopOnServer(t, apptest.StartTeam(t, explorer.App, approval.App))
}

func newShopOnServer(t *testing.T, server *apptest.Server) *shop {
	s := &shop{T: t, server: server}
	api := httptest.NewServer(s)
	t.Cleanup(api.Close)
	s.api = api.URL
	s.runConnectionCommand("add", "shop", s.api+"/shop", "--writes", "review", "--secret-header", "X-Shop-Key")
	s.connectUsers(server)
	return s
}

func (s *shop) connectUsers(server *apptest.Server) {
	s.ray = server.Person("ray@example.com", app.Approver)
	s.ada, s.bob = server.Browser("ada@example.com", app.Approver), server.Browser("bob@example.com", app.Approver)
}

func (s *shop) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	s.mu.Lock()
	s.requests = append(s.requests, receivedRequest{r.Method + " " + r.RequestURI, string(body), r.Header})
	s.mu.Unlock()
	switch r.URL.Path {
	case "/shop/hang":
		<-r.Context().Done()
	case "/shop/drop":
		panic(http.ErrAbortHandler)
	case "/shop/moved":
		http.Redirect(w, r, "/open/refunds", http.StatusTemporaryRedirect)
	case "/open/moved":
		http.Redirect(w, r, "/shop/refunds", http.StatusTemporaryRedirect)
	case "/shop/invalid":
		w.WriteHeader(http.StatusUnprocessableEntity)
	case "/shop/status":
		status, _ := strconv.Atoi(r.FormValue("code"))
		w.WriteHeader(status)
	}
}

func (s *shop) listRequests() []receivedRequest {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

func (s *shop) requireRequests(n int) []receivedRequest {
	s.Helper()
	seen := s.listRequests()
	if len(seen) != n {
		s.Fatalf("the API got %d requests, expected %d: %v", len(seen), n, seen)
	}
	return seen
}

func (s *shop) runConnectionCommand(words ...string) {
	s.Helper()
	if _, err := s.server.Run(shopSecret+"\n", append([]string{"connection"}, words...)...); err != nil {
		s.Fatal(err)
	}
}

func (s *shop) execSQL(sql string) {
	s.Helper()
	if _, err := s.server.DB.Exec(s.Context(), sql); err != nil {
		s.Fatal(err)
	}
}

// A heldWrite is an exchange and its approval.
type heldWrite struct {
	app.Card
	Approval app.Card `json:"approval"`
}

func (s *shop) requestWrite(path, body string, headers ...args) heldWrite {
	s.Helper()
	write := args{"url": s.api + path, "body": body, "headers": append([]args{}, headers...)}
	return apptest.As[heldWrite](s.ray.Call("send_write_request", write).
		Says(": awaiting_approval.", "/card/approval/"))
}

func (h heldWrite) loadApproval(c *apptest.Client) apptest.Reply {
	return c.Call("load_approval", args{"id": h.Approval.ID})
}

func (h heldWrite) decideApproval(c *apptest.Client, decision string) {
	c.Call("decide_approval", h.loadApproval(c).Press(args{"decision": decision}))
}

// makeEditArgs returns the arguments of an edit in c's card.
func (h heldWrite) makeEditArgs(c *apptest.Client, part, value string) args {
	return h.loadApproval(c).Press(args{"decision": "edit", "edits": []args{{"name": part, "value": value}}})
}

// waitForState waits until h's approval is neither approved nor running, checks its state, and returns its exchange.
func (s *shop) waitForState(h heldWrite, state string) apptest.Reply {
	s.Helper()
	var now string
	apptest.WaitUntil(s, "the approval ends", func() bool {
		now = fmt.Sprint(h.loadApproval(s.ray).StructuredContent.(map[string]any)["state"])
		return now != "approved" && now != "running"
	})
	if now != state {
		s.Fatalf("expected the state %s:\n%s", state, h.loadApproval(s.ray).Text)
	}
	return s.ray.Call("get_exchange", args{"id": h.ID})
}

func (s *shop) assertHidden(reply apptest.Reply, secrets ...string) {
	s.Helper()
	for _, secret := range secrets {
		if strings.Contains(formatReply(reply), secret) {
			s.Errorf("the reply shows %q:\n%s", secret, formatReply(reply))
		}
	}
}

func TestApprovedWriteIsSentOnce(t *testing.T) {
	s := newShop(t)
	const body, typed = " {\"amount\": 80.00}\t", "typed-0123456789"
	credential := args{"name": "Authorization", "value": "Bearer " + typed}
	h := s.requestWrite("/shop/refunds", body, credential)
	if again := s.requestWrite("/shop/refunds", body, credential); again != h {
		t.Errorf("a repeat made %v beside %v", again, h)
	}
	card := h.loadApproval(s.ada).Says("POST", s.api+"/shop/refunds", "80.00", "Authorization: Bearer [hidden]",
		"X-Shop-Key: [the secret of shop]")
	s.assertHidden(card, typed, shopSecret)

	for _, method := range []string{http.MethodGet, http.MethodHead} { // as a mail scanner does
		s.server.AnonymousClient().Send(method, h.Approval.URL, "")
		s.ada.Send(method, h.Approval.URL, "")
	}
	for _, c := range []*apptest.Client{s.server.Browser("ray@example.com", app.Approver),
		s.server.Person("ada@example.com", app.Approver)} {
		c.Refuses("decide_approval", h.loadApproval(c).Press(args{"decision": "approve"}))
	}
	s.ray.Refuses("delete_exchange", s.ray.Call("load_explorer", args{"id": h.ID}).Press(nil), "Withdraw")
	s.execSQL(`DELETE FROM explorer.exchanges WHERE ages_from IS NOT NULL`) // everything that pruning could delete
	s.ray.Call("get_exchange", nil).Says("awaiting_approval")
	s.requireRequests(0)

	h.decideApproval(s.ada, "approve")
	s.waitForState(h, "succeeded").Says(": sent.", "200 OK", h.Approval.URL)
	h.loadApproval(s.ray).Says("shop answered 200 OK")
	s.ray.Call("send_write_request", args{"url": s.api + "/shop/refunds", "body": body, "headers": []args{credential}}).
		Says("repeats")
	got := s.requireRequests(1)[0]
	if got.line != "POST /shop/refunds" || got.body != body || got.header.Get("Idempotency-Key") != h.Approval.ID ||
		got.header.Get("X-Shop-Key") != shopSecret || got.header.Get("Authorization") != "Bearer "+typed {
		t.Errorf("the API got %+v", got)
	}
}

func TestSendAndReplayAreHeld(t *testing.T) {
	s := newShop(t)
	draft := s.ray.Call("send_write_request", args{"url": "http://sample.test/post"}).Says(": draft.")
	press := func(tool string, in args) heldWrite {
		card := s.ray.Call("load_explorer", args{"id": draft.ID()})
		return apptest.As[heldWrite](s.ray.Call(tool, card.Press(in)).Says(": awaiting_approval."))
	}
	first := press("resend_request", args{"url": s.api + "/shop/refunds", "body": "80"})
	if duplicate := press("replay_exchange", nil); first.ID != draft.ID() || duplicate != first ||
		s.requestWrite("/shop/refunds", "80") != first {
		t.Errorf("the draft %s became %v, and then %v", draft.ID(), first, duplicate)
	}
	first.decideApproval(s.ada, "approve")
	s.waitForState(first, "succeeded")

	second := press("replay_exchange", nil)
	s.ada.Call("decide_approval", second.loadApproval(s.ada).
		Press(args{"decision": "reject", "comment": "Paid already"}))
	s.waitForState(second, "rejected").Says(": failed.", "Not sent", "Paid already")
	s.requireRequests(1)
}

func TestPolicyIsEvaluatedAgainAfterAnEdit(t *testing.T) {
	s := newShop(t)
	s.runConnectionCommand("add", "bank", s.api+"/bank", "--writes", "review", "--approvers", "2")
	s.runConnectionCommand("add", "vault", s.api+"/vault", "--users", "bob@example.com")
	h := s.requestWrite("/shop/refunds", "50", args{"name": "Content-Length", "value": "2"})
	s.bob.Refuses("decide_approval", h.makeEditArgs(s.bob, "URL", s.api+"/vault/refunds"), "ray@example.com may use")
	s.bob.Refuses("decide_approval", h.makeEditArgs(s.bob, "URL", s.api+"/shop/../bank"), "path is ambiguous")
	s.bob.Refuses("decide_approval",
		h.makeEditArgs(s.bob, "URL", strings.Replace(s.api, "//", "//me:pass@", 1)+"/shop"), "password")
	s.bob.Refuses("decide_approval", h.makeEditArgs(s.bob, "Method", "DELETE"), "not editable")

	const typed = "typed-0123456789"
	ray := s.server.Browser("ray@example.com", app.Approver)
	s.assertHidden(ray.Call("decide_approval", h.makeEditArgs(ray, "URL", s.api+"/bank/refunds?api_key="+typed)), typed)
	h.decideApproval(s.ada, "approve")
	ray.Call("decide_approval", h.makeEditArgs(ray, "Body", "500"))
	h.decideApproval(s.bob, "approve")
	s.waitForState(h, "pending") // the bank needs two approvers, and Ada approved 50

	h.decideApproval(s.ada, "approve")
	s.assertHidden(s.waitForState(h, "succeeded").Says("changed the URL and body", "500"), typed)
	s.assertHidden(h.loadApproval(s.ada), typed)
	if got := s.requireRequests(1)[0]; got.line != "POST /bank/refunds?api_key="+typed || got.body != "500" ||
		got.header.Get("X-Shop-Key") != "" {
		t.Errorf("the API got %+v", got)
	}
}

func TestEditCannotBreakAJSONBody(t *testing.T) {
	s := newShop(t)
	contentType := args{"name": "Content-Type", "value": "application/vnd.api+json; charset=utf-8"}
	const body = `{"order": 9007199254740993, "amount": 80.00}`
	writes := []heldWrite{
		s.requestWrite("/shop/a", "80", contentType),
		s.requestWrite("/shop/b", "{", contentType),
		s.requestWrite("/shop/c", body),
	}
	for _, h := range writes {
		for _, edited := range []string{"49,50", `{"amount": 49,50}`, ""} {
			s.ada.Refuses("decide_approval", h.makeEditArgs(s.ada, "Body", edited), `"Body" is not valid JSON`)
		}
	}
	h, edited := s.requestWrite("/shop/c", body), strings.Replace(body, "80.00", "49.50", 1)
	s.ray.Call("decide_approval", h.makeEditArgs(s.ray, "Body", edited)).
		Says(`"amount" in "Body" from "80.00" to "49.50"`)
	h.decideApproval(s.ada, "approve")
	s.waitForState(h, "succeeded")
	if received := s.requireRequests(1)[0].body; received != edited {
		t.Errorf("the API received %s, expected %s", received, edited)
	}
}

func TestPolicyIsEvaluatedAgainBeforeSending(t *testing.T) {
	s := newShop(t)
	for _, c := range []struct{ change, expected string }{
		{"set shop --secret-header X-Account", "headers that it adds"},
		{"set shop --approvers 2", "now takes 2 approvers"},
		{"set shop --approvers 1 --users admin", "ray@example.com may use"},
	} {
		s.runConnectionCommand("set", "shop", "--approvers", "1")
		h := s.requestWrite("/shop/refunds", c.change)
		s.runConnectionCommand(strings.Fields(c.change)...)
		h.decideApproval(s.ada, "approve")
		s.waitForState(h, "failed").Says("Not sent", c.expected)
	}
	s.requireRequests(0)
}

func TestOutcomesOfAnApprovedWrite(t *testing.T) {
	s := newShop(t)
	s.runConnectionCommand("add", "open", s.api+"/open", "--writes", "allow")
	s.ray.Call("send_write_request", args{"url": s.api + "/open/moved"}).Says("not followed", "review")
	for i, c := range []struct{ path, state, expected string }{
		{"/shop/drop", "unknown", "may have taken effect"},
		{"/shop/moved", "failed", "not followed"},
		{"/shop/invalid", "failed", "422"},
		{"/shop/status?code=500", "unknown", "500"},
		{"/shop/status?code=524", "unknown", "524"},
		{"/shop/status?code=503", "failed", "503"},
	} {
		s.ray.Call("send_request", args{"url": s.api + "/shop"}) // leaves a connection that net/http would retry on
		h := s.requestWrite(c.path, "")
		h.decideApproval(s.ada, "approve")
		s.waitForState(h, c.state).Says(c.expected)
		s.requireRequests(2*i + 3)
	}
}

func TestWritesSurviveAPostgresRestart(t *testing.T) {
	s := newShop(t)
	s.runConnectionCommand("add", "open", s.api+"/open", "--writes", "allow")
	h := s.requestWrite("/shop/refunds", "80")
	s.execSQL(`
		CREATE SEQUENCE tries;
		CREATE FUNCTION restart() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
			IF nextval('tries') % 2 = 1 THEN RAISE cannot_connect_now; END IF;
			RETURN NEW;
		END $$;
		CREATE TRIGGER restart BEFORE UPDATE ON explorer.exchanges FOR EACH ROW EXECUTE FUNCTION restart()`)
	h.decideApproval(s.ada, "approve")
	s.waitForState(h, "succeeded").Says(": sent.", "200 OK")
	direct := s.ray.Call("send_write_request", args{"url": s.api + "/open/refunds"})
	s.ray.Call("get_exchange", args{"id": direct.ID()}).Says(": sent.", "200 OK")
	s.requireRequests(2)
}

func TestLateApprovalIsNotRun(t *testing.T) {
	s := newShop(t)
	h := s.requestWrite("/shop/refunds", "80")
	s.execSQL(`UPDATE approval.requests SET state = 'approved', expires_at = now() - interval '1 second'`)
	apptest.WaitUntil(t, "the exchange ends", func() bool {
		return strings.Contains(s.ray.Call("get_exchange", nil).Text, "failed")
	})
	s.waitForState(h, "expired").Says("Not sent", "deadline")
	s.requireRequests(0)
}

func TestWriteThatCannotBeShownIsRejected(t *testing.T) {
	s := newShop(t)
	for _, body := range []string{"a\r\nb", "a\x1bb", "pay \u202e08", fmt.Sprintf("%200000d", 80)} {
		s.ray.Refuses("send_write_request", args{"url": s.api + "/shop/refunds", "body": body}, "Nothing was")
	}
	s.ray.Call("get_exchange", nil).Says("no exchanges")
}

// formatReply returns all of a reply as JSON, except its random card token.
func formatReply(reply apptest.Reply) string {
	result := *reply.CallToolResult
	result.Meta = maps.Clone(result.Meta)
	delete(result.Meta, app.MetaToken)
	encoded, _ := json.Marshal(&result)
	return string(encoded)
}
