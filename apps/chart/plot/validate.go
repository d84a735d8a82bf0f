package plot

import (
	"fmt"
	"slices"
	"strings"

	"github.com/porthole-mcp/porthole/internal/table"
	"github.com/porthole-mcp/porthole/internal/usererr"
)

// CheckColumn returns an error that lists the columns, unless name is empty or one of them.
func CheckColumn(columns []table.Column, argument, name string) error {
	if name == "" || table.FindColumn(columns, name) >= 0 {
		return nil
	}
	return usererr.Errorf("%s cannot be %.100q, which is not in the result. %s", argument, name,
		describeColumns(columns))
}

func describeColumns(columns []table.Column) string {
	var list []string
	for _, c := range columns {
		list = append(list, fmt.Sprintf("%s (%s)", c.Name, c.Kind))
	}
	return "The columns are " + strings.Join(list, ", ") + "."
}

// resolveNames replaces each name in s with that of its column. A caller may
// write a name as in its SQL: in quotes, or with capitals that Postgres dropped.
func (s Spec) resolveNames(columns []table.Column) Spec {
	resolve := func(name string) string {
		unquoted := strings.ReplaceAll(strings.TrimSuffix(strings.TrimPrefix(name, `"`), `"`), `""`, `"`)
		for _, spelling := range []string{name, unquoted, strings.ToLower(name)} {
			if table.FindColumn(columns, spelling) >= 0 {
				return spelling
			}
		}
		return name
	}
	s.X, s.Series, s.Size, s.Y = resolve(s.X), resolve(s.Series), resolve(s.Size), slices.Clone(s.Y)
	for i, name := range s.Y {
		s.Y[i] = resolve(name)
	}
	return s
}

// validate returns an error for arguments that conflict with each other or with the result.
func (p *Profile) validate(s Spec) error {
	isGiven := map[string]bool{
		"x": s.X != "", "y": len(s.Y) > 0, "series": s.Series != "", "size": s.Size != "",
		"aggregate": s.Aggregate != "", "grain": s.Grain != "", "fill_zero": s.FillZero,
	}
	unused := slices.Clone(s.Type.getDefinition().unusedArguments)
	unused = slices.DeleteFunc(unused, func(name string) bool { return !isGiven[name] })
	if len(unused) > 0 {
		return usererr.Errorf("The type %s does not use %s. Drop what it does not use, or choose another type.",
			s.Type, strings.Join(unused, " or "))
	}
	if err := p.validateColumns(s); err != nil {
		return err
	}
	switch {
	case s.Series != "" && len(s.Y) > 1:
		return usererr.Errorf("series splits one y column, and y has %d. Drop series, or keep one of %s.",
			len(s.Y), strings.Join(s.Y, ", "))
	case s.Grain != "" && s.Aggregate == "":
		return usererr.Errorf("grain combines rows, so it needs an aggregate: %s.",
			strings.Join(s.Aggregate.Values(), ", "))
	case s.Size != "" && (s.Aggregate != "" || s.FillZero):
		return usererr.Errorf("size draws rows as they are. Drop aggregate and fill_zero, or GROUP BY in the SQL.")
	case s.Size != "" && s.Type != "" && s.Type != Scatter:
		return usererr.Errorf("size is only for the type scatter.")
	case s.Type.getDefinition().isPartToWhole && s.Aggregate != "" && !s.Aggregate.isAdditive():
		return usererr.Errorf("A %s chart shows parts of a whole, and values of %s do not add up. Use bar.",
			s.Type, s.Aggregate)
	case s.Type == Histogram && (len(s.Y) > 1 || len(s.Y) == 1 && s.X != "" && s.X != s.Y[0]):
		return usererr.Errorf("A histogram counts the values of one column. Give only x, " +
			"or use bar for counts that the SQL made.")
	case s.Type == Heatmap && len(s.Y) > 1:
		return usererr.Errorf("A heatmap shows one y, by x and series.")
	case p.query.hasRollup && p.head.Partial && s.Type != Table:
		return usererr.Errorf("The result is too large to find the total rows of its ROLLUP, CUBE or GROUPING SETS, " +
			"which a chart would count twice. Use a plain GROUP BY, or the type table.")
	}
	return nil
}

func (p *Profile) validateColumns(s Spec) error {
	type use struct {
		argument, name string
		needsQuantity  bool
	}
	uses := []use{{"x", s.X, s.Type == Histogram}, {"series", s.Series, false}, {"size", s.Size, true}}
	for _, name := range s.Y {
		uses = append(uses, use{"y", name, s.Aggregate != Count})
	}
	for _, u := range uses {
		if err := CheckColumn(p.head.Columns, u.argument, u.name); err != nil {
			return err
		}
		if u.needsQuantity && u.name != "" && !p.getColumn(u.name).Kind.IsQuantity() {
			return usererr.Errorf("%s cannot be %q, which is not a number: cast it, or pick another. %s",
				u.argument, u.name, describeColumns(p.head.Columns))
		}
	}
	return nil
}
