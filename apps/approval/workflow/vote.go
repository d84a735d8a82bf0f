package workflow

import (
	"slices"

	"github.com/porthole-mcp/porthole/internal/identity"
)

// listEligibleVoters returns the ids of the users who approved the current revision of a review and still have the
// approver role.
func (r Request[A]) listEligibleVoters() (ids []int64) {
	if r.Level != Review {
		return nil
	}
	for _, e := range r.History {
		if r.isCurrentVote(e) && e.Actor.Role.Includes(identity.Approver) && !slices.Contains(ids, e.Actor.ID) {
			ids = append(ids, e.Actor.ID)
		}
	}
	return ids
}

func (r Request[A]) isCurrentVote(e Event) bool {
	return e.Kind == EventApprove && e.Revision == r.Revision
}

// IsCounted reports whether e is a vote in r's tally. The tally follows the voters' roles while r is pending, and
// is fixed from then on.
func (r Request[A]) IsCounted(e Event) bool {
	switch {
	case !r.isCurrentVote(e):
		return false
	case r.Level == Confirm:
		return true
	case r.State == Pending:
		return e.Actor.Role.Includes(identity.Approver)
	}
	return slices.Contains(r.VoterIDs, e.Actor.ID)
}

// ListCountedVotes returns the first counted vote of each voter.
func (r Request[A]) ListCountedVotes() (votes []Event) {
	for _, e := range r.History {
		hasVoted := slices.ContainsFunc(votes, func(vote Event) bool { return vote.Actor.ID == e.Actor.ID })
		if r.IsCounted(e) && !hasVoted {
			votes = append(votes, e)
		}
	}
	return votes
}

// HasUncountedVotes reports whether r is pending with a vote that would count if its voter were an approver again.
func (r Request[A]) HasUncountedVotes() bool {
	return r.State == Pending && slices.ContainsFunc(r.History, func(e Event) bool {
		return r.isCurrentVote(e) && !r.IsCounted(e)
	})
}

// AwaitsAcceptance reports whether r is pending with an approver's edit that the requester has not accepted.
func (r Request[A]) AwaitsAcceptance() bool {
	return r.State == Pending && !r.hasRequesterConsent()
}

// hasRequesterConsent reports whether the requester wrote or accepted the current revision.
func (r Request[A]) hasRequesterConsent() bool {
	return slices.ContainsFunc(r.History, func(e Event) bool {
		return e.Revision == r.Revision && r.IsOwnedBy(e.Actor)
	})
}

// hasQuorum reports whether the current revision of a review has the requester's consent and enough votes.
func (r Request[A]) hasQuorum() bool {
	return r.hasRequesterConsent() && len(r.listEligibleVoters()) >= r.Approvers
}
