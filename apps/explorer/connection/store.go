package connection

import (
	"context"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/porthole-mcp/porthole/apps/explorer/httpmsg"
	"github.com/porthole-mcp/porthole/internal/app"
	"github.com/porthole-mcp/porthole/internal/postgres"
)

// A Store holds the SQL of connections, operations and allowed sites. It caches nothing, so a change applies at once
// on every replica. Each change by a user is audited in its transaction.
type Store struct{ host *app.Host }

// NewStore returns a Store on the database of host.
func NewStore(host *app.Host) *Store { return &Store{host} }

// List returns all connections, sorted by name.
func (s *Store) List(ctx context.Context) ([]Connection, error) {
	return s.selectConnections(ctx, s.host.DB, `ORDER BY name`)
}

// ListUsable returns the connections that caller may use, sorted by name.
func (s *Store) ListUsable(ctx context.Context, caller app.Caller) ([]Connection, error) {
	all, err := s.List(ctx)
	return slices.DeleteFunc(all, func(c Connection) bool { return !c.isUsableBy(caller) }), err
}

// Get returns the connection with that name, or a user error if there is none.
func (s *Store) Get(ctx context.Context, name string) (Connection, error) {
	return s.selectByName(ctx, s.host.DB, name, "")
}

func (s *Store) listAtOrigin(ctx context.Context, origin string) ([]Connection, error) {
	return s.selectConnections(ctx, s.host.DB, `WHERE origin = $1 ORDER BY name`, origin)
}

func (s *Store) selectByName(ctx context.Context, db postgres.Querier, name, lockClause string) (Connection, error) {
	found, err := s.selectConnections(ctx, db, `WHERE name = $1 `+lockClause, httpmsg.ReplaceControls(name))
	if err != nil {
		return Connection{}, err
	}
	if len(found) == 0 {
		return Connection{}, app.Errorf("There is no connection named %.100q.", name)
	}
	return found[0], nil
}

func (*Store) selectConnections(
	ctx context.Context, db postgres.Querier, clauses string, args ...any,
) ([]Connection, error) {
	rows, _ := db.Query(ctx, `
		SELECT name, origin || path, writes, path, approvers, users, secret_names, secret_values
		FROM explorer.connections `+clauses, args...)
	return pgx.CollectRows(rows, func(row pgx.CollectableRow) (c Connection, err error) {
		err = row.Scan(&c.Name, &c.BaseURL, &c.Writes, &c.basePath, &c.Approvers, &c.users, &c.SecretNames,
			&c.sealedSecrets)
		return c, err
	})
}

// Add stores and returns a new connection. It returns a user error if an argument is invalid, or if name or baseURL
// is taken.
func (s *Store) Add(ctx context.Context, caller app.Caller, name, baseURL string, edit Edit) (Connection, error) {
	u, err := httpmsg.ParseURL(baseURL)
	switch {
	case !validName.MatchString(name):
		return Connection{}, app.Errorf("%.100q cannot be a name: use up to 63 letters, digits, dots, dashes and "+
			"underscores.", name)
	case err != nil:
		return Connection{}, err
	case u.RawQuery != "" || httpmsg.HasParentSegment(u.EscapedPath()):
		return Connection{}, app.Errorf(`A base URL has no query and no "..": ` +
			`give one such as https://api.example.com/v1.`)
	}
	origin := httpmsg.GetOrigin(u)
	if err := NewGuard(s.host, true).Check(u); err != nil {
		return Connection{}, app.Errorf("Cannot connect to %s: %v.", origin, err)
	}
	c := Connection{Name: name, Writes: Confirm, basePath: strings.TrimRight(u.EscapedPath(), "/")}
	c.BaseURL = origin + c.basePath
	err = pgx.BeginFunc(ctx, s.host.DB, func(tx pgx.Tx) error {
		inserted, err := tx.Exec(ctx, `
			INSERT INTO explorer.connections (name, origin, path, writes) VALUES ($1, $2, $3, $4)
			ON CONFLICT DO NOTHING`, name, origin, c.basePath, c.Writes)
		if err != nil {
			return err
		}
		if inserted.RowsAffected() == 0 {
			return app.Errorf("A connection already has the name %s or the URL %s. "+
				"Change that one, or remove it first.", name, c.BaseURL)
		}
		return s.saveEdit(ctx, tx, caller, "add_connection", &c, edit)
	})
	return c, err
}

// Update applies edit and returns the connection. It returns a user error if name is unknown or edit is invalid.
func (s *Store) Update(ctx context.Context, caller app.Caller, name string, edit Edit) (c Connection, err error) {
	err = pgx.BeginFunc(ctx, s.host.DB, func(tx pgx.Tx) error {
		c, err = s.selectByName(ctx, tx, name, "FOR NO KEY UPDATE")
		if err != nil {
			return err
		}
		return s.saveEdit(ctx, tx, caller, "change_connection", &c, edit)
	})
	return c, err
}

// Remove deletes a connection with its secrets and operations. It returns a user error if name is unknown.
func (s *Store) Remove(ctx context.Context, caller app.Caller, name string) error {
	return pgx.BeginFunc(ctx, s.host.DB, func(tx pgx.Tx) error {
		c, err := s.selectByName(ctx, tx, name, "")
		if err != nil {
			return err
		}
		_, err = tx.Exec(ctx, `DELETE FROM explorer.connections WHERE name = $1`, name)
		if err != nil {
			return err
		}
		return s.host.Audit(ctx, tx, caller, "remove_connection", name, c.BaseURL)
	})
}

// saveEdit applies edit to c, stores the result and audits it as action.
func (s *Store) saveEdit(
	ctx context.Context, tx pgx.Tx, caller app.Caller, action string, c *Connection, edit Edit,
) error {
	err := c.applyEdit(edit, s.host.Key)
	if err != nil {
		return err
	}
	_, err = tx.Exec(ctx, `
		UPDATE explorer.connections SET writes = $2, approvers = $3, users = coalesce($4::text[], '{}'),
			secret_names = coalesce($5::text[], '{}'), secret_values = coalesce($6::bytea[], '{}')
		WHERE name = $1`, c.Name, c.Writes, c.Approvers, c.users, c.SecretNames, c.sealedSecrets)
	if err != nil {
		return err
	}
	details := []string{c.ToListing().String()}
	for _, h := range edit.Secrets {
		details = append(details, "set "+strings.TrimSpace(h.Name))
	}
	if edit.OpenAPI != nil {
		err = s.saveDocument(ctx, tx, c.Name, edit.OpenAPI)
		if err != nil {
			return err
		}
		details = append(details, "new OpenAPI document")
	}
	return s.host.Audit(ctx, tx, caller, action, c.Name, strings.Join(details, "; "))
}
