package workflow

import (
	"errors"
	"slices"
	"strings"

	"github.com/porthole-mcp/porthole/internal/identity"
	"github.com/porthole-mcp/porthole/internal/usererr"
)

// IsOwnedBy reports whether caller is the requester.
func (r Request[A]) IsOwnedBy(caller identity.Caller) bool { return caller.ID == r.Requester().ID }

// IsVisibleTo reports whether caller may read r: its requester may, and for a review every approver and admin.
func (r Request[A]) IsVisibleTo(caller identity.Caller) bool {
	return r.IsOwnedBy(caller) || r.Level == Review && caller.Role.Includes(identity.Approver)
}

// Awaits reports whether r waits for caller to approve it or to accept an edit, if necessary in a browser.
func (r Request[A]) Awaits(caller identity.Caller) bool {
	caller.Browser = true
	return r.Authorize(caller, EventApprove) == nil || r.Authorize(caller, EventAccept) == nil
}

// Authorize returns nil if caller may cause an event of this kind now, and otherwise an error for the caller.
// It is the only access rule, for both the card's buttons and the tools that they call.
func (r Request[A]) Authorize(caller identity.Caller, kind EventKind) error {
	isOwner := r.IsOwnedBy(caller)
	switch {
	case !r.IsVisibleTo(caller):
		return NewNotFoundError(r.ID)
	case !r.HasTransition(kind) || kind != EventCancel && r.State != Pending:
		return newOutdatedError("This request " + r.State.describeAsPast() + ", so nothing was changed.")
	case !isOwner && (kind == EventCancel || kind == EventAccept):
		return usererr.Errorf("Only the person who asked can do that.")
	case kind == EventAccept && !r.AwaitsAcceptance():
		return newOutdatedError("There is no edit to accept.")
	case r.Level == Confirm, isOwner && (kind == EventCancel || kind == EventEdit):
		return nil // the requester's edit clears the votes, so it is equivalent to a new request
	case isOwner && kind != EventAccept:
		return usererr.Errorf("You cannot review your own request. You can edit or withdraw it.")
	case !caller.Browser:
		// A review does not trust the host. This covers EventAccept too: otherwise one approver and
		// the requester's model could run an edit that no second user saw.
		return usererr.Errorf(
			"This is done only on Porthole's own page. Open the request's link in a browser, and sign in.")
	case kind == EventApprove && slices.Contains(r.listEligibleVoters(), caller.ID):
		return newOutdatedError("You have already approved this.")
	}
	return nil
}

var errStaleRevision = newOutdatedError("This request changed while it was open. Look it over, then try again.")

// newOutdatedError returns an error whose code makes the card reload the request.
func newOutdatedError(message string) error {
	return &usererr.Error{Message: message, Code: "outdated"}
}

// NewNotFoundError returns the error for a request that does not exist or that the caller may not read.
func NewNotFoundError(id string) error {
	err, _ := errors.AsType[*usererr.Error](usererr.NotFound("approval request", id))
	err.Message = strings.TrimSuffix(err.Message, ".") +
		", or you have no access to it. Only its requester and, for a review, approvers and admins have."
	return err
}
