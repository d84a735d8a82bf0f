package workflow

import (
	"slices"
	"strings"
	"time"

	"github.com/porthole-mcp/porthole/apps/approval/field"
	"github.com/porthole-mcp/porthole/internal/identity"
)

const (
	// ActionTimeout is how long an action may run.
	ActionTimeout = time.Minute

	// OutcomeTimeout is how long after an action's start its outcome must be stored. Then its state is Unknown.
	OutcomeTimeout = ActionTimeout + 15*time.Second
)

// AdvanceTo returns r at the time now, with the event that is due by then, if any: a lost action, the removal of
// the requester, a quorum regained through a role change, or expiry.
func (r Request[A]) AdvanceTo(now time.Time) Request[A] {
	r.Now = now
	isPastDeadline := !now.Before(r.ExpiresAt)
	switch {
	case r.State == Running && !now.Before(r.StartedAt.Add(OutcomeTimeout)):
		const reason = "The server that was running it stopped before it stored an outcome."
		return r.appendEvent(Event{Kind: EventLose, At: r.StartedAt.Add(OutcomeTimeout), Comment: reason})
	case isPastDeadline && r.State == Pending:
		return r.appendEvent(Event{Kind: EventExpire, At: r.ExpiresAt})
	case isPastDeadline && r.HasTransition(EventExpire):
		const reason = "It was approved, but its deadline passed before a server could run it."
		return r.appendEvent(Event{Kind: EventExpire, At: r.ExpiresAt, Comment: reason})
	case r.State == Pending && r.isRequesterRemoved():
		reason := "It was withdrawn, because " + r.describeRemoval()
		return r.appendEvent(Event{Kind: EventCancel, At: now, Comment: reason})
	case r.State == Pending && r.Level == Review && r.hasQuorum():
		return r.appendEvent(Event{Kind: EventRecount, At: now})
	}
	return r
}

func (r Request[A]) describeRemoval() string {
	return r.Requester().Email + ", who asked, is no longer on the team."
}

// A ReviseFunc returns the proposal of the next revision, and its changes from the current one.
type ReviseFunc[A any] func() (Proposal[A], []field.Change, error)

// Apply returns r after the user's event e at r.Now. A duplicate of an earlier event returns r unchanged. If revise
// is not nil, the user edits first and e applies to the new revision.
//
// It returns an error for the user if e is not authorized, names a stale revision, or approves a form with an empty
// required field.
func (r Request[A]) Apply(e Event, revise ReviseFunc[A]) (Request[A], error) {
	if r.IsVisibleTo(e.Actor) && slices.ContainsFunc(r.History, e.isDuplicateOf) {
		return r, nil
	}
	next, err := r.applyEdit(e, revise)
	if err == nil && e.Kind != EventEdit {
		err = next.Authorize(e.Actor, e.Kind)
	}
	switch {
	case err != nil:
		return r, err
	case e.Revision != r.Revision && e.Kind != EventCancel: // a cancellation applies to any revision
		return r, errStaleRevision
	case e.Kind == EventEdit:
		return next, nil
	case e.Kind == EventApprove || e.Kind == EventAccept:
		if err := field.CheckRequired(next.Fields); err != nil {
			return r, err
		}
	}
	e.At = r.Now
	return next.appendEvent(e), nil
}

// isDuplicateOf reports whether e has the same kind, actor and press key as earlier. The model's calls have no key,
// and match any.
func (e Event) isDuplicateOf(earlier Event) bool {
	return e.Kind == earlier.Kind && e.Actor.ID == earlier.Actor.ID &&
		(e.PressKey == earlier.PressKey || e.PressKey == "")
}

// applyEdit returns r with a new revision by e's actor, or r itself if revise is nil or changes nothing.
func (r Request[A]) applyEdit(e Event, revise ReviseFunc[A]) (Request[A], error) {
	if revise == nil {
		return r, nil
	}
	if err := r.Authorize(e.Actor, EventEdit); err != nil {
		return r, err
	}
	if e.Revision != r.Revision {
		return r, errStaleRevision
	}
	revised, changes, err := revise()
	if err != nil || len(changes) == 0 {
		return r, err
	}
	revised.Approvers = max(revised.Approvers, r.Approvers)
	r.Proposal = revised
	r.Revision++
	if e.Kind != EventEdit {
		e.Comment = "" // the comment is stored with the vote that follows
	}
	e.Kind = EventEdit
	e.At = r.Now
	e.Changes = field.SummarizeChanges(changes, revised.Fields)
	return r.appendEvent(e), nil
}

// StartAction returns an approved request as Running, or as Failed if its requester has been removed or its quorum
// lost since the approval. It returns any other request unchanged.
func (r Request[A]) StartAction() Request[A] {
	const failurePrefix = "It was not run, because "
	switch {
	case !r.HasTransition(EventStart):
		return r
	case r.isRequesterRemoved():
		return r.appendEvent(Event{Kind: EventFail, At: r.Now, Comment: failurePrefix + r.describeRemoval()})
	case !r.hasQuorum():
		var emails []string
		for _, vote := range r.ListCountedVotes() {
			if !vote.Actor.Role.Includes(identity.Approver) {
				emails = append(emails, vote.Actor.Email)
			}
		}
		reason := "somebody who approved it is no longer an approver: " + strings.Join(emails, ", ") + "."
		return r.appendEvent(Event{Kind: EventFail, At: r.Now, Comment: failurePrefix + reason})
	}
	r.StartedAt = new(r.Now)
	return r.appendEvent(Event{Kind: EventStart, At: r.Now})
}

// FinishAction returns a running request after outcome, which is an EventSucceed, EventFail or EventLose. It returns
// any other request unchanged.
func (r Request[A]) FinishAction(outcome Event) Request[A] {
	if r.State != Running {
		return r
	}
	outcome.At = r.Now
	return r.appendEvent(outcome)
}

// appendEvent returns r with e in its history and in the resulting state. It does not validate e.
func (r Request[A]) appendEvent(e Event) Request[A] {
	e.Revision = r.Revision
	r.History = append(slices.Clip(r.History), e)
	if r.State == Pending {
		r.VoterIDs = r.listEligibleVoters()
	}
	r.State = transitions[r.State][e.Kind]
	if (e.Kind == EventApprove || e.Kind == EventAccept) && (r.Level == Confirm || r.hasQuorum()) {
		r.State = Approved
	}
	r.History[len(r.History)-1].State = r.State
	return r
}
