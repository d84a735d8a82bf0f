package datasource

import (
	"cmp"
	"context"
	_ "embed" // the SQL
	"fmt"
	"strings"

	"github.com/porthole-mcp/porthole/internal/textutil"
)

// Each row of a catalog query has the name of a section of the description, and one line of that section.
var (
	//go:embed catalog/readable.sql
	readableSQL string
	//go:embed catalog/list.sql
	listSQL string
	//go:embed catalog/table.sql
	tableSQL string
)

// ListTables describes, in about maxBytes, the readable tables that match any word
// of search. It returns "" if there are none.
func (s *Source) ListTables(ctx context.Context, userID int64, search string, maxBytes int) (string, error) {
	return s.queryCatalog(ctx, userID, listSQL, map[string]sectionLimit{"table": {maxBytes: maxBytes}}, search)
}

// DescribeTable returns a table's keys, and the columns that match any word of search.
// It returns the choices if several tables have the name, and "" if none has.
func (s *Source) DescribeTable(ctx context.Context, userID int64, name, search string) (string, error) {
	limits := map[string]sectionLimit{
		"table":     {maxLineChars: 6000}, // an imported table's comment has the import's notes
		"column":    {maxBytes: 12_000},
		"key":       {maxBytes: 3000},
		"reference": {maxBytes: 1500},
		"choice":    {maxBytes: 1500},
	}
	return s.queryCatalog(ctx, userID, tableSQL, limits, search, name)
}

// A sectionLimit bounds the text of one section of a description.
type sectionLimit struct {
	maxBytes     int // the line that exceeds it is the last
	maxLineChars int // 0 means defaultMaxLineChars
}

const defaultMaxLineChars = 800

// queryCatalog returns the lines that sql selects. A section past its limit ends with the count of omitted lines.
func (s *Source) queryCatalog(
	ctx context.Context, userID int64, sql string, limits map[string]sectionLimit, args ...string,
) (string, error) {
	var out strings.Builder
	query := Query{UserID: userID, SQL: readableSQL + sql, Args: args, SkipTypes: true, disableJIT: true}
	err := s.Read(ctx, query, func(rows *Rows) {
		for hasRow := rows.Next(); hasRow; {
			section := string(rows.Values()[0])
			start := out.Len()
			omittedCount := 0
			if section == "choice" {
				out.WriteString("Several tables have that name. Give one of:\n")
			}
			for ; hasRow && string(rows.Values()[0]) == section; hasRow = rows.Next() {
				if out.Len()-start > limits[section].maxBytes {
					omittedCount++
					continue
				}
				line := lineBreakReplacer.Replace(string(rows.Values()[1]))
				maxChars := cmp.Or(limits[section].maxLineChars, defaultMaxLineChars)
				out.WriteString(textutil.Truncate(line, maxChars) + "\n")
			}
			if omittedCount > 0 {
				fmt.Fprintf(&out, "[Cut: %s left out.]\n", textutil.Pluralize(omittedCount, "more "+section))
			}
		}
	})
	return out.String(), err
}

// lineBreakReplacer removes the line breaks with which a comment could imitate another entry.
var lineBreakReplacer = strings.NewReplacer("\r\n", " ", "\n", " ", "\r", " ")
