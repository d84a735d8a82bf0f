package exchange

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/porthole-mcp/porthole/internal/app"
	"github.com/porthole-mcp/porthole/internal/postgres"
)

// repeatWindow is how long after a write has ended an identical one is a repeat.
const repeatWindow = 60 * time.Second

// A PriorWrite is an earlier write to a destination. The zero value is none.
type PriorWrite struct {
	ID         string // empty if the exchange was deleted
	seq        int64
	at         time.Time // when it was sent or, if pending, requested
	IsPending  bool
	IsRepeated bool // by the write that it was compared with
}

// FindRepeatedWrite returns the write that x repeats, or the zero value. That is
// the latest one sent to x's destination, unless another was requested after it
// and is pending, or else the latest one in pendingStates. It locks the
// destination until tx ends, so the caller must store x in tx.
func (s *Store) FindRepeatedWrite(
	ctx context.Context, tx pgx.Tx, x *Outgoing, pendingStates ...State,
) (PriorWrite, error) {
	err := s.acquireLock(ctx, tx,
		s.host.Key.Sign("explorer destination", fmt.Sprintf("%d %s", x.Owner, x.destination)))
	if err != nil {
		return PriorWrite{}, err
	}
	// In this order, a pending write that is sent meanwhile is in at least one result.
	pending, err := s.queryPriorWrite(ctx, tx, `
		SELECT id, seq, at, true, fingerprint = $3 FROM explorer.exchanges
		WHERE owner = $1 AND destination = $2 AND state IN ('draft', 'awaiting_approval') AND state = ANY($4)
		ORDER BY at DESC LIMIT 1`, x.Owner, x.destination, x.fingerprint, pendingStates)
	if err != nil {
		return PriorWrite{}, err
	}
	latest, err := s.queryPriorWrite(ctx, tx, `
		SELECT id, seq, sent_at, false,
			(fingerprint = $3 AND NOT retryable AND finished_at > now() - $4::interval) IS TRUE
		FROM (
			(SELECT id, seq, sent_at, fingerprint, retryable, coalesce(finished_at, at + $5) AS finished_at
			FROM explorer.exchanges WHERE owner = $1 AND destination = $2 AND sent_at IS NOT NULL
			ORDER BY sent_at DESC LIMIT 1)
			UNION ALL
			SELECT '', seq, sent_at, fingerprint, false, finished_at
			FROM explorer.deleted WHERE owner = $1 AND destination = $2 AND sent_at IS NOT NULL
		) writes ORDER BY sent_at DESC LIMIT 1`, x.Owner, x.destination, x.fingerprint, repeatWindow, SendTimeout)
	if err != nil {
		return PriorWrite{}, err
	}
	isSuperseded := pending.seq > latest.seq || pending.at.After(latest.at)
	switch {
	case latest.IsRepeated && !isSuperseded:
		return latest, nil
	case pending.IsRepeated:
		return pending, nil
	}
	return PriorWrite{}, nil
}

func (*Store) queryPriorWrite(ctx context.Context, tx pgx.Tx, sql string, args ...any) (PriorWrite, error) {
	var w PriorWrite
	err := tx.QueryRow(ctx, sql, args...).Scan(&w.ID, &w.seq, &w.at, &w.IsPending, &w.IsRepeated)
	if errors.Is(err, pgx.ErrNoRows) {
		return PriorWrite{}, nil
	}
	return w, err
}

// ErrDeletedRepeat answers a repeat of a write or press whose exchange was deleted.
var ErrDeletedRepeat = app.Errorf("This repeats a request that was sent and then deleted from the history, " +
	"so nothing more was sent. To repeat it on purpose, wait 60 seconds or have the person press Send.")

// FindPressID returns the id of the exchange that the caller's press with that
// idempotency key stored, or "" if there is none. It returns errDeletedRepeat if
// the exchange was deleted.
func (*Store) FindPressID(ctx context.Context, db postgres.Querier, caller app.Caller, key string) (string, error) {
	var id string
	err := db.QueryRow(ctx, `
		SELECT id FROM explorer.exchanges WHERE owner = $1 AND press = $2
		UNION ALL SELECT '' FROM explorer.deleted WHERE owner = $1 AND press = $2`, caller.ID, key).Scan(&id)
	switch {
	case errors.Is(err, pgx.ErrNoRows):
		return "", nil
	case err == nil && id == "":
		return "", ErrDeletedRepeat
	}
	return id, err
}
