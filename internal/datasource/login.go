package datasource

import (
	"context"

	"github.com/jackc/pgx/v5"
)

// privilegesSQL starts each query about the login's privileges. It defines:
//   - roles: every role that the login may become, since a SELECT can switch to it.
//   - tables: the database's tables. One is_reachable if one of roles has USAGE on its schema. Without that, a grant
//     on the table has no effect, as with pg_cron's grant of DELETE to PUBLIC.
//   - porthole: Porthole's own schemas. In its database, each of them has a table of migrations.
const privilegesSQL = `
WITH roles AS MATERIALIZED (SELECT * FROM pg_roles WHERE pg_has_role(session_user, oid, 'MEMBER')),
schemas AS MATERIALIZED (
	SELECT n.oid, nspname, nspowner, nspacl,
		EXISTS (SELECT FROM roles r WHERE has_schema_privilege(r.oid, n.oid, 'USAGE')) AS is_reachable
	FROM pg_namespace n WHERE nspname NOT IN ('pg_catalog', 'information_schema')),
tables AS (
	SELECT c.oid, relname, relowner, relnamespace, nspname, is_reachable, format('%I.%I', nspname, relname) AS name,
		has_table_privilege('public', c.oid, 'DELETE, TRUNCATE')
			OR has_any_column_privilege('public', c.oid, 'INSERT, UPDATE') AS is_public_writable
	FROM pg_class c JOIN schemas n ON n.oid = relnamespace
	WHERE relkind IN ('r', 'p', 'v', 'm', 'f') AND relpersistence <> 't'),
porthole AS (
	SELECT relnamespace FROM tables
	WHERE relname = 'migrations' AND EXISTS (SELECT FROM tables WHERE name = 'core.audit'))`

// violationsSQL selects the fields of [violations].
const violationsSQL = privilegesSQL + `
SELECT coalesce(
	(SELECT 'is a superuser' FROM roles WHERE rolsuper LIMIT 1),
	(SELECT 'can create roles or replicate' FROM roles WHERE rolcreaterole OR rolreplication LIMIT 1),
	(SELECT 'can signal other sessions' FROM roles WHERE rolname = 'pg_signal_backend'),
	(SELECT 'can reach the server''s files' FROM roles
		WHERE rolname IN ('pg_read_server_files', 'pg_write_server_files', 'pg_execute_server_program') LIMIT 1),
	(SELECT 'owns or can write ' || name FROM tables t, roles r
		WHERE t.relowner = r.oid OR is_reachable AND NOT is_public_writable AND (
			has_table_privilege(r.oid, t.oid, 'DELETE, TRUNCATE')
			OR has_any_column_privilege(r.oid, t.oid, 'INSERT, UPDATE')) LIMIT 1),
	(SELECT 'can read Porthole''s own ' || name FROM tables t JOIN porthole USING (relnamespace), roles r
		WHERE has_any_column_privilege(r.oid, t.oid, 'SELECT') LIMIT 1),
	''),
	(SELECT coalesce(min(name), '') FROM tables WHERE is_reachable AND is_public_writable)`

// violations are the reasons why a login is not read-only. The zero value means that it is.
type violations struct {
	privilege   string // one that another login would not have, as a predicate: "is a superuser"
	publicTable string // a table that the login can write through a grant to PUBLIC
}

// checkReadOnlyRole returns a [usererr.Error] with a solution if conn's login can do more than read.
func (s *Source) checkReadOnlyRole(ctx context.Context, conn *pgx.Conn) error {
	// PgBouncer accepts a login even while the server behind it is down.
	ctx, cancel := context.WithTimeout(ctx, 2*s.getConnectTimeout())
	defer cancel()
	var found violations
	err := conn.QueryRow(ctx, violationsSQL).Scan(&found.privilege, &found.publicTable)
	if err != nil {
		return err
	}
	if found != (violations{}) {
		return s.explainViolations(ctx, conn, found)
	}
	s.isUnreachable.Store(false) // acquireConn may have timed out before this connection was ready
	return s.setQueryPadding(ctx, conn)
}
