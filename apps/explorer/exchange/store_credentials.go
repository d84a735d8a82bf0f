package exchange

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/porthole-mcp/porthole/apps/explorer/credential"
	"github.com/porthole-mcp/porthole/apps/explorer/httpmsg"
	"github.com/porthole-mcp/porthole/internal/app"
	"github.com/porthole-mcp/porthole/internal/postgres"
)

// maxRecentCredentials is how many of a user's latest credentials for an origin are searched for in each exchange.
const maxRecentCredentials = 20

func formatCredentialPurpose(owner int64, origin string) string {
	return fmt.Sprintf("explorer credential %d %s", owner, origin)
}

// newMasker returns a masker that knows owner's credentials with those placeholders, and the latest ones for an
// origin.
func (s *Store) newMasker(
	ctx context.Context, db postgres.Querier, owner int64, requestOrigin string, placeholders []string,
) (*credential.Masker, error) {
	stored, err := s.loadCredentials(ctx, db, owner, requestOrigin, placeholders)
	return credential.NewMasker(s.newCredentialSigner(owner), httpmsg.GetOrigin, stored), err
}

func (s *Store) newCredentialSigner(owner int64) func(origin, text string) []byte {
	return func(origin, text string) []byte { return s.host.Key.Sign(formatCredentialPurpose(owner, origin), text) }
}

// loadCredentials returns owner's credentials with those placeholders, and the latest ones for recentOrigin.
// It omits those that were encrypted with another key.
func (s *Store) loadCredentials(
	ctx context.Context, db postgres.Querier, owner int64, recentOrigin string, placeholders []string,
) (credentials []credential.Credential, err error) {
	const query = `SELECT placeholder, origin, name, encoding, scope, sealed
		FROM explorer.credentials WHERE owner = $1`
	rows, _ := db.Query(ctx, query+` AND placeholder = ANY($3)
		UNION ALL (`+query+` AND origin = $2 ORDER BY used_at DESC LIMIT $4)`,
		owner, recentOrigin, placeholders, maxRecentCredentials)
	var c credential.Credential
	var sealed []byte
	columns := []any{&c.Placeholder, &c.Origin, &c.Name, &c.Encoding, &c.Scope, &sealed}
	_, err = pgx.ForEachRow(rows, columns, func() error {
		text, openErr := s.host.Key.Open(formatCredentialPurpose(owner, c.Origin), sealed)
		if openErr == nil {
			c.Text = string(text)
			credentials = append(credentials, c)
		}
		return nil
	})
	return credentials, err
}

// saveCredentials encrypts and stores credentials, or renews those that exist. The slice may have duplicates.
func (s *Store) saveCredentials(
	ctx context.Context, db postgres.Querier, owner int64, credentials []credential.Credential,
) error {
	if len(credentials) == 0 {
		return nil
	}
	var placeholders, origins, names, encodings []string
	var scopes []int16
	var sealed [][]byte
	for _, c := range credentials {
		placeholders = append(placeholders, c.Placeholder)
		origins = append(origins, c.Origin)
		names = append(names, httpmsg.Abbreviate(c.Name, 100))
		encodings = append(encodings, string(c.Encoding))
		scopes = append(scopes, int16(c.Scope))
		sealed = append(sealed, s.host.Key.Seal(formatCredentialPurpose(owner, c.Origin), []byte(c.Text)))
	}
	// Rows are locked in one order, so that two saves cannot deadlock.
	_, err := db.Exec(ctx, `
		INSERT INTO explorer.credentials AS old (owner, placeholder, origin, name, encoding, scope, sealed)
		SELECT DISTINCT ON (placeholder) $1::bigint, *
		FROM unnest($2::text[], $3::text[], $4::text[], $5::text[], $6::smallint[], $7::bytea[])
			AS new (placeholder, origin, name, encoding, scope, sealed)
		ORDER BY placeholder, scope DESC
		ON CONFLICT (owner, origin, placeholder) DO UPDATE
		SET used_at = now(), name = excluded.name, encoding = excluded.encoding,
			scope = greatest(old.scope, excluded.scope)`,
		owner, placeholders, origins, names, encodings, scopes, sealed)
	return err
}

// GetCredentials returns owner's decrypted credentials by placeholder. It omits placeholders that are not stored.
func (s *Store) GetCredentials(
	ctx context.Context, owner int64, placeholders []string,
) (map[string]credential.Credential, error) {
	stored, err := s.loadCredentials(ctx, s.host.DB, owner, "", placeholders)
	byPlaceholder := map[string]credential.Credential{}
	for _, c := range stored {
		byPlaceholder[c.Placeholder] = c
	}
	return byPlaceholder, err
}

// OriginCredentials lists the latest credentials of a user for one origin, without their values.
type OriginCredentials struct {
	Origin string
	Count  int
	Latest []struct {
		Placeholder string    `json:"placeholder"`
		Name        string    `json:"name"`
		UsedAt      time.Time `json:"used_at"`
	}
}

// ListCredentials returns the credentials of caller, grouped and sorted by origin.
func (s *Store) ListCredentials(ctx context.Context, caller app.Caller) ([]OriginCredentials, error) {
	const maxPerOrigin = 100
	rows, _ := s.host.DB.Query(ctx, `
		SELECT origin, count(*), (
			SELECT json_agg(latest) FROM (
				SELECT placeholder, name, used_at FROM explorer.credentials
				WHERE owner = $1 AND origin = listed.origin ORDER BY used_at DESC, name LIMIT $2) latest)
		FROM explorer.credentials listed WHERE owner = $1 GROUP BY origin ORDER BY origin`, caller.ID, maxPerOrigin)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[OriginCredentials])
}

// ForgetCredentials deletes caller's credential for origin with that placeholder, or all of them if placeholder is "".
func (s *Store) ForgetCredentials(ctx context.Context, caller app.Caller, origin, placeholder string) error {
	return pgx.BeginFunc(ctx, s.host.DB, func(tx pgx.Tx) error {
		deleted, err := tx.Exec(ctx, `
			DELETE FROM explorer.credentials WHERE owner = $1 AND origin = $2 AND $3 IN ('', placeholder)`,
			caller.ID, origin, placeholder)
		if err != nil || deleted.RowsAffected() == 0 {
			return err
		}
		return s.host.Audit(ctx, tx, caller, "forget_credentials", origin,
			fmt.Sprint(deleted.RowsAffected(), " deleted"))
	})
}
