package datasource

import (
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/porthole-mcp/porthole/internal/table"
)

const (
	// drainTimeout is how long unread rows are discarded before the query is cancelled.
	// Unless many remain, discarding is cheaper than a cancel and a new connection.
	drainTimeout = 20 * time.Millisecond

	// Reading past largeResultBytes needs a permit of [Options.Heavy].
	// Each value counts as its length plus valueOverheadBytes.
	largeResultBytes   = 1 << 20
	valueOverheadBytes = 8
)

// Rows streams a query's result. It implements [table.Rows].
type Rows struct {
	Columns []table.Column

	reader      *pgconn.ResultReader
	isExhausted bool

	bytesRead     int          // counted only up to largeResultBytes
	acquirePermit func() error // while it blocks, so does Postgres
	permitErr     error
}

// Next advances to the next row. It returns false at the end or on an error, which [Source.Read] returns.
func (r *Rows) Next() bool {
	r.isExhausted = !r.reader.NextRow()
	if !r.isExhausted && r.bytesRead <= largeResultBytes {
		for _, value := range r.Values() {
			r.bytesRead += len(value) + valueOverheadBytes
		}
		if r.bytesRead > largeResultBytes {
			r.permitErr = r.acquirePermit()
		}
	}
	return !r.isExhausted && r.permitErr == nil
}

// Values returns the row in Postgres's text form, with nil for NULL. It is valid until the next call of Next.
func (r *Rows) Values() [][]byte { return r.reader.Values() }

// receiveResult passes the pipeline's next result, that of q, to read. If read stops early
// and the remaining rows take longer than drainTimeout, it calls cancel.
func (r *Rows) receiveResult(p *pgconn.Pipeline, q Query, read func(*Rows), cancel func()) error {
	reader, err := nextResult[*pgconn.ResultReader](p)
	if err != nil {
		return q.explainError(err, "")
	}
	r.reader = reader
	if q.SkipTypes {
		for _, field := range reader.FieldDescriptions() {
			r.Columns = append(r.Columns, table.Column{Name: field.Name})
		}
	}
	read(r)
	if !r.isExhausted {
		timer := time.AfterFunc(drainTimeout, cancel)
		defer timer.Stop()
	}
	_, err = reader.Close()
	if err != nil && r.isExhausted {
		return q.explainError(err, "")
	}
	return r.permitErr
}
