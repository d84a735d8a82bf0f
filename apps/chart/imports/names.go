package imports

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/porthole-mcp/porthole/internal/app"
)

const (
	maxNameBytes = 63 // Postgres silently truncates longer identifiers
	fallbackName = "imported"
)

// codeNameTaken is the error code for a table name that is in use.
const codeNameTaken = "name_taken"

// normalizeTableName returns name in lower case, with underscores between its words.
func normalizeTableName(name string) string {
	words := strings.FieldsFunc(strings.ToLower(norm.NFC.String(name)), func(r rune) bool {
		return r != '_' && !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark)
	})
	name = strings.Join(words, "_")
	if strings.HasPrefix(name, "pg_") { // pg_catalog comes first in the search path
		return "data_" + name
	}
	return name
}

// parseTableName normalizes a name from the user. It returns an error if the result is empty or too long.
func parseTableName(input string) (string, error) {
	name := normalizeTableName(input)
	switch {
	case name == "":
		return "", app.Errorf("The name %q has no letter or digit.", input)
	case len(name) > maxNameBytes:
		return "", app.Errorf("The name %q takes %d bytes, and Postgres allows %d. Choose a shorter one.",
			name, len(name), maxNameBytes)
	}
	return name, nil
}

// deriveTableName returns a table name for fileName that needs no quotes in SQL.
func deriveTableName(ctx context.Context, db store, fileName string) (string, error) {
	name := cmp.Or(normalizeTableName(strings.TrimSuffix(fileName, path.Ext(fileName))), fallbackName)
	isKeyword, err := db.isKeyword(ctx, name)
	if err != nil {
		return "", err
	}
	first, _ := utf8.DecodeRuneInString(name)
	if isKeyword || unicode.IsDigit(first) {
		name = "data_" + name
	}
	if len(name) > maxNameBytes {
		name = strings.TrimRight(strings.ToValidUTF8(name[:maxNameBytes], ""), "_")
	}
	return name, nil
}

// checkNameAvailable returns the version of the table that an import called name would replace, or "".
// It returns a codeNameTaken error if the name is in use, unless replace is set and c may replace that table.
// replaceHint tells the user how to set replace.
func checkNameAvailable(
	ctx context.Context, db store, c app.Caller, name string, replace bool, replaceHint string,
) (string, error) {
	table, err := db.findTable(ctx, c, name)
	if table == nil {
		return "", err
	}
	solution := "Choose another name."
	switch {
	case table.CanReplace && replace:
		return table.version, nil
	case table.CanReplace:
		solution = "Choose another name, or " + replaceHint + "."
	case table.Imported:
		solution = "Only its importer or an admin can replace it. " + solution
	}
	message := fmt.Sprintf("There is already a table %q. %s %s", name, table.describeOrigin(), solution)
	return "", &app.Error{Code: codeNameTaken, Message: message}
}
