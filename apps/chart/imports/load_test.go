package imports_test

import (
	"net/url"
	"testing"

	"github.com/porthole-mcp/porthole/apps/chart"
	"github.com/porthole-mcp/porthole/apps/chart/imports"
	"github.com/porthole-mcp/porthole/internal/app"
	"github.com/porthole-mcp/porthole/internal/app/apptest"
	"github.com/porthole-mcp/porthole/internal/datasource"
	"github.com/porthole-mcp/porthole/internal/postgres/pgtest"
)

func TestTheEarlierTableStays(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, chart.App)
	s.Call("import_data", args{"name": "sales", "text": "word\nearlier\n"})
	intact := func() { runQuery(s.Client, "TABLE sales").Says("earlier") }
	intact()
	c := openCard(s.Client, nil).upload("sales.csv", "word\nlater\n")
	s.Refuses("finish_import", c.Press(nil), "already a table")

	release := holdTransaction(t, s, "TABLE chart_data.sales")
	s.Refuses("finish_import", c.Press(args{"replace": true}), "A long query")
	release()
	intact()
	importing := func() bool {
		return apptest.As[imports.Import](s.Call("load_import", args{"id": c.Press(nil)["id"]})).Importing
	}
	assertEqual(t, "importing, after a failure", importing(), false)

	release = blockSwaps(t, s)
	finished := callAsync(s.Client, "finish_import", c.Press(args{"replace": true}))
	waitUntilBlocked(t, s, 1)
	intact()
	assertEqual(t, "importing, while stalled", importing(), true)
	s.Replica().Call("cancel_import", c.Press(nil))
	release()
	finished().Says("cancelled")
	intact()
	assertEqual(t, "chunks", countRows(t, s, "chart.chunks"), 0)
	assertEqual(t, "tables, with the samples", countRows(t, s, "pg_tables WHERE schemaname = 'chart_data'"), 4)

	c.upload("sales.csv", "word\nlater\n").press("finish_import", args{"replace": true})
	runQuery(s.Client, "TABLE sales").Says("later")
	assertEqual(t, "audit entries", countRows(t, s, "core.audit WHERE action = 'chart.replace'"), 1)
}

func TestOneOfTwoImportsWins(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, chart.App)
	replica := s.Replica() // on one replica, a user's imports run one at a time
	for _, replace := range []bool{false, true} {
		a, b := openCard(s.Client, nil).upload("sales.csv", "word\na\n"),
			openCard(s.Client, nil).upload("sales.csv", "word\nb\n")
		release := blockSwaps(t, s)
		first := callAsync(s.Client, "finish_import", a.Press(args{"replace": replace}))
		waitUntilBlocked(t, s, 1)
		second := callAsync(replica.Client, "finish_import", b.Press(args{"replace": replace}))
		waitUntilBlocked(t, s, 2)
		release()
		first().Says("Imported")
		second().Says("finished first")
		runQuery(s.Client, "TABLE sales").Says("word\na")
	}
}

func TestAGivenReaderReadsImports(t *testing.T) {
	t.Parallel()
	database, login := pgtest.URL(t), "reader_"+app.NewID()
	reader, err := url.Parse(database)
	requireNoError(t, err)
	reader.User = url.UserPassword(login, "secret")
	s := apptest.StartWith(t, map[string]string{"DATABASE_URL": database, "PORTHOLE_READER_URL": reader.String()},
		chart.App)
	// Default privileges that another role set up do not cover Porthole's tables.
	_, err = s.DB.Exec(t.Context(), "CREATE ROLE "+login+" LOGIN PASSWORD 'secret';"+datasource.Grants(login,
		"chart_data")+
		"ALTER DEFAULT PRIVILEGES IN SCHEMA chart_data REVOKE SELECT ON TABLES FROM "+login)
	requireNoError(t, err)
	s.Call("import_data", args{"name": "sales", "text": "word\nhello\n"})
	runQuery(s.Client, "TABLE sales").Says("hello")
}
