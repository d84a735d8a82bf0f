// Package pgtest gives each test a real Postgres database of its own.
//
// All of a user's tests, in every running test binary, share one embedded
// cluster under os.TempDir. It stops when the last of those binaries has exited.
package pgtest

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5"
)

var (
	// prefix starts the name of each database of this process.
	prefix        = "test_" + strings.ToLower(rand.Text()[:8]) + "_"
	databaseCount atomic.Int64
)

// URL returns a superuser's URL, on loopback TCP, for a new empty database.
// When the test ends the database is dropped, along with every login whose
// name starts with the database's.
func URL(t testing.TB) string {
	t.Helper()
	adminURL, err := getClusterURL()
	if err != nil {
		t.Fatalf("pgtest: %v", err)
	}
	// With a fixed width, no name is a prefix of another.
	name := fmt.Sprintf("%s%05d", prefix, databaseCount.Add(1))
	if err := createDatabase(context.Background(), adminURL, name); err != nil {
		t.Fatalf("pgtest: %v", err)
	}
	t.Cleanup(func() {
		if err := dropByPrefix(context.Background(), adminURL, name); err != nil {
			t.Errorf("pgtest: %v", err)
		}
	})
	u, err := url.Parse(adminURL)
	if err != nil {
		t.Fatalf("pgtest: %v", err)
	}
	u.Path = "/" + name
	return u.String()
}

func createDatabase(ctx context.Context, adminURL, name string) error {
	conn, err := pgx.Connect(ctx, adminURL)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	_, err = conn.Exec(ctx, "CREATE DATABASE "+name+" TEMPLATE template0 STRATEGY file_copy")
	return err
}

// dropByPrefix drops the databases, and then the logins, whose names start with prefix.
func dropByPrefix(ctx context.Context, adminURL, prefix string) error {
	conn, err := pgx.Connect(ctx, adminURL)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	rows, _ := conn.Query(ctx, `
		SELECT format('DROP DATABASE %I WITH (FORCE)', datname) FROM pg_database WHERE starts_with(datname, $1)
		UNION ALL
		SELECT format('DROP OWNED BY %1$I; DROP ROLE %1$I', rolname) FROM pg_roles WHERE starts_with(rolname, $1)
		ORDER BY 1`, prefix)
	statements, err := pgx.CollectRows(rows, pgx.RowTo[string])
	if err != nil {
		return err
	}
	for _, statement := range statements {
		if _, err := conn.Exec(ctx, statement); err != nil {
			return fmt.Errorf("%s: %w", statement, err)
		}
	}
	return nil
}
