package imports

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/porthole-mcp/porthole/internal/app"
	"github.com/porthole-mcp/porthole/internal/identity"
	"github.com/porthole-mcp/porthole/internal/tabular"
)

// selectTables selects the relations of the schema $1 with their import metadata, for the user $2. It starts from
// the catalog, so it reflects tables that were created or dropped by hand.
const selectTables = `
	SELECT relname, coalesce(import, ''), coalesce(email, 'the command line'), coalesce(owner = $2, false) AS mine,
		coalesce(file, ''), coalesce(imported_at, 'epoch'), coalesce(rows, 0), coalesce(bytes, 0)
	FROM pg_class LEFT JOIN chart.tables ON name = relname LEFT JOIN core.people p ON p.id = owner
	WHERE relnamespace = $1::text::regnamespace `

func scanTable(c app.Caller) pgx.RowToFunc[ImportedTable] {
	return func(row pgx.CollectableRow) (t ImportedTable, err error) {
		err = row.Scan(&t.Name, &t.version, &t.By, &t.Mine, &t.File, &t.At, &t.Rows, &t.Bytes)
		if t.version == "" {
			return ImportedTable{Name: t.Name, version: "not imported"}, err
		}
		t.Imported = true
		t.CanReplace = t.Mine || c.Role.Includes(app.Admin)
		t.At = t.At.UTC().Truncate(time.Second)
		return t, err
	}
}

// findTable returns the relation called name, or nil if there is none.
func (s store) findTable(ctx context.Context, c app.Caller, name string) (*ImportedTable, error) {
	rows, _ := s.db.Query(ctx, selectTables+`AND relname = $3::text`, Schema, c.ID, name)
	tables, err := pgx.CollectRows(rows, scanTable(c))
	if len(tables) == 0 {
		return nil, err
	}
	return &tables[0], err
}

// listTables returns the imported tables: c's own first, then the newest.
func (s store) listTables(ctx context.Context, c app.Caller) ([]ImportedTable, error) {
	const query = selectTables + `AND import IS NOT NULL ORDER BY mine DESC, imported_at DESC`
	rows, _ := s.db.Query(ctx, query, Schema, c.ID)
	return pgx.CollectRows(rows, scanTable(c))
}

// findUnusedName returns the first of imported, imported_2, ... that no table and no preview of c's has.
func (s store) findUnusedName(ctx context.Context, c app.Caller) (name string, err error) {
	err = s.db.QueryRow(ctx, `
		WITH RECURSIVE tried (n, name) AS (
			SELECT 1, $1::text
			UNION ALL
			SELECT n + 1, $1 || '_' || n + 1 FROM tried
			WHERE to_regclass($2 || '.' || name) IS NOT NULL
				OR name IN (SELECT name FROM chart.imports WHERE owner = $3 AND state = 'preview'))
		SELECT name FROM tried ORDER BY n DESC LIMIT 1`, fallbackName, Schema, c.ID).Scan(&name)
	return name, err
}

// isKeyword reports whether name is a keyword that SQL must quote.
func (s store) isKeyword(ctx context.Context, name string) (isKeyword bool, err error) {
	err = s.db.QueryRow(ctx, `SELECT EXISTS (SELECT FROM pg_get_keywords() WHERE word = $1 AND catcode <> 'U')`,
		name).Scan(&isKeyword)
	return isKeyword, err
}

// quoteIdentifier returns name, quoted only if SQL requires it.
func (s store) quoteIdentifier(ctx context.Context, name string) (quoted string, err error) {
	err = s.db.QueryRow(ctx, `SELECT quote_ident($1)`, name).Scan(&quoted)
	return quoted, err
}

// describeChangedColumns lists the columns of table that replacement lacks or has in another type category,
// such as text for numbers. It returns "" if there are none.
func (s store) describeChangedColumns(
	ctx context.Context, table string, replacement []tabular.Column,
) (string, error) {
	names, types, _ := toColumnArrays(replacement)
	var description string
	err := s.db.QueryRow(ctx, `
		SELECT coalesce(string_agg(
			quote_ident(attname) || coalesce(' becomes ' || type, ' is missing'), ', ' ORDER BY attnum), '')
		FROM pg_attribute JOIN pg_type old_type ON old_type.oid = atttypid
			LEFT JOIN unnest($2::text[], $3::text[]) c (name, type) ON name = attname
			LEFT JOIN pg_type new_type ON new_type.oid = type::regtype
		WHERE attrelid = to_regclass($1) AND attnum > 0
			AND new_type.typcategory IS DISTINCT FROM old_type.typcategory`,
		qualifyTable(table), names, types).Scan(&description)
	return description, err
}

// createTable creates table with its comments, which describe_data shows. It also disables the statement timeout
// for the rest of the transaction.
func (s store) createTable(ctx context.Context, table string, columns []tabular.Column, comment string) error {
	var definitions []string
	var comments strings.Builder
	fmt.Fprintf(&comments, "COMMENT ON TABLE %s IS %s;", qualifyTable(table), quoteLiteral(comment))
	for _, column := range columns {
		name := pgx.Identifier{column.Name}.Sanitize()
		definitions = append(definitions, name+" "+column.SQL)
		if text := formatColumnComment(column); text != "" {
			fmt.Fprintf(&comments, "COMMENT ON COLUMN %s.%s IS %s;", qualifyTable(table), name, quoteLiteral(text))
		}
	}
	// The table is frozen, analysed and never updated, so autovacuum could only delay its replacement.
	return s.exec(ctx, fmt.Sprintf(
		"SET LOCAL statement_timeout = 0; CREATE TABLE %s (%s) WITH (autovacuum_enabled = off); %s",
		qualifyTable(table), strings.Join(definitions, ", "), &comments))
}

// copyRows streams the output of write into table, which s, a transaction, must have created.
// FREEZE saves the first query a rewrite of every page.
func (s store) copyRows(ctx context.Context, table string, write func(io.Writer) error) (err error) {
	conn := s.db.(pgx.Tx).Conn().PgConn()
	reader, writer := io.Pipe()
	copyResult := make(chan error, 1)
	go func() {
		_, err := conn.CopyFrom(ctx, reader, "COPY "+qualifyTable(table)+" FROM STDIN (FREEZE, ENCODING 'UTF8')")
		reader.CloseWithError(err)
		copyResult <- err
	}()
	defer func() { // also after a panic, as the rollback needs the connection
		writer.CloseWithError(err)
		err = cmp.Or(err, <-copyResult)
	}()
	return write(writer)
}

// analyzeTable gathers table's statistics, from fewer rows the wider it is. Postgres's time per sampled row is
// quadratic in columnCount, and would otherwise exceed that of the import.
func (s store) analyzeTable(ctx context.Context, table string, columnCount int) error {
	const defaultTarget = 100 // a sample of 30,000 rows
	target := min(max(10*defaultTarget/max(columnCount, 1), 1), defaultTarget)
	script := fmt.Sprintf("SET LOCAL default_statistics_target = %d; ANALYZE %s", target, qualifyTable(table))
	return s.exec(ctx, script)
}

func (s store) getTableSize(ctx context.Context, table string) (bytes int64, err error) {
	err = s.db.QueryRow(ctx, `SELECT pg_total_relation_size($1::text::regclass)`, qualifyTable(table)).Scan(&bytes)
	return bytes, err
}

// grantToReaders grants SELECT on table to every role that can read the samples. Default privileges would miss
// a login that another role set up, or that was created during the import.
func (s store) grantToReaders(ctx context.Context, table string) error {
	var readers string
	err := s.db.QueryRow(ctx, `
		SELECT coalesce(string_agg(
			DISTINCT CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END, ', '), '')
		FROM chart.samples JOIN pg_class ON relname = name AND relnamespace = $1::text::regnamespace,
			aclexplode(relacl)
		WHERE privilege_type = 'SELECT' AND grantee <> relowner`, Schema).Scan(&readers)
	if err != nil || readers == "" {
		return err
	}
	return s.exec(ctx, "GRANT SELECT ON "+qualifyTable(table)+" TO "+readers)
}

// saveTableMetadata inserts or replaces the row of chart.tables for j. The command line's tables have no owner.
func (s store) saveTableMetadata(ctx context.Context, j job, bytes int64) error {
	var owner *int64
	if j.caller != identity.Operator {
		owner = &j.caller.ID
	}
	return s.exec(ctx, `
		INSERT INTO chart.tables (name, import, owner, file, rows, bytes) VALUES ($1, $2, $3, $4, $5, $6)
		ON CONFLICT (name) DO UPDATE
		SET (import, owner, file, rows, bytes, imported_at) = ($2, $3, $4, $5, $6, now())`,
		j.table, j.importID, owner, j.fileName, j.plan.Rows, bytes)
}

// renameTable renames the table from. If replace is set, it first drops the table to.
func (s store) renameTable(ctx context.Context, from, to string, replace bool) error {
	script := "ALTER TABLE " + qualifyTable(from) + " RENAME TO " + pgx.Identifier{to}.Sanitize()
	if replace {
		script = "DROP TABLE " + qualifyTable(to) + ";" + script
	}
	return s.exec(ctx, script)
}

// dropTable drops table and deletes its metadata.
func (s store) dropTable(ctx context.Context, table string) error {
	if err := s.exec(ctx, `DELETE FROM chart.tables WHERE name = $1`, table); err != nil {
		return err
	}
	return s.exec(ctx, "DROP TABLE "+qualifyTable(table))
}

func qualifyTable(table string) string { return pgx.Identifier{Schema, table}.Sanitize() }

// quoteLiteral quotes text for COMMENT, which takes no parameters.
func quoteLiteral(text string) string {
	return "E'" + strings.NewReplacer(`\`, `\\`, `'`, `''`).Replace(text) + "'"
}
