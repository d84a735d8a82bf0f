package app_test

import (
	"testing"

	"github.com/porthole-mcp/porthole/internal/app"
	"github.com/porthole-mcp/porthole/internal/app/apptest"
)

func TestRetentionDeletesOnlyOldRows(t *testing.T) {
	t.Parallel()
	for setting, expectedCount := range map[string]int{"": 1000, "90d": 90} {
		pruner := apptest.App(func(h *app.Host) { h.Prune("notes", "at") })
		first := apptest.Start(t, apptest.App(func(*app.Host) {}))
		_, err := first.DB.Exec(t.Context(), `CREATE SCHEMA host;
			CREATE TABLE host.notes AS
			SELECT now() - n * interval '24 hours' + interval '1 hour' AS at FROM generate_series(1, 1000) n`)
		if err != nil {
			t.Fatal(err)
		}
		settings := map[string]string{"PORTHOLE_RETENTION": setting, "DATABASE_URL": first.DB.Config().ConnString()}
		apptest.StartWith(t, settings, pruner).Replica()
		apptest.WaitUntil(t, "only the newer rows remain", func() bool {
			var n int
			err := first.DB.QueryRow(t.Context(), `SELECT count(*) FROM host.notes`).Scan(&n)
			return err == nil && n == expectedCount
		})
	}
}
