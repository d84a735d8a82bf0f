package imports

import (
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"
	"mvdan.cc/sh/v3/syntax"

	"github.com/porthole-mcp/porthole/internal/app"
	"github.com/porthole-mcp/porthole/internal/tabular"
)

// importFlags are the flags of `porthole import`. The option flags are parsed directly into options.
type importFlags struct {
	name    string
	replace bool
	options tabular.Options
	errs    []error // one for each invalid value, so that all are reported together
}

func (f *importFlags) register(set *pflag.FlagSet) {
	set.StringVar(&f.name, "name", "", "the table's `NAME` (default: after the file)")
	set.BoolVar(&f.replace, "replace", false, "replace an imported table of that name")

	o := &f.options
	set.StringVar(&o.Sheet, "sheet", "", "the `NAME` of a workbook's sheet")
	set.StringVar(&o.Encoding, "encoding", "",
		"the `NAME` of the encoding, such as windows-1252, for text that is not Unicode")
	set.StringVar(&o.Separator, "separator", "", "the `CHARACTER` between values, or tab")
	set.Func("header-row", "the `LINE` that names the columns, or 0 for none", func(value string) error {
		line, err := strconv.Atoi(value)
		o.HeaderRow = &line
		return err
	})
	set.IntVar(&o.FirstRow, "first-row", 0, "the first `LINE` of data")
	set.IntVar(&o.LastRow, "last-row", 0, "the last `LINE` of data")

	add := func(name, usage string, parse func(value string) error) {
		set.Func(name, usage, func(value string) error {
			if err := parse(value); err != nil {
				f.errs = append(f.errs, app.Errorf("--%s %v", name, err))
			}
			return nil
		})
	}
	add("subtotals", "the `ANSWER` for rows that are the sum of other rows: omit or keep", parseEnum(&o.Subtotals))
	add("hidden", "the `ANSWER` for a sheet's hidden rows and columns: omit or keep", parseEnum(&o.Hidden))
	add("merged", "the `ANSWER` for merged numbers that may be labels: once or repeat", parseEnum(&o.Merged))
	add("footer", "the `ANSWER` for last rows that may be totals or notes: omit or keep", parseEnum(&o.Footer))

	type column = tabular.ColumnOptions
	add("decimal", "`[COLUMN=]MARK` before a fraction: point or comma",
		f.parsePerColumn(parseEnum(&o.Decimal), func(c *column) valueParser { return parseEnum(&c.Decimal) }))
	add("date-order", "`[COLUMN=]ORDER` of dates: dmy, mdy or ymd",
		f.parsePerColumn(parseEnum(&o.DateOrder), func(c *column) valueParser { return parseEnum(&c.DateOrder) }))
	add("type", "`COLUMN=TYPE`: integer, decimal, boolean, date, timestamp, json or text",
		f.parsePerColumn(nil, func(c *column) valueParser { return parseEnum(&c.Type) }))
	add("invalid", "`COLUMN=POLICY` for values not of its --type: null or text",
		f.parsePerColumn(nil, func(c *column) valueParser { return parseEnum(&c.Invalid) }))
	add("rename", "`COLUMN=NAME` to rename a column",
		f.parsePerColumn(nil, func(c *column) valueParser { return parseString(&c.Name) }))
}

// A valueParser parses a flag's value into an option. Its error completes a sentence that begins with the flag.
type valueParser = func(value string) error

func parseString(target *string) valueParser {
	return func(value string) error {
		*target = value
		return nil
	}
}

type enum interface {
	~string
	Values() []string
}

// parseEnum returns a parser that accepts the values of Enum in any case. An empty value unsets target.
func parseEnum[Enum enum](target *Enum) valueParser {
	return func(value string) error {
		*target = Enum(strings.ToLower(value))
		choices := (*target).Values()
		if value != "" && !slices.Contains(choices, string(*target)) {
			return app.Errorf("cannot be %q. The choices are %s.", value, strings.Join(choices, ", "))
		}
		return nil
	}
}

// parsePerColumn returns a parser of COLUMN=VALUE. A value without a column goes to parseDefault, and is an
// error if that is nil.
func (f *importFlags) parsePerColumn(
	parseDefault valueParser, newParser func(*tabular.ColumnOptions) valueParser,
) valueParser {
	return func(text string) error {
		column, value, hasColumn := strings.CutLast(text, "=") // a column's name may contain "="
		switch {
		case !hasColumn && text != "" && parseDefault != nil:
			return parseDefault(text)
		case column == "" || value == "":
			return app.Errorf("takes COLUMN=VALUE, and got %q.", text)
		}
		return newParser(f.findOrAddColumn(column))(value)
	}
}

func (f *importFlags) findOrAddColumn(name string) *tabular.ColumnOptions {
	index := slices.IndexFunc(f.options.Columns, func(c tabular.ColumnOptions) bool { return c.Column == name })
	if index < 0 {
		index = len(f.options.Columns)
		f.options.Columns = append(f.options.Columns, tabular.ColumnOptions{Column: name})
	}
	return &f.options.Columns[index]
}

// formatFlag returns the flag that answers q with value, quoted for a shell.
func formatFlag(q tabular.Question, value string) string {
	if q.Column != "" {
		value = q.Column + "=" + value
	}
	if quoted, err := syntax.Quote(value, syntax.LangBash); err == nil {
		value = quoted
	}
	return "--" + strings.ReplaceAll(q.Argument, "_", "-") + " " + value
}
