package approval

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/porthole-mcp/porthole/apps/approval/field"
	"github.com/porthole-mcp/porthole/apps/approval/workflow"
	"github.com/porthole-mcp/porthole/internal/app"
	"github.com/porthole-mcp/porthole/internal/postgres"
)

// A store has all of the app's SQL. A method that takes a transaction or a Querier runs in it; the others use the pool.
type store struct {
	pool             *postgres.DB
	defaultApprovers int // PORTHOLE_APPROVERS
}

// runInTx calls f in a transaction, and commits it if f returns nil.
func (s store) runInTx(ctx context.Context, f func(pgx.Tx) error) error {
	return pgx.BeginFunc(ctx, s.pool, f)
}

// buildRequiredVotesSQL returns an expression for the number of votes that the revision v of the request r requires.
// A raised default applies to pending reviews, unless their action sets its own number.
func (s store) buildRequiredVotesSQL() string {
	return fmt.Sprintf(`CASE
		WHEN r.state = 'pending' AND r.level = 'review' AND coalesce(v.action->>'approvers', '0') = '0'
		THEN greatest(v.approvers, %d) ELSE v.approvers END`, s.defaultApprovers)
}

// voteCountSQL counts the votes on the pending review r, as [workflow.Request.ListCountedVotes] does.
const voteCountSQL = `(
	SELECT count(DISTINCT e.person) FROM approval.events e JOIN core.people p ON p.id = e.person
	WHERE (e.request, e.revision, e.kind) = (r.id, r.revision, 'approve')
		AND p.role IN ('approver', 'admin') AND p.removed_at IS NULL)`

// queryRequests returns the requests r that an SQL clause selects, as they are stored. Their Now is from the
// database's clock, which all replicas share.
func (s store) queryRequests(ctx context.Context, db postgres.Querier, clause string, args ...any) ([]request, error) {
	rows, _ := db.Query(ctx, `
		SELECT r.id, r.level, r.state, r.revision, r.expires_at, r.started_at, r.voters, statement_timestamp(),
			v.title, v.details, v.fields, v.action, `+s.buildRequiredVotesSQL()+`,
			(SELECT fields FROM approval.revisions WHERE request = r.id AND revision = 1), (
			SELECT json_agg(json_build_object(
				'Kind', e.kind, 'State', e.state, 'Revision', e.revision, 'At', e.at, 'PressKey', e.press,
				'Comment', e.comment, 'Changes', e.changes, 'URL', e.url,
				'Actor', json_build_object('ID', e.person, 'Email', p.email, 'Client', e.client,
					'Role', CASE WHEN p.removed_at IS NULL THEN p.role END)) ORDER BY e.position)
			FROM approval.events e LEFT JOIN core.people p ON p.id = e.person
			WHERE e.request = r.id)
		FROM approval.requests r JOIN approval.revisions v ON (v.request, v.revision) = (r.id, r.revision)
		`+clause, args...)
	return pgx.CollectRows(rows, func(row pgx.CollectableRow) (r request, err error) {
		err = row.Scan(&r.ID, &r.Level, &r.State, &r.Revision, &r.ExpiresAt, &r.StartedAt, &r.VoterIDs, &r.Now,
			&r.Title, &r.Details, &r.Fields, &r.Action, &r.Approvers, &r.OriginalFields, &r.History)
		return r, err
	})
}

// getRequest returns a request as it is stored, or a NotFound error. It does not check access.
func (s store) getRequest(ctx context.Context, db postgres.Querier, id string) (request, error) {
	found, err := s.queryRequests(ctx, db, `WHERE r.id = $1`, id)
	if err != nil {
		return request{}, err
	}
	if len(found) == 0 {
		return request{}, workflow.NewNotFoundError(id)
	}
	return found[0], nil
}

// lockRequest is getRequest, and locks the request until tx ends.
func (s store) lockRequest(ctx context.Context, tx pgx.Tx, id string) (request, error) {
	// The lock is a separate statement, so that the history and the clock are read after any wait for it.
	_, err := tx.Exec(ctx, `SELECT FROM approval.requests WHERE id = $1 FOR UPDATE`, id)
	if err != nil {
		return request{}, err
	}
	return s.getRequest(ctx, tx, id)
}

// lockRequester serializes one user's new requests until tx ends, because no constraint can express "no duplicate
// within a minute". It returns the time of the transaction.
func (store) lockRequester(ctx context.Context, tx pgx.Tx, userID int64) (now time.Time, err error) {
	err = tx.QueryRow(ctx, `SELECT now() FROM core.people WHERE id = $1 FOR NO KEY UPDATE`, userID).Scan(&now)
	return now, err
}

// findDuplicate returns the user's newest request with this fingerprint that is pending or was created after
// createdAfter. It returns nil if there is none.
func (s store) findDuplicate(
	ctx context.Context, tx pgx.Tx, userID int64, fingerprint []byte, createdAfter time.Time,
) (*request, error) {
	found, err := s.queryRequests(ctx, tx, `
		WHERE r.owner = $1 AND r.fingerprint = $2
			AND (r.state = 'pending' AND r.expires_at > now() OR r.created_at > $3)
		ORDER BY r.created_at DESC LIMIT 1`, userID, fingerprint, createdAfter)
	if err != nil || len(found) == 0 {
		return nil, err
	}
	return &found[0], nil
}

// insertRequest stores a new request and its first revision, without its history.
func (s store) insertRequest(ctx context.Context, tx pgx.Tx, r request, fingerprint []byte) error {
	appName := ""
	if r.Action != nil {
		appName = r.Action.App
	}
	_, err := tx.Exec(ctx, `
		INSERT INTO approval.requests
			(id, owner, state, revision, level, app, fingerprint, created_at, expires_at, awaits_owner)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)`,
		r.ID, r.Requester().ID, r.State, r.Revision, r.Level, appName, fingerprint, r.Now, r.ExpiresAt,
		r.Awaits(r.Requester()))
	if err != nil {
		return err
	}
	return s.insertRevision(ctx, tx, r)
}

// insertRevision stores r's current revision.
func (store) insertRevision(ctx context.Context, tx pgx.Tx, r request) error {
	_, err := tx.Exec(ctx, `
		INSERT INTO approval.revisions (request, revision, title, details, fields, action, approvers, search_vector)
		VALUES ($1, $2, $3, $4, $5, $6, $7, approval.build_search_vector($1, $3, $4, $5))`,
		r.ID, r.Revision, r.Title, r.Details, r.Fields, r.Action, r.Approvers)
	return err
}

// updateState stores r's state and the columns that derive from its history.
func (store) updateState(ctx context.Context, tx pgx.Tx, r request) error {
	// The required votes are stored at each event, so that a lowered default does not reduce them.
	_, err := tx.Exec(ctx, `
		UPDATE approval.revisions SET approvers = $3 WHERE request = $1 AND revision = $2 AND approvers < $3`,
		r.ID, r.Revision, r.Approvers)
	if err != nil {
		return err
	}
	_, err = tx.Exec(ctx, `
		UPDATE approval.requests SET state = $2, revision = $3, started_at = $4, awaits_owner = $5,
			voters = coalesce($6::bigint[], '{}'), has_uncounted_votes = $7
		WHERE id = $1`,
		r.ID, r.State, r.Revision, r.StartedAt, r.Awaits(r.Requester()), r.VoterIDs, r.HasUncountedVotes())
	return err
}

// insertEvent stores r.History[index]. A vote on a review also replaces its actor's row in approval.decisions.
func (store) insertEvent(ctx context.Context, tx pgx.Tx, r request, index int) error {
	e := r.History[index]
	_, err := tx.Exec(ctx, `
		INSERT INTO approval.events
			(request, position, revision, kind, state, at, person, client, press, comment, changes, url)
		VALUES ($1, $2, $3, $4, $5, $6, nullif($7::bigint, 0), $8, $9, $10, $11, $12)`,
		r.ID, index, e.Revision, e.Kind, e.State, e.At, e.Actor.ID, e.Actor.Client, e.PressKey, e.Comment,
		e.Changes, e.URL)
	isVote := e.Kind == workflow.EventApprove || e.Kind == workflow.EventReject
	if err != nil || r.Level != workflow.Review || !isVote {
		return err
	}
	_, err = tx.Exec(ctx, `
		INSERT INTO approval.decisions (request, person, revision, kind, decided_at) VALUES ($1, $2, $3, $4, $5)
		ON CONFLICT (request, person) DO UPDATE SET revision = $3, kind = $4, decided_at = $5`,
		r.ID, e.Actor.ID, e.Revision, e.Kind, e.At)
	return err
}

// rewriteParts applies rewrite to every stored copy of the parts of appName's action: in each revision's action
// and fields, and in each edit's changes. It does nothing if the request holds no action of appName.
func (store) rewriteParts(ctx context.Context, tx pgx.Tx, appName, id string, rewrite app.PartRewriter) error {
	var updates pgx.Batch
	rows, _ := tx.Query(ctx, `
		SELECT revision, action, fields FROM approval.revisions
		WHERE request = $1 AND action->>'app' = $2`, id, appName)
	revisions, err := pgx.CollectRows(rows, pgx.RowToStructByPos[struct {
		Number int
		Action app.Action
		Fields []field.Field
	}])
	if err != nil || len(revisions) == 0 {
		return err
	}
	for _, r := range revisions {
		for i, part := range r.Action.Parts {
			r.Action.Parts[i].Value = rewrite(part.Name, part.Value)
			r.Fields[i].Value = r.Action.Parts[i].Value
		}
		updates.Queue(`UPDATE approval.revisions SET action = $3, fields = $4 WHERE request = $1 AND revision = $2`,
			id, r.Number, r.Action, r.Fields)
	}
	rows, _ = tx.Query(ctx, `
		SELECT position, changes FROM approval.events WHERE request = $1 AND jsonb_typeof(changes) = 'array'`, id)
	edits, err := pgx.CollectRows(rows, pgx.RowToStructByPos[struct {
		Position int
		Changes  []field.Change
	}])
	if err != nil {
		return err
	}
	for _, edit := range edits {
		for i, change := range edit.Changes {
			edit.Changes[i].Before = rewrite(change.Label, change.Before)
			edit.Changes[i].After = rewrite(change.Label, change.After)
		}
		updates.Queue(`UPDATE approval.events SET changes = $3 WHERE request = $1 AND position = $2`,
			id, edit.Position, edit.Changes)
	}
	return tx.SendBatch(ctx, &updates).Close()
}
