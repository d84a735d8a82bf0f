//go:build unix

package embedded

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// writeFakeInstallation returns an installation whose postgres and initdb both run script.
func writeFakeInstallation(t *testing.T, script string) installation {
	dir := t.TempDir()
	for _, program := range []string{"postgres", "initdb"} {
		requireNoError(t, os.WriteFile(filepath.Join(dir, program), []byte("#!/bin/sh\n"+script), 0o700))
	}
	return installation{dir: dir, major: 18}
}

func checkErrorContains(t *testing.T, err error, expected ...string) {
	t.Helper()
	for _, text := range expected {
		if err == nil || !strings.Contains(err.Error(), text) || strings.Contains(err.Error(), "\n") {
			t.Errorf("got %v, expected one line with %q", err, text)
		}
	}
}

func TestUnmetRequirementIsNamedWithInstallCommand(t *testing.T) {
	for goos, test := range map[string]struct {
		loaderScript string
		expected     []string
	}{
		"linux": {
			`echo "libc.so.6: version GLIBC_2.34 not found" >&2; echo "second line" >&2; exit 1`,
			[]string{"GLIBC_2.34 not found", "glibc 2.36", "apt install postgresql-18"},
		},
		"darwin": {
			`echo "dyld[71]: Symbol not found" >&2; exit 134`,
			[]string{"Symbol not found", "macOS 15", "brew install postgresql@18"},
		},
		"windows": { // a missing DLL gives only an exit status
			`exit 53`,
			[]string{"exit status 53", "Visual C++ runtime", "winget install Microsoft.VCRedist"},
		},
	} {
		err := checkRequirements(t.Context(), writeFakeInstallation(t, test.loaderScript), goos)
		checkErrorContains(t, err, test.expected...)
	}
	requireNoError(t, checkRequirements(t.Context(), writeFakeInstallation(t, "exit 0"), "linux"))
}

func TestInitdbFailureUnderInvalidUTF8PathNamesTheSetting(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "Jos\xe9")
	cluster, err := newCluster(newTestOptions(dir))
	requireNoError(t, err)
	defer cluster.home.Close()
	cluster.account = account{}
	cluster.bin = writeFakeInstallation(t, `echo 'FATAL:  invalid byte sequence for encoding "UTF8": 0xe9'; exit 1`)
	checkErrorContains(t, cluster.initCluster(), "invalid byte sequence", `Jos\xe9`, "set PORTHOLE_DATA_DIR")
}
