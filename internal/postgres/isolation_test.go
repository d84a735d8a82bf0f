package postgres

import (
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/porthole-mcp/porthole/internal/postgres/pgtest"
)

func TestIsolationLevelIgnoresTheDatabaseDefault(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	db, err := Open(ctx, Options{URL: pgtest.URL(t) + "&default_transaction_isolation=serializable&pool_max_conns=1"})
	requireNoError(t, err)
	defer db.Close()

	var statementLevel, transactionLevel string
	requireNoError(t, db.QueryRow(ctx, "SHOW transaction_isolation").Scan(&statementLevel))
	// Behind PgBouncer, a transaction may get a session that was never set up.
	_, err = db.Exec(ctx, "RESET default_transaction_isolation")
	requireNoError(t, err)
	requireNoError(t, pgx.BeginFunc(ctx, db, func(tx pgx.Tx) error {
		return tx.QueryRow(ctx, "SHOW transaction_isolation").Scan(&transactionLevel)
	}))
	if statementLevel != "read committed" || transactionLevel != "read committed" {
		t.Errorf("a statement runs at %q and a transaction at %q", statementLevel, transactionLevel)
	}
}
