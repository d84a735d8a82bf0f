//go:build unix

package chart

import (
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/porthole-mcp/porthole/internal/app/apptest"
	"github.com/porthole-mcp/porthole/internal/datasource"
	"github.com/porthole-mcp/porthole/internal/postgres/embedded"
	"github.com/porthole-mcp/porthole/internal/postgres/pgtest"
)

// A privateCluster is a Postgres that only one test uses, so that the test may freeze it.
type privateCluster struct {
	*embedded.Cluster
	directory string
}

func startPrivateCluster(t *testing.T) privateCluster {
	t.Helper()
	directory := t.TempDir()
	options := embedded.Options{Dir: directory, TCP: true, Settings: []string{"fsync=off"}}
	cluster, err := embedded.Start(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cluster.Close() })
	return privateCluster{cluster, directory}
}

// freeze sends SIGSTOP to the cluster's processes, and returns a function that resumes them.
func (c privateCluster) freeze(t *testing.T) (resume func()) {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), c.URL())
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close(t.Context())
	pidFile, err := os.ReadFile(filepath.Join(c.directory, "postgres", "data", "postmaster.pid"))
	if err != nil {
		t.Fatal(err)
	}
	postmaster, err := strconv.Atoi(strings.Fields(string(pidFile))[0])
	if err != nil {
		t.Fatal(err)
	}
	pids := []int{postmaster}
	signalAll := func(signal syscall.Signal) {
		for _, pid := range pids {
			_ = syscall.Kill(pid, signal) // a backend may have exited
		}
	}
	resume = sync.OnceFunc(func() { signalAll(syscall.SIGCONT) })
	t.Cleanup(resume)

	signalAll(syscall.SIGSTOP) // first the postmaster, so that the list of backends is final
	rows, _ := conn.Query(t.Context(), "SELECT pid FROM pg_stat_activity WHERE pid <> pg_backend_pid()")
	backends, err := pgx.CollectRows(rows, pgx.RowTo[int])
	if err != nil {
		t.Fatal(err)
	}
	pids = append(pids, backends...)
	signalAll(syscall.SIGSTOP)
	return resume
}

func waitUntilSucceeds(t *testing.T, s *apptest.Server, tool string, args any) {
	t.Helper()
	apptest.WaitUntil(t, tool+" succeeds", func() bool { return !s.Try(tool, args).IsError })
}

func TestFrozenSourceDoesNotAnswer(t *testing.T) {
	t.Parallel()
	cluster := startPrivateCluster(t)
	reader := createLogin(t, cluster.URL(), "reader", "")
	start := func(queryTimeout string) *apptest.Server {
		env := map[string]string{"PORTHOLE_SOURCE_SHOP": reader, "PORTHOLE_QUERY_TIMEOUT": queryTimeout}
		return apptest.StartWith(t, env, App)
	}
	// Only the watchdog can end the first server's call. The second's reaches its timeout before that.
	servers := []*apptest.Server{start("1h"), start("2s")}
	query := newQueryInput("shop", "SELECT 1")
	for _, s := range servers {
		waitUntilSucceeds(t, s, "query_data", query)
	}

	resume := cluster.freeze(t)
	var calls sync.WaitGroup
	for _, s := range servers {
		calls.Go(func() { s.Refuses("query_data", query, `"shop" does not answer`) })
	}
	calls.Wait()
	servers[0].Call("query_data", newQueryInput(datasource.BuiltinName, "SELECT 1"))

	resume()
	for _, s := range servers {
		waitUntilSucceeds(t, s, "query_data", query)
	}
}

func TestFrozenOwnDatabaseDoesNotAnswer(t *testing.T) {
	t.Parallel()
	cluster := startPrivateCluster(t)
	local := apptest.StartWith(t, map[string]string{"DATABASE_URL": cluster.URL()}, App)
	team := apptest.StartWith(t, map[string]string{"DATABASE_URL": cluster.URL(), "PORTHOLE_URL": apptest.OwnURL}, App)
	chartArgs := newSQLArgs("SELECT count(*) FROM penguins")
	id := local.Call("visualize_data", chartArgs).ID()

	resume := cluster.freeze(t)
	var calls sync.WaitGroup
	for range 20 { // more than the pool's connections
		calls.Go(func() { local.Refuses("get_chart", apptest.Args{"id": id}, "database does not answer") })
	}
	calls.Go(func() { local.Refuses("visualize_data", chartArgs, "does not answer") })
	calls.Go(func() {
		team.AnonymousClient().Send(http.MethodPost, "/mcp", "{}", "Authorization", "Bearer unverified").
			Is(http.StatusServiceUnavailable, "database does not answer")
	})
	calls.Wait()

	resume()
	waitUntilSucceeds(t, local, "visualize_data", chartArgs)
}

// startProxy forwards a loopback port to target, and discards all data while isSilent is set.
func startProxy(t *testing.T, target string, isSilent *atomic.Bool) net.Listener {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	forward := func(from, to net.Conn) {
		defer to.Close()
		buffer := make([]byte, 32<<10)
		for {
			n, err := from.Read(buffer)
			if err != nil {
				return
			}
			if !isSilent.Load() {
				_, _ = to.Write(buffer[:n])
			}
		}
	}
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			server, err := net.Dial("tcp", target)
			if err != nil {
				_ = client.Close()
				continue
			}
			go forward(client, server)
			go forward(server, client)
		}
	}()
	return listener
}

func TestNetworkGoesSilentDuringAQuery(t *testing.T) {
	t.Parallel()
	reader, _ := url.Parse(createLogin(t, pgtest.URL(t), "reader", ""))
	var isSilent atomic.Bool
	reader.Host = startProxy(t, reader.Host, &isSilent).Addr().String()
	reader.RawQuery = "sslmode=prefer"
	env := map[string]string{"PORTHOLE_SOURCE_SHOP": reader.String(), "PORTHOLE_QUERY_TIMEOUT": "1h"}
	s := apptest.StartWith(t, env, App)
	var calls sync.WaitGroup
	calls.Go(func() {
		s.Refuses("visualize_data", newQueryInput("shop", "SELECT pg_sleep(100)"), `"shop" does not answer`)
	})
	const sleepingSQL = "SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep'"
	waitUntilCount(t, s, 1, sleepingSQL+" AND usename = '"+reader.User.Username()+"'")
	isSilent.Store(true)
	calls.Wait()
	isSilent.Store(false)
	waitUntilSucceeds(t, s, "query_data", newQueryInput("shop", "SELECT 1"))
}

func TestSlowQueryOutlastsTheWatchdog(t *testing.T) {
	t.Parallel()
	// The connection limit makes the server refuse the probe, which is an answer too.
	admin := pgtest.URL(t)
	reader := createLogin(t, admin, "limited", "ALTER ROLE ROLE_ CONNECTION LIMIT 1")
	s := apptest.StartWith(t, map[string]string{"PORTHOLE_SOURCE_LIMITED": reader}, App)
	var calls sync.WaitGroup
	for _, name := range []string{datasource.BuiltinName, "limited"} {
		calls.Go(func() { s.Call("query_data", newQueryInput(name, "SELECT 'done', pg_sleep(4)")).Says("done") })
	}
	calls.Wait()
}
