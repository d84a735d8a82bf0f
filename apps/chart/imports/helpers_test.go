package imports_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/porthole-mcp/porthole/apps/chart/imports"
	"github.com/porthole-mcp/porthole/internal/app/apptest"
)

type args = apptest.Args

const chunkSize = 512 << 10

// A card holds the latest reply, as the view does.
type card struct {
	*apptest.Client
	apptest.Reply
}

func openCard(c *apptest.Client, in args) *card {
	return &card{c, c.Call("load_import", args{"id": c.Call("import_data", in).ID()})}
}

func (c *card) press(tool string, in args) *card {
	c.Reply = c.Call(tool, c.Press(in))
	return c
}

func (c *card) getImport() imports.Import { return apptest.As[imports.Import](c.Reply) }

func (c *card) chunk(index int, data string) args {
	return c.Press(args{"upload": c.getImport().File.Upload, "index": index, "data": []byte(data)})
}

// upload sends a file, and previews it.
func (c *card) upload(name, file string) *card {
	c.press("start_upload", args{"file_name": name, "size": len(file)})
	for i, data := range slices.Collect(slices.Chunk([]byte(file), chunkSize)) {
		c.Call("upload_chunk", c.chunk(i, string(data)))
	}
	return c.press("preview_import", nil)
}

func runQuery(c *apptest.Client, sql string) apptest.Reply {
	return c.Call("query_data", args{"sql": sql})
}

func countRows(t *testing.T, s *apptest.Server, from string) (n int) {
	t.Helper()
	requireNoError(t, s.DB.QueryRow(t.Context(), "SELECT count(*) FROM "+from).Scan(&n))
	return n
}

// holdTransaction runs sql in a transaction that stays open until release.
func holdTransaction(t *testing.T, s *apptest.Server, sql string) (release func()) {
	t.Helper()
	conn, err := pgx.ConnectConfig(t.Context(), s.DB.Config().ConnConfig)
	requireNoError(t, err)
	release = func() { _ = conn.Close(t.Context()) }
	t.Cleanup(release)
	_, err = conn.Exec(t.Context(), "BEGIN;"+sql)
	requireNoError(t, err)
	return release
}

// blockSwaps blocks imports once they have filled their staging tables.
func blockSwaps(t *testing.T, s *apptest.Server) (release func()) {
	return holdTransaction(t, s, "LOCK chart.samples IN SHARE UPDATE EXCLUSIVE MODE")
}

func waitUntilBlocked(t *testing.T, s *apptest.Server, n int) {
	t.Helper()
	apptest.WaitUntil(t, "the imports wait for the catalog lock", func() bool {
		return countRows(t, s, `pg_locks JOIN pg_database d ON d.oid = database
			WHERE datname = current_database() AND relation = 'chart.samples'::regclass AND NOT granted`) == n
	})
}

// callAsync starts a call, and returns a function that waits for its reply.
func callAsync(c *apptest.Client, tool string, in args) func() apptest.Reply {
	replied := make(chan apptest.Reply, 1)
	go func() { replied <- c.Try(tool, in) }()
	return func() apptest.Reply { return <-replied }
}

func assertEqual[T comparable](t *testing.T, what string, actual, expected T) {
	t.Helper()
	if actual != expected {
		t.Errorf("%s: got %v, expected %v", what, actual, expected)
	}
}

func assertContains(t *testing.T, text string, expected ...string) {
	t.Helper()
	for _, part := range expected {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

func requireNoError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
