//go:build upgrade

package upgrade

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

const repositoryRoot = "../.."

// buildServer builds the project in directory and returns the path of the binary.
func buildServer(t *testing.T, directory string) string {
	t.Helper()
	binary := filepath.Join(t.TempDir(), "porthole")
	runProgram(t, directory, "go", "build", "-ldflags=-s -w", "-o", binary, "./cmd/porthole")
	return binary
}

// runProgram runs program in directory, with the test's environment, and returns its trimmed standard output.
func runProgram(t *testing.T, directory, program string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir = directory
	return runProcess(t, cmd)
}

// runProcess returns the trimmed standard output of cmd, and fails the test unless cmd succeeds.
func runProcess(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	var stderr strings.Builder
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", cmd, err, stdout, &stderr)
	}
	return strings.TrimSpace(string(stdout))
}

func requireNoError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func readFile(t *testing.T, pathElements ...string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(pathElements...))
	requireNoError(t, err)
	return string(content)
}

// writeFile writes content to path, and creates its parent directories.
func writeFile(t *testing.T, path, content string) {
	t.Helper()
	requireNoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
	requireNoError(t, os.WriteFile(path, []byte(content), 0o644))
}
