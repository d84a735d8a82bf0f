package exchange

import (
	"bytes"
	"context"
	"encoding/binary"
	"io"
	"net/url"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/porthole-mcp/porthole/apps/explorer/httpmsg"
	"github.com/porthole-mcp/porthole/internal/app"
	"github.com/porthole-mcp/porthole/internal/postgres"
)

// WholeBody is a length that covers any stored body. Placeholders can be longer than what they replace.
const WholeBody = 100_000_000

// currentStateSQL is a row's state. One that is still sending after SendTimeout and SaveTimeout lost its server.
const currentStateSQL = `CASE WHEN state = 'sending' AND at < now() - interval '40 seconds'
	THEN 'failed' ELSE state END`

const lostNote = "Porthole stopped before it stored a response. " +
	"The request may have taken effect: check before sending it again."

// A Store holds all SQL on exchanges and credentials. A method that takes a caller reaches only that user's rows.
type Store struct{ host *app.Host }

// NewStore returns a Store on the database of host.
func NewStore(host *app.Host) *Store { return &Store{host} }

// Get returns caller's exchange with length bytes of its response body from offset, or a NotFound error.
// A row that an older replica wrote since [Store.MaskStoredExchanges] ran is masked in memory.
func (s *Store) Get(
	ctx context.Context, db postgres.Querier, caller app.Caller, id string, offset, length int,
) (*Exchange, error) {
	x, isMasked, err := s.selectRow(ctx, db, caller.ID, id, offset, length)
	if err != nil || isMasked {
		return x, err
	}
	x, _, err = s.selectRow(ctx, db, caller.ID, id, 0, WholeBody)
	if err != nil {
		return nil, err
	}
	masked, err := s.maskRow(ctx, db, x)
	if err != nil {
		return nil, err
	}
	x.responseBody = httpmsg.GetPrefix(x.responseBody[min(max(offset, 0), len(x.responseBody)):], length)
	return x, s.saveCredentials(ctx, db, x.Owner, masked.masker.Used())
}

// Await is [Store.Get] after any replica has finished sending the exchange. It returns a user error if ctx ends first.
func (s *Store) Await(ctx context.Context, caller app.Caller, id string, offset, length int) (*Exchange, error) {
	for delay := 10 * time.Millisecond; ; delay = min(2*delay, 500*time.Millisecond) {
		x, err := s.Get(ctx, s.host.DB, caller, id, offset, length)
		if err != nil || x.State != Sending {
			return x, err
		}
		select {
		case <-ctx.Done():
			return nil, app.Errorf("The request is still being sent. Look again in a few seconds.")
		case <-time.After(delay):
		}
	}
}

// AwaitResponse is [Store.Await] without the body. It returns a user error if the exchange has no response.
func (s *Store) AwaitResponse(ctx context.Context, caller app.Caller, id string) (*Exchange, error) {
	x, err := s.Await(ctx, caller, id, 0, 0)
	if err == nil && x.response == nil {
		return nil, app.Errorf("This exchange has no response: its state is %s.", x.State)
	}
	return x, err
}

func (*Store) selectRow(
	ctx context.Context, db postgres.Querier, owner int64, id string, offset, length int,
) (x *Exchange, isMasked bool, err error) {
	x = &Exchange{ID: id, Owner: owner}
	var rawURL string
	var wasSending bool
	err = db.QueryRow(ctx, `
		SELECT at, `+currentStateSQL+`, state = 'sending', is_masked, note, connection, site,
			coalesce(press, ''), coalesce(parent, ''), edited, approval, method, url, headers, request_body, response,
			substring(coalesce((SELECT body FROM explorer.large_bodies WHERE exchange = id), response_body)
				FROM $3::int + 1 FOR $4::int)
		FROM explorer.exchanges WHERE id = $1 AND owner = $2`, id, owner, offset, length).
		Scan(&x.At, &x.State, &wasSending, &isMasked, &x.note, &x.Connection, &x.Site,
			&x.PressKey, &x.ParentID, &x.Edited, &x.Approval,
			&x.request.Method, &rawURL, &x.request.Headers, &x.request.Body, &x.response, &x.responseBody)
	if err != nil {
		return nil, false, app.OrNotFound(err, "exchange", id)
	}
	if wasSending && x.State == Failed {
		x.note = lostNote
	}
	x.request.URL, err = url.Parse(rawURL)
	return x, isMasked, err
}

// Save inserts or updates x.
func (s *Store) Save(ctx context.Context, db postgres.Querier, x *Outgoing) error {
	if len(x.responseBody) <= httpmsg.LargeBodyBytes {
		return s.saveRow(ctx, db, x, x.responseBody)
	}
	return pgx.BeginFunc(ctx, db, func(tx pgx.Tx) error {
		err := s.saveRow(ctx, tx, x, nil)
		if err != nil {
			return err
		}
		return s.saveLargeBody(ctx, tx, x)
	})
}

// SaveReceivedCredentials stores the credentials that were masked in the responses to x. It ignores cancellation of
// ctx, and retries for [SaveTimeout] while Postgres is unavailable.
func (s *Store) SaveReceivedCredentials(ctx context.Context, x *Outgoing) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), SaveTimeout)
	defer cancel()
	received := x.masker.Used()
	return postgres.RetryWhileUnavailable(ctx, func() error {
		return s.saveCredentials(ctx, s.host.DB, x.Owner, received)
	})
}

func (*Store) saveRow(ctx context.Context, db postgres.Querier, x *Outgoing, inlineBody []byte) error {
	_, err := db.Exec(ctx, `
		INSERT INTO explorer.exchanges AS old (id, owner, at, state, note, connection, site, finished_at,
			fingerprint, press, parent, edited, method, url, headers, request_body, response, response_body, approval,
			destination, sent_at, retryable, is_masked)
		VALUES ($1, $2, now(), $3, $4, $5, $6, CASE WHEN $3 IN ('sent', 'failed') THEN now() END,
			$7, nullif($8, ''), nullif($9, ''), $10, $11, $12, coalesce($13::jsonb, '[]'),
			coalesce($14::bytea, ''), $15, coalesce($16::bytea, ''), $17,
			nullif($18, ''), CASE WHEN $3 = 'sending' AND $18 <> '' THEN clock_timestamp() END, $19, true)
		ON CONFLICT (id) DO UPDATE SET
			at = CASE WHEN old.state IN ('draft', 'awaiting_approval') THEN now() ELSE old.at END,
			is_masked = true,
			sent_at = coalesce(old.sent_at, excluded.sent_at),
			(fingerprint, destination, retryable) = (excluded.fingerprint, excluded.destination, excluded.retryable),
			(state, note, connection, site, finished_at, press, edited,
			 method, url, headers, request_body, response, response_body, approval) =
			(excluded.state, excluded.note, excluded.connection, excluded.site, excluded.finished_at,
			 excluded.press, excluded.edited, excluded.method, excluded.url, excluded.headers,
			 excluded.request_body, excluded.response, excluded.response_body, excluded.approval)`,
		x.ID, x.Owner, x.State, x.note, x.Connection, x.Site,
		x.fingerprint, x.PressKey, x.ParentID, x.Edited, x.request.Method, x.request.URL.String(),
		x.request.Headers, x.request.Body,
		x.response, inlineBody, x.Approval, x.destination, x.isRetryable())
	return err
}

// saveLargeBody streams the response body of x with COPY. As a parameter, pgx would copy it twice, and such a copy
// cannot be preempted, so it delays the garbage collector and every other call.
func (*Store) saveLargeBody(ctx context.Context, tx pgx.Tx, x *Outgoing) error {
	body := x.responseBody
	_, err := tx.Exec(ctx, `DELETE FROM explorer.large_bodies WHERE exchange = $1`, x.ID)
	if err != nil {
		return err
	}
	// COPY's binary format: a header, one row of two values after their lengths, and an end.
	start := []byte("PGCOPY\n\xff\r\n\x00" + "\x00\x00\x00\x00\x00\x00\x00\x00" + "\x00\x02")
	start = append(binary.BigEndian.AppendUint32(start, uint32(len(x.ID))), x.ID...)
	start = binary.BigEndian.AppendUint32(start, uint32(len(body)))
	row := io.MultiReader(bytes.NewReader(start), bytes.NewReader(body), strings.NewReader("\xff\xff"))
	_, err = tx.Conn().PgConn().CopyFrom(ctx, row, `COPY explorer.large_bodies FROM STDIN (FORMAT binary)`)
	return err
}

// SetPinned pins or unpins caller's exchange, or returns a NotFound error.
func (s *Store) SetPinned(ctx context.Context, caller app.Caller, id string, isPinned bool) error {
	updated, err := s.host.DB.Exec(ctx, `UPDATE explorer.exchanges SET pinned = $3 WHERE id = $1 AND owner = $2`,
		id, caller.ID, isPinned)
	if err == nil && updated.RowsAffected() == 0 {
		return app.NotFound("exchange", id)
	}
	return err
}

// Delete removes caller's exchange, and keeps only what identifies a repeat of its write or press. Its children
// move to its parent. It returns a user error if the exchange is unknown, awaits approval or is being sent.
func (s *Store) Delete(ctx context.Context, caller app.Caller, id string) error {
	return s.WithLock(ctx, id, func(tx pgx.Tx) error {
		x, err := s.Get(ctx, tx, caller, id, 0, 0)
		if err != nil {
			return err
		}
		if x.State == AwaitingApproval {
			return app.Errorf("This request is waiting for approval. Withdraw the approval first.")
		}
		if x.State == Sending {
			return app.Errorf("This request is still being sent. Delete it once it has ended.")
		}
		_, err = tx.Exec(ctx, `
			WITH gone AS (DELETE FROM explorer.exchanges WHERE id = $1 AND owner = $2 RETURNING *),
			adopted AS (UPDATE explorer.exchanges SET parent = (SELECT parent FROM gone) WHERE parent = $1 AND owner = $2),
			expired AS (DELETE FROM explorer.deleted WHERE owner = $2 AND finished_at < now() - interval '1 day')
			INSERT INTO explorer.deleted (owner, fingerprint, press, finished_at, destination, sent_at, seq)
			SELECT owner, CASE WHEN NOT retryable THEN fingerprint END, press, coalesce(finished_at, at + $3),
				destination, sent_at, seq
			FROM gone WHERE sent_at IS NOT NULL OR press IS NOT NULL`, id, caller.ID, SendTimeout)
		if err != nil {
			return err
		}
		return s.host.Audit(ctx, tx, caller, "delete", id, "")
	})
}

// WithLock runs f in a transaction that holds the advisory lock on presses for the exchange with that id.
func (s *Store) WithLock(ctx context.Context, id string, f func(pgx.Tx) error) error {
	return pgx.BeginFunc(ctx, s.host.DB, func(tx pgx.Tx) error {
		err := s.acquireLock(ctx, tx, s.host.Key.Sign("explorer press", id))
		if err != nil {
			return err
		}
		return f(tx)
	})
}

func (*Store) acquireLock(ctx context.Context, tx pgx.Tx, key []byte) error {
	_, err := tx.Exec(ctx, `SELECT pg_advisory_xact_lock($1)`, int64(binary.BigEndian.Uint64(key)))
	return err
}

// FailUnapproved marks the exchange of a as failed, after its approval ended without an outcome.
func (*Store) FailUnapproved(ctx context.Context, tx pgx.Tx, a app.Action, reason string) error {
	_, err := tx.Exec(ctx, `
		UPDATE explorer.exchanges SET state = 'failed', at = now(), finished_at = now(),
			note = CASE state WHEN 'sending' THEN $3 ELSE $2 END
		WHERE id = $1 AND state IN ('awaiting_approval', 'sending')`, a.Object, "Not sent. "+reason, lostNote)
	return err
}
