package postgres

import (
	"fmt"
	"testing"
	"testing/fstest"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/pressly/goose/v3/lock"
	"golang.org/x/sync/errgroup"

	"github.com/porthole-mcp/porthole/internal/postgres/pgtest"
)

// newMigrationFS returns the set "core", and the set "app" with the given steps.
func newMigrationFS(steps ...string) fstest.MapFS {
	file := func(sql string) *fstest.MapFile { return &fstest.MapFile{Data: []byte("-- +goose Up\n" + sql + ";\n")} }
	files := fstest.MapFS{"core/001_runs.sql": file("CREATE TABLE core.runs (step int)")}
	for i, sql := range steps {
		files[fmt.Sprintf("app/%03d_step.sql", i+1)] = file(sql)
	}
	return files
}

const (
	step1 = "INSERT INTO core.runs SELECT 1 FROM pg_sleep(0.1)"
	step2 = "INSERT INTO core.runs VALUES (2)"
)

func assertRuns(t *testing.T, db *DB, expected string) {
	t.Helper()
	var got string
	requireNoError(t, db.QueryRow(t.Context(), "SELECT array_agg(step ORDER BY step)::text FROM core.runs").Scan(&got))
	if got != expected {
		t.Errorf("ran %s, expected %s", got, expected)
	}
}

func TestConcurrentReplicasMigrateOnce(t *testing.T) {
	t.Parallel()
	opts := Options{URL: pgtest.URL(t) + "&pool_max_conns=1"}
	var replicas errgroup.Group
	for _, db := range []*DB{openDB(t, opts), openDB(t, opts), openDB(t, opts), openDB(t, opts), openDB(t, opts)} {
		replicas.Go(func() error { return Migrate(t.Context(), db.Pool, newMigrationFS(step1, step2), "core", "app") })
	}
	requireNoError(t, replicas.Wait())
	assertRuns(t, openDB(t, opts), "{1,2}")
}

func TestMigrateAcrossBuilds(t *testing.T) {
	t.Parallel()
	db := openDB(t, Options{URL: pgtest.URL(t)})
	migrate := func(steps ...string) error {
		return Migrate(t.Context(), db.Pool, newMigrationFS(steps...), "core", "app")
	}

	assertErrorLine(t, migrate(step1, step2+";\nSELECT\n1/0"), "division by zero")
	assertRuns(t, db, "{1}")
	requireNoError(t, migrate(step1, step2))
	assertRuns(t, db, "{1,2}")
	assertErrorLine(t, migrate(step1), "upgrade Porthole")
	assertErrorLine(t, migrate(), "cannot migrate app: no migrations")
}

func TestReaderCannotBlockMigration(t *testing.T) {
	t.Parallel()
	db := openDB(t, Options{URL: pgtest.URL(t)})
	requireNoError(t, Migrate(t.Context(), db.Pool, newMigrationFS(step1), "core", "app"))
	config := db.Config().ConnConfig
	config.User, config.Password = config.Database+"_reader", "x"
	_, err := db.Exec(t.Context(), "CREATE ROLE "+config.User+" LOGIN PASSWORD 'x' IN ROLE pg_read_all_data")
	requireNoError(t, err)
	reader, err := pgx.ConnectConfig(t.Context(), config)
	requireNoError(t, err)
	defer reader.Close(t.Context())

	if _, err := reader.Exec(t.Context(),
		"SELECT; LOCK app.migrations IN SHARE UPDATE EXCLUSIVE MODE"); SQLState(err) != InsufficientPrivilege {
		t.Errorf("the reader taking our lock: %v", err)
	}
	_, err = reader.Exec(t.Context(),
		fmt.Sprintf("BEGIN; TABLE app.migrations; SELECT pg_advisory_lock(%d)", lock.DefaultLockID))
	requireNoError(t, err)
	requireNoError(t, Migrate(t.Context(), db.Pool, newMigrationFS(step1, step2), "core", "app"))
	assertRuns(t, db, "{1,2}")
}

func TestHeldLock(t *testing.T) {
	t.Parallel()
	db := openDB(t, Options{URL: pgtest.URL(t)})
	requireNoError(t, Migrate(t.Context(), db.Pool, newMigrationFS(step1), "core", "app"))
	holder, err := db.Begin(t.Context())
	requireNoError(t, err)
	defer func() { requireNoError(t, holder.Rollback(t.Context())) }()
	_, err = holder.Exec(t.Context(), "LOCK app.migrations IN SHARE UPDATE EXCLUSIVE MODE")
	requireNoError(t, err)

	// nothing pending, so no wait
	requireNoError(t, Migrate(t.Context(), db.Pool, newMigrationFS(step1), "core", "app"))
	err = migrateSet(t.Context(), db.Pool, newMigrationFS(step1, step2), "app", 10*time.Millisecond)
	assertErrorLine(t, explainMigrationError(err, "app"), "start again when the other session is done")
	assertRuns(t, db, "{1}")
}
