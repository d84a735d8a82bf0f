// Package audit writes and searches the audit log, core.audit.
package audit

import (
	"context"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/porthole-mcp/porthole/internal/identity"
	"github.com/porthole-mcp/porthole/internal/postgres"
)

// An Entry is one row of the audit log. It must contain no secret.
type Entry struct {
	At     time.Time
	Person int64  // in core.people, or Nobody or Operator
	Client string // what the person acted through
	Action string // such as "person.add"
	Object string // the id or name of what was acted on
	Detail string // the SQL, the request line, the decision
}

// The values of [Entry.Person] that are not in core.people.
const (
	Nobody   = 0  // the server itself, as when a deadline passes
	Operator = -1 // whoever ran a subcommand
)

// NewEntry returns the entry for an action of c.
func NewEntry(c identity.Caller, action, object, detail string) Entry {
	e := Entry{Person: c.ID, Client: c.Client, Action: action, Object: object, Detail: detail}
	if c.IsOperator() {
		e.Person = Operator
	}
	return e
}

// Write records e in tx, so that it commits with the change it describes.
func Write(ctx context.Context, tx postgres.Querier, e Entry) error {
	_, err := tx.Exec(ctx,
		`INSERT INTO core.audit (person, client, action, object, detail) VALUES ($1, $2, $3, $4, $5)`,
		e.Person, e.Client, e.Action, e.Object, e.Detail)
	return err
}

// maxBufferedBytes limits the size of a Buffer while Postgres is unavailable.
const maxBufferedBytes = 8 << 20

// A Buffer batches the entries of reads, since a commit for each would cost more than the read. Its
// owner flushes it every second and at shutdown.
type Buffer struct {
	DB *pgxpool.Pool

	mu      sync.Mutex
	entries []Entry
	size    int
}

// Add queues e. It flushes a full buffer first; if that fails, it returns the error without
// queueing e, and the caller must not perform the read.
func (b *Buffer) Add(ctx context.Context, e Entry) error {
	b.mu.Lock()
	isFull := b.size > maxBufferedBytes
	b.mu.Unlock()
	if isFull {
		if err := b.Flush(ctx); err != nil {
			return err
		}
	}
	e.At = time.Now()
	b.enqueue(e)
	return nil
}

func (b *Buffer) enqueue(entries ...Entry) {
	const overhead = 100 // roughly an entry's size without its detail
	b.mu.Lock()
	defer b.mu.Unlock()
	b.entries = append(b.entries, entries...)
	for _, e := range entries {
		b.size += overhead + len(e.Detail)
	}
}

// Flush writes what is queued. On failure the entries stay queued.
func (b *Buffer) Flush(ctx context.Context) error {
	b.mu.Lock()
	entries := b.entries
	b.entries, b.size = nil, 0
	b.mu.Unlock()
	if len(entries) == 0 {
		return nil
	}
	_, err := b.DB.CopyFrom(ctx, pgx.Identifier{"core", "audit"},
		[]string{"at", "person", "client", "action", "object", "detail"},
		pgx.CopyFromSlice(len(entries), func(i int) ([]any, error) {
			e := entries[i]
			return []any{e.At, e.Person, e.Client, e.Action, e.Object, e.Detail}, nil
		}))
	if err != nil {
		b.enqueue(entries...)
	}
	return err
}
