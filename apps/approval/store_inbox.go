package approval

import (
	"context"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/porthole-mcp/porthole/apps/approval/field"
	"github.com/porthole-mcp/porthole/internal/app"
)

// An inboxFilter narrows an inbox. The zero value selects the first page of each list.
type inboxFilter struct {
	search string
	before time.Time // the exclusive upper bound of each list's sort key
}

// An inboxRow is a row of the inbox query. Its item has no URL or preview yet.
type inboxRow struct {
	inboxItem
	listIndex int // into [inbox.getLists]
	details   string
	fields    []field.Field
}

// listInboxRows returns the rows of caller's inbox, newest first. It includes the first limit rows of each list.
func (s store) listInboxRows(
	ctx context.Context, caller app.Caller, filter inboxFilter, limit int,
) ([]inboxRow, error) {
	before := pgtype.Timestamptz{Time: filter.before, Valid: true}
	if filter.before.IsZero() {
		before.InfinityModifier = pgtype.Infinity
	}
	rows, _ := s.pool.Query(ctx, s.buildInboxSQL(filter.search != ""), pgx.NamedArgs{
		"person": caller.ID, "is_approver": caller.Role.Includes(app.Approver),
		"search": filter.search, "before": before, "limit": limit,
	})
	return pgx.CollectRows(rows, scanInboxRow)
}

func scanInboxRow(row pgx.CollectableRow) (r inboxRow, err error) {
	var sortKey time.Time
	err = row.Scan(&r.listIndex, &r.ID, &r.State, &r.Title, &r.details, &r.fields, &r.Level, &r.Requester,
		&r.VoteCount, &r.RequiredVotes, &r.AwaitsAcceptance, &r.AskedAt, &r.ExpiresAt, &r.Decision, &sortKey)
	r.AskedAt = r.AskedAt.UTC()
	r.ExpiresAt = r.ExpiresAt.UTC()
	if r.Decision != "" {
		r.DecidedAt = sortKey.UTC()
	}
	return r, err
}

// buildInboxSQL returns a query with one branch for each index. It reads history and content only for the rows that
// it returns. The last branch is for the few requests whose expiry has not been stored yet.
func (s store) buildInboxSQL(hasSearch bool) string {
	const columns = `id, revision, owner, level, state, awaits_owner, created_at, expires_at,
		state = 'pending' AND expires_at > now() AS live`
	candidates := `NOT MATERIALIZED (SELECT ` + columns + ` FROM approval.requests)`
	if hasSearch { // materialized, so that a rare word uses the GIN index and not a scan of each list
		candidates = `MATERIALIZED (SELECT ` + columns + ` FROM approval.requests WHERE (id, revision) IN (
			SELECT request, revision FROM approval.revisions
			WHERE search_vector @@ approval.build_search_query(@search)))`
	}
	selectPage := func(list, condition string) string {
		return `(SELECT ` + list + ` AS list, id, created_at AS sort_key, NULL AS decision FROM candidates c
			WHERE ` + condition + ` AND created_at < @before ORDER BY created_at DESC LIMIT @limit)`
	}
	pages := []string{
		selectPage("0", `live AND owner = @person AND awaits_owner`),
		selectPage("0", `live AND @is_approver AND level = 'review' AND owner <> @person AND NOT EXISTS (
			SELECT FROM approval.decisions d WHERE (d.request, d.person, d.revision) = (c.id, @person, c.revision))`),
		selectPage("1", `live AND owner = @person AND NOT awaits_owner`),
		`(SELECT 2, id, decided_at, kind FROM approval.decisions d JOIN candidates c ON c.id = d.request
			WHERE @is_approver AND person = @person AND (NOT live OR d.revision = c.revision) AND decided_at < @before
			ORDER BY decided_at DESC LIMIT @limit)`,
		selectPage("3", `state <> 'pending' AND owner = @person`),
		selectPage("3", `state = 'pending' AND expires_at <= now() AND owner = @person`),
	}
	return `
		WITH candidates AS ` + candidates + `
		SELECT list, shown.* FROM (` + strings.Join(pages, " UNION ALL ") + `) picked, LATERAL (
			SELECT r.id, CASE WHEN state = 'pending' AND expires_at <= now() THEN 'expired' ELSE state END,
				title, details, fields, level, (SELECT email FROM core.people WHERE id = owner),
				CASE WHEN state = 'pending' AND level = 'review' THEN ` + voteCountSQL + ` ELSE cardinality(voters) END,
				CASE WHEN level = 'review' THEN ` + s.buildRequiredVotesSQL() + ` ELSE 0 END,
				state = 'pending' AND expires_at > now() AND level = 'review' AND awaits_owner, created_at, expires_at,
				CASE decision WHEN 'approve' THEN 'approved' WHEN 'reject' THEN 'rejected' ELSE '' END, sort_key
			FROM approval.requests r JOIN approval.revisions v ON (v.request, v.revision) = (r.id, r.revision)
			WHERE r.id = picked.id LIMIT 1) shown
		ORDER BY sort_key DESC`
}
