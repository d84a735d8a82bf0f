package signin

import (
	"cmp"
	"context"
	"errors"

	"github.com/jackc/pgx/v5"

	"github.com/porthole-mcp/porthole/internal/audit"
	"github.com/porthole-mcp/porthole/internal/auth"
	"github.com/porthole-mcp/porthole/internal/identity"
	"github.com/porthole-mcp/porthole/internal/usererr"
)

// store holds this package's SQL: for links and credentials here, and for the provider's accounts
// in store_provider.go.
type store struct{ *auth.Store }

// getPasswordHash returns the person with email and their password hash. The hash is "" if they
// have no password or are not on the team.
func (s store) getPasswordHash(ctx context.Context, email string) (p auth.Person, hash string, err error) {
	err = s.DB.QueryRow(ctx, `
		SELECT id, email, role, coalesce(password_hash, '') FROM core.people WHERE email = $1 AND removed_at IS NULL`,
		email).Scan(&p.ID, &p.Email, &p.Role, &hash)
	if errors.Is(err, pgx.ErrNoRows) {
		err = nil
	}
	return p, hash, err
}

// replacePassword stores hashNewPassword and revokes all of p's access. It returns a user error if the
// stored hash is no longer oldHash, so that it cannot undo a concurrent reset or removal.
func (s store) replacePassword(ctx context.Context, p auth.Person, oldHash, newHash string) error {
	return s.ChangeAccess(ctx, func(tx pgx.Tx) error {
		locked, err := tx.Exec(ctx, `
			SELECT FROM core.people WHERE id = $1 AND password_hash = $2 AND removed_at IS NULL FOR NO KEY UPDATE`,
			p.ID, oldHash)
		if err != nil {
			return err
		}
		if locked.RowsAffected() == 0 {
			return usererr.Errorf(wrongCurrentPasswordMessage)
		}
		if err := setCredential(ctx, tx, p, credential{passwordHash: newHash}); err != nil {
			return err
		}
		return revokeAllAccess(ctx, tx, p, "password changed")
	})
}

// findLink returns the valid link with token, or errInvalidLink.
func (s store) findLink(ctx context.Context, token string) (link, error) {
	l := link{token: token}
	err := s.DB.QueryRow(ctx, `
		SELECT coalesce(p.id, 0), coalesce(p.email, ''), coalesce(p.role, ''),
			coalesce(p.password_hash, p.oidc_subject) IS NOT NULL
		FROM core.links l LEFT JOIN core.people p ON p.id = l.person
		WHERE l.hash = $1 AND l.expires_at > now() AND p.removed_at IS NULL
			AND (l.person IS NOT NULL OR `+auth.NoAdminSQL+`)`,
		auth.Hash(token)).Scan(&l.ID, &l.Email, &l.Role, &l.Joined)
	if errors.Is(err, pgx.ErrNoRows) {
		return l, errInvalidLink
	}
	return l, err
}

// redeemLink deletes l, makes c its person's only credential, and returns that person. The setup
// link first creates them, with email. It returns errInvalidLink if l was already redeemed.
func (s store) redeemLink(ctx context.Context, l link, email string, c credential) (auth.Person, error) {
	p := l.Person
	err := s.ChangeAccess(ctx, func(tx pgx.Tx) error {
		err := deleteLink(ctx, tx, l)
		if err != nil {
			return err
		}
		if l.isSetup() {
			p, err = auth.AddPerson(ctx, tx, identity.Caller{}, email, identity.Admin)
			if err != nil {
				return err
			}
		}
		err = setCredential(ctx, tx, p, c)
		if err != nil || !l.Joined {
			return err
		}
		return revokeAllAccess(ctx, tx, p, "reset by link")
	})
	return p, err
}

// deleteLink locks l's person and deletes l. It returns errInvalidLink if l is no longer valid.
func deleteLink(ctx context.Context, tx pgx.Tx, l link) error {
	// Each server start prints another setup link. They all lock the local person's row, so that
	// only the first finds no admin.
	personID := cmp.Or(l.ID, identity.Operator.ID)
	_, err := tx.Exec(ctx, `SELECT FROM core.people WHERE id = $1 FOR NO KEY UPDATE`, personID)
	if err != nil {
		return err
	}
	deleted, err := tx.Exec(ctx, `
		DELETE FROM core.links WHERE hash = $1 AND (person IS NOT NULL OR `+auth.NoAdminSQL+`)`, auth.Hash(l.token))
	if err == nil && deleted.RowsAffected() == 0 {
		return errInvalidLink
	}
	return err
}

// setCredential replaces p's credential with c. It deletes p's unused link, which could undo that.
func setCredential(ctx context.Context, tx pgx.Tx, p auth.Person, c credential) error {
	action := "person.password"
	if c.subject != "" {
		action = "person.identity"
		if err := releaseSubject(ctx, tx, p, c.subject); err != nil {
			return err
		}
	}
	_, err := tx.Exec(ctx, `
		WITH links AS (DELETE FROM core.links WHERE person = $1)
		UPDATE core.people SET password_hash = nullif($2, ''), oidc_subject = nullif($3, '') WHERE id = $1`,
		p.ID, c.passwordHash, c.subject)
	if err != nil {
		return err
	}
	return audit.Write(ctx, tx, audit.NewEntry(p.AsBrowserCaller(), action, p.Email, c.subject))
}

// revokeAllAccess revokes every session, connector and personal token of p, since the holder of
// the old credential could have created any of them.
func revokeAllAccess(ctx context.Context, tx pgx.Tx, p auth.Person, reason string) error {
	// An unredeemed authorization code would later become a connector.
	_, err := tx.Exec(ctx, `DELETE FROM core.oauth_consents WHERE person = $1 AND grant_id IS NULL`, p.ID)
	if err != nil {
		return err
	}
	deleted, err := tx.Exec(ctx, `DELETE FROM core.grants WHERE person = $1`, p.ID)
	if err != nil || deleted.RowsAffected() == 0 {
		return err
	}
	detail := "every browser, connector and personal token: " + reason
	return audit.Write(ctx, tx, audit.NewEntry(p.AsBrowserCaller(), "access.revoke", p.Email, detail))
}
