package auth

import (
	"context"
	"errors"
	"net/mail"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/porthole-mcp/porthole/internal/audit"
	"github.com/porthole-mcp/porthole/internal/identity"
	"github.com/porthole-mcp/porthole/internal/postgres"
	"github.com/porthole-mcp/porthole/internal/usererr"
)

// A Person is a member of the team.
type Person struct {
	ID        int64
	Email     string
	Role      identity.Role
	Joined    bool // has set a password, or signed in through the provider
	CreatedAt time.Time
}

// AsBrowserCaller returns p as the caller of one of Porthole's own pages.
func (p Person) AsBrowserCaller() identity.Caller {
	return identity.Caller{ID: p.ID, Email: p.Email, Role: p.Role, Client: browserClientName, Browser: true}
}

const (
	personColumns = `id, email, role, password_hash IS NOT NULL OR oidc_subject IS NOT NULL, created_at`
	onTeamSQL     = `removed_at IS NULL AND email <> 'local'`
)

// NormalizeEmail returns email trimmed and in lower case, or a user error if it is not an address.
func NormalizeEmail(email string) (string, error) {
	email = strings.ToLower(strings.TrimSpace(email))
	parsed, err := mail.ParseAddress(email)
	if err != nil || parsed.Address != email || len(email) > 254 {
		return "", usererr.Errorf("%.80q is not an email address.", email)
	}
	return email, nil
}

// ListPeople returns the team, ordered by email.
func (s *Store) ListPeople(ctx context.Context) ([]Person, error) {
	rows, _ := s.DB.Query(ctx, `SELECT `+personColumns+` FROM core.people WHERE `+onTeamSQL+` ORDER BY email`)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[Person])
}

// GetPerson returns the person with email, or a [usererr.Error] if they are not on the team.
func (s *Store) GetPerson(ctx context.Context, email string) (Person, error) {
	email, err := NormalizeEmail(email)
	if err != nil {
		return Person{}, err
	}
	rows, _ := s.DB.Query(ctx, `SELECT `+personColumns+` FROM core.people WHERE email = $1 AND `+onTeamSQL, email)
	p, err := pgx.CollectOneRow(rows, pgx.RowToStructByPos[Person])
	if errors.Is(err, pgx.ErrNoRows) {
		return p, usererr.Errorf("%s is not on the team.", email)
	}
	return p, err
}

// AddPerson adds a person in tx. It returns a user error if email or role is invalid, or email is
// already on the team. The first admin inherits the local person's data, and a removed person gets
// their own back.
func AddPerson(
	ctx context.Context, tx pgx.Tx, actor identity.Caller, email string, role identity.Role,
) (Person, error) {
	email, err := NormalizeEmail(email)
	if err != nil {
		return Person{}, err
	}
	if err := checkRole(role); err != nil {
		return Person{}, err
	}
	rows, _ := tx.Query(ctx, `
		WITH first_admin AS (
			UPDATE core.people SET email = $1, created_at = now()
			WHERE email = 'local' AND $2 = 'admin' AND NOT EXISTS (SELECT FROM core.people WHERE email = $1)
			RETURNING *
		), other AS (
			INSERT INTO core.people AS p (email, role) SELECT $1, $2 WHERE NOT EXISTS (SELECT FROM first_admin)
			ON CONFLICT (email) DO UPDATE SET role = $2, removed_at = NULL, oidc_subject = NULL
			WHERE p.removed_at IS NOT NULL
			RETURNING *
		)
		SELECT `+personColumns+` FROM (TABLE first_admin UNION ALL TABLE other) added`, email, string(role))
	p, err := pgx.CollectOneRow(rows, pgx.RowToStructByPos[Person])
	if errors.Is(err, pgx.ErrNoRows) {
		return p, usererr.Errorf("%s is already on the team.", email)
	}
	if err != nil {
		return p, err
	}
	if actor.ID == 0 { // they added themselves, by the set-up link or the provider
		actor = p.AsBrowserCaller()
	}
	return p, audit.Write(ctx, tx, audit.NewEntry(actor, "person.add", email, string(role)))
}

// SetRole changes p's role. It returns a user error if role is invalid or p is the last admin.
func (s *Store) SetRole(ctx context.Context, actor identity.Caller, p Person, role identity.Role) error {
	if err := checkRole(role); err != nil {
		return err
	}
	return s.changePerson(ctx, p, func(tx pgx.Tx) error {
		// Otherwise a former admin could regain the role through a link that they created for
		// another admin.
		_, err := tx.Exec(ctx, `
			WITH links AS (DELETE FROM core.links WHERE made_by = $1 AND $2 <> 'admin')
			UPDATE core.people SET role = $2 WHERE id = $1`, p.ID, string(role))
		if err != nil {
			return err
		}
		return audit.Write(ctx, tx, audit.NewEntry(actor, "person.role", p.Email, string(p.Role)+" to "+string(role)))
	})
}

// RemovePerson revokes all of p's credentials, and returns a user error if p is the last admin. It
// keeps their data, and their OpenID subject, which identifies them even under a new address.
func (s *Store) RemovePerson(ctx context.Context, actor identity.Caller, p Person) error {
	return s.changePerson(ctx, p, func(tx pgx.Tx) error {
		_, err := tx.Exec(ctx, `UPDATE core.people SET removed_at = now(), password_hash = NULL WHERE id = $1`, p.ID)
		if err != nil {
			return err
		}
		// Only a later statement sees a grant that the update had to wait for.
		_, err = tx.Exec(ctx, `
			WITH codes AS (DELETE FROM core.oauth_consents WHERE person = $1 AND grant_id IS NULL),
				links AS (DELETE FROM core.links WHERE $1 IN (person, made_by))
			DELETE FROM core.grants WHERE person = $1`, p.ID)
		if err != nil {
			return err
		}
		return audit.Write(ctx, tx, audit.NewEntry(actor, "person.remove", p.Email, ""))
	})
}

// changePerson runs change in a transaction. It rolls back and returns an
// [usererr.Error] if change takes away the last admin, or the last active one.
func (s *Store) changePerson(ctx context.Context, p Person, change func(pgx.Tx) error) error {
	return s.ChangeAccess(ctx, func(tx pgx.Tx) error {
		// The locks keep two admins from removing each other at once.
		_, err := tx.Exec(ctx, `SELECT FROM core.people WHERE role = 'admin' ORDER BY id FOR NO KEY UPDATE`)
		if err != nil {
			return err
		}
		before, err := CountAdmins(ctx, tx)
		if err != nil {
			return err
		}
		if err := change(tx); err != nil {
			return err
		}
		after, err := CountAdmins(ctx, tx)
		switch {
		case err != nil:
			return err
		case before.Total > 0 && after.Total == 0:
			return usererr.Errorf("%s is the only admin. Make somebody else an admin first.", p.Email)
		case before.Active > 0 && after.Active == 0:
			return usererr.Errorf(
				"%s is the only admin who can sign in. Wait until an invited admin has joined, "+
					"or give the role to somebody who has.", p.Email)
		}
		return nil
	})
}

// AdminCounts is the result of [CountAdmins].
type AdminCounts struct {
	Total  int // including invited admins who have not joined
	Active int // those who can sign in or hold a token
}

// CountAdmins counts the team's admins.
func CountAdmins(ctx context.Context, db postgres.Querier) (counts AdminCounts, err error) {
	err = db.QueryRow(ctx, `
		SELECT count(*), count(*) FILTER (WHERE id IN (SELECT id FROM core.active_people))
		FROM core.people WHERE role = 'admin' AND `+onTeamSQL).Scan(&counts.Total, &counts.Active)
	return counts, err
}

func checkRole(role identity.Role) error {
	if !slices.Contains(role.Values(), string(role)) {
		return usererr.Errorf("There is no role %.40q. The roles are %s.", role, strings.Join(role.Values(), ", "))
	}
	return nil
}
