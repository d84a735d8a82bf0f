package approval

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/porthole-mcp/porthole/apps/approval/field"
	"github.com/porthole-mcp/porthole/apps/approval/workflow"
	"github.com/porthole-mcp/porthole/internal/app"
	"github.com/porthole-mcp/porthole/internal/textutil"
)

// maxQuotedCommentChars bounds a comment after quoting, which can multiply its length.
const maxQuotedCommentChars = 4100

// buildSummary returns the text for viewer's model: r's state, every edit and comment, and the next step. It quotes
// all text from users and the model, so that none can be mistaken for the server's.
func buildSummary(r request, viewer app.Caller) string {
	var text strings.Builder
	fmt.Fprintf(&text, "Request %s, %q, %s.", r.ID, r.Title, r.State.Describe())
	for _, e := range r.History {
		text.WriteString(describeEvent(r, e))
	}
	return text.String() + " " + describeNextStep(r, viewer)
}

// describeEvent returns the sentences about e and its comment, with a leading space. It returns "" for the events
// that the rest of the summary covers.
func describeEvent(r request, e workflow.Event) string {
	var action string
	switch {
	case e.Kind == workflow.EventRecount:
		return fmt.Sprintf(" At %s the votes sufficed, as a voter is an approver again.", formatTime(e.At))
	case e.IsByServer(), e.Kind == workflow.EventRequest:
		return ""
	case e.Kind == workflow.EventCancel && e.PressKey == "":
		return fmt.Sprintf(" It was withdrawn with cancel_approval at %s.", formatTime(e.At))
	case e.Kind == workflow.EventCancel:
		action = "withdrew it"
	case e.Kind == workflow.EventEdit:
		action = "changed " + describeChanges(e.Changes)
	case e.Kind == workflow.EventAccept:
		action = "accepted the edit"
	case e.Kind == workflow.EventReject:
		action = "rejected it"
	case r.IsCounted(e):
		action = "approved it"
	case e.Revision != r.Revision:
		action = "cast a vote, which a later edit cleared,"
	default:
		action = "cast a vote, which does not count because they lost the approver role,"
	}
	actor := e.Actor.Email
	if r.Level == workflow.Confirm {
		actor = "The person"
	}
	return fmt.Sprintf(" %s %s at %s.", actor, action, formatTime(e.At)) + describeComment(e)
}

// describeNextStep returns who acts next on r, or how it ended.
func describeNextStep(r request, viewer app.Caller) string {
	const stopInstruction = "Do not go ahead."
	e := r.LastEvent()
	switch r.State {
	case workflow.Pending:
		return "Do not go ahead yet. " + describeRequirements(r) + "; get_approval reports the decision."
	case workflow.Approved:
		return describeExecution(r, viewer)
	case workflow.Rejected, workflow.Cancelled, workflow.Expired:
		switch {
		case !e.IsByServer():
			return stopInstruction
		case e.Comment != "":
			return e.Comment + " " + stopInstruction
		}
		return fmt.Sprintf("It was not decided by %s. %s", formatTime(e.At), stopInstruction)
	case workflow.Running:
		return "Porthole is running its action; get_approval reports the outcome."
	case workflow.Succeeded:
		return fmt.Sprintf("Porthole ran its action, so do not repeat it. Outcome: %q", e.Comment)
	case workflow.Failed:
		return fmt.Sprintf("It will not be retried. Outcome: %q", e.Comment)
	default:
		return fmt.Sprintf("It may or may not have taken effect, and will not be retried. "+
			"Check before you request it again. Outcome: %q", e.Comment)
	}
}

// describeRequirements returns what the pending request r still needs, and its deadline.
func describeRequirements(r request) string {
	deadline := formatTime(r.ExpiresAt)
	if r.Level == workflow.Confirm {
		return fmt.Sprintf("The person has until %s to decide, in the card or at its URL", deadline)
	}
	var requirements []string
	if missingVotes := r.Approvers - len(r.ListCountedVotes()); missingVotes > 0 {
		requirements = append(requirements, textutil.Pluralize(missingVotes, "more approval")+" from other people")
	}
	if r.AwaitsAcceptance() {
		requirements = append(requirements, r.Requester().Email+" to accept the edit")
	}
	return fmt.Sprintf("By %s it needs %s, signed in at its URL", deadline, strings.Join(requirements, " and "))
}

// describeExecution returns who executes the approved request r.
func describeExecution(r request, viewer app.Caller) string {
	const recordOnly = "Porthole only records this approval and will not run anything"
	switch {
	case r.Action != nil:
		return "Porthole is about to run its action, so do not do it yourself; get_approval reports the outcome."
	case !r.IsOwnedBy(viewer):
		return fmt.Sprintf("%s. It is for %s, who asked, to carry out.", recordOnly, r.Requester().Email)
	}
	instruction := "Go ahead with exactly what it describes, once"
	if r.Revision > 1 {
		instruction = "Go ahead once, with the edited values that get_approval has in full " +
			"and not the ones you asked for"
	}
	if slices.ContainsFunc(r.History, func(e workflow.Event) bool { return e.Comment != "" }) {
		instruction += ", and keep to any condition in the comments"
	}
	return fmt.Sprintf("%s: carrying it out is up to you. %s.", recordOnly, instruction)
}

// describeComment returns a sentence that quotes e's comment, with a leading space, or "" if it has none.
func describeComment(e workflow.Event) string {
	if e.Comment == "" {
		return ""
	}
	return " Their comment: " + textutil.Truncate(strconv.Quote(e.Comment), maxQuotedCommentChars)
}

func describeChanges(changes []field.Change) string {
	var descriptions []string
	for _, change := range changes {
		name := strconv.Quote(change.Name)
		if change.Path != "" {
			name = fmt.Sprintf("%q in %s", change.Path, name)
		}
		descriptions = append(descriptions, fmt.Sprintf("%s from %q to %q", name, change.Before, change.After))
	}
	return strings.Join(descriptions, ", ")
}

func formatTime(t time.Time) string { return t.UTC().Format(time.RFC3339) }
