package auth

import (
	"cmp"
	"context"
	"errors"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/jackc/pgx/v5"

	"github.com/porthole-mcp/porthole/internal/audit"
	"github.com/porthole-mcp/porthole/internal/identity"
	"github.com/porthole-mcp/porthole/internal/textutil"
	"github.com/porthole-mcp/porthole/internal/usererr"
)

// A Kind is the origin of a grant.
type Kind string

// The kinds of grant.
const (
	Browser   Kind = "browser"   // signing in on a page
	Personal  Kind = "personal"  // a token for scripts
	Connector Kind = "connector" // consent to an OAuth client
)

// A Use is the only context in which a token is accepted.
type Use string

// The uses of a token.
const (
	Cookie  Use = "cookie"
	Bearer  Use = "bearer"
	Refresh Use = "refresh"
)

// A Grant is one session, personal token or connector of a person. It owns the tokens issued under
// it.
type Grant struct {
	ID         int64
	Kind       Kind
	Name       string // becomes the Client of its callers
	ClientID   string // for a connector
	Resource   string // for a connector
	Browser    string // for a session, such as "Firefox on Linux"; empty if unknown
	CreatedAt  time.Time
	LastUsedAt *time.Time // to the minute
	ExpiresAt  *time.Time // when its last token does; nil for never
}

// DisplayName returns the name under which g is listed: the browser for a session, otherwise g.Name.
func (g Grant) DisplayName() string {
	if g.Kind == Browser {
		return cmp.Or(g.Browser, "Unknown browser")
	}
	return g.Name
}

// CreateGrant stores g for person in tx, and returns its id. It returns a user error if the person
// is not on the team. Issue a token in the same transaction: a grant without one is pruned.
func CreateGrant(ctx context.Context, tx pgx.Tx, actor identity.Caller, person int64, g Grant) (id int64, err error) {
	// The lock serializes this with the person's removal.
	var email string
	err = tx.QueryRow(ctx, `
		WITH p AS (SELECT id, email FROM core.people WHERE id = $1 AND `+onTeamSQL+` FOR SHARE)
		INSERT INTO core.grants (person, kind, name, client_id, resource, browser)
		SELECT id, $2, $3, $4, $5, $6 FROM p
		RETURNING id, (SELECT email FROM p)`,
		person, string(g.Kind), g.Name, g.ClientID, g.Resource, g.Browser).Scan(&id, &email)
	if errors.Is(err, pgx.ErrNoRows) {
		return 0, usererr.Errorf("This person is no longer on the team.")
	}
	if err != nil {
		return 0, err
	}
	return id, audit.Write(ctx, tx, audit.NewEntry(actor, "access.grant", email, g.Name))
}

// IssueToken adds a token to grant, and returns it. A lifetime of 0 means no expiry.
func IssueToken(ctx context.Context, tx pgx.Tx, grant int64, use Use, lifetime time.Duration) (string, error) {
	token, hash := NewSecret()
	_, err := tx.Exec(ctx, `
		INSERT INTO core.tokens (hash, grant_id, use, expires_at)
		VALUES ($1, $2, $3, now() + nullif($4, interval '0'))`,
		hash, grant, string(use), lifetime)
	return token, err
}

// CreatePersonalToken returns a new bearer token for person. A lifetime of 0 means no expiry.
func (s *Store) CreatePersonalToken(
	ctx context.Context, actor identity.Caller, person int64, label string, lifetime time.Duration,
) (string, error) {
	name := "personal token"
	label = SanitizeName(label)
	if label != "" {
		name += " “" + label + "”"
	}
	return s.createGrantWithToken(ctx, actor, person, Grant{Kind: Personal, Name: name}, Bearer, lifetime)
}

func (s *Store) createGrantWithToken(
	ctx context.Context, actor identity.Caller, person int64, g Grant, use Use, lifetime time.Duration,
) (token string, err error) {
	err = pgx.BeginFunc(ctx, s.DB, func(tx pgx.Tx) error {
		id, err := CreateGrant(ctx, tx, actor, person, g)
		if err == nil {
			token, err = IssueToken(ctx, tx, id, use, lifetime)
		}
		return err
	})
	return token, err
}

// ListGrants returns person's grants that have an unexpired token, newest first.
func (s *Store) ListGrants(ctx context.Context, person int64) ([]Grant, error) {
	rows, _ := s.DB.Query(ctx, `
		SELECT id, kind, name, client_id, resource, browser, created_at, last_used_at,
			(SELECT expires_at FROM core.tokens WHERE grant_id = g.id ORDER BY 1 DESC NULLS FIRST LIMIT 1)
		FROM core.grants g
		WHERE person = $1 AND EXISTS (SELECT FROM core.tokens WHERE grant_id = g.id
		AND coalesce(expires_at > now(), true))
		ORDER BY id DESC`, person)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[Grant])
}

// Revoke deletes a grant and its tokens. It returns a NotFound error unless the grant is person's.
func (s *Store) Revoke(ctx context.Context, actor identity.Caller, person, grant int64) error {
	return s.ChangeAccess(ctx, func(tx pgx.Tx) error { return RevokeGrant(ctx, tx, actor, person, grant, "") })
}

// RevokeGrant is [Store.Revoke] within a [Store.ChangeAccess], with a reason for the
// audit log.
func RevokeGrant(ctx context.Context, tx pgx.Tx, actor identity.Caller, person, grant int64, reason string) error {
	var email, name string
	err := tx.QueryRow(ctx, `
		DELETE FROM core.grants g USING core.people p WHERE g.id = $1 AND g.person = $2 AND p.id = g.person
		RETURNING p.email, g.name`, grant, person).Scan(&email, &name)
	if errors.Is(err, pgx.ErrNoRows) {
		return usererr.NotFound("connection or token", strconv.FormatInt(grant, 10))
	}
	if err != nil {
		return err
	}
	return audit.Write(ctx, tx,
		audit.NewEntry(actor, "access.revoke", email, strings.TrimSuffix(name+": "+reason, ": ")))
}

// maxNameLength is the length, in characters, at which [SanitizeName] truncates.
const maxNameLength = 60

// SanitizeName returns an untrusted name as one truncated line. It treats invisible characters as
// spaces, so that two different names cannot look the same.
func SanitizeName(name string) string {
	visible := strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return ' '
	}, strings.ToValidUTF8(name, " "))
	return textutil.Truncate(textutil.ToSafeLine(visible), maxNameLength)
}
