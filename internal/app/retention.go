package app

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
)

const pruneBatchSize = 100 // small, since a row can hold megabytes

// Prune adds a worker that deletes the rows of one of the app's tables whose timestamp in column is older than
// PORTHOLE_RETENTION. Without that setting it does nothing. column should have an index.
func (h *Host) Prune(table, column string) {
	if h.Retention == 0 {
		return
	}
	// SKIP LOCKED lets replicas share the work, and keeps a row that is in use.
	deleteBatch := fmt.Sprintf(`
		DELETE FROM %[1]s WHERE ctid = ANY (ARRAY(
			SELECT ctid FROM %[1]s WHERE %[2]s < now() - $1::interval
			ORDER BY %[2]s LIMIT %[3]d FOR UPDATE SKIP LOCKED))`,
		pgx.Identifier{h.app.Name, table}.Sanitize(), pgx.Identifier{column}.Sanitize(), pruneBatchSize)

	h.AddWorker("prune "+table, func(ctx context.Context) (time.Duration, error) {
		deleted, err := h.DB.Exec(ctx, deleteBatch, h.Retention)
		if deleted.RowsAffected() == pruneBatchSize {
			return 0, err
		}
		return GetIdleDelay(), err
	})
}
