//go:build unix

package main

import (
	"bufio"
	"context"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/gofrs/flock"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/porthole-mcp/porthole/internal/app"
	"github.com/porthole-mcp/porthole/internal/app/apptest"
	"github.com/porthole-mcp/porthole/internal/postgres/pgtest"
)

// These tests run the test binary as the porthole command, with one test app.
func TestMain(m *testing.M) {
	if os.Getenv("RUN_AS_PORTHOLE") == "" {
		os.Exit(m.Run())
	}
	apps = []app.App{apptest.App(func(h *app.Host) {
		app.AddTool(h, app.Tool{Name: "count"},
			func(ctx context.Context, c app.Caller, _ struct{}) (n app.Text, err error) {
				if err := h.Audit(ctx, h.DB, c, "count", "", ""); err != nil {
					return "", err
				}
				err = h.DB.QueryRow(ctx, `SELECT count(*)::text FROM core.audit`).Scan(&n)
				return n, err
			})
		app.AddTool(h, app.Tool{Name: "outlast"},
			func(ctx context.Context, _ app.Caller, _ struct{}) (n app.Text, err error) {
				_ = syscall.Kill(os.Getpid(), syscall.SIGTERM)
				time.Sleep(300 * time.Millisecond)
				err = h.DB.QueryRow(ctx, `SELECT 'finished'`).Scan(&n)
				return n, err
			})
	})}
	main()
}

// newCommand returns a command that runs in an empty directory, with none of this process's settings.
func newCommand(t *testing.T, dataDir string, env []string, args ...string) *exec.Cmd {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command(self, args...)
	cmd.Dir = t.TempDir()
	cmd.Env = append([]string{"RUN_AS_PORTHOLE=1", "PATH=" + os.Getenv("PATH"), "HOME=" + os.Getenv("HOME"),
		"GORACE=" + os.Getenv("GORACE"),
		"PORT=0", "PORTHOLE_DATA_DIR=" + dataDir}, env...)
	return cmd
}

func connectClient(t *testing.T, transport mcp.Transport) *mcp.ClientSession {
	t.Helper()
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), transport, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = session.Close() })
	return session
}

// startProcess runs cmd until the test ends.
func startProcess(t *testing.T, cmd *exec.Cmd) {
	t.Helper()
	cmd.Stderr = t.Output()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = cmd.Process.Signal(syscall.SIGTERM)
		_ = cmd.Wait()
	})
}

// startServer runs a server and connects to the URL that it prints.
func startServer(t *testing.T, cmd *exec.Cmd) *mcp.ClientSession {
	t.Helper()
	stdout, _ := cmd.StdoutPipe()
	startProcess(t, cmd)
	for lines := bufio.NewScanner(stdout); lines.Scan(); {
		if _, url, ok := strings.Cut(lines.Text(), "MCP URL"); ok {
			return connectClient(t, &mcp.StreamableClientTransport{Endpoint: strings.TrimSpace(url)})
		}
	}
	t.Fatal("the server printed no MCP URL")
	return nil
}

func assertReply(t *testing.T, session *mcp.ClientSession, tool, expected string) {
	t.Helper()
	result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: tool})
	if err != nil {
		t.Fatal(err)
	}
	if actual := result.Content[0].(*mcp.TextContent).Text; actual != expected {
		t.Errorf("%s: got %q, expected %q", tool, actual, expected)
	}
}

func TestEmbeddedDataSurvivesKillAndIsShared(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	first := newCommand(t, dir, nil)
	assertReply(t, startServer(t, first), "count", "1")
	_ = first.Process.Kill()
	_ = first.Wait()

	second := newCommand(t, dir, nil)
	session := startServer(t, second)
	assertReply(t, session, "count", "2")

	stdio := connectClient(t, &mcp.CommandTransport{Command: newCommand(t, dir, nil, "stdio")})
	assertReply(t, stdio, "count", "3")

	assertReply(t, session, "outlast", "finished")
	if err := second.Wait(); err != nil {
		t.Errorf("after SIGTERM: %v", err)
	}
	assertReply(t, stdio, "count", "4")
	assertReply(t, stdio, "outlast", "finished")
}

func TestStdioAnswersAPipeThatCloses(t *testing.T) {
	t.Parallel()
	cmd := newCommand(t, t.TempDir(), []string{"DATABASE_URL=" + pgtest.URL(t)}, "stdio")
	cmd.Stdin = strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"initialize",` +
		`"params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"t","version":"1"}}}
{"jsonrpc":"2.0","method":"notifications/initialized"}
{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"count"}}
`)
	if out, err := cmd.Output(); err != nil || !strings.Contains(string(out), `"text":"1"`) {
		t.Errorf("got %s, %v", out, err)
	}
}

// connectDuringStartup completes a stdio handshake while Postgres cannot start, until the lock is released.
func connectDuringStartup(t *testing.T, dataDir string) (*mcp.ClientSession, *flock.Flock) {
	lock := flock.New(filepath.Join(dataDir, "postgres.gate"))
	requireNoError(t, lock.Lock())
	t.Cleanup(func() { _ = lock.Close() })
	return connectClient(t, &mcp.CommandTransport{Command: newCommand(t, dataDir, nil, "stdio")}), lock
}

func TestStdioAnswersHandshakeWhilePostgresStarts(t *testing.T) {
	t.Parallel()
	session, lock := connectDuringStartup(t, t.TempDir())
	requireNoError(t, lock.Unlock())
	assertReply(t, session, "count", "1")
}

func TestStdioExitsCleanlyWhenClientLeavesDuringStartup(t *testing.T) {
	t.Parallel()
	session, _ := connectDuringStartup(t, t.TempDir())
	requireNoError(t, session.Close())
}

func TestStdioReportsFailedStartToWaitingCalls(t *testing.T) {
	t.Parallel()
	database, port := listenOnFreePort(t) // accepts connections and never answers
	defer database.Close()
	cmd := newCommand(t, t.TempDir(),
		[]string{"DATABASE_URL=postgres://me@127.0.0.1:" + port + "/db?connect_timeout=1"}, "stdio")
	session := connectClient(t, &mcp.CommandTransport{Command: cmd})
	_, err := session.ListTools(t.Context(), nil)
	if err == nil || !strings.Contains(err.Error(), "Porthole did not start") {
		t.Errorf("tools/list returned %v", err)
	}
	_ = session.Wait()
	_ = session.Close()
	if cmd.ProcessState.ExitCode() != 1 {
		t.Errorf("got %s, expected exit status 1", cmd.ProcessState)
	}
}

func TestStdioServesPagesOnceThePortIsFree(t *testing.T) {
	t.Parallel()
	taken, port := listenOnFreePort(t)
	connectClient(t, &mcp.CommandTransport{Command: newCommand(t, t.TempDir(),
		[]string{"DATABASE_URL=" + pgtest.URL(t), "PORT=" + port}, "stdio")})
	_ = taken.Close()
	apptest.WaitUntil(t, "the card page is served", func() bool {
		resp, err := http.Get("http://127.0.0.1:" + port + "/card/some/thing")
		return err == nil && resp.Body.Close() == nil && resp.StatusCode == http.StatusOK
	})
}

func TestFailedStartPrintsOneLineWithTheSolution(t *testing.T) {
	t.Parallel()
	_, taken := listenOnFreePort(t)
	free := findFreePort(t)
	for setting, expected := range map[string]string{
		"PORT=" + taken:      "set PORT to another",
		"PORT=eighty":        "PORT is not valid",
		"PORTHOLE_APPS=nope": "choose from " + apptest.AppName,
		"DATABASE_URL=postgres://me:hunter2@127.0.0.1:" + free + "/db": "DATABASE_URL",
	} {
		out, err := newCommand(t, t.TempDir(), []string{setting}).CombinedOutput()
		if text := string(out); err == nil || strings.Count(text, "\n") != 1 || !strings.Contains(text, expected) ||
			strings.Contains(text, "hunter2") {
			t.Errorf("%s: got %q, %v", setting, text, err)
		}
	}
}

func listenOnFreePort(t *testing.T) (net.Listener, string) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	return listener, strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
}
