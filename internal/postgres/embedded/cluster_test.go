//go:build unix

package embedded

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"
)

const dataDirVariable = "PORTHOLE_TEST_CLUSTER_USER"

// TestMain lets this binary act as another Porthole process on a data directory.
func TestMain(m *testing.M) {
	dir := os.Getenv(dataDirVariable)
	if dir == "" {
		os.Exit(m.Run())
	}
	c, err := Start(context.Background(), newTestOptions(dir))
	if err != nil {
		panic(err)
	}
	fmt.Println(c.URL())
	_, _ = io.Copy(io.Discard, os.Stdin)
	if err := c.Close(); err != nil {
		panic(err)
	}
}

func newTestOptions(dir string) Options { return Options{Dir: dir, Settings: []string{"fsync=off"}} }

func requireNoError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func startCluster(t *testing.T, dir string) *Cluster {
	t.Helper()
	c, err := Start(t.Context(), newTestOptions(dir))
	requireNoError(t, err)
	t.Cleanup(func() { requireNoError(t, c.Close()) })
	return c
}

// startOtherProcess starts a process, in its own group, that attaches to the cluster.
func startOtherProcess(t *testing.T, dir string) (cmd *exec.Cmd, url string, stdout io.Reader) {
	t.Helper()
	cmd = exec.CommandContext(t.Context(), os.Args[0])
	cmd.Env = append(os.Environ(), dataDirVariable+"="+dir)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	_, err := cmd.StdinPipe()
	requireNoError(t, err)
	stdout, err = cmd.StdoutPipe()
	requireNoError(t, err)
	requireNoError(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() })
	url, err = bufio.NewReader(stdout).ReadString('\n')
	requireNoError(t, err)
	return cmd, strings.TrimSpace(url), stdout
}

// queryValue returns the first value of the last statement's result.
func queryValue(t *testing.T, url, sql string) string {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), url)
	requireNoError(t, err)
	defer conn.Close(t.Context())
	results, err := conn.PgConn().Exec(t.Context(), sql).ReadAll()
	requireNoError(t, err)
	return string(results[len(results)-1].Rows[0][0])
}

func getServerPID(t *testing.T, dir string) int {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(dir, "postgres", pidFile))
	requireNoError(t, err)
	pid, err := strconv.Atoi(strings.Fields(string(text))[0])
	requireNoError(t, err)
	return pid
}

func assertStopped(t *testing.T, dir string) {
	t.Helper()
	if _, err := os.Stat(filepath.Join(dir, "postgres", pidFile)); err == nil {
		t.Error("the server is still running")
	}
}

func TestNewCluster(t *testing.T) {
	t.Parallel()
	// MkdirTemp's mode, 0700, denies access to the account that root runs the server as.
	private, err := os.MkdirTemp("", "p") //nolint:usetesting // short enough for a socket
	requireNoError(t, err)
	t.Cleanup(func() { requireNoError(t, os.RemoveAll(private)) })
	dir := filepath.Join(private, `a "b" $c+é`)
	// What an interrupted first start leaves.
	requireNoError(t, os.MkdirAll(filepath.Join(dir, "postgres", "initdb.tmp", "base"), 0o700))
	requireNoError(t, os.WriteFile(filepath.Join(dir, "postgres", passwordFile), nil, 0o600))

	c := startCluster(t, dir)
	got := queryValue(t, c.URL(), `SELECT concat_ws('|', current_database(), current_setting('server_encoding'),
		current_setting('timezone'), lower('É'), current_setting('listen_addresses'),
		(SELECT string_agg(DISTINCT auth_method, ',') FROM pg_hba_file_rules))`)
	if expected := "porthole|UTF8|UTC|é||scram-sha-256"; got != expected {
		t.Errorf("got %s, expected %s", got, expected)
	}
	for path, expected := range map[string]os.FileMode{
		private: 0o700, filepath.Join(dir, "postgres", passwordFile): 0o600,
	} {
		info, err := os.Stat(path)
		requireNoError(t, err)
		if info.Mode().Perm() != expected {
			t.Errorf("%s has mode %v", path, info.Mode())
		}
	}

	requireNoError(t, os.WriteFile(filepath.Join(dir, "postgres", passwordFile), []byte("wrong"), 0o600))
	if _, err := Start(t.Context(), newTestOptions(dir)); err == nil ||
		!strings.Contains(err.Error(), "restore its password") {
		t.Errorf("with a wrong password: %v", err)
	}
}

func TestLastCloseStopsServer(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(t.TempDir(), strings.Repeat("too long for a socket ", 8))
	usageLock := make([]*Cluster, 4)
	var wg sync.WaitGroup
	for i := range usageLock {
		wg.Go(func() { usageLock[i] = startCluster(t, dir) })
	}
	wg.Wait()
	pid := getServerPID(t, dir)

	requireNoError(t, usageLock[0].Close())
	queryValue(t, usageLock[1].URL(), "CREATE TABLE kept AS SELECT 42 AS n; TABLE kept")
	if getServerPID(t, dir) != pid {
		t.Error("the server was restarted")
	}
	for _, c := range usageLock[1:] {
		wg.Go(func() { requireNoError(t, c.Close()) })
	}
	wg.Wait()
	assertStopped(t, dir)

	if got := queryValue(t, startCluster(t, dir).URL(), "TABLE kept"); got != "42" {
		t.Errorf("after a restart: %s", got)
	}
}

func TestRecovery(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	// Each step terminates another attached process, and possibly the server, in a different way.
	for i, step := range []struct {
		name                 string
		signal               syscall.Signal
		killServer, reusePID bool
	}{
		{name: "Ctrl-C", signal: syscall.SIGINT},
		{name: "user killed", signal: syscall.SIGKILL},
		{name: "both killed", signal: syscall.SIGKILL, killServer: true},
		{name: "both killed and the pid reused", signal: syscall.SIGKILL, killServer: true, reusePID: true},
		{name: "server killed", killServer: true},
	} {
		t.Run(step.name, func(t *testing.T) {
			user, url, stdout := startOtherProcess(t, dir)
			queryValue(t, url, "CREATE TABLE IF NOT EXISTS kept (); INSERT INTO kept DEFAULT VALUES RETURNING 1")
			pid := getServerPID(t, dir)
			terminateProcess := func(signal syscall.Signal) {
				requireNoError(t, syscall.Kill(-user.Process.Pid, signal))
				// This would never end if the server had inherited the pipe.
				if rest, _ := io.ReadAll(stdout); len(rest) > 0 {
					t.Errorf("on standard output: %s", rest)
				}
				_ = user.Wait()
			}
			if step.signal != 0 {
				terminateProcess(step.signal)
			}
			if step.killServer {
				requireNoError(t, syscall.Kill(pid, syscall.SIGKILL))
			}
			if step.reusePID {
				simulatePIDReuse(t, dir)
			}

			c := startCluster(t, dir)
			if got := queryValue(t, c.URL(), "SELECT count(*) FROM kept"); got != strconv.Itoa(i+1) {
				t.Errorf("%s rows, expected %d", got, i+1)
			}
			if same := getServerPID(t, dir) == pid; same == step.killServer {
				t.Errorf("same server: %v", same)
			}
			if step.signal == 0 {
				terminateProcess(syscall.SIGKILL)
			}
			requireNoError(t, c.Close())
			assertStopped(t, dir)
		})
	}
}

// simulatePIDReuse makes the server's lock files name an unrelated live process of its account.
func simulatePIDReuse(t *testing.T, dir string) {
	t.Helper()
	c, err := newCluster(newTestOptions(dir))
	requireNoError(t, err)
	defer c.home.Close()
	unrelatedProcess := exec.Command("sleep", "600")
	unrelatedProcess.Dir = "/"
	unrelatedProcess.SysProcAttr = &syscall.SysProcAttr{Credential: c.account.credential}
	requireNoError(t, unrelatedProcess.Start())
	t.Cleanup(func() {
		_ = unrelatedProcess.Process.Kill()
		if err := unrelatedProcess.Wait(); err.Error() != "signal: killed" {
			t.Errorf("the unrelated process exited with %v", err)
		}
	})
	locks, _ := filepath.Glob(filepath.Join(c.socketDir(), ".s.PGSQL.*.lock"))
	for _, path := range append(locks, filepath.Join(c.home.Name(), pidFile)) {
		text, err := os.ReadFile(path)
		requireNoError(t, err)
		_, rest, _ := strings.Cut(string(text), "\n")
		requireNoError(t, os.WriteFile(path, fmt.Appendf(nil, "%d\n%s", unrelatedProcess.Process.Pid, rest), 0o600))
	}
}

func TestFailedStartReportsCause(t *testing.T) {
	t.Parallel()
	_, err := Start(t.Context(), Options{Dir: t.TempDir(), Settings: []string{"fsync=off", "no_such_setting=1"}})
	if err == nil || !strings.Contains(err.Error(), `unrecognized configuration parameter "no_such_setting"`) {
		t.Errorf("got %v", err)
	}
}
