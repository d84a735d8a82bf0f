package oauth

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/porthole-mcp/porthole/internal/auth"
	"github.com/porthole-mcp/porthole/internal/usererr"
)

// store holds this package's SQL. The functions below that take a transaction are the steps of one
// token request.
type store struct{ *auth.Store }

func (s *Server) store() store { return store{s.Auth} }

// saveClient inserts or updates c, and evicts the unused clients beyond maxUnusedClients. cacheTTL
// is how long a metadata document stays fresh, or 0 for a registration, which never becomes stale.
func (s store) saveClient(ctx context.Context, c client, cacheTTL time.Duration) error {
	_, err := s.DB.Exec(ctx, `
		WITH evicted AS (
			DELETE FROM core.oauth_clients WHERE id <> $1 AND expires_at <= (
				SELECT expires_at FROM core.oauth_clients WHERE expires_at IS NOT NULL
				ORDER BY 1 DESC OFFSET $7 - 1 LIMIT 1)
		)
		INSERT INTO core.oauth_clients (id, name, redirect_uris, secret_hash, fresh_until, expires_at)
		VALUES ($1, $2, $3, $4, now() + nullif($5, interval '0'), now() + $6)
		ON CONFLICT (id) DO UPDATE SET name = $2, redirect_uris = $3, fresh_until = excluded.fresh_until`,
		c.ID, c.Name, c.RedirectURIs, c.SecretHash, cacheTTL, unusedClientLifetime, maxUnusedClients)
	return err
}

// getClient returns the stored client with id, or errUnknownClient.
func (s store) getClient(ctx context.Context, id string) (client, error) {
	if !isVisibleASCII(id) {
		return client{}, errUnknownClient
	}
	rows, _ := s.DB.Query(ctx, `
		SELECT id, name, redirect_uris, secret_hash, coalesce(fresh_until < now(), false)
		FROM core.oauth_clients WHERE id = $1`, id)
	c, err := pgx.CollectOneRow(rows, pgx.RowToStructByPos[client])
	if errors.Is(err, pgx.ErrNoRows) {
		return c, errUnknownClient
	}
	return c, err
}

// createCode stores the consent to req, removes its client's expiry, and returns the authorization code.
func (s store) createCode(ctx context.Context, req authorizationRequest) (string, error) {
	code, hash := auth.NewSecret()
	challenge := req.params.Get("code_challenge")
	_, err := s.DB.Exec(ctx, `
		WITH kept AS (UPDATE core.oauth_clients SET expires_at = NULL WHERE id = $3)
		INSERT INTO core.oauth_consents (code_hash, person, client_id, name, redirect_uri, challenge, expires_at)
		VALUES ($1, $2, $3, $4, $5, $6, now() + $7)`,
		hash, req.Person.ID, req.Client.ID, req.getGrantName(), req.RedirectURI, challenge, codeLifetime)
	return code, err
}

// getGrantByToken returns the grant of a refresh token's family or of a bearer token, and its
// client's id. It returns [pgx.ErrNoRows] if there is none.
func (s store) getGrantByToken(ctx context.Context, hash, familyHash []byte) (g grant, clientID string, err error) {
	err = s.DB.QueryRow(ctx, `
		SELECT id, person, name, client_id FROM core.grants WHERE id = coalesce(
			(SELECT grant_id FROM core.oauth_consents WHERE family_hash = $2),
			(SELECT grant_id FROM core.tokens WHERE hash = $1 AND use = 'bearer'))`,
		hash, familyHash).Scan(&g.ID, &g.Person, &g.Name, &clientID)
	return g, clientID, err
}

func (s store) deleteToken(ctx context.Context, hash []byte) error {
	return s.ChangeAccess(ctx, func(tx pgx.Tx) error {
		_, err := tx.Exec(ctx, `DELETE FROM core.tokens WHERE hash = $1`, hash)
		return err
	})
}

// revokeGrant revokes g, and succeeds if it is already revoked. It ignores the cancellation of
// ctx, so that a client cannot prevent the revocation by disconnecting.
func (s store) revokeGrant(ctx context.Context, g grant, reason string) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), requestTimeout)
	defer cancel()
	err := s.ChangeAccess(ctx, func(tx pgx.Tx) error {
		return auth.RevokeGrant(ctx, tx, g.asCaller(), g.Person, g.ID, reason)
	})
	if usererr.IsNotFound(err) {
		return nil
	}
	return err
}

// A consent is a person's approval of one authorization request.
type consent struct {
	grant       grant // its ID is 0 until the code is redeemed
	redirectURI string
	challenge   string
}

// lockConsent locks and returns the unexpired consent with codeHash and clientID, or [pgx.ErrNoRows].
func lockConsent(ctx context.Context, tx pgx.Tx, codeHash []byte, clientID string) (c consent, err error) {
	// A password reset locks the person and then their consents. The same order avoids a deadlock.
	_, err = tx.Exec(ctx, `
		SELECT FROM core.people WHERE id = (SELECT person FROM core.oauth_consents WHERE code_hash = $1)
		FOR SHARE`, codeHash)
	if err != nil {
		return c, err
	}
	err = tx.QueryRow(ctx, `
		SELECT coalesce(grant_id, 0), person, name, redirect_uri, challenge FROM core.oauth_consents
		WHERE code_hash = $1 AND client_id = $2 AND coalesce(expires_at > now(), true) FOR UPDATE`,
		codeHash, clientID).Scan(&c.grant.ID, &c.grant.Person, &c.grant.Name, &c.redirectURI, &c.challenge)
	return c, err
}

func markConsentRedeemed(ctx context.Context, tx pgx.Tx, codeHash []byte, grantID int64, familyHash []byte) error {
	_, err := tx.Exec(ctx, `
		UPDATE core.oauth_consents SET grant_id = $2, family_hash = $3, expires_at = NULL WHERE code_hash = $1`,
		codeHash, grantID, familyHash)
	return err
}

// lockGrantByFamily returns the grant of a refresh token family, or [pgx.ErrNoRows]. The lock
// serializes the grant's refreshes and its revocation.
func lockGrantByFamily(ctx context.Context, tx pgx.Tx, familyHash []byte, clientID, resource string) (grant, error) {
	rows, _ := tx.Query(ctx, `
		SELECT g.id, g.person, g.name FROM core.oauth_consents c JOIN core.grants g ON g.id = c.grant_id
		WHERE c.family_hash = $1 AND g.client_id = $2 AND g.resource = $3 FOR NO KEY UPDATE OF g`,
		familyHash, clientID, resource)
	return pgx.CollectOneRow(rows, pgx.RowToStructByPos[grant])
}

type refreshTokenState struct{ isExpired, isRotated, isInGracePeriod bool }

// getRefreshTokenState returns [pgx.ErrNoRows] unless the grant has a refresh token with hash.
func getRefreshTokenState(ctx context.Context, tx pgx.Tx, grantID int64, hash []byte) (refreshTokenState, error) {
	var state refreshTokenState
	err := tx.QueryRow(ctx, `
		SELECT expires_at <= now(), used_at IS NOT NULL, coalesce(used_at > now() - $3::interval, false)
		FROM core.tokens WHERE hash = $1 AND grant_id = $2 AND use = 'refresh'`,
		hash, grantID, refreshGracePeriod).Scan(&state.isExpired, &state.isRotated, &state.isInGracePeriod)
	return state, err
}

func markRefreshTokensRotated(ctx context.Context, tx pgx.Tx, grantID int64) error {
	_, err := tx.Exec(ctx, `
		UPDATE core.tokens SET used_at = now() WHERE grant_id = $1 AND use = 'refresh' AND used_at IS NULL`, grantID)
	return err
}

// deleteOldTokens deletes the grant's tokens that are beyond maxTokens or past the grace period,
// except the one with keptHash.
func deleteOldTokens(ctx context.Context, tx pgx.Tx, grantID int64, keptHash []byte) error {
	_, err := tx.Exec(ctx, `
		DELETE FROM core.tokens WHERE hash IN (
			SELECT hash FROM (
				SELECT hash, used_at, row_number() OVER (PARTITION BY use ORDER BY expires_at DESC) AS age_rank
				FROM core.tokens WHERE grant_id = $1 AND hash <> $2
			) older WHERE age_rank > $3 OR used_at < now() - $4::interval
		)`, grantID, keptHash, maxTokens, refreshGracePeriod)
	return err
}
