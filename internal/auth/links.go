package auth

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/porthole-mcp/porthole/internal/audit"
	"github.com/porthole-mcp/porthole/internal/identity"
	"github.com/porthole-mcp/porthole/internal/postgres"
)

// LinkLifetime is how long an invitation, reset or setup link is valid.
const LinkLifetime = 7 * 24 * time.Hour

// Invite adds a person, and returns their invitation link.
func (s *Store) Invite(
	ctx context.Context, actor identity.Caller, email string, role identity.Role,
) (link string, err error) {
	err = pgx.BeginFunc(ctx, s.DB, func(tx pgx.Tx) error {
		p, err := AddPerson(ctx, tx, actor, email, role)
		if err == nil {
			link, err = s.createLink(ctx, tx, actor, &p.ID)
		}
		return err
	})
	return link, err
}

// CreateResetLink returns a link with which p sets a new credential. It replaces any earlier link;
// the old password is valid until the link is used.
func (s *Store) CreateResetLink(ctx context.Context, actor identity.Caller, p Person) (link string, err error) {
	err = pgx.BeginFunc(ctx, s.DB, func(tx pgx.Tx) error {
		link, err = s.createLink(ctx, tx, actor, &p.ID)
		if err != nil {
			return err
		}
		return audit.Write(ctx, tx, audit.NewEntry(actor, "person.link", p.Email, ""))
	})
	return link, err
}

// CountLinks counts the unexpired links that are for the person or were made by
// them. [Store.RemovePerson] deletes both kinds.
func (s *Store) CountLinks(ctx context.Context, person int64) (count int, err error) {
	err = s.DB.QueryRow(ctx, `
		SELECT count(*) FROM core.links WHERE $1 IN (person, made_by) AND expires_at > now()`, person).Scan(&count)
	return count, err
}

// NoAdminSQL is a condition that is true until the team has an admin. A setup link is valid only
// while it is.
const NoAdminSQL = `NOT EXISTS (SELECT FROM core.people WHERE role = 'admin' AND ` + onTeamSQL + `)`

// HasAdmin reports whether the team has an admin, including an invited one.
func (s *Store) HasAdmin(ctx context.Context) (hasAdmin bool, err error) {
	err = s.DB.QueryRow(ctx, `SELECT NOT `+NoAdminSQL).Scan(&hasAdmin)
	return hasAdmin, err
}

// CreateSetupLink returns a link that creates the first admin, or "" if there is an admin.
func (s *Store) CreateSetupLink(ctx context.Context) (string, error) {
	hasAdmin, err := s.HasAdmin(ctx)
	if err != nil || hasAdmin {
		return "", err
	}
	return s.createLink(ctx, s.DB, identity.Operator, nil)
}

func (s *Store) createLink(
	ctx context.Context, tx postgres.Querier, actor identity.Caller, person *int64,
) (string, error) {
	token, hash := NewSecret()
	// Unlike actor.ID, this distinguishes the operator from the first admin.
	creatorID := audit.NewEntry(actor, "", "", "").Person
	_, err := tx.Exec(ctx, `
		INSERT INTO core.links (hash, person, made_by, expires_at) VALUES ($1, $2, $3, now() + $4)
		ON CONFLICT (person) DO UPDATE SET hash = $1, made_by = $3, expires_at = excluded.expires_at`,
		hash, person, creatorID, LinkLifetime)
	return s.URL + "/join/" + token, err
}
