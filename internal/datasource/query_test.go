package datasource

import (
	"log/slog"
	"net/url"
	"strconv"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/porthole-mcp/porthole/internal/limit"
	"github.com/porthole-mcp/porthole/internal/postgres/pgtest"
)

// execScript runs script as the login of databaseURL.
func execScript(t *testing.T, databaseURL, script string) {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), databaseURL)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close(t.Context())
	if _, err := conn.Exec(t.Context(), script); err != nil {
		t.Fatal(err)
	}
}

func openTestSource(t *testing.T, team bool) *Source {
	t.Helper()
	return openWithSchema(t, pgtest.URL(t), team, "")
}

// openWithSchema runs schemaSQL at adminURL, and returns a source with a new login in that database.
func openWithSchema(t *testing.T, adminURL string, team bool, schemaSQL string) *Source {
	t.Helper()
	u, _ := url.Parse(adminURL)
	execScript(t, adminURL, "CREATE ROLE "+u.Path[1:]+" LOGIN PASSWORD 'secret';"+schemaSQL)
	u.User = url.UserPassword(u.Path[1:], "secret")
	registry := NewRegistry(Options{
		QueryTimeout: time.Minute,
		IsTeamMode:   team,
		Heavy:        &limit.Semaphore{PerUser: 1, Global: 1},
		Log:          slog.Default(),
	})
	t.Cleanup(registry.Close)
	return registry.Add(NewConfig("test", "the URL", u.String()))
}

func TestRowsCostNoAllocation(t *testing.T) {
	s := openTestSource(t, false)
	const expected = 100_000
	read := func() {
		got := 0
		err := s.Read(t.Context(), Query{SQL: "SELECT generate_series(1, $1::int), now()",
			Args: []string{strconv.Itoa(expected)}}, func(rows *Rows) {
			for rows.Next() && len(rows.Values()) == 2 {
				got++
			}
		})
		if err != nil || got != expected {
			t.Errorf("read %d rows: %v", got, err)
		}
	}
	// When the machine stalls during a write, pgx allocates to buffer what it reads. The minimum counts.
	allocations := testing.AllocsPerRun(1, read)
	for range 4 {
		allocations = min(allocations, testing.AllocsPerRun(1, read))
	}
	if allocations > 200 {
		t.Errorf("%d rows took %v allocations", expected, allocations)
	}
}
