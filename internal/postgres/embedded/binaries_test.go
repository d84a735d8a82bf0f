//go:build unix

package embedded

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestFindInstallationByVersion(t *testing.T) {
	fake := func(version string, programs ...string) string {
		dir, err := filepath.EvalSymlinks(t.TempDir())
		requireNoError(t, err)
		for _, program := range programs {
			requireNoError(t, os.WriteFile(filepath.Join(dir, program),
				[]byte("#!/bin/sh\necho 'pg_ctl (PostgreSQL) "+version+"'"), 0o700))
		}
		return dir
	}
	dirs := []string{
		fake("18.1", "pg_ctl"), // a client package
		fake("14.9", "pg_ctl", "postgres"),
		fake("17beta1", "pg_ctl", "postgres"),
		fake("15.3 (Debian 15.3-1)", "pg_ctl", "postgres"),
	}
	for major, expected := range map[int]string{0: dirs[2], 15: dirs[3], 16: "", 18: ""} {
		if got, _ := findInstallation(t.Context(), dirs, major); got.dir != expected {
			t.Errorf("version %d: got %q, expected %q", major, got.dir, expected)
		}
	}
}

func TestDownloadRejectsChecksumMismatch(t *testing.T) {
	t.Parallel()
	paths := make(chan string, 10)
	mirror := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		paths <- r.URL.Path
		_, _ = io.WriteString(w, "not the pinned archive")
	}))
	defer mirror.Close()

	_, err := download(t.Context(), t.TempDir(), mirror.URL, 16)
	if err == nil || !strings.Contains(err.Error(), "SHA-256 mismatch") {
		t.Fatalf("got %v", err)
	}
	if path := <-paths; !strings.HasPrefix(path, "/"+string(releases[16])+"/postgresql-16.") {
		t.Errorf("asked the mirror for %s", path)
	}
}
