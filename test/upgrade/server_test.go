//go:build upgrade

package upgrade

import (
	"bufio"
	"net"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

const (
	// publicURL is PORTHOLE_URL. OAuth grants are bound to it, so it is constant.
	// It is never resolved: clients dial the server's loopback port, as a reverse proxy would.
	publicURL = "https://porthole.example"

	// secretKey is the fixture's PORTHOLE_SECRET_KEY.
	secretKey = "0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"
)

// A server is a Porthole process in team mode.
type server struct {
	binary   string
	env      []string
	address  string
	setupURL string // creates the first admin; empty if there is one
}

// startServer runs binary on a free loopback port until the test ends.
func startServer(t *testing.T, binary, databaseURL string) *server {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	requireNoError(t, err)
	requireNoError(t, listener.Close())
	s := &server{binary: binary, address: listener.Addr().String(), env: []string{
		"PORT=" + strconv.Itoa(listener.Addr().(*net.TCPAddr).Port),
		"DATABASE_URL=" + databaseURL,
		"PORTHOLE_URL=" + publicURL,
		"PORTHOLE_SECRET_KEY=" + secretKey,
		"PORTHOLE_DATA_DIR=" + t.TempDir(),
		"PORTHOLE_RATE_LIMIT=0",
		"PORTHOLE_RETENTION=90d",
	}}

	cmd := exec.Command(binary)
	cmd.Dir, cmd.Env, cmd.Stderr = t.TempDir(), s.env, t.Output()
	stdout, err := cmd.StdoutPipe()
	requireNoError(t, err)
	requireNoError(t, cmd.Start())
	t.Cleanup(func() {
		_ = cmd.Process.Signal(syscall.SIGTERM)
		_ = cmd.Wait()
	})

	// The server prints its banner in one write, after it has migrated the database.
	reader := bufio.NewReader(stdout)
	_, err = reader.Peek(1)
	if err != nil {
		t.Fatalf("%s exited before it printed its banner: %v", binary, err)
	}
	banner, _ := reader.Peek(reader.Buffered())
	for word := range strings.FieldsSeq(string(banner)) {
		if strings.HasPrefix(word, publicURL+"/join/") {
			s.setupURL = word
		}
	}
	return s
}

// runCommand runs a subcommand with the server's settings and returns its trimmed standard output.
func (s *server) runCommand(t *testing.T, stdin string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), s.binary, args...)
	cmd.Dir, cmd.Env, cmd.Stdin = t.TempDir(), s.env, strings.NewReader(stdin)
	return runProcess(t, cmd)
}
