package approval

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/porthole-mcp/porthole/apps/approval/field"
	"github.com/porthole-mcp/porthole/apps/approval/workflow"
	"github.com/porthole-mcp/porthole/internal/app"
	"github.com/porthole-mcp/porthole/internal/app/apptest"
)

func addComment(button args, comment string) args {
	button["comment"] = comment
	return button
}

func setRole(t *testing.T, s *apptest.Server, email string, role app.Role) {
	t.Helper()
	execSQL(t, s, `UPDATE core.people SET role = $2 WHERE email = $1`, email, string(role))
}

func TestEveryCommentReachesTheModelWithItsTime(t *testing.T) {
	t.Parallel()
	f := newPaymentFixture(t)
	kim := f.Browser("kim@example.com", app.Approver)
	for expectedState, id := range map[workflow.State]string{
		workflow.Approved: f.Call("request_approval", requestInput{Title: "Refund", Fields: amountForm, Approvers: 2}).
			ID(),
		workflow.Succeeded: f.holdPayment("1000"),
	} {
		decideAs(f.requester, id, addComment(editArgs(workflow.EventEdit, "amount", "00400"), "Corrected"))
		decideAs(f.sam, id, addComment(editArgs(workflow.EventApprove, "amount", "30"), "Only as store credit"))
		execSQL(t, f.Server, `UPDATE approval.events SET at = '2026-01-02T03:04:05Z' WHERE kind = 'approve'`)
		const vote = `sam@example.com approved it at 2026-01-02T03:04:05Z. Their comment: "Only as store credit"`
		decideAs(kim, id, args{"decision": "approve", "comment": "Once"}).Says("is pending", vote, `"Once"`)
		decideAs(f.requester, id, args{"decision": "accept", "comment": "Fine"})
		reply := f.waitForState(id, expectedState).Says(vote, `"Corrected"`, `"Once"`, "accepted the edit at", `"Fine"`)
		if summary := apptest.As[approval](reply).Summary; !strings.Contains(summary, vote) {
			t.Errorf("summary = %q, expected it to contain %q", summary, vote)
		}
	}
	for amount, expectedState := range map[string]workflow.State{"bounce": workflow.Failed, "break": workflow.Unknown} {
		id := f.holdPayment(amount)
		decideAs(f.sam, id, args{"decision": "approve", "comment": "Today only"})
		f.waitForState(id, expectedState).Says("sam@example.com approved it at", `"Today only"`)
	}
}

func TestApprovedRecordSaysThatPortholeRunsNothing(t *testing.T) {
	t.Parallel()
	f := newPaymentFixture(t)
	id := f.Call("request_approval", requestInput{Title: "Refund", Level: workflow.Review}).ID()
	reply := decideAs(f.sam, id, approveArgs).Says("will not run anything", "for admin@example.com, who asked")
	if strings.Contains(reply.Text, "Go ahead") {
		t.Errorf("the approver's model is told to go ahead: %s", reply.Text)
	}
	f.Call("get_approval", idArgs(id)).Says("will not run anything", "Go ahead")
}

func TestVoteCountFollowsRoleChanges(t *testing.T) {
	t.Parallel()
	f := newPaymentFixture(t)
	kim := f.Browser("kim@example.com", app.Approver)
	id := f.holdPayment("80")
	decideAs(f.requester, id, editArgs(workflow.EventEdit, "amount", "5000"))
	assertCount := func(expected int) {
		t.Helper()
		result := apptest.As[inbox](f.Call("get_approval", nil))
		inInbox := slices.Concat(result.ForOthers.Requests, result.Earlier.Requests)[0].VoteCount
		onCard := len(apptest.As[approval](f.Call("load_approval", idArgs(id))).Review.ApprovedBy)
		if inInbox != expected || onCard != expected {
			t.Errorf("inbox count = %d, card count = %d, expected %d", inInbox, onCard, expected)
		}
	}
	decideAs(f.sam, id, approveArgs)
	assertCount(1)
	setRole(t, f.Server, "sam@example.com", app.Member)
	assertCount(0)
	demoted := f.Browser("sam@example.com", app.Member) // a new session, whose role is not cached
	demoted.Refuses("load_approval", idArgs(id), "no access")
	decideAs(kim, id, approveArgs).Says("is pending", "does not count")
	assertCount(1)

	setRole(t, f.Server, "sam@example.com", app.Approver)
	f.waitForState(id, workflow.Succeeded) // by the worker: nobody reads the request meanwhile
	f.assertLog("paid 5000")
	setRole(t, f.Server, "kim@example.com", app.Member)
	assertCount(2)
	assertEvents(t, f.Server, workflow.EventRequest, workflow.EventEdit, workflow.EventApprove, workflow.EventApprove,
		workflow.EventRecount, workflow.EventStart, workflow.EventSucceed)
}

func TestInvitedApproversAreNotCounted(t *testing.T) {
	t.Parallel()
	s := apptest.StartTeam(t, App)
	execSQL(t, s, `INSERT INTO core.people (email, role) VALUES ('invited@example.com', 'approver')`)
	s.Refuses("request_approval", requestInput{Title: "Refund", Level: workflow.Review},
		"the team has 0 who can sign in")
}

func TestRemovalIsPreviewedAndAuditedByName(t *testing.T) {
	t.Parallel()
	f := newPaymentFixture(t)
	f.Browser("kim@example.com", app.Approver)
	id := f.sam.Call("request_approval", requestInput{Title: "Refund", Approvers: 2}).ID()
	decideAs(f.requester, id, approveArgs)
	f.holdPayment("80")
	f.requester.Call("request_approval", requestInput{Title: "Private"})
	withdrawn, err := newTestService(f.Server).PreviewRemoval(t.Context(), 1)
	const expected = "[The pending review “Pay” 1 other pending approval request 1 vote on pending requests]"
	if fmt.Sprint(withdrawn) != expected || err != nil {
		t.Errorf("PreviewRemoval = %q, %v", withdrawn, err)
	}
	execSQL(t, f.Server, `UPDATE core.people SET removed_at = now() WHERE id = 1`)
	assertInbox(t, f.sam, "[[] [Refund] [] []]")
	var detail string
	err = f.DB.QueryRow(t.Context(), `SELECT detail FROM core.audit WHERE action = 'approval.cancel'`).Scan(&detail)
	if !strings.Contains(detail, "admin@example.com") {
		t.Errorf("audit detail = %q, %v; expected the removed person's email", detail, err)
	}
}

func TestOptionalFieldCanBeCleared(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, App)
	note := field.Field{Name: "note", Type: field.Text, Value: "Sorry", Editable: true}
	card := openCard(s, requestInput{Title: "Refund", Fields: []field.Field{note}})
	s.Call("decide_approval", card.Press(editArgs(workflow.EventApprove, "note", ""))).
		Says("is approved", `- "note": ""`)
}
