package approval

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/porthole-mcp/porthole/apps/approval/workflow"
	"github.com/porthole-mcp/porthole/internal/app"
	"github.com/porthole-mcp/porthole/internal/diagnostic"
	"github.com/porthole-mcp/porthole/internal/textutil"
)

// maxListedReviews is how many reviews the confirmation of a user's removal names.
const maxListedReviews = 10

// checkApproverCount returns an error for the requester if r is a review that too few users could approve.
func (s *service) checkApproverCount(ctx context.Context, tx pgx.Tx, r request) error {
	if r.Level != workflow.Review {
		return nil
	}
	if !s.host.Team {
		return app.Errorf("A review takes other people, and this server is in local mode, where there is only one. " +
			"Set PORTHOLE_URL to turn team mode on. Nothing was done.")
	}
	approverCount, err := s.store.countApprovers(ctx, tx, r.Requester().ID)
	if err == nil && approverCount < r.Approvers {
		return app.Errorf("This review takes %s besides the person who asks, and the team has %d who can sign in. "+
			"An admin can give more people the approver role, and invited people must join first. Nothing was done.",
			textutil.Pluralize(r.Approvers, "approver"), approverCount)
	}
	return err
}

// checkTeam is the doctor check that the team has enough approvers for a review.
func (s *service) checkTeam(ctx context.Context) diagnostic.Finding {
	const subject = "approvers"
	const solution = "Give more people the role with `porthole user role EMAIL approver`"
	approverCount, err := s.store.countApprovers(ctx, s.host.DB, 0)
	status := fmt.Sprintf("a review takes %s and the team has %d who can sign in, admins included",
		textutil.Pluralize(s.defaultApprovers, "approver"), approverCount)
	switch {
	case err != nil:
		return diagnostic.Fail.NewFinding(subject, "cannot count them: %v", err)
	case approverCount < s.defaultApprovers:
		return diagnostic.Warn.NewFinding(subject, "%s, so reviews are refused. %s", status, solution)
	case approverCount == s.defaultApprovers:
		return diagnostic.Warn.NewFinding(subject,
			"%s, so an approver's own requests for review are refused. %s", status, solution)
	}
	return diagnostic.Pass.NewFinding(subject, "%s", status)
}

// SettleMembershipChanges implements [app.Gate]. It cancels the requests of removed users, and approves
// the reviews whose votes suffice after a role change.
func (s *service) SettleMembershipChanges(ctx context.Context) error {
	return s.settleRequests(ctx, s.store.listAffectedByMembership)
}

// PreviewRemoval implements [app.Gate]. It names the user's newest reviews and counts their other
// requests and votes. It never names a request of the level confirm, which only its requester may read.
func (s *service) PreviewRemoval(ctx context.Context, userID int64) (withdrawn []string, err error) {
	activity, err := s.store.getPendingActivity(ctx, userID, maxListedReviews)
	if err != nil {
		return nil, err
	}
	for _, title := range activity.reviewTitles {
		withdrawn = append(withdrawn, "The pending review “"+title+"”")
	}
	noun := "pending approval request"
	if len(activity.reviewTitles) > 0 {
		noun = "other " + noun
	}
	if unlistedCount := activity.requestCount - len(activity.reviewTitles); unlistedCount > 0 {
		withdrawn = append(withdrawn, textutil.Pluralize(unlistedCount, noun))
	}
	if activity.voteCount > 0 {
		withdrawn = append(withdrawn, textutil.Pluralize(activity.voteCount, "vote")+" on pending requests")
	}
	return withdrawn, nil
}
