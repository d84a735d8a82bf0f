package postgres

import (
	"context"

	"github.com/jackc/pgx/v5"
)

// Begin starts a READ COMMITTED transaction, whatever the database's default.
// Porthole locks and then reads, which sees the last lock holder's writes only at that level.
func (db *DB) Begin(ctx context.Context) (pgx.Tx, error) {
	return db.BeginTx(ctx, pgx.TxOptions{IsoLevel: pgx.ReadCommitted})
}

// setDefaultIsolation gives the same level to statements outside a transaction, which would otherwise fail
// with serialization errors under concurrency. It is no startup parameter, since PgBouncer refuses those.
func setDefaultIsolation(ctx context.Context, conn *pgx.Conn) error {
	_, err := conn.Exec(ctx, `SELECT set_config('default_transaction_isolation', 'read committed', false)
		WHERE current_setting('default_transaction_isolation') <> 'read committed'`)
	return err
}
