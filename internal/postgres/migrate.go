package postgres

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
)

// migrationLockTimeout limits a migration's wait for each lock, such as another replica's.
const migrationLockTimeout = time.Minute

// Migrate applies the sets in order. A set is a directory of goose SQL files in migrations; it owns
// the schema of the same name, and the table "migrations" in it.
//
// Replicas may call Migrate concurrently. A set with nothing pending costs one query and takes no
// lock. Every file runs in a transaction, even one marked NO TRANSACTION.
func Migrate(ctx context.Context, pool *pgxpool.Pool, migrations fs.FS, sets ...string) error {
	for _, set := range sets {
		if err := migrateSet(ctx, pool, migrations, set, migrationLockTimeout); err != nil {
			return explainMigrationError(err, set)
		}
	}
	return nil
}

func explainMigrationError(err error, set string) error {
	var solution string
	switch SQLState(err) {
	case InsufficientPrivilege:
		solution = ": use a login that owns the database in DATABASE_URL"
	case lockNotAvailable:
		solution = ": start again when the other session is done, or find it in pg_locks and end it"
	}
	return singleLineError{fmt.Errorf("cannot migrate %s: %w%s", set, err, solution)}
}

func migrateSet(
	ctx context.Context, pool *pgxpool.Pool, migrations fs.FS, set string, lockTimeout time.Duration,
) error {
	files, err := fs.Sub(migrations, set)
	if err != nil {
		return err
	}
	db := stdlib.OpenDBFromPool(pool)
	defer db.Close()
	table := set + ".migrations"
	provider, err := goose.NewProvider(goose.DialectPostgres, db, files,
		goose.WithTableName(table),
		goose.WithSessionLocker(tableLock{table, lockTimeout}),
		goose.WithDisableGlobalRegistry(true))
	if err != nil {
		return err
	}
	sources := provider.ListSources()
	latest := sources[len(sources)-1].Version

	var current int64
	var applied int
	err = pool.QueryRow(ctx, "SELECT coalesce(max(version_id), 0), count(*) FROM "+table+" WHERE version_id > 0").
		Scan(&current, &applied)
	switch {
	case SQLState(err) == undefinedTable:
		if err := createSchema(ctx, pool, set); err != nil {
			return err
		}
		// This makes goose create the table to be locked, which it does safely in a race.
		if _, err := provider.HasPending(ctx); err != nil {
			return err
		}
	case err != nil:
		return err
	case current > latest:
		return fmt.Errorf(
			"a newer Porthole took the database to version %d, and this one knows only %d: upgrade Porthole",
			current, latest)
	case current == latest && applied == len(sources):
		return nil
	}

	for { // one migration at a time, since each acquires the lock again
		_, err := provider.UpByOne(ctx)
		if errors.Is(err, goose.ErrNoNextVersion) {
			return nil
		}
		if err != nil {
			return err
		}
	}
}

func createSchema(ctx context.Context, pool *pgxpool.Pool, name string) error {
	// IF NOT EXISTS would need the right to create a schema even where an
	// administrator has already made it.
	var exists bool
	err := pool.QueryRow(ctx, "SELECT to_regnamespace($1) IS NOT NULL", name).Scan(&exists)
	if err != nil || exists {
		return err
	}
	_, err = pool.Exec(ctx, "CREATE SCHEMA "+pgx.Identifier{name}.Sanitize())
	if state := SQLState(err); state == duplicateSchema || state == uniqueViolation {
		return nil // another replica was first
	}
	return err
}

// tableLock excludes other replicas while goose applies one migration.
//
// Any login can take an advisory lock, and PgBouncer does not keep one. So this
// locks the version table, in a mode that only its writers can take and that
// its readers cannot block. It does so in a transaction on goose's connection:
// goose reads the versions inside it, and the migration's COMMIT ends it.
type tableLock struct {
	table       string
	lockTimeout time.Duration
}

func (l tableLock) SessionLock(ctx context.Context, conn *sql.Conn) error {
	const statements = "BEGIN; SET LOCAL lock_timeout = %d; LOCK %s IN SHARE UPDATE EXCLUSIVE MODE"
	_, err := conn.ExecContext(ctx, fmt.Sprintf(statements, l.lockTimeout.Milliseconds(), l.table))
	return err // the pool discards a connection that comes back in a transaction
}

// SessionUnlock ends the transaction, which is still open if there was no migration to apply.
func (tableLock) SessionUnlock(ctx context.Context, conn *sql.Conn) error {
	_, err := conn.ExecContext(ctx, "COMMIT")
	return err
}
