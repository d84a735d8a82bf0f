//go:build unix

// Package integration holds the tests that need two apps, or one app and the real binary.
package integration

import (
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"
)

// getBinary returns PORTHOLE_BIN, which `make test-go` sets, or else builds the binary.
func getBinary(t *testing.T) string {
	t.Helper()
	binary := os.Getenv("PORTHOLE_BIN")
	if binary == "" {
		binary = filepath.Join(t.TempDir(), "porthole")
		output, err := exec.Command("go", "build", "-o", binary, "../../cmd/porthole").CombinedOutput()
		if err != nil {
			t.Fatalf("go build: %v\n%s", err, output)
		}
	}
	// The Stat also makes the binary an input of go test's result cache.
	_, err := os.Stat(binary)
	if err != nil {
		t.Fatal(err)
	}
	return binary
}

// newCommand returns a porthole command that runs in an empty directory, with only the settings in env.
func newCommand(t *testing.T, env []string, arguments ...string) *exec.Cmd {
	t.Helper()
	cmd := exec.Command(getBinary(t), arguments...)
	cmd.Dir = t.TempDir()
	cmd.Env = append([]string{"PORT=0", "PORTHOLE_DATA_DIR=" + t.TempDir()}, env...)
	return cmd
}

// startProcess runs cmd until the test ends.
func startProcess(t *testing.T, cmd *exec.Cmd) {
	t.Helper()
	cmd.Stderr = t.Output()
	err := cmd.Start()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = cmd.Process.Signal(syscall.SIGTERM)
		_ = cmd.Wait()
	})
}

func findFreePort(t *testing.T) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
}
