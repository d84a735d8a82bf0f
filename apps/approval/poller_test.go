package approval

import (
	"errors"
	"testing"
	"time"

	"github.com/porthole-mcp/porthole/internal/app/apptest"
	"github.com/porthole-mcp/porthole/internal/jobs"
)

func TestPollDelay(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		sinceWake     time.Duration
		untilDeadline *time.Duration
		expected      time.Duration
	}{
		{0, nil, minPollDelay},
		{8 * time.Second, nil, 8 * time.Second},
		{8 * time.Second, new(time.Hour), 8 * time.Second},
		{time.Minute, new(3 * time.Second), 3 * time.Second},
		{time.Hour, new(-time.Second), minPollDelay},
	} {
		if delay := getPollDelay(c.sinceWake, c.untilDeadline); delay != c.expected {
			t.Errorf("getPollDelay(%v, %v) = %v, expected %v", c.sinceWake, c.untilDeadline, delay, c.expected)
		}
	}
	before := jobs.GetIdleDelay()
	delay := getPollDelay(backoffPeriod+time.Second, nil)
	if delay < min(before, jobs.GetIdleDelay()) {
		t.Errorf("idle delay = %v, expected about %v", delay, before)
	}
}

func TestWorkersReportOnlyRealDeadlines(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, App)
	worker := newTestService(s)
	settleDelay, settleErr := worker.settleDueRequests(t.Context())
	actionDelay, actionErr := worker.startActions(t.Context())
	outboxDelay, outboxErr := worker.deliverDueMessages(t.Context())
	err := errors.Join(settleErr, actionErr, outboxErr)
	if settleDelay != nil || actionDelay != nil || outboxDelay != nil || err != nil {
		t.Fatal("expected no deadline and no error:", settleDelay, actionDelay, outboxDelay, err)
	}

	s.Call("request_approval", requestInput{Title: "Refund", ExpiresInSeconds: 48 * 3600})
	settleDelay, settleErr = worker.settleDueRequests(t.Context())
	if settleErr != nil || settleDelay.Round(time.Hour) != 48*time.Hour {
		t.Errorf("settleDue = %v, %v; expected the request's deadline", settleDelay, settleErr)
	}

	// The second message is due, but waits for the first one's retry.
	execSQL(t, s, `INSERT INTO approval.outbox (id, request, body, due_at)
		VALUES ('msg_1', 'a', '{}', now() + interval '3 hours'), ('msg_2', 'a', '{}', now())`)
	outboxDelay, outboxErr = worker.deliverDueMessages(t.Context())
	if outboxErr != nil || outboxDelay.Round(time.Hour) != 3*time.Hour {
		t.Errorf("deliverDue = %v, %v; expected the time of the retry", outboxDelay, outboxErr)
	}
}
