package pgtest_test

import (
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/porthole-mcp/porthole/internal/postgres/pgtest"
)

func TestDatabaseAndLoginsEndWithTheTest(t *testing.T) {
	var name string
	observer := connect(t)
	t.Run("user", func(t *testing.T) {
		conn := connect(t)
		name = conn.Config().Database
		_, err := conn.Exec(t.Context(),
			"CREATE TABLE t (); CREATE ROLE "+name+"_reader LOGIN; GRANT SELECT ON t TO "+name+"_reader")
		if err != nil {
			t.Fatal(err)
		}
		if n := queryCount(t, observer, "SELECT count(*) FROM pg_tables WHERE tablename = $1", "t"); n != 0 {
			t.Error("another test's database has the table")
		}
	})
	if n := queryCount(t, observer, "SELECT count(*) FROM pg_database WHERE datname = $1", name); n != 0 {
		t.Error("the database is still there")
	}
	if n := queryCount(t, observer, "SELECT count(*) FROM pg_roles WHERE rolname = $1", name+"_reader"); n != 0 {
		t.Error("the login is still there")
	}
}

// connect leaves its connection open, so that the cleanup must terminate it.
func connect(t *testing.T) *pgx.Conn {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), pgtest.URL(t))
	if err != nil {
		t.Fatal(err)
	}
	return conn
}

func queryCount(t *testing.T, conn *pgx.Conn, query, arg string) (n int) {
	t.Helper()
	if err := conn.QueryRow(t.Context(), query, arg).Scan(&n); err != nil {
		t.Fatal(err)
	}
	return n
}
