package approval

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/porthole-mcp/porthole/apps/approval/webhook"
	"github.com/porthole-mcp/porthole/internal/app"
	"github.com/porthole-mcp/porthole/internal/app/apptest"
)

// A receiver records the webhook messages that it receives.
type receiver struct {
	mu         sync.Mutex
	status     int
	deliveries []delivery
}

type delivery struct {
	webhookPayload
	header http.Header
	body   []byte
}

func (rc *receiver) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	d := delivery{header: r.Header}
	d.body, _ = io.ReadAll(r.Body)
	_ = json.Unmarshal(d.body, &d.webhookPayload)
	rc.mu.Lock()
	defer rc.mu.Unlock()
	rc.deliveries = append(rc.deliveries, d)
	w.WriteHeader(rc.status)
}

func (rc *receiver) setStatus(status int) {
	rc.mu.Lock()
	defer rc.mu.Unlock()
	rc.status = status
}

func (rc *receiver) listDeliveries() []delivery {
	rc.mu.Lock()
	defer rc.mu.Unlock()
	return slices.Clone(rc.deliveries)
}

// startWithWebhook starts a server and a receiver that responds with status. deliver posts the due messages.
func startWithWebhook(t *testing.T, status int) (s *apptest.Server, rc *receiver, deliver func()) {
	rc = &receiver{status: status}
	receiverServer := httptest.NewServer(rc)
	t.Cleanup(receiverServer.Close)
	s = apptest.StartWith(t, map[string]string{"PORTHOLE_URL": apptest.OwnURL,
		"PORTHOLE_WEBHOOK_URL": receiverServer.URL}, App)
	endpoint, err := newWebhookEndpoint(s.Host("approval"))
	if err != nil {
		t.Fatal(err)
	}
	return s, rc, func() { _, _ = newService(s.Host("approval"), endpoint, 1).deliverDueMessages(t.Context()) }
}

// waitForOutboxCount waits until the expected number of the outbox's rows meet an SQL condition.
func waitForOutboxCount(t *testing.T, s *apptest.Server, expected int, condition string) {
	t.Helper()
	apptest.WaitUntil(t, fmt.Sprint(expected, " messages have ", condition), func() bool {
		var count int
		return s.DB.QueryRow(t.Context(), `SELECT count(*) FROM approval.outbox WHERE `+condition).
			Scan(&count) == nil && count == expected
	})
}

func execSQL(t *testing.T, s *apptest.Server, sql string, arguments ...any) {
	t.Helper()
	_, err := s.DB.Exec(t.Context(), sql, arguments...)
	if err != nil {
		t.Fatal(err)
	}
}

func TestWebhookPostsReviewEvents(t *testing.T) {
	t.Parallel()
	s, rc, _ := startWithWebhook(t, http.StatusOK)
	approvers := []*apptest.Client{s.Browser("sam@example.com", app.Approver),
		s.Browser("kim@example.com", app.Approver)}
	id := s.Call("request_approval",
		args{"title": "<!channel> & <https://example.com|pay>", "details": "confidential", "level": "review",
			"approvers": 2}).ID()
	for _, a := range approvers {
		a.Call("decide_approval", a.Call("load_approval", idArgs(id)).
			Press(args{"decision": "approve", "comment": "confidential"}))
	}
	waitForOutboxCount(t, s, 0, "true")

	secret, _ := s.Run("", "webhook", "secret")
	var key webhook.Secret
	err := key.UnmarshalText([]byte(strings.TrimSpace(secret)))
	if err != nil {
		t.Fatal(err)
	}
	var types []string
	for _, d := range rc.listDeliveries() {
		types = append(types, d.Type)
		if d.header.Get("Webhook-Signature") != key.Sign(d.header.Get("Webhook-Id"), d.header.Get("Webhook-Timestamp"),
			d.body) {
			t.Errorf("%s is not signed with the printed secret", d.Type)
		}
		if strings.Contains(string(d.body), "confidential") ||
			!strings.Contains(d.Text, "&lt;!channel&gt; &amp; &lt;https") || !strings.HasSuffix(d.Text, id) {
			t.Errorf("got %s, expected an escaped title, a link, and no details or comment", d.body)
		}
	}
	expected := []string{"approval.requested", "approval.voted", "approval.approved"}
	if !slices.Equal(types, expected) {
		t.Errorf("got %v, expected %v", types, expected)
	}
}

func TestWebhookRetriesInOrderThenDrops(t *testing.T) {
	t.Parallel()
	s, rc, deliver := startWithWebhook(t, http.StatusBadGateway)
	s.Call("cancel_approval", idArgs(s.Call("request_approval", refundInput).ID()))
	deliver()
	waitForOutboxCount(t, s, 1, "attempts = 1 AND due_at > now()")
	if found := fmt.Sprint(s.Check()); !strings.Contains(found, "status 502") {
		t.Errorf("doctor found %s, expected the failure", found)
	}

	rc.setStatus(http.StatusNoContent)
	execSQL(t, s, `UPDATE approval.outbox SET due_at = now()`)
	deliver()
	waitForOutboxCount(t, s, 0, "true")
	actual := rc.listDeliveries()
	if len(actual) != 3 || actual[0].header.Get("Webhook-Id") != actual[1].header.Get("Webhook-Id") ||
		actual[2].Type != "approval.cancelled" {
		t.Errorf("got %+v, expected the request twice under one id, then its withdrawal", actual)
	}

	rc.setStatus(http.StatusBadGateway)
	execSQL(t, s, `INSERT INTO approval.outbox (id, request, body, attempts) VALUES ('msg_old', '', '{}', $1)`,
		len(retryDelays))
	deliver()
	waitForOutboxCount(t, s, 0, "true")
}

func TestConcurrentSendersDeliverOnce(t *testing.T) {
	t.Parallel()
	s, rc, deliver := startWithWebhook(t, http.StatusOK)
	execSQL(t, s, `INSERT INTO approval.outbox (id, request, body)
		SELECT 'msg_' || n, n % 7, '{}' FROM generate_series(1, 40) n`)
	var senders sync.WaitGroup
	for range 4 {
		senders.Go(deliver)
	}
	senders.Wait()
	waitForOutboxCount(t, s, 0, "true")
	if actual := len(rc.listDeliveries()); actual != 40 {
		t.Errorf("40 messages were posted %d times", actual)
	}
}

func TestRequestRollsBackWithoutWebhookMessage(t *testing.T) {
	t.Parallel()
	s, _, _ := startWithWebhook(t, http.StatusOK)
	execSQL(t, s, `ALTER TABLE approval.outbox ADD CHECK (false)`)
	s.Refuses("request_approval", refundInput, "failed inside Porthole")
	s.Call("get_approval", nil).Says("no approval requests")
}
