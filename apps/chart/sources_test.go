package chart

import (
	"fmt"
	"net"
	"net/url"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/porthole-mcp/porthole/internal/app/apptest"
	"github.com/porthole-mcp/porthole/internal/datasource"
	"github.com/porthole-mcp/porthole/internal/diagnostic"
	"github.com/porthole-mcp/porthole/internal/postgres/pgtest"
)

// execScript runs a script as the login of a URL.
func execScript(t *testing.T, url, script string) {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), url)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close(t.Context())
	if _, err := conn.Exec(t.Context(), script); err != nil {
		t.Fatal(err)
	}
}

func newQueryInput(source, sql string) queryInput { return queryInput{Source: source, SQL: sql} }

func TestSuggestedSQLCreatesAReadOnlyLogin(t *testing.T) {
	t.Parallel()
	admin := pgtest.URL(t)
	owner := createLogin(t, admin, "app",
		"GRANT CREATE, CONNECT ON DATABASE DATABASE_ TO ROLE_; REVOKE CONNECT ON DATABASE DATABASE_ FROM PUBLIC")
	execScript(t, owner, `CREATE SCHEMA "Sales EU"; CREATE TABLE "Sales EU".orders AS SELECT 7 AS n`)
	reader, _ := url.Parse(admin)
	reader.User = url.UserPassword(reader.Path[1:]+"_porthole", "choose one")
	s := apptest.StartWith(t, map[string]string{
		"PORTHOLE_URL": apptest.OwnURL, "PORTHOLE_SOURCE_WIDE": owner, "PORTHOLE_SOURCE_SHOP": reader.String(),
	}, App)
	s.Refuses("query_data", newQueryInput("shop", "SELECT 1"), "refused the password")
	s.Refuses("query_data", newQueryInput("wide", "SELECT 1"), `owns or can write "Sales EU".orders`, "CREATE ROLE")

	_, script, _ := strings.Cut(s.Check()[2].Text, "\n\n")
	execScript(t, admin, strings.ReplaceAll(script, "\n", " ")) // as doctor prints it
	execScript(t, owner, `CREATE TABLE "Sales EU".later AS SELECT 8 AS m`)
	s.Call("query_data", newQueryInput("Shop", `SELECT * FROM "Sales EU".orders, "Sales EU".later`)).Says("7,8")
	if f := s.Check(); f[1].Status != diagnostic.Pass || f[2].Status != diagnostic.Fail {
		t.Errorf("doctor found %v", f)
	}
	s.Refuses("query_data", newSQLArgs("SELECT count(*) FROM penguins"), "Give source", "builtin, shop, wide")

	// A restart closes the pooled connections, and the next query still succeeds.
	execScript(t, admin, `SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity
		WHERE usename = current_database() || '_porthole'`)
	s.Call("query_data", newQueryInput("shop", "SELECT 9")).Says("9")
}

func TestBrokenSourcesHarmNothing(t *testing.T) {
	t.Parallel()
	silent, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer silent.Close()
	at := silent.Addr().String()
	s := apptest.StartWith(t, map[string]string{
		"PORTHOLE_SOURCE_SILENT":  "postgres://u:hunter2@" + at + "/db?connect_timeout=1&sslmode=disable",
		"PORTHOLE_SOURCE_SPILLED": "postgres://u:x@hunter2@" + at + "/db",
		"PORTHOLE_SOURCE_SLASH":   "postgres:/u:hunter2@" + at + "/db?sslmode=disable",
		"PORTHOLE_SOURCE_BUILTIN": "postgres://u:hunter2@" + at + "/db",
		"PORTHOLE_SOURCE_UNSET":   " ",
	}, App)
	s.Call("query_data", newQueryInput(datasource.BuiltinName, "SELECT count(*) FROM penguins")).Says("344")
	s.Refuses("query_data", newQueryInput("silent", "SELECT 1"), "does not answer")
	listing := s.Call("describe_data", nil).
		Says("penguins", "No answer yet", "SPILLED is not valid", "SLASH is not valid", "rename the setting")
	_ = silent.Close()
	findings := s.Check()
	if all := fmt.Sprint(listing.Text, findings); strings.Contains(all, "hunter2") ||
		strings.Count(all, string(diagnostic.Fail)) != 4 {
		t.Errorf("expected four failures and no password, got %s", all)
	}
}

func TestQueryTimeout(t *testing.T) {
	t.Parallel()
	s := apptest.StartWith(t, map[string]string{"PORTHOLE_QUERY_TIMEOUT": "1s"}, App)
	s.Check() // creates the login outside the query timeout
	s.Refuses("query_data", newSQLArgs("SELECT set_config('statement_timeout', '0', false), pg_sleep(100)"),
		"stopped after 1s")
	waitUntilCount(t, s, 0, activeQueryCountSQL)
}
