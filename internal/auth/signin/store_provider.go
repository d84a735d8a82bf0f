package signin

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/porthole-mcp/porthole/internal/audit"
	"github.com/porthole-mcp/porthole/internal/auth"
	"github.com/porthole-mcp/porthole/internal/identity"
	"github.com/porthole-mcp/porthole/internal/usererr"
)

// getPersonBySubject returns the team member with an OpenID subject, or [pgx.ErrNoRows].
func (s store) getPersonBySubject(ctx context.Context, subject string) (p auth.Person, err error) {
	err = s.DB.QueryRow(ctx, `SELECT id, email, role FROM core.people WHERE oidc_subject = $1 AND removed_at IS NULL`,
		subject).Scan(&p.ID, &p.Email, &p.Role)
	return p, err
}

// lockPersonByEmail locks and returns the team member with email and their subject, which may be
// "". It returns [pgx.ErrNoRows] if there is none.
func lockPersonByEmail(ctx context.Context, tx pgx.Tx, email string) (p auth.Person, subject string, err error) {
	err = tx.QueryRow(ctx, `
		SELECT id, email, role, coalesce(oidc_subject, '') FROM core.people
		WHERE email = $1 AND removed_at IS NULL FOR NO KEY UPDATE`, email).Scan(&p.ID, &p.Email, &p.Role, &subject)
	return p, subject, err
}

// getJoinBlockers reports whether a removed person has email or subject, and whether the team has no admin.
func getJoinBlockers(ctx context.Context, tx pgx.Tx, email, subject string) (isRemoved, hasNoAdmin bool, err error) {
	err = tx.QueryRow(ctx, `
		SELECT EXISTS (SELECT FROM core.people WHERE (email = $1 OR oidc_subject = $2) AND removed_at IS NOT NULL),
			`+auth.NoAdminSQL, email, subject).Scan(&isRemoved, &hasNoAdmin)
	return isRemoved, hasNoAdmin, err
}

// releaseSubject clears subject from a removed person, whom an admin has invited again under
// another address. It returns a user error if a team member other than p has subject.
func releaseSubject(ctx context.Context, tx pgx.Tx, p auth.Person, subject string) error {
	var ownerEmail string
	err := tx.QueryRow(ctx, `
		WITH released AS (UPDATE core.people SET oidc_subject = NULL WHERE oidc_subject = $1
		AND removed_at IS NOT NULL)
		SELECT email FROM core.people WHERE oidc_subject = $1 AND removed_at IS NULL AND id <> $2`,
		subject, p.ID).Scan(&ownerEmail)
	if errors.Is(err, pgx.ErrNoRows) {
		return nil
	}
	if err != nil {
		return err
	}
	return usererr.Errorf("Your account at the provider is already on the team, as %s.", ownerEmail)
}

// clearStaleRefreshToken deletes the person's refresh token row if it is suspended or belongs to another subject.
func (s store) clearStaleRefreshToken(ctx context.Context, personID int64, subject string) error {
	_, err := s.DB.Exec(ctx, `
		DELETE FROM core.oidc_refresh_tokens WHERE person = $1 AND (encrypted_token IS NULL OR subject <> $2)`,
		personID, subject)
	return err
}

// upsertRefreshToken stores the person's refresh token, with its next check after recheckInterval.
func (s store) upsertRefreshToken(ctx context.Context, personID int64, subject string, encrypted []byte) error {
	_, err := s.DB.Exec(ctx, `
		INSERT INTO core.oidc_refresh_tokens (person, subject, encrypted_token, next_check_at)
		VALUES ($1, $2, $3, now() + $4)
		ON CONFLICT (person) DO UPDATE
		SET subject = $2, encrypted_token = $3, next_check_at = excluded.next_check_at, lease_expires_at = NULL`,
		personID, subject, encrypted, recheckInterval)
	return err
}

type recheckState struct{ isSuspended, isLeased, isDue bool }

// getRecheckState returns [pgx.ErrNoRows] if the person has no refresh token row.
func (s store) getRecheckState(ctx context.Context, personID int64) (state recheckState, err error) {
	err = s.DB.QueryRow(ctx, `
		SELECT encrypted_token IS NULL, coalesce(lease_expires_at > now(), false), next_check_at <= now()
		FROM core.oidc_refresh_tokens WHERE person = $1`,
		personID).Scan(&state.isSuspended, &state.isLeased, &state.isDue)
	return state, err
}

// acquireRecheckLease returns the person's encrypted refresh token, or [pgx.ErrNoRows] if no check is due.
func (s store) acquireRecheckLease(ctx context.Context, personID int64) (encrypted []byte, err error) {
	err = s.DB.QueryRow(ctx, `
		UPDATE core.oidc_refresh_tokens SET next_check_at = now() + $2, lease_expires_at = now() + $3
		WHERE person = $1 AND next_check_at <= now() RETURNING encrypted_token`,
		personID, recheckRetryInterval, recheckLease).Scan(&encrypted)
	return encrypted, err
}

// releaseRecheckLease replaces the token current with next, and schedules a check after interval.
// It does nothing if current is no longer stored.
func (s store) releaseRecheckLease(
	ctx context.Context, personID int64, current, next []byte, interval time.Duration,
) error {
	_, err := s.DB.Exec(ctx, `
		UPDATE core.oidc_refresh_tokens SET encrypted_token = $3, next_check_at = now() + $4, lease_expires_at = NULL
		WHERE person = $1 AND encrypted_token = $2`, personID, current, next, interval)
	return err
}

// suspendAccount revokes the person's sessions and connectors, if the token rejected is still
// stored. Personal tokens are only suspended until the next sign-in, because providers reject an
// expired refresh token with the same error code as a disabled account's.
func (s store) suspendAccount(ctx context.Context, personID int64, rejected []byte, reason string) error {
	return s.ChangeAccess(ctx, func(tx pgx.Tx) error {
		var email string
		err := tx.QueryRow(ctx, `
			WITH suspended AS (
				UPDATE core.oidc_refresh_tokens SET encrypted_token = NULL, lease_expires_at = NULL
				WHERE person = $1 AND encrypted_token = $2 RETURNING person
			), revoked AS (
				DELETE FROM core.grants WHERE person IN (TABLE suspended) AND kind <> 'personal'
			)
			SELECT email FROM core.people WHERE id IN (TABLE suspended)`, personID, rejected).Scan(&email)
		if errors.Is(err, pgx.ErrNoRows) {
			return nil
		}
		if err != nil {
			return err
		}
		detail := "every browser and connector, and personal tokens until the next sign-in: " + reason
		return audit.Write(ctx, tx, audit.NewEntry(identity.Caller{}, "access.revoke", email, detail))
	})
}
