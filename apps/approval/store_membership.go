package approval

import (
	"context"

	"github.com/porthole-mcp/porthole/internal/postgres"
)

// countApprovers returns the number of approvers and admins other than excludedUserID. Invited users who have not
// joined are not counted.
func (store) countApprovers(ctx context.Context, db postgres.Querier, excludedUserID int64) (count int, err error) {
	err = db.QueryRow(ctx, `
		SELECT count(*) FROM core.active_people WHERE role IN ('approver', 'admin') AND id <> $1`,
		excludedUserID).Scan(&count)
	return count, err
}

// pendingActivity is a user's part in the pending requests.
type pendingActivity struct {
	requestCount int      // of their own requests, at both levels
	voteCount    int      // of their votes on current revisions
	reviewTitles []string // of their own reviews, newest first
}

// getPendingActivity returns a user's pending requests and votes, with at most maxTitles titles.
func (s store) getPendingActivity(ctx context.Context, userID int64, maxTitles int) (a pendingActivity, err error) {
	err = s.pool.QueryRow(ctx, `
		SELECT count(*) FILTER (WHERE r.owner = $1), count(d.request),
			(array_agg(v.title ORDER BY r.created_at DESC) FILTER (WHERE r.owner = $1 AND r.level = 'review'))[:$2]
		FROM approval.requests r
		JOIN approval.revisions v ON (v.request, v.revision) = (r.id, r.revision)
		LEFT JOIN approval.decisions d ON (d.request, d.revision, d.person) = (r.id, r.revision, $1)
		WHERE r.state = 'pending' AND r.expires_at > now()`,
		userID, maxTitles).Scan(&a.requestCount, &a.voteCount, &a.reviewTitles)
	return a, err
}
