package plot

import (
	"cmp"
	"regexp"
	"slices"

	"github.com/porthole-mcp/porthole/internal/table"
	"github.com/porthole-mcp/porthole/internal/usererr"
)

// Complete fills in what s omits. If s is empty and the result makes no accurate chart, the type is [Table].
func (p *Profile) Complete(s Spec) (Spec, error) {
	s = s.resolveNames(p.head.Columns)
	if err := p.validate(s); err != nil {
		return s, err
	}
	isEmpty := s.Type == "" && s.X == "" && len(s.Y) == 0 && s.Series == "" && s.Size == "" && s.Aggregate == ""
	measures := p.listUnused(s, measureRole)
	hasOnlyMeasures := len(p.listUnused(s, labelRole, idRole, periodRole)) == 0
	rowCount := p.head.RowCount
	switch {
	case rowCount == 0:
		return Spec{Type: Table}, nil
	case s.Type == Table:
		return p.completeTable(), nil
	case s.Type == Figure, isEmpty && rowCount == 1 && hasOnlyMeasures && len(measures) <= 4 && !s.FillZero:
		s.Type = Figure
		return p.completeWithoutX(s)
	case isEmpty && rowCount == 1 && !s.FillZero:
		return Spec{Type: Table}, nil
	case rowCount == 1 && s.X == "" && s.Series == "" && (s.Type.isBar() && hasOnlyMeasures || s.Type == Pie):
		return p.completeWithoutX(s)
	case s.Type == Histogram, isEmpty && len(p.columns) == 1 && hasOnlyMeasures && rowCount >= 20 && !s.FillZero:
		x := cmp.Or(slices.Concat([]string{s.X}, s.Y, measures)...)
		if x == "" {
			return s, usererr.Errorf("A histogram needs a numeric column for x. %s", describeColumns(p.head.Columns))
		}
		return Spec{Type: Histogram, X: x}, nil
	case s.Size != "":
		s.Type = Scatter
	}
	completed, err := p.completeWithX(s)
	if err != nil && s.Type == "" && s.Aggregate == "" && !s.FillZero {
		s.Type = Scatter // the only type that can draw several rows at one x
		scatter, err := p.completeWithX(s)
		if err == nil && p.isInformative(scatter, isEmpty) {
			return scatter, nil
		}
	}
	if err != nil && isEmpty && !s.FillZero {
		return Spec{Type: Table}, nil
	}
	return completed, err
}

// isInformative reports whether a scatter plot is worth drawing in place of a type that failed. If the caller
// chose no column either, one of two numbers from dated records, such as orders, is not.
func (p *Profile) isInformative(scatter Spec, isAutomatic bool) bool {
	x := p.getColumn(scatter.X)
	if !isAutomatic {
		return x.role != labelRole
	}
	hasDates := slices.ContainsFunc(p.columns, func(c profiledColumn) bool { return c.Kind.IsTemporal() })
	return x.Kind.IsTemporal() || x.role == measureRole && !hasDates
}

// completeTable keeps the columns of the line or bars that the result would make, so that the user can switch to them.
func (p *Profile) completeTable() Spec {
	s, _ := p.Complete(Spec{})
	if s.Type != Line && s.Type != Bar {
		s = Spec{}
	}
	s.Type = Table
	return s
}

// completeWithoutX completes a figure, or a chart of one row whose categories are its measures.
func (p *Profile) completeWithoutX(s Spec) (Spec, error) {
	if len(s.Y) == 0 && s.Aggregate != Count {
		s.Y = p.listUnused(s, measureRole)
		s.Y = s.Y[:min(len(s.Y), maxSeries)]
	}
	switch {
	case len(s.Y) == 0 && s.Aggregate != Count:
		return s, usererr.Errorf("A %s needs a numeric column for y. %s", s.Type, describeColumns(p.head.Columns))
	case p.head.RowCount > 1 && s.Aggregate == "":
		return s, usererr.Errorf("A figure shows one row, and the result has more. Give aggregate, " +
			"or aggregate in the SQL.")
	case s.Type == Pie && len(s.Y) == 1 && len(p.listUnused(s, labelRole, idRole, periodRole)) > 0:
		return p.completeWithX(s)
	case s.Grain != "" || s.FillZero:
		return s, usererr.Errorf("grain and fill_zero need a column of periods for x, and this %s has no x.", s.Type)
	}
	return s, nil
}

func (p *Profile) completeWithX(s Spec) (Spec, error) {
	if s.X == "" {
		s.X = p.pickX(s)
	}
	needsMeasure := len(s.Y) == 0 && s.Aggregate != Count
	measures := p.listUnused(s, measureRole)
	if s.X == "" || needsMeasure && len(measures) == 0 {
		return s, usererr.Errorf("A chart needs a column for x and a numeric one for y. %s "+
			"Cast text to numeric, or use the type table to show the rows as they are.",
			describeColumns(p.head.Columns))
	}
	x := p.getColumn(s.X)
	if s.Type == "" {
		s.Type = p.pickType(s, x)
	}
	if s.Series == "" && len(s.Y) <= 1 {
		s.Series = p.pickSeries(s, x)
	}
	if needsMeasure {
		s.Y = p.pickMeasures(s, measures)
	}
	if s.Grain == "" && s.Aggregate != "" && x.Kind.IsTemporal() && p.hasTimeOfDay(x) {
		s.Grain = Day
	}
	switch {
	case s.Grain != "" && !slices.Contains(p.ListGrains(s), s.Grain):
		return s, usererr.Errorf("grain cannot be %s, as x is %s. %s", s.Grain, s.X, describeColumns(p.head.Columns))
	case s.Type == Heatmap && s.Series == "":
		return s, usererr.Errorf("A heatmap needs series, the column for its rows. %s", describeColumns(p.head.Columns))
	case s.Type == Pie && len(s.Y) > 1:
		return s, usererr.Errorf("A pie by %s shows one y, and y has %d columns. Keep one, or use bar.", s.X, len(s.Y))
	case s.Type == Pie && s.Aggregate == "" && p.head.RowCount > maxSeries && p.isAverage(s.Y[0]):
		return s, usererr.Errorf("A pie adds up its smallest slices, and values of %s do not add up. Use bar.", s.Y[0])
	case s.FillZero && s.Series == "" && (x.role == labelRole || x.role == idRole):
		return s, usererr.Errorf("fill_zero needs periods or numbers for x, or a series, and x is %s. Drop fill_zero.",
			s.X)
	case s.Type != Scatter && s.Aggregate == "":
		if label, found := p.findDuplicateX(x, p.getColumn(s.Series)); found {
			return s, s.newDuplicateXError(label, p.head.Columns)
		}
	}
	return s, nil
}

var isAverageName = regexp.MustCompile(`(?i)(^|[_ ])(avg|average|mean|median)([_ ]|$)`).MatchString

// isAverage reports whether a measure's name, or a query that computes nothing else, says that it is an average.
func (p *Profile) isAverage(name string) bool {
	return isAverageName(name) || slices.Equal(p.query.aggregates, []string{"avg"})
}

func (s Spec) newDuplicateXError(label string, columns []table.Column) error {
	solution := "Give aggregate or series, GROUP BY in the SQL, or use scatter."
	if s.Type == Pie {
		solution = "Give aggregate, or GROUP BY in the SQL."
	}
	return usererr.Errorf("Several rows have %s = %s, and a %s chart has room for one. %s %s",
		s.X, label, s.Type, solution, describeColumns(columns))
}

// listUnused returns the names of the columns that have one of roles and that s does not use.
func (p *Profile) listUnused(s Spec, roles ...role) (names []string) {
	for _, c := range p.columns {
		if slices.Contains(roles, c.role) && !s.usesColumn(c.Name) {
			names = append(names, c.Name)
		}
	}
	return names
}
