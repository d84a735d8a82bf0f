package datasource

import (
	"context"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/porthole-mcp/porthole/internal/usererr"
)

// The scripts in this file must also work on one line, as `porthole doctor` prints them.

// Grants returns SQL that lets login read the tables of schema, and those that the current role adds later.
func Grants(login, schema string) string {
	return fmt.Sprintf(`GRANT USAGE ON SCHEMA %[2]s TO %[1]s;
GRANT SELECT ON ALL TABLES IN SCHEMA %[2]s TO %[1]s;
ALTER DEFAULT PRIVILEGES IN SCHEMA %[2]s GRANT SELECT ON TABLES TO %[1]s;`,
		pgx.Identifier{login}.Sanitize(), pgx.Identifier{schema}.Sanitize())
}

// pgNetSQL adds pg_net to [privilegesSQL]: the schema of that extension, which sends each row of a table as a request.
const pgNetSQL = `,
pg_net AS (SELECT relnamespace FROM tables WHERE name = 'net.http_request_queue')`

// roleSetupSQL selects the lines of a script that creates a read-only login for the current database.
// Logins belong to the whole cluster, so it is named after the database. Default privileges depend on who creates a
// table, so they name the current owners. The script grants nothing on:
//   - a schema where USAGE would let the new login write.
//   - other owners' tables, if the current login creates roles. It is then the administrator, and could not grant them.
const roleSetupSQL = privilegesSQL + pgNetSQL + `,
login AS (SELECT quote_ident(current_database()::varchar(54) || '_porthole') AS name),
excluded AS (
	TABLE porthole UNION TABLE pg_net UNION
	SELECT relnamespace FROM tables
	WHERE is_public_writable AND NOT has_schema_privilege('public', relnamespace, 'USAGE')),
owners AS (
	SELECT nspname, string_agg(DISTINCT relowner::regrole::text, ', ') AS names FROM tables
	WHERE is_reachable AND relnamespace NOT IN (TABLE excluded)
		AND (pg_has_role(relowner, 'USAGE') OR NOT EXISTS (SELECT FROM roles WHERE rolcreaterole))
	GROUP BY 1 ORDER BY count(*) DESC, 1)
SELECT format(E'CREATE ROLE %s LOGIN PASSWORD ''choose one'';\nGRANT CONNECT ON DATABASE %I TO %1$s;',
	name, current_database()) FROM login
UNION ALL
(SELECT format(E'GRANT USAGE ON SCHEMA %2$I TO %1$s;\nGRANT SELECT ON ALL TABLES IN SCHEMA %2$I TO %1$s;\n'
	'ALTER DEFAULT PRIVILEGES FOR ROLE %3$s IN SCHEMA %2$I GRANT SELECT ON TABLES TO %1$s;', name, nspname, names)
	FROM login, owners LIMIT 10)
UNION ALL
SELECT format('/* Grant likewise on the other %s schemas. */', count(*) - 10) FROM owners HAVING count(*) > 10`

// revocationsSQL selects the lines of a script that revokes the writes granted to PUBLIC: those that a new login
// could reach if $1 is true, and otherwise those that the current one can. For pg_net it revokes the schema, which
// also covers the functions and the queued requests' headers, unless pg_read_all_data would still give USAGE.
const revocationsSQL = privilegesSQL + pgNetSQL + `,
writable AS (
	SELECT *, relnamespace IN (TABLE pg_net)
		AND ($1::bool OR NOT pg_has_role(session_user, 'pg_read_all_data', 'MEMBER')) AS revokes_schema
	FROM tables WHERE is_public_writable
		AND CASE WHEN $1::bool THEN has_schema_privilege('public', relnamespace, 'USAGE') ELSE is_reachable END)
SELECT format(E'/* With pg_net, this login could send HTTP requests. Run this as %s, or else disable pg_net. */\n'
	'REVOKE USAGE ON SCHEMA %I FROM %s;', nspowner::regrole, nspname,
	string_agg(DISTINCT coalesce(nullif(grantee, 0)::regrole::text, 'PUBLIC'), ', '))
FROM schemas, aclexplode(nspacl)
WHERE oid IN (SELECT relnamespace FROM writable WHERE revokes_schema) AND privilege_type = 'USAGE'
	AND (grantee = 0 OR NOT $1::bool AND grantee IN (SELECT oid FROM roles))
GROUP BY nspname, nspowner
UNION ALL
(SELECT format(E'/* Run this as %s. */\nREVOKE INSERT, UPDATE, DELETE, TRUNCATE ON %s FROM PUBLIC;', relowner::regrole,
	CASE WHEN count(*) > 20 THEN format('ALL TABLES IN SCHEMA %I', nspname)
		ELSE string_agg(name, ', ' ORDER BY name) END)
	FROM writable WHERE NOT revokes_schema GROUP BY nspname, relowner ORDER BY nspname, relowner LIMIT 10)`

// explainViolations returns the [usererr.Error] that refuses conn's login, with a solution that its server allows.
func (s *Source) explainViolations(ctx context.Context, conn *pgx.Conn, found violations) error {
	needsNewLogin := found.privilege != ""
	revocations, err := queryLines(ctx, conn, revocationsSQL, needsNewLogin)
	if err != nil {
		return err
	}
	if !needsNewLogin {
		return usererr.Errorf("The source %q is refused, as its login can write %s through a grant to PUBLIC. "+
			"Revoke that, and grant it again only to the roles that need it:\n\n%s",
			s.Name(), found.publicTable, strings.Join(revocations, "\n"))
	}

	reason := fmt.Sprintf("The source %q is refused, as its login %s.", s.Name(), found.privilege)
	service, err := detectManagedService(ctx, conn)
	if err != nil {
		return err
	}
	if service == flyManagedPostgres {
		return usererr.Errorf("%s On %s, use a user with the Reader role (`fly mpg users create --role reader`). "+
			"That role reads every table, so it is refused in Porthole's own database.", reason, service)
	}
	script, err := queryLines(ctx, conn, roleSetupSQL)
	if err != nil {
		return err
	}
	script = append(script, revocations...)
	if service == "" {
		script = append(script, isolationComment, IsolationSQL)
	}
	return usererr.Errorf("%s Give it a login that can only read, "+
		"which an administrator creates in that database with:\n\n%s", reason, strings.Join(script, "\n"))
}

const isolationComment = "/* Optional, and only for a superuser: " +
	"this keeps people who share the login from seeing and " +
	"ending each other's queries. Other logins then need the two roles named here. */"

// queryLines returns the one text column of a query.
func queryLines(ctx context.Context, conn *pgx.Conn, sql string, args ...any) ([]string, error) {
	rows, _ := conn.Query(ctx, sql, args...)
	return pgx.CollectRows(rows, pgx.RowTo[string])
}
