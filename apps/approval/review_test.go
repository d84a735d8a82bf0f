package approval

import (
	"slices"
	"strings"
	"testing"

	"github.com/porthole-mcp/porthole/apps/approval/field"
	"github.com/porthole-mcp/porthole/apps/approval/workflow"
	"github.com/porthole-mcp/porthole/internal/app"
	"github.com/porthole-mcp/porthole/internal/app/apptest"
	"github.com/porthole-mcp/porthole/internal/settings"
)

var (
	amountForm = []field.Field{
		{Name: "amount", Type: field.Decimal, Value: "80", Max: "500", Editable: true, Required: true},
		{Name: "order", Type: field.Text, Value: "1042"},
	}
	acceptArgs = args{"decision": "accept"}
)

// editArgs returns the arguments of a decision that sets one field.
func editArgs(decision workflow.EventKind, name, value string) args {
	return args{"decision": decision, "edits": []field.Edit{{Name: name, Value: value}}}
}

// newPress loads a request's card as c, and returns a press of one of its buttons.
func newPress(c *apptest.Client, id string, button args) args {
	return c.Call("load_approval", idArgs(id)).Press(button)
}

func decideAs(c *apptest.Client, id string, button args) apptest.Reply {
	return c.Call("decide_approval", newPress(c, id, button))
}

func assertPermissions(t *testing.T, c *apptest.Client, id string, expected permissions) {
	t.Helper()
	if actual := apptest.As[approval](c.Call("load_approval", idArgs(id))).Permissions; actual != expected {
		t.Errorf("the viewer can %+v, expected %+v", actual, expected)
	}
}

func TestSummaryHasEditedValue(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, App)
	card := openCard(s, requestInput{Title: "Refund", Fields: amountForm})
	assertPermissions(t, s.Client, card.ID(), permissions{Approve: true, Reject: true, Edit: true, Withdraw: true})
	s.Refuses("decide_approval", card.Press(editArgs(workflow.EventApprove, "amount", "501")), "at most 500")
	s.Refuses("decide_approval", card.Press(editArgs(workflow.EventApprove, "amount", "")), "is required")
	s.Refuses("decide_approval", card.Press(editArgs(workflow.EventApprove, "order", "1")), "not editable")
	s.Refuses("decide_approval", card.Press(editArgs(workflow.EventReject, "amount", "1")), "not with reject")
	press := card.Press(editArgs(workflow.EventApprove, "amount", "30"))
	s.Call("decide_approval", press)
	s.Call("decide_approval", press)
	a := apptest.As[approval](s.Call("get_approval", idArgs(card.ID())).
		Says("is approved", `The person changed "amount" from "80" to "30"`, `- "amount": "30"`))
	if a.Values[0].Value != "30" {
		t.Errorf("the values are %v, expected the amount 30", a.Values)
	}
	assertPermissions(t, s.Client, card.ID(), permissions{})
	assertEvents(t, s, workflow.EventRequest, workflow.EventEdit, workflow.EventApprove)
}

func TestReviewPermissions(t *testing.T) {
	t.Parallel()
	s := apptest.StartTeam(t, App)
	requester, sam := s.Browser("admin@example.com", app.Admin), s.Browser("sam@example.com", app.Approver)
	samsModel := s.Person("sam@example.com", app.Approver)
	id := s.Call("request_approval", requestInput{Title: "Refund", Fields: amountForm, Level: workflow.Review}).
		Says("1 more approval").ID()

	requester.Refuses("decide_approval", newPress(requester, id, approveArgs), "your own request")
	requester.Refuses("decide_approval", newPress(requester, id, editArgs(workflow.EventApprove, "amount", "1")),
		"your own request")
	for _, button := range []args{approveArgs, rejectArgs, editArgs(workflow.EventEdit, "amount", "1")} {
		samsModel.Refuses("decide_approval", newPress(samsModel, id, button), "Porthole's own page")
	}
	samsModel.Refuses("cancel_approval", idArgs(id), "Only the person who asked")
	s.Browser("kim@example.com", app.Member).Refuses("load_approval", idArgs(id), "There is no approval request")
	assertPermissions(t, requester, id, permissions{Edit: true, Withdraw: true})
	assertPermissions(t, samsModel, id, permissions{InBrowser: true})
	assertPermissions(t, sam, id, permissions{Approve: true, Reject: true, Edit: true})

	decideAs(sam, id, editArgs(workflow.EventApprove, "amount", "30")).
		Says("is pending", "admin@example.com to accept the edit")
	sam.Refuses("decide_approval", newPress(sam, id, acceptArgs), "Only the person who asked")
	s.Refuses("decide_approval", newPress(s.Client, id, acceptArgs), "Porthole's own page")
	assertPermissions(t, s.Client, id, permissions{Edit: true, Withdraw: true, InBrowser: true})
	decideAs(requester, id, acceptArgs)
	s.Call("get_approval", idArgs(id)).
		Says("is approved", "sam@example.com approved it", `sam@example.com changed "amount" from "80" to "30"`)
	assertEvents(t, s, workflow.EventRequest, workflow.EventEdit, workflow.EventApprove, workflow.EventAccept)
}

func TestVoteEligibility(t *testing.T) {
	t.Parallel()
	s := apptest.StartWith(t, map[string]string{"PORTHOLE_URL": apptest.OwnURL, "PORTHOLE_APPROVERS": "2"}, App)
	sam, kim, lee := s.Browser("sam@example.com", app.Approver), s.Browser("kim@example.com", app.Approver),
		s.Browser("lee@example.com", app.Admin)
	id := s.Call("request_approval", requestInput{Title: "Refund", Fields: amountForm, Approvers: 1}).
		Says("2 more approvals").ID()
	decideAs(sam, id, approveArgs).Says("1 more approval")
	sam.Refuses("decide_approval", newPress(sam, id, approveArgs), "already approved this")

	stale := newPress(kim, id, approveArgs)
	decideAs(s.Client, id, editArgs(workflow.EventEdit, "amount", "500")).Says("2 more approvals")
	kim.Refuses("decide_approval", stale, "changed while it was open")

	decideAs(sam, id, approveArgs)
	execSQL(t, s, `UPDATE core.people SET role = 'member' WHERE email = 'sam@example.com'`)
	decideAs(kim, id, approveArgs).Says("1 more approval")
	execSQL(t, s, `UPDATE core.people SET removed_at = now() WHERE email = 'kim@example.com'`)
	actual := apptest.As[approval](decideAs(lee, id, approveArgs).Says("1 more approval")).Review
	if !slices.Equal(actual.ApprovedBy, []string{"lee@example.com"}) {
		t.Errorf("the votes of %v count, expected only Lee's", actual.ApprovedBy)
	}
}

func TestReviewWithTooFewApproversIsRejected(t *testing.T) {
	t.Parallel()
	apptest.Start(t, App).Refuses("request_approval", requestInput{Title: "Refund", Level: workflow.Review},
		"local mode")
	s := apptest.StartTeam(t, App)
	s.Person("kim@example.com", app.Member)
	s.Refuses("request_approval", requestInput{Title: "Refund", Level: workflow.Review}, "takes 1 approver",
		"the team has 0")
	s.Person("sam@example.com", app.Approver)
	s.Refuses("request_approval", requestInput{Title: "Refund", Approvers: 2}, "takes 2 approvers", "the team has 1")
	assertEvents(t, s)

	for _, value := range []string{"0", "-1", "two"} {
		err := settings.Parse(map[string]string{"PORTHOLE_APPROVERS": value}, new(appSettings))
		if err == nil {
			t.Errorf("PORTHOLE_APPROVERS=%s was accepted", value)
		}
	}
}

func TestEditsNeverMakeARequestUnreadable(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, App)
	id := s.Call("request_approval",
		requestInput{Title: "Mail", Fields: []field.Field{{Name: "body", Type: field.LongText, Editable: true}}}).ID()
	for i := 0; ; i++ {
		button := editArgs(workflow.EventEdit, "body", strings.Repeat(string(rune('a'+i%2)), 15_000))
		reply := s.Try("decide_approval", newPress(s.Client, id, button))
		if reply.IsError {
			reply.Says("too large to show whole")
			break
		}
	}
	decideAs(s.Client, id, args{"decision": "approve", "comment": strings.Repeat("\x01", 2000)}).Says("is approved")
}
