package datasource

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/porthole-mcp/porthole/internal/diagnostic"
)

// IsolationSQL is a script for a superuser. It prevents users who share a login from seeing and ending each other's
// queries. It affects only the current database, and grants the functions to Postgres's predefined roles.
const IsolationSQL = `REVOKE EXECUTE ON FUNCTION pg_cancel_backend, pg_terminate_backend, ` +
	`pg_stat_get_activity, pg_stat_get_backend_activity FROM PUBLIC;
GRANT EXECUTE ON FUNCTION pg_cancel_backend, pg_terminate_backend TO pg_signal_backend;
GRANT EXECUTE ON FUNCTION pg_stat_get_activity, pg_stat_get_backend_activity TO pg_read_all_stats;`

// sessionAccess is what the sessions of one login can do to each other.
type sessionAccess struct {
	login             string
	functions         string // those that [IsolationSQL] revokes and the login can still call
	visibleQueryBytes int    // how much of a running query those functions return
}

// readSessionAccess reads the effective privileges of conn's login. That [IsolationSQL] was
// run proves nothing, since a REVOKE by anyone but a superuser only warns.
func readSessionAccess(ctx context.Context, conn *pgx.Conn) (access sessionAccess, err error) {
	err = conn.QueryRow(ctx, `
		SELECT session_user, coalesce(string_agg(DISTINCT proname, ', '), ''),
			CASE WHEN bool_or(proname LIKE '%activity')
				THEN pg_size_bytes(current_setting('track_activity_query_size')) ELSE 0 END
		FROM pg_proc
		WHERE pronamespace = 'pg_catalog'::regnamespace AND has_function_privilege(oid, 'EXECUTE') AND proname IN (
			'pg_cancel_backend', 'pg_terminate_backend', 'pg_stat_get_activity', 'pg_stat_get_backend_activity')`).
		Scan(&access.login, &access.functions, &access.visibleQueryBytes)
	return access, err
}

// setQueryPadding hides users' queries from each other where [IsolationSQL] has not been run, as on most managed
// services. Postgres shows only the start of a running query, so each is prefixed with a comment of that length.
func (s *Source) setQueryPadding(ctx context.Context, conn *pgx.Conn) error {
	if !s.options.IsTeamMode {
		return nil
	}
	access, err := readSessionAccess(ctx, conn)
	if err != nil {
		return err
	}
	if access.visibleQueryBytes > 0 {
		const comment = "/* hidden by Porthole, as people share this login */"
		conn.PgConn().CustomData()[paddingKey] = fmt.Sprintf("%-*s", access.visibleQueryBytes, comment)
	}
	return nil
}

const paddingKey = "padding"

func getQueryPadding(conn *pgx.Conn) string {
	padding, _ := conn.PgConn().CustomData()[paddingKey].(string)
	return padding
}

// Check connects as a query would, and reports on the login's privileges.
func (s *Source) Check(ctx context.Context) diagnostic.Finding {
	subject := "source " + s.Name()
	conn, err := s.acquireConn(ctx)
	if err != nil {
		return diagnostic.Fail.NewFinding(subject, "%v", err)
	}
	defer conn.Release()
	access, err := readSessionAccess(ctx, conn.Conn())
	if err != nil {
		return diagnostic.Fail.NewFinding(subject, "cannot read the login's privileges: %v", err)
	}
	if !s.options.IsTeamMode || access.functions == "" {
		return diagnostic.Pass.NewFinding(subject, "the login %s can only read", access.login)
	}
	service, err := detectManagedService(ctx, conn)
	if err != nil {
		return diagnostic.Fail.NewFinding(subject, "cannot read the server's roles: %v", err)
	}
	problem := fmt.Sprintf("people share the login %s, and with %s can watch or end each other's sessions, "+
		"though Porthole hides their SQL", access.login, access.functions)
	if service != "" {
		return diagnostic.Warn.NewFinding(subject, "%s. %s does not let you revoke those functions. The source works",
			problem, service)
	}
	return diagnostic.Warn.NewFinding(subject, "%s. The source works. If you have a superuser, run in its database: %s",
		problem, IsolationSQL)
}
