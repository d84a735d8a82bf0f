package approval

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/porthole-mcp/porthole/internal/app"
)

// An outboxMessage is a webhook message that has not been delivered yet.
type outboxMessage struct {
	position       int64
	id             string // the webhook-id header, the same in every attempt
	body           []byte
	failedAttempts int
}

// isFirstOfRequestSQL is true for a message o that no earlier message about its request precedes.
const isFirstOfRequestSQL = `NOT EXISTS (
	SELECT FROM approval.outbox WHERE request = o.request AND position < o.position)`

func (store) insertMessage(ctx context.Context, tx pgx.Tx, requestID string, body []byte) error {
	_, err := tx.Exec(ctx, `INSERT INTO approval.outbox (id, request, body) VALUES ($1, $2, $3)`,
		"msg_"+app.NewID(), requestID, body)
	return err
}

// claimMessage returns the next due message, or nil if there is none. A request's messages are claimed in order.
//
// The claim postpones the message by lease. So no connection is held during delivery, and another replica delivers
// the message if this one crashes.
func (s store) claimMessage(ctx context.Context, lease time.Duration) (*outboxMessage, error) {
	var m outboxMessage
	err := s.pool.QueryRow(ctx, `
		UPDATE approval.outbox SET due_at = now() + $1::interval WHERE position = (
			SELECT position FROM approval.outbox o
			WHERE due_at <= now() AND `+isFirstOfRequestSQL+`
			ORDER BY due_at LIMIT 1 FOR UPDATE SKIP LOCKED)
		RETURNING position, id, body, attempts`, lease).Scan(&m.position, &m.id, &m.body, &m.failedAttempts)
	if errors.Is(err, pgx.ErrNoRows) {
		return nil, nil
	}
	return &m, err
}

// getOutboxDelay returns the delay until the next message is due, or nil if the outbox is empty.
func (s store) getOutboxDelay(ctx context.Context) (delay *time.Duration, err error) {
	err = s.pool.QueryRow(ctx, `
		SELECT min(due_at) - now() FROM approval.outbox o WHERE `+isFirstOfRequestSQL).Scan(&delay)
	return delay, err
}

// rescheduleMessage records a failed attempt, and makes the message due after delay.
func (s store) rescheduleMessage(ctx context.Context, position int64, delay time.Duration, failure string) error {
	_, err := s.pool.Exec(ctx, `
		UPDATE approval.outbox SET attempts = attempts + 1, due_at = now() + $2::interval, failure = $3
		WHERE position = $1`, position, delay, failure)
	return err
}

func (s store) deleteMessage(ctx context.Context, position int64) error {
	_, err := s.pool.Exec(ctx, `DELETE FROM approval.outbox WHERE position = $1`, position)
	return err
}

// getOutboxStatus returns the number of undelivered messages, and the error of the newest one that failed, or nil.
func (s store) getOutboxStatus(ctx context.Context) (messageCount int, lastFailure *string, err error) {
	err = s.pool.QueryRow(ctx, `
		SELECT count(*), (SELECT failure FROM approval.outbox WHERE failure IS NOT NULL ORDER BY position DESC LIMIT 1)
		FROM approval.outbox`).Scan(&messageCount, &lastFailure)
	return messageCount, lastFailure, err
}
