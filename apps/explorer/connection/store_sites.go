package connection

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/porthole-mcp/porthole/internal/app"
)

// An AllowedSite is a public origin that a user lets the model read without confirmation.
type AllowedSite struct {
	Origin string
	Since  time.Time
}

// ListSites returns the sites that caller allowed, sorted by origin.
func (s *Store) ListSites(ctx context.Context, caller app.Caller) ([]AllowedSite, error) {
	rows, _ := s.host.DB.Query(ctx,
		`SELECT origin, created_at FROM explorer.allowed_sites WHERE owner = $1 ORDER BY origin`, caller.ID)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[AllowedSite])
}

// AllowSite adds origin to the sites of caller, in tx.
func (s *Store) AllowSite(ctx context.Context, tx pgx.Tx, caller app.Caller, origin string) error {
	_, err := tx.Exec(ctx,
		`INSERT INTO explorer.allowed_sites (owner, origin) VALUES ($1, $2) ON CONFLICT DO NOTHING`, caller.ID, origin)
	if err != nil {
		return err
	}
	return s.host.Audit(ctx, tx, caller, "allow_site", origin, "")
}

// WithdrawSite removes origin from the sites of caller. An unknown origin is no error.
func (s *Store) WithdrawSite(ctx context.Context, caller app.Caller, origin string) error {
	return pgx.BeginFunc(ctx, s.host.DB, func(tx pgx.Tx) error {
		deleted, err := tx.Exec(ctx,
			`DELETE FROM explorer.allowed_sites WHERE owner = $1 AND origin = $2`, caller.ID, origin)
		if err != nil || deleted.RowsAffected() == 0 {
			return err
		}
		return s.host.Audit(ctx, tx, caller, "withdraw_site", origin, "")
	})
}

func (s *Store) isSiteAllowed(ctx context.Context, caller app.Caller, origin string) (isAllowed bool, err error) {
	err = s.host.DB.QueryRow(ctx,
		`SELECT EXISTS (SELECT FROM explorer.allowed_sites WHERE owner = $1 AND origin = $2)`,
		caller.ID, origin).Scan(&isAllowed)
	return isAllowed, err
}
