package approval

import (
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/porthole-mcp/porthole/apps/approval/webhook"
	"github.com/porthole-mcp/porthole/apps/approval/workflow"
	"github.com/porthole-mcp/porthole/internal/app"
	"github.com/porthole-mcp/porthole/internal/app/apptest"
	"github.com/porthole-mcp/porthole/internal/postgres/pgtest"
)

type args = apptest.Args

var (
	refundInput = requestInput{Title: "Refund order 1042", Details: "Charged **twice**."}
	approveArgs = args{"decision": "approve"}
	rejectArgs  = args{"decision": "reject"}
)

func idArgs(id string) args { return args{"id": id} }

// newTestService returns a second instance of the app on s's database, without workers.
func newTestService(s *apptest.Server) *service {
	return newService(s.Host("approval"), webhook.Endpoint{}, 1)
}

// openCard makes a request and loads it, as its card does.
func openCard(s *apptest.Server, in requestInput) apptest.Reply {
	return s.Call("load_approval", idArgs(s.Call("request_approval", in).ID()))
}

// backdateRequests moves the creation and the deadline of every request into the past by offset.
func backdateRequests(t *testing.T, s *apptest.Server, offset time.Duration) {
	t.Helper()
	execSQL(t, s, `UPDATE approval.requests
		SET created_at = created_at - $1::interval, expires_at = expires_at - $1::interval`, offset)
}

// assertEvents checks that the stored history and the audit log both have exactly the expected events.
func assertEvents(t *testing.T, s *apptest.Server, expected ...workflow.EventKind) {
	t.Helper()
	var events, audited []workflow.EventKind
	err := s.DB.QueryRow(t.Context(), `SELECT
		ARRAY(SELECT kind FROM approval.events ORDER BY position),
		ARRAY(SELECT replace(action, 'approval.', '') FROM core.audit
			WHERE action LIKE 'approval.%' ORDER BY id)`).Scan(&events, &audited)
	if err != nil || !slices.Equal(events, expected) || !slices.Equal(audited, expected) {
		t.Errorf("history %v, audit %v, error %v; expected %v", events, audited, err, expected)
	}
}

func TestPendingIsNotAnError(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, App)
	a := apptest.As[approval](s.Call("request_approval", refundInput).
		Says("is pending", "Do not go ahead", s.URL+"/card/approval/"))
	if a.State != workflow.Pending || a.ExpiresAt.Sub(a.Now) != 24*time.Hour || !a.History[0].ByModel ||
		a.History[0].Client != "apptest" {
		t.Errorf("got %+v, expected the model's request through apptest, pending for 24 hours", a)
	}
	s.Call("get_approval", idArgs(a.ID)).Says("is pending", refundInput.Details)
}

func TestDecisionIsStoredOnce(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, App)
	card := openCard(s, refundInput)
	press := card.Press(args{"decision": "reject", "comment": " Only half.\n"})
	s.Call("decide_approval", press).Says("is rejected")
	s.Call("decide_approval", press).Says("is rejected")
	s.Refuses("decide_approval", card.Press(approveArgs), "already rejected")
	s.Refuses("cancel_approval", idArgs(card.ID()), "already rejected")
	s.Call("get_approval", idArgs(card.ID())).Says("is rejected", `Their comment: "Only half."`)
	assertEvents(t, s, workflow.EventRequest, workflow.EventReject)
}

func TestDecisionRollsBackWithoutAuditEntry(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, App)
	card := openCard(s, refundInput)
	execSQL(t, s, `ALTER TABLE core.audit ADD CHECK (action <> 'approval.approve')`)
	s.Refuses("decide_approval", card.Press(approveArgs), "failed inside Porthole")
	s.Call("get_approval", idArgs(card.ID())).Says("is pending")
	assertEvents(t, s, workflow.EventRequest)
}

func TestRacesOnTwoReplicas(t *testing.T) {
	t.Parallel()
	settings := map[string]string{"DATABASE_URL": pgtest.URL(t)}
	replicas := []*apptest.Server{apptest.StartWith(t, settings, App), apptest.StartWith(t, settings, App)}
	callConcurrently := func(tool string, input func(i int) any) []apptest.Reply {
		replies := make([]apptest.Reply, 20)
		var calls sync.WaitGroup
		for i := range replies {
			in := input(i)
			calls.Go(func() { replies[i] = replicas[i%2].Try(tool, in) })
		}
		calls.Wait()
		return slices.DeleteFunc(replies, func(r apptest.Reply) bool { return r.IsError })
	}

	succeededCalls := callConcurrently("request_approval", func(int) any { return refundInput })
	if len(succeededCalls) != 20 {
		t.Fatalf("%d of 20 identical requests were answered", len(succeededCalls))
	}
	card := openCard(replicas[0], refundInput)
	accepted := callConcurrently("decide_approval",
		func(i int) any { return card.Press([]args{approveArgs, rejectArgs}[i/2%2]) })
	if len(accepted) != 1 {
		t.Fatalf("%d decisions were accepted, expected 1", len(accepted))
	}
	assertEvents(t, replicas[1], workflow.EventRequest, apptest.As[approval](accepted[0]).History[1].Kind)
}

func TestOnlyTheRequestersCardDecides(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, App)
	card := openCard(s, refundInput)
	id := card.ID()
	for _, reply := range []apptest.Reply{s.Call("request_approval", refundInput), s.Call("get_approval", idArgs(id))} {
		s.Refuses("decide_approval", reply.Press(approveArgs), "token is required")
	}
	s.Refuses("decide_approval", card.Press(args{"decision": "approve", "token": "yes"}), "Only the person")
	s.Refuses("decide_approval", card.Press(args{"decision": "expire"}), "approve, reject")
	s.Refuses("decide_approval", card.Press(args{"decision": "approve", "approver": "sam@example.com"}),
		`no argument "approver"`)
	s.Refuses("request_approval", args{"title": "Pay", "approver": "sam@example.com"}, `no argument "approver"`)

	admin := s.Person("sam@example.com", app.Admin)
	admin.Refuses("decide_approval", card.Press(approveArgs), "Only the person")
	for _, tool := range []string{"get_approval", "load_approval", "cancel_approval"} {
		admin.Refuses(tool, idArgs(id), "There is no approval request")
		s.Refuses(tool, idArgs("missing"), "There is no approval request")
	}
	admin.Call("get_approval", nil).Says("no approval requests")
	assertEvents(t, s, workflow.EventRequest)
	if admin.Call("request_approval", refundInput).ID() == id {
		t.Error("two people's requests were taken for one")
	}
}

func TestFetchingTheLinkChangesNothing(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, App)
	link := apptest.As[approval](openCard(s, refundInput)).URL
	for _, sendRequest := range []func(string) (*http.Response, error){http.Get, http.Head} {
		response, err := sendRequest(link)
		if err != nil || response.StatusCode != http.StatusOK {
			t.Fatal(response, err)
		}
		response.Body.Close()
	}
	assertEvents(t, s, workflow.EventRequest)
}

func TestRepeatedRequests(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, App)
	first := openCard(s, refundInput)
	backdateRequests(t, s, time.Hour)
	s.Call("request_approval", refundInput).Says("no new one was made", first.ID(), "is pending")

	s.Call("decide_approval", first.Press(approveArgs))
	second := openCard(s, refundInput).Says("is pending")
	s.Call("decide_approval", second.Press(rejectArgs))
	backdateRequests(t, s, 30*time.Second)
	s.Call("request_approval", refundInput).Says("no new one was made", second.ID(), "is rejected")
	s.Call("request_approval", requestInput{Title: refundInput.Title, Details: "Charged three times."}).
		Says("is pending")
	backdateRequests(t, s, 30*time.Second)
	s.Call("request_approval", refundInput).Says("is pending")
}

func TestCancellation(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, App)
	card := openCard(s, refundInput)
	s.Call("cancel_approval", idArgs(card.ID())).Says("is cancelled", "with cancel_approval")
	s.Call("cancel_approval", idArgs(card.ID())).Says("is cancelled")
	s.Refuses("decide_approval", card.Press(approveArgs), "already cancelled")
	assertEvents(t, s, workflow.EventRequest, workflow.EventCancel)

	card = openCard(s, requestInput{Title: "Another"})
	s.Call("withdraw_approval", card.Press(args{"comment": "Not now."})).Says("The person withdrew it", "Not now.")
}

func TestExpiry(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, App)
	card := openCard(s, requestInput{Title: "Soon", ExpiresInSeconds: 600})
	backdateRequests(t, s, 10*time.Minute)
	s.Call("get_approval", idArgs(card.ID())).Says("has expired", "Do not go ahead")
	s.Call("get_approval", nil).Says(card.ID() + " expired")
	s.Refuses("decide_approval", card.Press(approveArgs), "already expired")
	for range 2 {
		_, err := newTestService(s).settleDueRequests(t.Context())
		if err != nil {
			t.Fatal(err)
		}
	}
	assertEvents(t, s, workflow.EventRequest, workflow.EventExpire)
}

func TestLimits(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, App)
	for expected, in := range map[string]requestInput{
		"title is blank":  {Title: " \u200b\n"},
		"U+202E":          {Title: "Pay \u202e001"},
		"U+2067":          {Title: "Pay \u2067001"},
		"U+001B":          {Title: "Pay", Details: "\x1b[8m"},
		"limit is 10000":  {Title: "Pay", Details: strings.Repeat("a", 10_001)},
		"too much markup": {Title: "Pay", Details: strings.Repeat(">", 5000)},
		"their tables": {Title: "Pay",
			Details: strings.Repeat("a|", 1000) + "\n" + strings.Repeat("-|", 1000) + strings.Repeat("\na", 2500)},
		"expires_in_seconds": {Title: "Pay", ExpiresInSeconds: -1},
	} {
		s.Refuses("request_approval", in, expected)
	}
	assertEvents(t, s)

	card := openCard(s, requestInput{Title: strings.Repeat(`"`, 200),
		Details: strings.Repeat(`"`, 6900) + strings.Repeat("a", 3100)})
	s.Call("decide_approval", card.Press(args{"decision": "approve", "comment": strings.Repeat(`"`, 2000)}))
	s.Call("get_approval", idArgs(card.ID())).Says("is approved")
}

func TestToolListSize(t *testing.T) {
	t.Parallel()
	size := 0
	for tool, err := range apptest.Start(t, App).Session.Tools(t.Context(), nil) {
		if err != nil {
			t.Fatal(err)
		}
		if text, _ := json.Marshal(tool); !strings.Contains(string(text), `"visibility":["app"]`) {
			size += len(text)
		}
	}
	if size > 3000 {
		t.Errorf("the model's tools take %d characters, expected at most 3,000", size)
	}
}
