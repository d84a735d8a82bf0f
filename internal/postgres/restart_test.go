//go:build unix

package postgres_test

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/porthole-mcp/porthole/internal/postgres"
)

func TestKilledEmbeddedPostgresIsRestarted(t *testing.T) {
	t.Parallel()
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	// The path is too long for a socket, so the server must also come back on its port.
	dir := filepath.Join(t.TempDir(), strings.Repeat("d", 100))
	db, err := postgres.Open(t.Context(), postgres.Options{DataDir: dir})
	check(err)
	t.Cleanup(func() { check(db.Close()) })
	_, err = db.Exec(t.Context(), `CREATE TABLE kept AS SELECT now() AS made`)
	check(err)

	text, err := os.ReadFile(filepath.Join(dir, "postgres", "data", "postmaster.pid"))
	check(err)
	pid, err := strconv.Atoi(strings.Fields(string(text))[0])
	check(err)
	check(syscall.Kill(pid, syscall.SIGKILL))

	for deadline, restarted := time.Now().Add(time.Minute), false; !restarted; time.Sleep(10 * time.Millisecond) {
		err := db.QueryRow(t.Context(), `SELECT made < pg_postmaster_start_time() FROM kept`).Scan(&restarted)
		if err != nil && !postgres.IsUnavailable(err) || time.Now().After(deadline) {
			t.Fatalf("Postgres is not back: %v", err)
		}
	}
}
