package approval

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/porthole-mcp/porthole/apps/approval/webhook"
	"github.com/porthole-mcp/porthole/apps/approval/workflow"
	"github.com/porthole-mcp/porthole/internal/app"
	"github.com/porthole-mcp/porthole/internal/app/apptest"
)

// A paymentFixture is a team server with a gated app that makes payments. An amount of 1,000 or more requires two
// approvers, and the amounts in runPayment simulate failures.
type paymentFixture struct {
	*apptest.Server
	t              *testing.T
	requester, sam *apptest.Client // in their browsers
	release        chan struct{}   // ends the payment of "slow"

	mu  sync.Mutex
	log []string
}

func newPaymentFixture(t *testing.T) *paymentFixture {
	f := &paymentFixture{t: t, release: make(chan struct{})}
	f.Server = apptest.StartTeam(t, App, apptest.App(func(h *app.Host) {
		h.AddGated(app.Gated{
			Run: f.runPayment,
			Revise: func(_ context.Context, _ app.Caller, a app.Action) (app.Action, error) {
				a.Approvers = 1 + len(a.Part("amount"))/4
				return a, nil
			},
			Dropped: func(_ context.Context, _ pgx.Tx, _ app.Action, reason string) error {
				f.appendLog("dropped: " + reason)
				return nil
			},
		})
	}))
	f.requester, f.sam = f.Browser("admin@example.com", app.Admin), f.Browser("sam@example.com", app.Approver)
	return f
}

func (f *paymentFixture) runPayment(ctx context.Context, _ app.Caller, a app.Action, _ string) (app.Outcome, error) {
	f.appendLog("paid " + a.Part("amount"))
	switch a.Part("amount") {
	case "refuse":
		return app.Outcome{}, app.Errorf("The account is closed.")
	case "break":
		return app.Outcome{}, errors.New("a secret cause")
	case "panic":
		panic("a secret cause")
	case "bounce":
		return app.Outcome{Failed: true, Summary: "402\x00\xff"}, nil
	case "slow":
		<-f.release
	}
	return app.Outcome{Summary: "Paid."}, ctx.Err()
}

func (f *paymentFixture) appendLog(line string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.log = append(f.log, line)
}

func (f *paymentFixture) assertLog(expected ...string) {
	f.t.Helper()
	f.mu.Lock()
	defer f.mu.Unlock()
	if !slices.Equal(f.log, expected) {
		f.t.Errorf("the app logged %q, expected %q", f.log, expected)
	}
	f.log = nil
}

func (f *paymentFixture) tryHoldPayment(amount string) (card app.Card, err error) {
	ctx := f.t.Context()
	err = pgx.BeginFunc(ctx, f.DB, func(tx pgx.Tx) error {
		card, err = f.Host(apptest.AppName).
			Hold(ctx, tx, app.Caller{ID: 1, Email: "admin@example.com", Role: app.Admin},
				app.Action{Object: app.NewID(), Title: "Pay",
					Parts: []app.Part{{Name: "amount", Value: amount, Editable: true}}})
		return err
	})
	return card, err
}

func (f *paymentFixture) holdPayment(amount string) string {
	f.t.Helper()
	card, err := f.tryHoldPayment(amount)
	if err != nil {
		f.t.Fatal(err)
	}
	return card.ID
}

// waitForState waits until a state is stored, and returns what an approver then reads.
func (f *paymentFixture) waitForState(id string, expected workflow.State) apptest.Reply {
	f.t.Helper()
	apptest.WaitUntil(f.t, "the request is "+string(expected), func() bool {
		var actual workflow.State
		return f.DB.QueryRow(f.t.Context(), `SELECT state FROM approval.requests WHERE id = $1`, id).
			Scan(&actual) == nil && actual == expected
	})
	return f.sam.Call("get_approval", idArgs(id))
}

func TestTwentyApprovalsRunAnActionOnce(t *testing.T) {
	t.Parallel()
	f := newPaymentFixture(t)
	browsers := []*apptest.Client{f.sam, f.Replica().Browser("kim@example.com", app.Approver)}
	id := f.holdPayment("80")
	var presses []args
	for i := range 20 {
		presses = append(presses, newPress(browsers[i%2], id, approveArgs))
	}
	var calls sync.WaitGroup
	for i, press := range presses {
		calls.Go(func() { browsers[i%2].Try("decide_approval", press) })
	}
	calls.Wait()
	f.waitForState(id, workflow.Succeeded).Says(`Outcome: "Paid."`)
	f.assertLog("paid 80")
	assertEvents(t, f.Server, workflow.EventRequest, workflow.EventApprove, workflow.EventStart, workflow.EventSucceed)
}

func TestEditsPassThroughRevise(t *testing.T) {
	t.Parallel()
	f := newPaymentFixture(t)
	id := f.holdPayment("80")
	f.requester.Refuses("decide_approval", newPress(f.requester, id, editArgs(workflow.EventEdit, "amount", "5000")),
		"takes 2 approvers")
	kim := f.Browser("kim@example.com", app.Approver)
	decideAs(f.requester, id, editArgs(workflow.EventEdit, "amount", "5000")).Says("2 more approvals")
	decideAs(f.sam, id, editArgs(workflow.EventApprove, "amount", "30")).Says("1 more approval")
	decideAs(kim, id, approveArgs).Says("is pending", "to accept the edit")
	decideAs(f.requester, id, acceptArgs)
	f.waitForState(id, workflow.Succeeded).Says(`sam@example.com changed "amount" from "5000" to "30"`)
	f.assertLog("paid 30")
}

func TestActionOutcomes(t *testing.T) {
	t.Parallel()
	f := newPaymentFixture(t)
	internalError := internalErrorOutcome
	for _, c := range []struct {
		amount       string
		state        workflow.State
		expectedText string
	}{{"refuse", workflow.Failed, "The account is closed."}, {"break", workflow.Unknown, internalError},
		{"panic", workflow.Unknown, internalError}} {
		id := f.holdPayment(c.amount)
		decideAs(f.sam, id, approveArgs)
		f.waitForState(id, c.state).Says(c.expectedText)
		f.assertLog("paid "+c.amount, "dropped: "+c.expectedText)
	}
	id := f.holdPayment("bounce")
	decideAs(f.sam, id, approveArgs)
	f.waitForState(id, workflow.Failed).Says("402")
	f.assertLog("paid bounce")

	decideAs(f.sam, f.holdPayment("1"), args{"decision": "reject", "comment": "No."})
	f.Call("cancel_approval", idArgs(f.holdPayment("2")))
	f.assertLog(`dropped: sam@example.com rejected it. Their comment: "No."`, "dropped: admin@example.com withdrew it.")
}

func TestApprovedButNotRun(t *testing.T) {
	t.Parallel()
	for expectedText, c := range map[string]struct {
		interveningSQL string
		state          workflow.State
	}{
		"its deadline passed":   {`UPDATE approval.requests SET expires_at = now()`, workflow.Expired},
		"no longer on the team": {`UPDATE core.people SET removed_at = now() WHERE id = 1`, workflow.Failed},
		"no longer an approver": {`UPDATE core.people SET role = 'member' WHERE email = 'kim@example.com'`,
			workflow.Failed},
	} {
		t.Run(expectedText, func(t *testing.T) {
			t.Parallel()
			f := newPaymentFixture(t)
			id := f.holdPayment("80")
			execSQL(t, f.Server, `UPDATE approval.requests SET app = ''`) // hides it from the worker
			decideAs(f.Browser("kim@example.com", app.Approver), id, approveArgs).
				Says("is approved", "do not do it yourself")
			execSQL(t, f.Server, fmt.Sprintf(`%s; UPDATE approval.requests SET app = '%s'`, c.interveningSQL,
				apptest.AppName))
			f.assertLog("dropped: " + apptest.As[approval](f.waitForState(id, c.state).Says(expectedText)).
				Outcome.Summary)
		})
	}
}

func TestActionLostInFlightIsNeverRetried(t *testing.T) {
	t.Parallel()
	f := newPaymentFixture(t)
	defer close(f.release)
	id := f.holdPayment("slow")
	decideAs(f.sam, id, approveArgs)
	f.waitForState(id, workflow.Running)
	f.Refuses("cancel_approval", idArgs(id), "already running")
	execSQL(t, f.Server, `UPDATE approval.requests SET started_at = started_at - interval '2 minutes'`)
	lost := apptest.As[approval](f.waitForState(id, workflow.Unknown).Says("may or may not have taken effect"))
	f.assertLog("paid slow", "dropped: "+lost.Outcome.Summary)
}

func TestShutdownWaitsForRunningAction(t *testing.T) {
	t.Parallel()
	f := newPaymentFixture(t)
	id := f.holdPayment("slow")
	execSQL(t, f.Server, `UPDATE approval.requests SET app = ''`) // hides it from the worker
	decideAs(f.sam, id, approveArgs)

	// A second worker, which the test can stop. Only this worker serves the action's app.
	h := f.NewDetachedHost("approval")
	execSQL(t, f.Server, `UPDATE approval.revisions SET action = action || '{"app": "approval"}';
		UPDATE approval.requests SET app = 'approval'`)
	h.AddGated(app.Gated{Run: f.runPayment})
	ctx, stop := context.WithCancel(t.Context())
	worker := newService(h, webhook.Endpoint{}, 1)
	_, err := worker.startActions(ctx)
	if err != nil {
		t.Fatal(err)
	}
	f.waitForState(id, workflow.Running)
	stop()
	close(f.release)
	_, _ = worker.drainActions(ctx)
	f.Call("get_approval", idArgs(id)).Says("has succeeded")
}

func TestActionIsShownWholeOrRefused(t *testing.T) {
	t.Parallel()
	f := newPaymentFixture(t)
	for value, expected := range map[string]string{strings.Repeat("9", 70_000): "too large to show whole",
		"1\u202e0": "U+202E"} {
		_, err := f.tryHoldPayment(value)
		if err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("got %v, expected an error with %q", err, expected)
		}
	}
	large := " 1\r\n" + strings.Repeat("9", 60_000)
	actual := apptest.As[approval](f.sam.Call("load_approval", idArgs(f.holdPayment(large)))).Fields[0].Value
	if actual != large {
		t.Errorf("the card shows %d of %d characters", len(actual), len(large))
	}
}

func TestRequesterRemovalCancelsRequests(t *testing.T) {
	t.Parallel()
	f := newPaymentFixture(t)
	const expectedText = "It was withdrawn, because admin@example.com, who asked, is no longer on the team."
	id := f.holdPayment("80")
	press := newPress(f.sam, id, approveArgs)
	execSQL(t, f.Server, `UPDATE core.people SET removed_at = now() WHERE id = 1`)
	f.sam.Refuses("decide_approval", press, "already cancelled")

	f.sam.Call("get_approval", nil).Says("There are no approval requests")
	f.waitForState(id, workflow.Cancelled).Says(expectedText)
	f.assertLog("dropped: " + expectedText)
	assertEvents(t, f.Server, workflow.EventRequest, workflow.EventCancel)
}
