package auth

import (
	"context"

	"github.com/porthole-mcp/porthole/internal/config"
)

// RecordServer stores the settings of a starting server that other processes
// need: its URL, for links, and its sign-in method, for core.active_people.
// A server in local mode has no sign-in method, and keeps the stored one.
func (s *Store) RecordServer(ctx context.Context, cfg config.Config) error {
	_, err := s.DB.Exec(ctx, `
		UPDATE core.deployment SET url = $1, oidc_enabled = CASE WHEN $2 THEN $3 ELSE oidc_enabled END`,
		cfg.BaseURL(), cfg.Team(), cfg.OIDC.Issuer != "")
	return err
}

// UseRecordedURL sets s.URL to the URL of the server that started last, if any
// has. It is for a subcommand, whose environment may differ from the server's.
func (s *Store) UseRecordedURL(ctx context.Context) error {
	return s.DB.QueryRow(ctx, `SELECT coalesce(url, $1) FROM core.deployment`, s.URL).Scan(&s.URL)
}
