// Package auth stores the team's people and their credentials. Its subpackages issue credentials:
// signin to browsers, and oauth to connectors.
//
// Every token is random, and Postgres stores only its hash.
package auth

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"sync/atomic"

	"github.com/jackc/pgx/v5"

	"github.com/porthole-mcp/porthole/internal/postgres"
)

// A Store reads and changes people, grants and links. Each change commits with
// its entry in the audit log.
type Store struct {
	DB  *postgres.DB
	URL string // the public URL, which is also the OAuth issuer

	// CheckAccount, if set, must accept a person for their tokens to be valid. It
	// returns an error that wraps [ErrBadToken] to reject them.
	CheckAccount func(ctx context.Context, personID int64) error

	cache atomic.Pointer[callerCache]
}

// NewStore returns the store of the server at url.
func NewStore(db *postgres.DB, url string) *Store { return &Store{DB: db, URL: url} }

// Resource returns the MCP URL, which is the audience of every connector's tokens.
func (s *Store) Resource() string { return s.URL + "/mcp" }

// NewSecret returns a token of 130 random bits, and the hash to store.
func NewSecret() (token string, hash []byte) {
	token = "ph_" + rand.Text() // the prefix lets secret scanners know it
	return token, Hash(token)
}

// Hash returns the stored form of token. Tokens are random, so a fast hash suffices.
func Hash(token string) []byte {
	sum := sha256.Sum256([]byte(token))
	return sum[:]
}

// ChangeAccess runs f in a transaction that revokes or alters access, and clears the caller cache.
// Other replicas see the change within [cacheTTL].
func (s *Store) ChangeAccess(ctx context.Context, f func(pgx.Tx) error) error {
	defer s.cache.Store(nil)
	return pgx.BeginFunc(ctx, s.DB, f)
}

// Prune deletes expired tokens, grants, consents, clients, links and attempt counters.
func (s *Store) Prune(ctx context.Context) error {
	_, err := s.DB.Exec(ctx, `
		DELETE FROM core.tokens WHERE expires_at < now();
		DELETE FROM core.grants g WHERE NOT EXISTS (SELECT FROM core.tokens WHERE grant_id = g.id);
		DELETE FROM core.oauth_consents WHERE expires_at < now();
		DELETE FROM core.oauth_clients WHERE expires_at < now();
		DELETE FROM core.oidc_refresh_tokens t USING core.people p WHERE p.id = t.person AND p.removed_at IS NOT NULL;
		DELETE FROM core.links WHERE expires_at < now();
		DELETE FROM core.attempts WHERE expires_at < now()`)
	return err
}
