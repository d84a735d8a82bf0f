package approval

import (
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/porthole-mcp/porthole/apps/approval/workflow"
	"github.com/porthole-mcp/porthole/internal/app"
	"github.com/porthole-mcp/porthole/internal/app/apptest"
	"github.com/porthole-mcp/porthole/internal/diagnostic"
)

func TestRaisedDefaultAppliesToPendingReviews(t *testing.T) {
	t.Parallel()
	f := newPaymentFixture(t)
	asked := f.Call("request_approval", requestInput{Title: "Refund", Level: workflow.Review}).ID()
	decided := f.Call("request_approval", requestInput{Title: "Done", Level: workflow.Review}).ID()
	decideAs(f.sam, decided, approveArgs)
	held, edited := f.holdPayment("80"), f.holdPayment("81")
	decideAs(f.requester, edited, editArgs(workflow.EventEdit, "amount", "82"))
	var fixed app.Card
	err := pgx.BeginFunc(t.Context(), f.DB, func(tx pgx.Tx) (err error) {
		fixed, err = f.Host(apptest.AppName).
			Hold(t.Context(), tx, app.Caller{ID: 1, Role: app.Admin}, app.Action{Title: "Pay", Approvers: 1})
		return err
	})
	if err != nil {
		t.Fatal(err)
	}

	raised := apptest.StartWith(t, map[string]string{
		"DATABASE_URL": f.DB.Config().ConnString(), "PORTHOLE_URL": apptest.OwnURL, "PORTHOLE_APPROVERS": "2",
	}, App)
	kim := raised.Browser("kim@example.com", app.Approver)
	requiredVotes := map[string]int{asked: 2, held: 2, edited: 2, fixed.ID: 1, decided: 1}
	for id, expected := range requiredVotes {
		actual := apptest.As[approval](kim.Call("get_approval", idArgs(id))).Review
		if actual.RequiredVotes != expected {
			t.Errorf("%s takes %d, expected %d", id, actual.RequiredVotes, expected)
		}
	}
	waiting := apptest.As[inbox](kim.Call("get_approval", nil)).ForYou.Requests
	if len(waiting) != 4 {
		t.Errorf("the inbox has %v, expected 4 requests", waiting)
	}
	for _, i := range waiting {
		if i.RequiredVotes != requiredVotes[i.ID] {
			t.Errorf("in the inbox %s takes %d, expected %d", i.ID, i.RequiredVotes, requiredVotes[i.ID])
		}
	}

	decideAs(kim, held, approveArgs).Says("1 more approval")
	f.sam.Call("get_approval", idArgs(held)).Says("1 more approval") // on the server with the old setting
	decideAs(f.sam, held, approveArgs)
	f.waitForState(held, workflow.Succeeded)
}

func TestDoctorCountsApprovers(t *testing.T) {
	t.Parallel()
	s := apptest.StartWith(t, map[string]string{"PORTHOLE_URL": apptest.OwnURL, "PORTHOLE_APPROVERS": "2"}, App)
	assertFinding := func(status diagnostic.Status, expectedText string) {
		t.Helper()
		finding := s.Check()[0]
		if finding.Status != status || !strings.Contains(finding.Text, expectedText) {
			t.Errorf("doctor says %v, expected %s and %q", finding, status, expectedText)
		}
	}
	assertFinding(diagnostic.Warn, "so reviews are refused")
	s.Person("sam@example.com", app.Approver)
	assertFinding(diagnostic.Warn, "an approver's own requests")
	s.Person("kim@example.com", app.Approver)
	assertFinding(diagnostic.Pass, "the team has 3")
}
