package imports

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/porthole-mcp/porthole/internal/app"
	"github.com/porthole-mcp/porthole/internal/identity"
	"github.com/porthole-mcp/porthole/internal/postgres"
	"github.com/porthole-mcp/porthole/internal/textutil"
)

// A store runs all of the package's SQL, on a pool or in a transaction. Its methods for chart.imports are in
// store_imports.go, for uploads in store_uploads.go, and for the imported tables in store_tables.go.
type store struct{ db postgres.Querier }

// inTransaction calls f in a transaction, or in a savepoint if s is already in one.
func (s store) inTransaction(ctx context.Context, f func(tx store) error) error {
	return pgx.BeginFunc(ctx, s.db, func(tx pgx.Tx) error { return f(store{tx}) })
}

func (s store) exec(ctx context.Context, sql string, args ...any) error {
	_, err := s.db.Exec(ctx, sql, args...)
	return err
}

// LockCatalog serializes changes to table names, quotas and the reader's login across replicas, until tx ends.
func LockCatalog(ctx context.Context, tx pgx.Tx) error { return store{tx}.lockCatalog(ctx) }

// lockCatalog uses a table lock, because the model's SQL could take an advisory lock. The timeout releases the
// lock of a suspended or disconnected process.
func (s store) lockCatalog(ctx context.Context) error {
	return s.exec(ctx, `
		SET LOCAL idle_in_transaction_session_timeout = '20s';
		LOCK chart.samples IN SHARE UPDATE EXCLUSIVE MODE`)
}

// How long withCatalogLock retries. The command line's timeout exceeds the default query timeout, as its imports
// are the most expensive to repeat.
var swapTimeout, operatorSwapTimeout = 10 * time.Second, time.Minute

// withCatalogLock calls f, which drops table, in a savepoint that holds the catalog lock. A waiting DROP blocks
// every new query, so f runs with a short lock_timeout and is retried. After the timeout it returns a "busy" error.
func (s store) withCatalogLock(ctx context.Context, c app.Caller, table string, f func(tx store) error) error {
	const lockTimeout = 250 * time.Millisecond
	deadline := time.Now().Add(swapTimeout)
	if c == identity.Operator {
		deadline = time.Now().Add(operatorSwapTimeout)
	}
	for {
		err := s.inTransaction(ctx, func(tx store) error {
			if err := tx.lockCatalog(ctx); err != nil {
				return err
			}
			setTimeout := fmt.Sprintf("SET LOCAL lock_timeout = %d", lockTimeout.Milliseconds())
			if err := tx.exec(ctx, setTimeout); err != nil {
				return err
			}
			return f(tx)
		})
		pgErr, ok := errors.AsType[*pgconn.PgError](err)
		if !ok || pgErr.Code != "55P03" { // lock_not_available
			return err
		}
		if time.Now().After(deadline) {
			return &app.Error{Code: "busy", Message: fmt.Sprintf(
				"A long query or a backup is reading %q, so it was left as it is. Try again when that has ended.",
				table)}
		}
		time.Sleep(lockTimeout)
	}
}

// runOnce calls f in a transaction, unless press has already been handled. It returns a NotFound error unless
// c owns the import.
func (s store) runOnce(ctx context.Context, c app.Caller, press app.Press, f func(tx store) error) error {
	return s.inTransaction(ctx, func(tx store) error {
		var isFirst bool
		err := tx.db.QueryRow(ctx, `
			WITH own AS (SELECT id FROM chart.imports WHERE id = $1 AND owner = $2),
				press AS (INSERT INTO chart.presses SELECT id, $3 FROM own ON CONFLICT DO NOTHING RETURNING key)
			SELECT EXISTS (TABLE press) FROM own`, press.ID, c.ID, press.Key).Scan(&isFirst)
		if err != nil || !isFirst {
			return app.OrNotFound(err, "import", press.ID)
		}
		return f(tx)
	})
}

// getQuotaUsage returns the bytes of c's tables and uploads, without the import and the table that are about to
// be replaced. Each counts as at least 1 MiB, which also limits their number.
func (s store) getQuotaUsage(ctx context.Context, c app.Caller, exceptImport, exceptTable string) (int64, error) {
	var bytes int64
	err := s.db.QueryRow(ctx, `
		SELECT coalesce(sum(greatest(bytes, $4)), 0)::bigint FROM (
			SELECT size FROM chart.imports WHERE owner = $1 AND state IN ('uploading', 'preview') AND id <> $2
			UNION ALL
			SELECT bytes FROM chart.tables WHERE owner = $1 AND name <> $3) sizes (bytes)`,
		c.ID, exceptImport, exceptTable, mib).Scan(&bytes)
	return bytes, err
}

// translatePostgresError converts the Postgres errors that a user can fix to user errors.
func translatePostgresError(err error) error {
	pgErr, ok := errors.AsType[*pgconn.PgError](err)
	switch {
	case !ok:
		return err
	case pgErr.Code == "54000": // program_limit_exceeded
		return app.Errorf("A row is too wide for Postgres, which fits about 8,000 bytes of numbers, dates and "+
			"short texts in one (%s). Split the columns over two files.", pgErr.Message)
	case pgErr.Code == "53100": // disk_full
		return app.Errorf("The database's disk is full, so nothing was imported.")
	case pgErr.Code == "2BP01": // dependent_objects_still_exist
		return app.Errorf("The table was left as it is, as something in the database is built on it: %s.",
			textutil.Truncate(pgErr.Detail, 300))
	case strings.HasPrefix(pgErr.Code, "22"): // data_exception
		return app.Errorf("Postgres refuses a value: %s. Import its column as text.",
			textutil.Truncate(pgErr.Message, 300))
	}
	return err
}
