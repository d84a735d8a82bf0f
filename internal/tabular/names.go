package tabular

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/porthole-mcp/porthole/internal/tabular/cell"
	"github.com/porthole-mcp/porthole/internal/textutil"
	"github.com/porthole-mcp/porthole/internal/usererr"
)

// maxNameBytes is the maximum length of a Postgres identifier.
const maxNameBytes = 63

// systemColumns are the column names that Postgres reserves.
var systemColumns = []string{"tableoid", "xmin", "cmin", "xmax", "cmax", "ctid"}

// normalizeName returns name on one line, with single spaces.
func normalizeName(name string) string {
	return strings.Join(strings.FieldsFunc(cell.Clean(name), func(r rune) bool {
		return unicode.IsSpace(r) || unicode.IsControl(r)
	}), " ")
}

// truncateName returns name and suffix, with name truncated so that both fit maxNameBytes.
func truncateName(name, suffix string) string {
	return strings.TrimSpace(strings.ToValidUTF8(name[:min(len(name), maxNameBytes-len(suffix))], "")) + suffix
}

// makeColumnKeys returns a unique, valid Postgres identifier for each name. A blank name becomes column_3,
// and a duplicate price_2.
func makeColumnKeys(names []string) []string {
	taken := map[string]bool{}
	for _, name := range systemColumns {
		taken[name] = true
	}
	keys := make([]string, len(names))
	// Valid names are assigned first, so that a generated name never displaces one.
	for i, name := range names {
		if key := truncateName(normalizeName(name), ""); key != "" && !taken[key] {
			keys[i], taken[key] = key, true
		}
	}
	for i, name := range names {
		name = cmp.Or(normalizeName(name), "column_"+strconv.Itoa(i+1))
		for key, n := truncateName(name, ""), 2; keys[i] == ""; key, n = truncateName(name, "_"+strconv.Itoa(n)), n+1 {
			if !taken[key] {
				keys[i], taken[key] = key, true
			}
		}
	}
	return keys
}

// mergeColumnOptions returns Options.Columns by [Column.Key], with later entries overriding earlier ones.
// It returns an error for an unknown column.
func (p *Plan) optionsByKey() (map[string]ColumnOptions, error) {
	optionsByKey := map[string]ColumnOptions{}
	for _, c := range p.options.Columns {
		name := truncateName(normalizeName(c.Column), "")
		index := slices.IndexFunc(p.Columns, func(column Column) bool { return column.Key == name })
		if index < 0 {
			index = slices.IndexFunc(p.Columns, func(column Column) bool {
				return strings.EqualFold(column.Key, name)
			})
		}
		if index < 0 {
			var all []string
			for _, column := range p.Columns {
				all = append(all, column.Key)
			}
			return nil, usererr.Errorf("The file has no column %q. It has %s.",
				c.Column, textutil.Truncate(strings.Join(all, ", "), 500))
		}
		key := p.Columns[index].Key
		previous := optionsByKey[key]
		optionsByKey[key] = ColumnOptions{key, cmp.Or(normalizeName(c.Name), previous.Name),
			cmp.Or(c.Type, previous.Type),
			cmp.Or(c.Decimal, previous.Decimal), cmp.Or(c.DateOrder, previous.DateOrder),
			cmp.Or(c.Invalid, previous.Invalid)}
	}
	return optionsByKey, nil
}

// checkNames returns an error if a column name is too long, reserved or duplicated.
func (p *Plan) checkNames() error {
	seen := map[string]bool{}
	for _, c := range p.Columns {
		switch {
		case len(c.Name) > maxNameBytes:
			return usererr.Errorf("The name %q is longer than the %d bytes that Postgres allows.",
				c.Name, maxNameBytes)
		case slices.Contains(systemColumns, c.Name):
			return usererr.Errorf("Postgres keeps the column name %q for itself.", c.Name)
		case seen[c.Name]:
			return usererr.Errorf("Two columns would be named %q.", c.Name)
		}
		seen[c.Name] = true
	}
	return nil
}
