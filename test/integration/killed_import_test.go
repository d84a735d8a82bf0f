//go:build unix

package integration

import (
	"strings"
	"testing"

	"github.com/porthole-mcp/porthole/apps/chart"
	"github.com/porthole-mcp/porthole/internal/app/apptest"
	"github.com/porthole-mcp/porthole/internal/postgres/pgtest"
)

func TestAKilledImportLeavesTheEarlierTable(t *testing.T) {
	t.Parallel()
	database := pgtest.URL(t)
	s := apptest.StartWith(t, map[string]string{"DATABASE_URL": database}, chart.App)
	s.Call("import_data", apptest.Args{"name": "sales", "text": "word\nearlier\n"})
	evaluateCondition := func(condition string) (yes bool) {
		if err := s.DB.QueryRow(t.Context(), "SELECT "+condition).Scan(&yes); err != nil {
			t.Fatal(err)
		}
		return yes
	}

	// A reader's lock blocks the import at the table swap, after all its rows are written.
	reader, err := s.DB.Begin(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = reader.Rollback(t.Context()) }()
	if _, err := reader.Exec(t.Context(), "TABLE chart_data.sales"); err != nil {
		t.Fatal(err)
	}
	cmd := newCommand(t, []string{"DATABASE_URL=" + database, "PORTHOLE_SECRET_KEY=" + strings.Repeat("5a", 32)},
		"import", "-", "--name", "sales", "--replace")
	cmd.Stdin = strings.NewReader("word\nlater\n")
	startProcess(t, cmd)
	const swapping = `EXISTS (SELECT FROM pg_locks JOIN pg_database d ON d.oid = database
		WHERE datname = current_database() AND mode = 'AccessExclusiveLock'`
	apptest.WaitUntil(t, "the import waits for the reader", func() bool {
		return evaluateCondition(swapping + " AND NOT granted)")
	})
	s.Call("query_data", apptest.Args{"sql": "TABLE sales"}).Says("earlier") // other readers are not blocked

	if err := cmd.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	_ = reader.Rollback(t.Context())
	apptest.WaitUntil(t, "Postgres has rolled it back", func() bool { return !evaluateCondition(swapping + ")") })
	s.Call("query_data", apptest.Args{"sql": "TABLE sales"}).Says("earlier")
	if !evaluateCondition(`(SELECT count(*) FROM pg_tables WHERE schemaname = 'chart_data') = 4`) {
		t.Error("the import left a table behind")
	}
}
