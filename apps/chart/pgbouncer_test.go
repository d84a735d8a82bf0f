//go:build pgbouncer && unix

package chart

import (
	"context"
	"fmt"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/porthole-mcp/porthole/internal/app/apptest"
	"github.com/porthole-mcp/porthole/internal/datasource"
	"github.com/porthole-mcp/porthole/internal/postgres/pgtest"
)

// startPgBouncer starts PgBouncer in transaction mode in front of the database at admin, and
// returns its address. Under the name "one", that database has a single session
// for each login, so that each query inherits the session state of the previous one.
func startPgBouncer(t *testing.T, admin *url.URL) string {
	t.Helper()
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	address := free.Addr().(*net.TCPAddr)
	_ = free.Close()
	dir := t.TempDir()
	password, _ := admin.User.Password()
	target := fmt.Sprintf("host=%s port=%s dbname=%s auth_user=postgres", admin.Hostname(), admin.Port(),
		admin.Path[1:])
	for name, text := range map[string]string{
		"users": fmt.Sprintf("%q %q\n", "postgres", password),
		"ini": fmt.Sprintf("[databases]\n%s = %s\none = %[2]s pool_size=1\n[pgbouncer]\nlisten_addr = "+
			"127.0.0.1\nlisten_port = %d\n"+
			"unix_socket_dir =\npool_mode = transaction\nauth_type = scram-sha-256\nauth_file = users\n",
			admin.Path[1:], target, address.Port),
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	cmd := exec.Command("pgbouncer", "ini")
	if os.Geteuid() == 0 { // it refuses to run as root
		cmd.Args = append(cmd.Args, "--user", "nobody")
	}
	cmd.Dir, cmd.Stderr = dir, t.Output()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = cmd.Process.Kill(), cmd.Wait() })
	for range 500 {
		if conn, err := net.Dial("tcp", address.String()); err == nil {
			_ = conn.Close()
			return address.String()
		}
		time.Sleep(10 * time.Millisecond)
	}
	t.Fatal("PgBouncer never listened")
	return ""
}

func TestFrozenSourceBehindPgBouncer(t *testing.T) {
	t.Parallel()
	cluster := startPrivateCluster(t)
	admin, _ := url.Parse(cluster.URL())
	reader, _ := url.Parse(createLogin(t, cluster.URL(), "reader", ""))
	reader.Host = startPgBouncer(t, admin)
	env := map[string]string{"PORTHOLE_SOURCE_SHOP": reader.String(), "PORTHOLE_QUERY_TIMEOUT": "2s"}
	s := apptest.StartWith(t, env, App)
	waitUntilSucceeds(t, s, "query_data", newQueryInput("shop", "SELECT 1"))
	cluster.freeze(t)
	s.Refuses("query_data", newQueryInput("shop", "SELECT 1"), `"shop" does not answer`)
}

func TestBehindPgBouncer(t *testing.T) {
	t.Parallel()
	own, _ := url.Parse(pgtest.URL(t))
	team, _ := url.Parse(createLogin(t, own.String(), "team", datasource.IsolationSQL))
	own.Host = startPgBouncer(t, own)
	team.Host, team.Path = own.Host, "/one"
	s := apptest.StartWith(t, map[string]string{
		"DATABASE_URL": own.String(), "PORTHOLE_SOURCE_TEAM": team.String(), "PORTHOLE_SOURCE_WIDE": own.String(),
	}, App)
	s.Call("visualize_data", apptest.Args{"source": datasource.BuiltinName,
		"sql": "SELECT species, count(*) FROM penguins GROUP BY 1"}).Says("Adelie")
	for _, word := range []string{"earlier", "later"} {
		s.Call("import_data", apptest.Args{"name": "words", "text": "word\n" + word, "replace": true})
		s.Call("query_data", newQueryInput(datasource.BuiltinName, "TABLE words")).Says(word)
	}
	s.Call("describe_data", nil).Says("penguins", "is a superuser")
	s.Refuses("query_data", newQueryInput("team", "COMMIT; CREATE TEMP TABLE t ()"), "Only one read-only query")
	s.Refuses("query_data", newQueryInput("team", "TABLE core.people"), "permission denied")

	const locks = `SELECT count(*) FROM pg_locks l JOIN pg_database d ON d.oid = l.database
		WHERE locktype = 'advisory' AND datname = current_database()`
	state := newQueryInput("team", "SELECT pg_backend_pid(), current_setting('work_mem')")
	before := s.Call("query_data", state).Text
	s.Call("query_data", newQueryInput("team", "SELECT set_config('work_mem', '1GB', false), pg_advisory_lock(1)"))
	s.Refuses("query_data", newQueryInput("team",
		"SELECT pg_advisory_lock(2), 1 / (1 - n) FROM generate_series(0, 1) n"), "division by zero")
	if after := s.Call("query_data", state).Text; after != before {
		t.Errorf("the session went from %q to %q", before, after)
	}
	waitUntilCount(t, s, 0, locks)

	const active = `SELECT count(*) FROM pg_stat_activity
		WHERE usename = current_database() || '_team' AND state = 'active'`
	ctx, leave := context.WithCancel(t.Context())
	defer leave()
	go func() {
		_, _ = s.Session.CallTool(ctx, &mcp.CallToolParams{Name: "query_data",
			Arguments: newQueryInput("team", "SELECT pg_advisory_lock(3), pg_sleep(100)")})
	}()
	waitUntilCount(t, s, 1, active+` AND wait_event = 'PgSleep'`)
	leave()
	waitUntilCount(t, s, 0, active)
	waitUntilCount(t, s, 0, locks)

	s.Call("query_data", newQueryInput("team", "SELECT pg_advisory_lock(4), generate_series(1, 1e12)")).
		Says("first 200 rows")
	waitUntilCount(t, s, 0, active)
	waitUntilCount(t, s, 0, locks)
	s.Call("query_data", newQueryInput("team", "SELECT 1 AS n")).Says("n\n1")
}
