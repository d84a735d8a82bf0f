package explorer

import (
	"io/fs"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/porthole-mcp/porthole"
	"github.com/porthole-mcp/porthole/internal/postgres"
	"github.com/porthole-mcp/porthole/internal/postgres/pgtest"
)

func TestMigrationSetsDestinationsAndEndsReplacedDrafts(t *testing.T) {
	t.Parallel()
	checkError := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	ctx := t.Context()
	pool, err := pgxpool.New(ctx, pgtest.URL(t))
	checkError(err)
	defer pool.Close()
	migrations, err := fs.Sub(porthole.Files, "migrations")
	checkError(err)
	released := fstest.MapFS{}
	for _, name := range []string{"001_explorer", "002_operations", "003_history"} {
		path := "explorer/" + name + ".sql"
		released[path] = &fstest.MapFile{}
		released[path].Data, err = fs.ReadFile(migrations, path)
		checkError(err)
	}
	checkError(postgres.Migrate(ctx, pool, migrations, "core"))
	checkError(postgres.Migrate(ctx, pool, released, "explorer"))
	_, err = pool.Exec(ctx, `
		INSERT INTO explorer.exchanges (id, state, parent, url,
			owner, at, note, connection, site, fingerprint, method, headers, request_body, response_body)
		SELECT *, 1, now(), '', '', '', '\x01', 'POST', '[]', '', '' FROM (VALUES
			('a', 'draft', NULL, 'https://API.test:443/x'),
			('b', 'failed', 'a', 'http://refused.test'),
			('c', 'awaiting_approval', NULL, 'http://[::1]:8080?to=/x'),
			('d', 'draft', NULL, 'http://api.test'),
			('e', 'failed', 'd', 'http://refused.test'),
			('f', 'sent', 'e', 'http://api.test')) v`)
	checkError(err)

	checkError(postgres.Migrate(ctx, pool, migrations, "explorer"))
	rows, _ := pool.Query(ctx, `SELECT concat_ws(' ', id, state, destination) FROM explorer.exchanges ORDER BY id`)
	actual, err := pgx.CollectRows(rows, pgx.RowTo[string])
	checkError(err)
	expected := []string{
		"a draft https://api.test", "b failed", "c awaiting_approval http://[::1]:8080", "d failed", "e failed",
		"f sent",
	}
	if !slices.Equal(actual, expected) {
		t.Errorf("the migrated exchanges are %q, expected %q", actual, expected)
	}
}
