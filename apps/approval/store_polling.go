package approval

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/porthole-mcp/porthole/apps/approval/workflow"
)

// listIDs returns the ids of at most 1,000 requests that meet an SQL condition.
func (s store) listIDs(ctx context.Context, condition string, args ...any) ([]string, error) {
	rows, _ := s.pool.Query(ctx, `SELECT id FROM approval.requests WHERE `+condition+` LIMIT 1000`, args...)
	return pgx.CollectRows(rows, pgx.RowTo[string])
}

// listExpired returns a batch of the requests that are stored as pending and are past their deadline.
func (s store) listExpired(ctx context.Context) (ids []string, err error) {
	return s.listIDs(ctx, `state = 'pending' AND expires_at <= now()`)
}

// listAffectedByMembership returns a batch of the pending requests whose requester was removed, or whose votes
// suffice after a role change.
func (s store) listAffectedByMembership(ctx context.Context) (ids []string, err error) {
	return s.listIDs(ctx, `id = ANY (ARRAY(
		SELECT unnest(ARRAY(SELECT id FROM approval.requests WHERE state = 'pending' AND owner = p.id))
		FROM core.people p WHERE removed_at IS NOT NULL
		UNION ALL
		SELECT r.id FROM approval.requests r JOIN approval.revisions v ON (v.request, v.revision) = (r.id, r.revision)
		WHERE has_uncounted_votes AND NOT awaits_owner AND `+voteCountSQL+` >= `+s.buildRequiredVotesSQL()+`))`)
}

// getSettleDelay returns the delay until the next pending request expires, or recountInterval if that is shorter
// and a review has uncounted votes. It returns nil if no request is pending.
func (s store) getSettleDelay(ctx context.Context, recountInterval time.Duration) (delay *time.Duration, err error) {
	err = s.pool.QueryRow(ctx, `SELECT least(
		(SELECT min(expires_at) - now() FROM approval.requests WHERE state = 'pending'),
		(SELECT $1::interval FROM approval.requests WHERE has_uncounted_votes LIMIT 1))`, recountInterval).Scan(&delay)
	return delay, err
}

// listDueActions returns a batch of the requests whose action is approved, or has been running for longer than
// [workflow.OutcomeTimeout], oldest first.
func (s store) listDueActions(ctx context.Context) (ids []string, err error) {
	return s.listIDs(ctx, `app <> ''
		AND (state = 'approved' OR state = 'running' AND started_at <= now() - $1::interval)
		ORDER BY created_at`, workflow.OutcomeTimeout)
}

// getActionDelay returns the delay until the next approved action expires or running action times out. It returns
// nil if there is no such action.
func (s store) getActionDelay(ctx context.Context) (delay *time.Duration, err error) {
	err = s.pool.QueryRow(ctx, `
		SELECT min(coalesce(started_at + $1::interval, expires_at)) - now() FROM approval.requests
		WHERE app <> '' AND state IN ('approved', 'running')`, workflow.OutcomeTimeout).Scan(&delay)
	return delay, err
}

// A requestVersion is the state and revision in which a request was last read.
type requestVersion struct {
	id       string
	state    workflow.State
	revision int
}

// findChanged returns the indexes of the versions whose request has since changed, expired, lost its requester or
// been deleted.
func (s store) findChanged(ctx context.Context, versions []requestVersion) (indexes []int, err error) {
	var (
		ids, states []string
		revisions   []int
	)
	for _, version := range versions {
		ids = append(ids, version.id)
		states = append(states, string(version.state))
		revisions = append(revisions, version.revision)
	}
	rows, _ := s.pool.Query(ctx, `
		SELECT seen.n - 1 FROM unnest($1::text[], $2::text[], $3::int[]) WITH ORDINALITY seen (id, state, revision, n)
		WHERE (SELECT (r.state, r.revision) = (seen.state, seen.revision)
		           AND (r.state <> 'pending' OR r.expires_at > now() AND p.removed_at IS NULL)
		       FROM approval.requests r JOIN core.people p ON p.id = r.owner WHERE r.id = seen.id) IS NOT TRUE`,
		ids, states, revisions)
	return pgx.CollectRows(rows, pgx.RowTo[int])
}
