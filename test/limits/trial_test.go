package limits

import (
	"bufio"
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/porthole-mcp/porthole/internal/app/apptest"
)

const (
	mib       = 1 << 20
	memoryCap = 256 * mib
	farFactor = 8 // the multiple of a limit that a trial uses to exceed it
)

type args = apptest.Args

// A trial is one limit's test, and a client of its server.
type trial struct {
	*testing.T
	*apptest.Client
	figures []int // the integers in the documented value
	limit   int   // figures[0]

	binary, database, url string
	settings              []string
}

// newCommand returns a porthole command with only the trial's database and settings.
func (r *trial) newCommand(arguments ...string) *exec.Cmd {
	cmd := exec.Command(r.binary, arguments...)
	cmd.Dir = r.TempDir()
	cmd.Env = []string{"PORT=0", "DATABASE_URL=" + r.database, "PORTHOLE_DATA_DIR=none",
		"PORTHOLE_SECRET_KEY=" + strings.Repeat("5a", 32), fmt.Sprint("GOMEMLIMIT=", memoryCap*3/4)}
	cmd.Env = append(cmd.Env, r.settings...)
	return cmd
}

// startAndConnect starts a server with settings, and connects the trial's client to it.
func (r *trial) startAndConnect(settings ...string) {
	r.settings = settings
	r.url = r.startServer()
	r.Client = apptest.Connect(r.T, r.url)
}

// startServer returns a new server's URL. The trial fails if its resident set ever exceeds memoryCap.
func (r *trial) startServer() string {
	cmd := r.newCommand("serve")
	cmd.Stderr = r.Output()
	stdout, err := cmd.StdoutPipe()
	requireNoError(r, err)
	requireNoError(r, cmd.Start())
	peak := make(chan int)
	go func() { peak <- watchPeakMemory(r.Context(), cmd.Process.Pid) }()
	r.Cleanup(func() {
		peakBytes := <-peak
		r.Logf("peak: %d MiB", peakBytes/mib)
		if peakBytes > memoryCap || peakBytes == 0 {
			r.Errorf("the peak resident set is %d MiB, expected at most %d", peakBytes/mib, memoryCap/mib)
		}
		_ = cmd.Process.Signal(syscall.SIGTERM)
		requireNoError(r, cmd.Wait())
	})
	for lines := bufio.NewScanner(stdout); lines.Scan(); {
		if _, url, ok := strings.Cut(lines.Text(), "MCP URL"); ok {
			return strings.TrimSuffix(strings.TrimSpace(url), "/mcp")
		}
	}
	r.Fatal("the server printed no MCP URL")
	return ""
}

// watchPeakMemory returns, when ctx ends, the peak total resident bytes of a server and its jq children. The kernel
// records each process's peak; their sum is sampled.
func watchPeakMemory(ctx context.Context, pid int) (peak int) {
	server := fmt.Sprint("/proc/", pid)
	for tick := time.Tick(5 * time.Millisecond); ctx.Err() == nil; <-tick {
		total := readMemoryStatus(server, "VmRSS")
		threads, _ := filepath.Glob(server + "/task/*/children")
		if threads == nil {
			return 0
		}
		for _, list := range threads {
			for child := range strings.FieldsSeq(readProcFile(list)) {
				if !strings.Contains(readProcFile("/proc/"+child+"/cmdline"),
					"\x00serve") { // before exec, a child shares the server's memory
					total += readMemoryStatus("/proc/"+child, "VmHWM")
				}
			}
		}
		peak = max(peak, total)
	}
	return max(peak, readMemoryStatus(server, "VmHWM"))
}

func readMemoryStatus(process, name string) (bytes int) {
	_, rest, _ := strings.Cut(readProcFile(process+"/status"), name+":")
	_, _ = fmt.Sscan(rest, &bytes)
	return bytes << 10
}

// readProcFile returns "" if the process has exited.
func readProcFile(name string) string {
	text, _ := os.ReadFile(name)
	return string(text)
}

// addMockAPI starts a mock on loopback, adds it as a connection and returns its URL.
func (r *trial) addMockAPI(handler http.HandlerFunc) string {
	mock := httptest.NewServer(handler)
	r.Cleanup(mock.Close)
	name := "mock" + mock.URL[strings.LastIndex(mock.URL, ":")+1:]
	if out, err := r.newCommand("connection", "add", name, mock.URL, "--writes", "allow").CombinedOutput(); err != nil {
		r.Fatalf("%v: %s", err, out)
	}
	return mock.URL
}

func (r *trial) assertContains(text string, expected ...string) {
	r.Helper()
	for _, part := range expected {
		if !strings.Contains(text, part) {
			r.Errorf("%q is missing from:\n%.1000s", part, text)
		}
	}
}

// getField returns a field of reply's structured content.
func getField(reply apptest.Reply, name string) any {
	content, _ := reply.StructuredContent.(map[string]any)
	return content[name]
}

func makeFiller(n int) string { return strings.Repeat("x", n) }

// makeNestedJSON returns arrays nested to that many levels.
func makeNestedJSON(levels int) string {
	return strings.Repeat("[", levels) + strings.Repeat("]", levels)
}

// joinFormatted formats each integer from 0 to n-1, and joins the results.
func joinFormatted(n int, format, separator string) string {
	parts := make([]string, n)
	for i := range parts {
		parts[i] = fmt.Sprintf(format, i)
	}
	return strings.Join(parts, separator)
}
