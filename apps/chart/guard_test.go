package chart

import (
	"context"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/porthole-mcp/porthole/apps/chart/imports"
	"github.com/porthole-mcp/porthole/internal/app"
	"github.com/porthole-mcp/porthole/internal/app/apptest"
	"github.com/porthole-mcp/porthole/internal/datasource"
	"github.com/porthole-mcp/porthole/internal/postgres/pgtest"
)

func newSQLArgs(text string) apptest.Args { return apptest.Args{"sql": text} }

// waitUntilCount waits until a query on the server's own login returns expected.
func waitUntilCount(t *testing.T, s *apptest.Server, expected int, query string) {
	t.Helper()
	var got int
	for range 500 {
		if err := s.DB.QueryRow(t.Context(), query).Scan(&got); err != nil {
			t.Fatal(err)
		}
		if got == expected {
			return
		}
		time.Sleep(20 * time.Millisecond)
	}
	t.Fatalf("%s: got %d, expected %d", query, got, expected)
}

const activeQueryCountSQL = `SELECT count(*) FROM pg_stat_activity
	WHERE usename = current_database() || '_reader' AND state = 'active'`

func TestOnlyQueriesRun(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, App)
	for _, test := range []struct{ query, expected string }{
		{"COMMIT; INSERT INTO penguins VALUES ('a', 'b')", "Only one read-only query"},
		{"SELECT 1; DELETE FROM penguins", "multiple commands"},
		{"DO $$ BEGIN PERFORM pg_sleep(60); EXCEPTION WHEN query_canceled THEN END $$", "Only one read-only query"},
		{"LOCK penguins", "Only one read-only query"},
		{"PREPARE p AS SELECT 1", "Only one read-only query"},
		{"EXPLAIN ANALYZE SELECT 1", "Only one read-only query"},
		{"-- nothing", "Only one read-only query"},
		{"SELECT 1 INTO TEMP t", "INTO is not allowed"},
		{"WITH gone AS (DELETE FROM penguins RETURNING *) SELECT * FROM gone", "data-modifying"},
		{"SELECT * FROM chart.charts", "permission denied"},
		{"SELECT set_config('role', 'postgres', true)", "permission denied"},
		{"SELECT set_config('role', 'none', true), query_to_xml('TABLE core.people', true, true, '')",
			"permission denied"},
		{"SELECT set_config('transaction_read_only', 'off', true)", "before any query"},
		{"SELECT query FROM pg_stat_activity", "permission denied"},
		{"SELECT pg_stat_get_backend_activity(1)", "permission denied"},
		{"SELECT pg_terminate_backend(pg_backend_pid())", "permission denied"},
		{"SELECT pg_cancel_backend(pg_backend_pid())", "permission denied"},
		{"SELECT repeat('x', 20000000)", "over 8 MiB"},
		{"SELECT 1 / (3 - n) FROM generate_series(1, 5) n", "division by zero"},
	} {
		s.Refuses("query_data", newSQLArgs(test.query), test.expected)
	}
	for _, query := range []string{
		"SELECT count(*) FROM penguins;", "VALUES (344) -- a comment", "SELECT 344 UNION SELECT 344; /* done */",
		"SELECT 344 AS update, now() AT TIME ZONE 'UTC', 'drop table'",
	} {
		s.Call("query_data", newSQLArgs(query)).Says("\n344")
	}
	s.Refuses("query_data", newSQLArgs("SELECT 'é',\n  specis FROM penguins"), `"specis" does not exist`,
		"line 2, column 3: specis", "Perhaps you meant")
	waitUntilCount(t, s, 1, `SELECT count(*) FROM core.audit WHERE action = 'chart.query' AND detail = 'LOCK penguins'`)
}

func TestQueryLeavesNoSessionState(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, App)
	const state = "SELECT pg_backend_pid(), current_setting('statement_timeout'), current_setting('work_mem'), " +
		"coalesce(current_setting('app.tenant', true), '')"
	before := s.Call("query_data", newSQLArgs(state)).Text
	s.Call("query_data", newSQLArgs(`SELECT set_config('statement_timeout', '0', false),
		set_config('work_mem', '1GB', false),
		set_config('app.tenant', '7', false), pg_advisory_lock(1)`))
	// In a read-only transaction, Postgres 15 creates a large object and Postgres 18 refuses to.
	largeObject := s.Try("query_data", newSQLArgs("SELECT lo_from_bytea(0, 'x')"))
	if largeObject.IsError {
		largeObject.Says("read-only transaction")
	}
	s.Refuses("query_data", newSQLArgs("SELECT pg_advisory_lock(2), 1 / (1 - n) FROM generate_series(0, 1) n"),
		"division by zero")
	if after := s.Call("query_data", newSQLArgs(state)).Text; after != before {
		t.Errorf("the session went from %q to %q", before, after)
	}
	waitUntilCount(t, s, 0,
		`SELECT count(*) FROM pg_locks l JOIN pg_database d ON d.oid = l.database
		WHERE locktype = 'advisory' AND datname = current_database()`)
	waitUntilCount(t, s, 0, `SELECT count(*) FROM pg_largeobject_metadata`)
}

func TestUnboundedQueryIsCancelled(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, App)
	s.Call("query_data", newSQLArgs("SELECT a.date FROM seattle_weather a, seattle_weather b, "+
		"seattle_weather c, seattle_weather d")).Says("first 200 rows")
	waitUntilCount(t, s, 0, activeQueryCountSQL)
	s.Call("query_data", newSQLArgs("SELECT 1 AS n")).Says("n\n1")
}

func TestOnePersonCannotFillThePool(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, App)
	ctx, leave := context.WithCancel(t.Context())
	var calls sync.WaitGroup
	for range 14 {
		calls.Go(func() {
			_, _ = s.Session.CallTool(ctx, &mcp.CallToolParams{Name: "query_data",
				Arguments: newSQLArgs("SELECT set_config('statement_timeout', '0', false), pg_sleep(100)")})
		})
	}
	waitUntilCount(t, s, 4, activeQueryCountSQL+` AND wait_event = 'PgSleep'`)
	s.Person("sam@example.com", app.Member).Call("query_data", newSQLArgs("SELECT 1 AS n")).Says("n\n1")
	leave()
	calls.Wait()
	waitUntilCount(t, s, 0, activeQueryCountSQL)
}

// createLogin creates a login in the database at admin. In script, ROLE_ is its name.
func createLogin(t *testing.T, admin, suffix, script string) string {
	t.Helper()
	u, _ := url.Parse(admin)
	name := u.Path[1:] + "_" + suffix
	placeholders := strings.NewReplacer("ROLE_", name, "DATABASE_", u.Path[1:])
	execScript(t, admin, placeholders.Replace("CREATE ROLE ROLE_ LOGIN PASSWORD 'secret';"+script))
	u.User = url.UserPassword(name, "secret")
	return u.String()
}

func TestPrivilegedLoginIsRejected(t *testing.T) {
	t.Parallel()
	admin := pgtest.URL(t)
	apptest.StartWith(t, map[string]string{"DATABASE_URL": admin}, App)
	for _, c := range []struct{ name, script, expected string }{
		{"super", "ALTER ROLE ROLE_ SUPERUSER", "is a superuser"},
		{"member", "ALTER ROLE ROLE_ NOINHERIT; GRANT pg_write_all_data TO ROLE_", "can write"},
		{
			"writer", "GRANT USAGE ON SCHEMA chart_data TO ROLE_; GRANT UPDATE (sex) ON chart_data.penguins TO ROLE_",
			"can write chart_data.penguins",
		},
		{"signal", "GRANT pg_signal_backend TO ROLE_", "can signal"},
		{"all", "GRANT pg_read_all_data TO ROLE_", "can read Porthole's own"},
	} {
		s := apptest.StartWith(t, map[string]string{"DATABASE_URL": admin,
			"PORTHOLE_READER_URL": createLogin(t, admin, c.name, c.script)}, App)
		s.Refuses("query_data", newSQLArgs("SELECT 1"), c.expected, "CREATE ROLE")
	}
}

func TestSourceIsOffWithoutALogin(t *testing.T) {
	t.Parallel()
	admin := pgtest.URL(t)
	owner := createLogin(t, admin, "owner", "GRANT CREATE ON DATABASE DATABASE_ TO ROLE_")
	s := apptest.StartWith(t, map[string]string{"DATABASE_URL": owner}, App)
	s.Refuses("query_data", newSQLArgs("SELECT 1"), "source is off", "PORTHOLE_READER_URL")
	s.Call("describe_data", nil).Says("source is off")

	reader := createLogin(t, admin, "given", datasource.Grants("ROLE_", imports.Schema)+datasource.IsolationSQL)
	s = apptest.StartWith(t, map[string]string{"DATABASE_URL": owner, "PORTHOLE_READER_URL": reader}, App)
	s.Call("query_data", newSQLArgs("SELECT count(*) FROM penguins")).Says("344")
}

func TestReaderOwnedByAnotherRole(t *testing.T) {
	t.Parallel()
	admin := pgtest.URL(t)
	owner := createLogin(t, admin, "owner", "ALTER ROLE ROLE_ CREATEROLE; GRANT CREATE ON DATABASE DATABASE_ TO ROLE_")
	// On Postgres 15, only a superuser role is one that CREATEROLE cannot alter.
	createLogin(t, admin, "reader", "ALTER ROLE ROLE_ SUPERUSER")
	s := apptest.StartWith(t, map[string]string{"DATABASE_URL": owner}, App)
	s.Refuses("query_data", newSQLArgs("SELECT 1"), "made by somebody else", "_owner WITH ADMIN OPTION")
}

func TestReplicasStartConcurrently(t *testing.T) {
	t.Parallel()
	settings := map[string]string{"DATABASE_URL": pgtest.URL(t)}
	for range 3 {
		t.Run("replica", func(t *testing.T) {
			t.Parallel()
			apptest.StartWith(t, settings, App).Call("query_data", newSQLArgs("SELECT count(*) FROM penguins")).
				Says("count\n344\n")
		})
	}
}
