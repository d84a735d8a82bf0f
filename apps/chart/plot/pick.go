package plot

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/porthole-mcp/porthole/internal/table"
)

func (p *Profile) pickX(s Spec) string {
	measures := p.listUnused(s, measureRole)
	if s.Type == Scatter && len(measures) > 0 && len(measures)+len(s.Y) > 1 {
		return measures[0]
	}
	// A period that never changes, as after WHERE year = 2005, makes no axis.
	allPeriods := p.listUnused(s, periodRole)
	periods := slices.DeleteFunc(slices.Clone(allPeriods), func(name string) bool {
		return !p.head.Partial && p.countDistinct(p.getColumn(name), 2) == 1
	})
	candidates := slices.Concat(periods, p.listUnused(s, labelRole), p.listUnused(s, idRole))
	if len(measures)+len(s.Y) > 1 || s.Aggregate == Count {
		candidates = append(candidates, measures...)
	}
	return cmp.Or(p.findPeriodWithinYear(periods), p.findRowName(s, periods), cmp.Or(candidates...),
		cmp.Or(allPeriods...))
}

// findPeriodWithinYear returns a column such as month if periods also has a column of years, which becomes the series.
func (p *Profile) findPeriodWithinYear(periods []string) string {
	others := slices.DeleteFunc(slices.Clone(periods), func(name string) bool { return p.getColumn(name).isYear() })
	if len(others) == 0 || len(others) == len(periods) {
		return ""
	}
	return slices.MaxFunc(others, func(a, b string) int { // the finest
		return p.countDistinct(p.getColumn(a), sampleSize) - p.countDistinct(p.getColumn(b), sampleSize)
	})
}

func (c profiledColumn) isYear() bool { return c.format.isDated() && c.format.grain == Year }

// findRowName returns the first label or period that differs in every row, or else an id that does.
// A long list of dated records has none, since its dates make the better axis.
func (p *Profile) findRowName(s Spec, periods []string) string {
	hasDates := slices.ContainsFunc(periods, func(name string) bool { return p.getColumn(name).Kind.IsTemporal() })
	if s.Aggregate != "" || s.Series != "" || s.Type == Heatmap || s.Type == Scatter || p.head.RowCount == 1 {
		return ""
	}
	if hasDates && (p.head.RowCount > maxCategories || s.Type == Line || s.Type == Area) {
		return ""
	}
	names := p.listUnused(s, labelRole, periodRole)
	if len(periods) == 0 && p.query.isGrouped && p.head.RowCount <= maxBars {
		names = append(names, p.listUnused(s, idRole)...)
	}
	for _, name := range names {
		if _, found := p.findDuplicateX(p.getColumn(name), missingColumn); !found {
			return name
		}
	}
	return ""
}

func (p *Profile) pickType(s Spec, x profiledColumn) ChartType {
	hasFewRows := p.head.RowCount <= maxBars && s.Aggregate == ""
	isInteger := func(value []byte) bool {
		number, ok := x.parsePosition(value)
		return ok && number == math.Trunc(number)
	}
	switch {
	case x.role == labelRole || x.role == idRole:
		return Bar
	case p.findYearSeries(s, x) != "":
		return Line
	case x.role == periodRole && !x.isTimeline() && hasFewRows &&
		p.countDistinct(x, p.head.RowCount) == p.head.RowCount:
		return Bar
	case x.format.isOrdinal() && s.Aggregate != "" && s.Series == "" && p.countDistinct(x, maxBars+1) <= maxBars:
		return Bar
	case x.role == periodRole && hasFewRows && p.isRanking(x):
		return Bar
	case x.role == periodRole || s.Aggregate != "":
		return Line
	case hasFewRows && p.query.isGrouped && p.sampleMatches(x, isInteger):
		return Bar
	}
	if p.isAscending(x) {
		return Line
	}
	return Scatter
}

// isRanking reports whether the rows are the top few by something other than x, as for "the ten best days".
func (p *Profile) isRanking(x profiledColumn) bool {
	key := p.query.sortKey
	isSortedMeasure := func(c profiledColumn) bool {
		return c.role == measureRole && (strings.EqualFold(c.Name, key) || key == strconv.Itoa(c.index+1))
	}
	sortsByMeasure := slices.Contains(aggregateFunctions, key) || slices.ContainsFunc(p.columns, isSortedMeasure)
	return sortsByMeasure && p.query.isLimited && p.head.RowCount <= maxBars &&
		p.countDistinct(x, p.head.RowCount) == p.head.RowCount
}

// pickSeries returns a column that distinguishes the rows of one x or, for a
// scatter plot, one with few enough values to colour by.
func (p *Profile) pickSeries(s Spec, x profiledColumn) string {
	candidates := p.listUnused(s, labelRole, idRole, periodRole)
	if s.Type == Pie || len(candidates) == 0 {
		return ""
	}
	if s.Type == Heatmap {
		return candidates[0]
	}
	hasDuplicates := func(series string) bool {
		_, found := p.findDuplicateX(x, p.getColumn(series))
		return found
	}
	if year := p.findYearSeries(s, x); year != "" && (s.Aggregate != "" || !hasDuplicates(year)) {
		return year
	}
	if s.Aggregate != "" || s.Type != Scatter && !hasDuplicates("") {
		return ""
	}
	for _, name := range candidates {
		column := p.getColumn(name)
		count := p.countDistinct(column, maxTrackedSeries)
		switch {
		case column.Kind.IsTemporal() && count > maxSeries:
		case s.Type == Scatter:
			if 1 < count && count <= maxSeries && count < p.head.RowCount {
				return name
			}
		case count < maxTrackedSeries && (count < p.head.RowCount || count <= maxSeries) && !hasDuplicates(name):
			return name
		}
	}
	return ""
}

// findYearSeries returns a column of several years if x is a period within a year.
// The months of different years must not join into one line, even if no month repeats.
func (p *Profile) findYearSeries(s Spec, x profiledColumn) string {
	if x.role != periodRole || x.isTimeline() {
		return ""
	}
	for _, name := range p.listUnused(s, periodRole) {
		if year := p.getColumn(name); year.isYear() && p.countDistinct(year, 2) > 1 {
			return name
		}
	}
	return ""
}

// pickMeasures returns those of measures that can share one axis.
func (p *Profile) pickMeasures(s Spec, measures []string) []string {
	if s.Series != "" || s.Type == Scatter || s.Type == Pie {
		return measures[:1]
	}
	isDuration := func(name string) bool { return p.getColumn(name).Kind == table.Duration }
	axisIsDuration := isDuration(measures[0])
	measures = slices.DeleteFunc(measures, func(name string) bool { return isDuration(name) != axisIsDuration })
	measures = measures[:min(len(measures), maxSeries)]
	if s.Aggregate != "" || len(measures) == 1 || p.head.Partial {
		return measures
	}
	peaks, highestPeak := map[string]float64{}, 0.0
	for _, name := range measures {
		peaks[name] = p.getPeak(p.getColumn(name))
		highestPeak = max(highestPeak, peaks[name])
	}
	// Such marks would be too small to see, like a percentage beside revenue. A column of zeros is worth showing.
	return slices.DeleteFunc(measures, func(name string) bool {
		return 0 < peaks[name] && peaks[name] < highestPeak/100
	})
}

// ListGrains returns the grains that the complete spec s can have. Without an
// aggregate there are none, since the rows may be averages already.
func (p *Profile) ListGrains(s Spec) []Grain {
	x := p.getColumn(s.X)
	finest := Hour
	switch {
	case s.Aggregate == "" || !x.isTimeline():
		return nil
	case x.format != nil:
		finest = x.format.grain
	case x.Kind == table.Date:
		finest = Day
	}
	if finest == Week { // a week can lie in two months
		return []Grain{Week}
	}
	return slices.Clone(grains[slices.Index(grains, finest):])
}
