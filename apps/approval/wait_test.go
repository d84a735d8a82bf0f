package approval

import (
	"testing"
	"time"

	"github.com/porthole-mcp/porthole/apps/approval/webhook"
	"github.com/porthole-mcp/porthole/apps/approval/workflow"
	"github.com/porthole-mcp/porthole/internal/app"
	"github.com/porthole-mcp/porthole/internal/app/apptest"
	"github.com/porthole-mcp/porthole/internal/identity"
)

// A waitFixture is a second instance of the service, whose waiters a test can count.
type waitFixture struct {
	*service
	t        *testing.T
	shutDown func()
}

var firstAdmin = identity.NewLocalCaller("test")

func newWaitFixture(t *testing.T, s *apptest.Server) waitFixture {
	h, closing := *s.Host("approval"), make(chan struct{})
	h.Closing = closing
	return waitFixture{newService(&h, webhook.Endpoint{}, 1), t, func() { close(closing) }}
}

func (w waitFixture) countWaiters() int {
	w.watcher.mu.Lock()
	defer w.watcher.mu.Unlock()
	return len(w.watcher.waiters)
}

// startWaiters returns once n more calls are waiting. assertState checks the state that they return.
func (w waitFixture) startWaiters(id string, n int) (assertState func(workflow.State)) {
	results, total := make(chan request, n), w.countWaiters()+n
	for range n {
		go func() {
			r, _ := w.waitForRequest(w.t.Context(), firstAdmin, id, time.Hour)
			results <- r
		}()
	}
	apptest.WaitUntil(w.t, "the calls wait", func() bool { return w.countWaiters() == total })
	return func(expected workflow.State) {
		w.t.Helper()
		apptest.WaitUntil(w.t, "the calls return", func() bool { return len(results) == n })
		for range n {
			r := <-results
			if r.State != expected {
				w.t.Fatalf("a wait ended with %q, expected %s", r.State, expected)
			}
		}
	}
}

func TestWaitersOutnumberConnectionsAndAreBounded(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, App)
	fixture, card := newWaitFixture(t, s), openCard(s, refundInput)
	assertState := fixture.startWaiters(card.ID(), maxWaitsPerUser)
	_, err := fixture.waitForRequest(t.Context(), firstAdmin, card.ID(), time.Hour)
	if err == nil {
		t.Error("a wait past the limit was admitted")
	}
	s.Call("decide_approval", card.Press(approveArgs))
	assertState(workflow.Approved)
	if fixture.countWaiters() != 0 {
		t.Error("waiters were not removed")
	}
}

func TestWaitEndsAtExpiryAndShutdown(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, App)
	fixture := newWaitFixture(t, s)
	assertFirstState := fixture.startWaiters(s.Call("request_approval",
		args{"title": "Soon", "expires_in_seconds": 600}).ID(), 1)
	assertSecondState := fixture.startWaiters(s.Call("request_approval", refundInput).ID(), 1)
	backdateRequests(t, s, time.Hour)
	assertFirstState(workflow.Expired)
	fixture.shutDown()
	assertSecondState(workflow.Pending)
}

func TestWaitEndsAtAnEditToAccept(t *testing.T) {
	t.Parallel()
	s := apptest.StartTeam(t, App)
	sam := s.Browser("sam@example.com", app.Approver)
	id := s.Call("request_approval", args{"title": "Refund", "level": "review",
		"fields": []args{{"name": "note", "type": "text", "value": "all", "editable": true}}}).ID()
	assertState := newWaitFixture(t, s).startWaiters(id, 1)
	sam.Call("decide_approval", sam.Call("load_approval", idArgs(id)).
		Press(args{"decision": "approve", "edits": []args{{"name": "note", "value": "half"}}}))
	assertState(workflow.Pending)
	s.Get(inboxPath).Is(303, "/signin") // a token opens no page
	s.Browser("admin@example.com", app.Admin).Get(inboxPath).Is(200, "edit to accept")
}

func TestWaitSeconds(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, App)
	card := openCard(s, refundInput)
	s.Refuses("get_approval", args{"id": card.ID(), "wait_seconds": 51}, "wait_seconds")
	s.Refuses("get_approval", args{"wait_seconds": 5}, "needs the id")
	s.Person("sam@example.com", app.Admin).
		Refuses("get_approval", args{"id": card.ID(), "wait_seconds": 50}, "There is no approval request")
	s.Call("get_approval", args{"id": card.ID(), "wait_seconds": 1}).Says("is pending")

	replica, reply := s.Replica(), make(chan apptest.Reply)
	go func() { reply <- replica.Try("get_approval", args{"id": card.ID(), "wait_seconds": 50}) }()
	s.Call("decide_approval", card.Press(rejectArgs))
	(<-reply).Says("is rejected")
}

func TestWaitContinuesUntilActionOutcome(t *testing.T) {
	t.Parallel()
	r := workflow.NewRequest("id", firstAdmin, workflow.Review, proposal{Action: &app.Action{}}, time.Now(), time.Hour)
	for s, expected := range map[workflow.State]bool{workflow.Approved: true, workflow.Running: true,
		workflow.Succeeded: false, workflow.Failed: false, workflow.Unknown: false} {
		r.State = s
		if shouldWait(r, firstAdmin) != expected {
			t.Errorf("an action that is %s: waiting is %t", s, !expected)
		}
	}
}

func TestWaitEndsWhenTheRequesterIsRemoved(t *testing.T) {
	t.Parallel()
	s := apptest.StartTeam(t, App)
	sam := s.Browser("sam@example.com", app.Approver)
	id := sam.Call("request_approval", requestInput{Title: "Refund", Level: workflow.Review}).ID()
	// The server's own poller would withdraw the request too, so the watcher is polled directly.
	watcher := newTestService(s).watcher
	w := &waiter{version: requestVersion{id, workflow.Pending, 1}, changed: make(chan struct{}, 1)}
	watcher.waiters[w] = struct{}{}
	assertWakeCount := func(expected int) {
		t.Helper()
		err := watcher.wakeChanged(t.Context())
		if err != nil || len(w.changed) != expected {
			t.Fatalf("poll woke %d waiters (%v), expected %d", len(w.changed), err, expected)
		}
	}
	assertWakeCount(0)
	execSQL(t, s, `UPDATE core.people SET removed_at = now() WHERE email = 'sam@example.com'`)
	assertWakeCount(1)
}
