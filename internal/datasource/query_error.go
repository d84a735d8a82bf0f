package datasource

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/porthole-mcp/porthole/internal/textutil"
	"github.com/porthole-mcp/porthole/internal/usererr"
)

// explainError converts an error in q to a [usererr.Error] with its position and a hint, and returns
// any other error unchanged. prefix is the text that was sent between q's padding and its SQL.
func (q Query) explainError(err error, prefix string) error {
	if _, ok := errors.AsType[*pgproto3.ExceededMaxBodyLenErr](err); ok {
		return usererr.Errorf("A row of the result is over %d MiB. "+
			"Select fewer columns, or shorten them with left(column, 1000).", maxRowBytes>>20)
	}
	pgErr, ok := asStatementError(err)
	if !ok {
		return err
	}
	const maxChars = 1000
	message := strings.Replace(pgErr.Message, "DECLARE CURSOR", "a query", 1)
	lines := []string{"Postgres: " + textutil.Truncate(message, maxChars)}
	runes := []rune(q.SQL)
	index := int(pgErr.Position) - len(q.padding+prefix) - 1
	if index >= 0 && index <= len(runes) {
		lines = append(lines, describePosition(runes, index))
	}
	if pgErr.Detail != "" {
		lines = append(lines, "Detail: "+textutil.Truncate(pgErr.Detail, maxChars))
	}
	if hint := getHint(pgErr, q.SQL, prefix == cursorPrefix); hint != "" {
		lines = append(lines, "Hint: "+textutil.Truncate(hint, maxChars))
	}
	return usererr.Errorf("%s", strings.Join(lines, "\n"))
}

// describePosition returns the line and column of sql[index], and the rest of that line.
func describePosition(sql []rune, index int) string {
	linesBefore := strings.Split(string(sql[:index]), "\n")
	column := len([]rune(linesBefore[len(linesBefore)-1])) + 1
	rest, _, _ := strings.Cut(string(sql[index:]), "\n")
	excerpt := cmp.Or(textutil.Truncate(rest, 60), "(the end)")
	return fmt.Sprintf("At line %d, column %d: %s", len(linesBefore), column, excerpt)
}

const quotingHint = `A name with capitals, spaces or signs needs double quotes, as in "Order Date", ` +
	`and text needs single ones.`

var (
	// Postgres suggests a column as "table.column", which is not how SQL writes one.
	columnSuggestion = regexp.MustCompile(`(the column )"([^.]+)\.(.+?)"( or |\.$)`)

	queryStart   = regexp.MustCompile(`(?is)^(\s|\(|--[^\n]*\n|/\*.*?\*/)*(select|with|values|table)\b`)
	writeKeyword = regexp.MustCompile(`(?i)"(insert|update|delete|merge)"`)
)

// getHint returns how to fix sql, or "". isParseError is whether pgErr occurred before execution.
func getHint(pgErr *pgconn.PgError, sql string, isParseError bool) string {
	if pgErr.Hint != "" {
		return columnSuggestion.ReplaceAllStringFunc(pgErr.Hint, func(match string) string {
			parts := columnSuggestion.FindStringSubmatch(match)
			return parts[1] + pgx.Identifier(parts[2:4]).Sanitize() + parts[4]
		})
	}
	switch pgErr.Code {
	case "42601": // syntax_error, which is also how other statements fail
		if !isParseError {
			return ""
		}
		if !queryStart.MatchString(sql) || writeKeyword.MatchString(pgErr.Message) || pgErr.Position == 0 {
			return "Only one read-only query can run: SELECT, WITH, VALUES or TABLE."
		}
		return quotingHint
	case "42703": // undefined_column
		return quotingHint + " describe_data lists a table's columns."
	case "42P01": // undefined_table
		return "describe_data lists the tables."
	}
	return ""
}
