package datasource

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/porthole-mcp/porthole/internal/usererr"
)

// cursorPrefix parses only before a single query that writes nothing.
// The cursor is never opened, as that would disable parallel plans.
const cursorPrefix = "DECLARE c NO SCROLL CURSOR FOR "

// settingsSQL fixes the text form of values. The settings are local to the transaction,
// since PgBouncer rejects them as startup parameters.
const settingsSQL = `SELECT set_config('statement_timeout', $1, true), set_config('TimeZone', $2, true),
	set_config('search_path', coalesce(nullif($3, ''), current_setting('search_path')), true),
	set_config('DateStyle', 'ISO', true), set_config('extra_float_digits', '1', true),
	set_config('client_encoding', 'UTF8', true), set_config('IntervalStyle', 'postgres', true),
	set_config('bytea_output', 'hex', true)`

// A Query is SQL to run for a user.
type Query struct {
	UserID   int64 // for the per-user limits
	SQL      string
	Args     []string
	TimeZone string // default UTC

	// SkipTypes leaves each column's Kind and Type unset, which saves a round trip.
	SkipTypes bool

	padding    string // precedes every statement that contains SQL; see [Source.setQueryPadding]
	disableJIT bool   // the planner overestimates catalog queries, and compiling one takes seconds
}

// Read runs q and passes its rows to read, which may stop early. If Read fails, the rows may have been
// incomplete. It returns a [usererr.Error] for an error in the SQL, a timeout or a failed connection.
func (s *Source) Read(ctx context.Context, q Query, read func(*Rows)) error {
	queryCtx, cancel := context.WithTimeout(ctx, s.options.QueryTimeout)
	defer cancel()
	err := s.executeWithPermit(queryCtx, q, read)
	switch {
	case err == nil || ctx.Err() != nil:
		return err
	case queryCtx.Err() != nil && s.config.Err == nil:
		return s.explainTimeout(ctx, err)
	}
	return s.explainConnectionError(err)
}

// explainTimeout distinguishes a slow query from an unresponsive database, after the query timeout caused err.
func (s *Source) explainTimeout(ctx context.Context, err error) error {
	if !s.IsUnreachable() && s.watchdog.IsResponsive(ctx, defaultConnectTimeout) {
		return usererr.Errorf("The query was stopped after %v. Filter or aggregate more.", s.options.QueryTimeout)
	}
	return s.explainConnectionError(err)
}

// errStaleConn means that a pooled connection had closed, as after a restart of the database,
// and that the query was not executed.
var errStaleConn = errors.New("the connection was lost")

// executeWithPermit executes q within the user's connection limit. It retries once after errStaleConn.
func (s *Source) executeWithPermit(ctx context.Context, q Query, read func(*Rows)) error {
	release, err := s.connPermits.Acquire(ctx, q.UserID)
	if err != nil {
		return err
	}
	defer release()
	err = s.executeQuery(ctx, q, read)
	if errors.Is(err, errStaleConn) && ctx.Err() == nil {
		s.pool.Reset()
		return s.executeQuery(ctx, q, read)
	}
	return err
}

// executeQuery executes q in one round trip, after those that resolve its column types.
// After an error Postgres skips to the next Sync, so q runs only if every statement
// before it succeeded, and the clean-up always runs.
func (s *Source) executeQuery(ctx context.Context, q Query, read func(*Rows)) error {
	conn, err := s.acquireConn(ctx)
	if err != nil {
		return err
	}
	defer conn.Release()

	// When ctx ends, pgconn cancels the query on the server and disconnects.
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	p := conn.Conn().PgConn().StartPipeline(ctx)
	defer func() {
		if p.Close() != nil {
			_ = conn.Conn().Close(ctx) // it may not have been cleaned up
		}
	}()

	flushCleanUp := func() error {
		if conn.Conn().IsClosed() { // pgconn's own goroutine is writing the Terminate message
			return pgconn.ErrConnClosed
		}
		sendCleanUp(p)
		return p.Flush()
	}

	q.padding = getQueryPadding(conn.Conn())
	setUpCount := s.sendSetUp(p, q)
	p.SendPrepare("", q.padding+cursorPrefix+q.SQL, nil)
	if q.SkipTypes {
		sendStatement(p, q.padding+q.SQL, q.Args...)
		sendCleanUp(p)
	} else {
		sendDescribe(p, q)
	}
	err = awaitSetUp(p, q, setUpCount)
	if err != nil {
		if !q.SkipTypes {
			_ = flushCleanUp() // err is the cause
		}
		return err
	}

	heavy := s.options.Heavy.NewLazyPermit(q.UserID)
	defer heavy.Release()
	rows := &Rows{acquirePermit: func() error { return heavy.Acquire(ctx) }}
	if !q.SkipTypes {
		rows.Columns, err = receiveColumns(p)
		if err == nil {
			sendStatement(p, q.padding+q.SQL, q.Args...)
		}
		err = cmp.Or(err, flushCleanUp())
		if err != nil {
			return q.explainError(err, "")
		}
	}
	return rows.receiveResult(p, q, read, cancel)
}

func sendStatement(p *pgconn.Pipeline, sql string, args ...string) {
	values := make([][]byte, len(args))
	for i, arg := range args {
		values[i] = []byte(arg)
	}
	p.SendQueryParams(sql, values, nil, nil, nil)
}

// sendSetUp queues the statements that open and configure q's transaction, and returns their count.
func (s *Source) sendSetUp(p *pgconn.Pipeline, q Query) int {
	statements := []string{"BEGIN READ ONLY"}
	if q.disableJIT {
		statements = append(statements, "SET LOCAL jit = off")
	}
	for _, sql := range statements {
		sendStatement(p, sql)
	}
	// statement_timeout stops the query if this process exits before it can cancel.
	timeout := strconv.FormatInt((s.options.QueryTimeout + time.Second).Milliseconds(), 10)
	sendStatement(p, settingsSQL, timeout, cmp.Or(q.TimeZone, "UTC"), s.config.Schema)
	return len(statements) + 1
}

// sendCleanUp queues the end of the transaction. No Sync falls between the
// rollback and the unlocking, as PgBouncer would then reassign the session.
func sendCleanUp(p *pgconn.Pipeline) {
	p.SendPipelineSync()
	sendStatement(p, "ROLLBACK")
	sendStatement(p, "SELECT pg_catalog.pg_advisory_unlock_all()") // these locks outlive a rollback
	p.SendPipelineSync()
}

// awaitSetUp flushes the pipeline, and awaits statementCount statements and then the check of q's syntax.
func awaitSetUp(p *pgconn.Pipeline, q Query, statementCount int) error {
	err := p.Flush()
	for ; err == nil && statementCount > 0; statementCount-- {
		var reader *pgconn.ResultReader
		reader, err = nextResult[*pgconn.ResultReader](p)
		if err == nil {
			_, err = reader.Close()
		}
	}
	if _, ok := asStatementError(err); ok {
		return Query{}.explainError(err, "")
	}
	if err != nil {
		return fmt.Errorf("%w: %w", errStaleConn, err)
	}
	_, err = p.GetResults()
	return q.explainError(err, cursorPrefix)
}

// asStatementError returns the Postgres error in err, if it is one that leaves the connection open.
func asStatementError(err error) (*pgconn.PgError, bool) {
	pgErr, ok := errors.AsType[*pgconn.PgError](err)
	return pgErr, ok && cmp.Or(pgErr.SeverityUnlocalized, pgErr.Severity) == "ERROR"
}

// nextResult returns the pipeline's next result, which must be a T.
func nextResult[T any](p *pgconn.Pipeline) (T, error) {
	result, err := p.GetResults()
	typed, ok := result.(T)
	if err == nil && !ok {
		err = fmt.Errorf("the pipeline returned %T, expected %T", result, typed)
	}
	return typed, err
}
