package plot

import (
	"cmp"
	"slices"

	"github.com/porthole-mcp/porthole/internal/table"
	"github.com/porthole-mcp/porthole/internal/textutil"
)

// A series holds its marks in one of three ways: as points, as cells while an
// aggregate is being computed, or in a reducer once there are too many points.
type series struct {
	name      string
	key       table.Key
	value     []byte         // of the column that splits y, shortened
	measure   profiledColumn // y; its index is -1 for a count of rows
	weight    float64        // the sum of its absolute values, whatever the range
	isSkipped bool           // it is not among Request.OnlySeries

	extremes
	first, last point
	omitted     extremes // of the marks whose categories are not drawn

	points  []point
	cells   map[float64]*cell
	reducer *reducer
}

// observe counts a mark for the summary.
func (s *series) observe(pt *point) {
	if pt.isBlank() {
		return
	}
	if s.count == 0 || pt.position < s.first.position {
		s.first.copyFrom(pt)
	}
	if s.count == 0 || pt.position >= s.last.position {
		s.last.copyFrom(pt)
	}
	s.add(pt)
}

// setPoints replaces the marks, and what the summary knows of them.
func (s *series) setPoints(points []point) {
	slices.SortFunc(points, comparePositions)
	s.points, s.extremes = points, extremes{}
	for i := range points {
		s.observe(&points[i])
	}
}

// selectSeries keeps as many series as can be told apart, and returns the others.
func (p *plotter) selectSeries() (omitted []*series) {
	if p.Series == "" {
		return nil
	}
	column := p.profile.getColumn(p.Series)
	compareValues := func(a, b *series) int { return column.compareNaturally(a.value, b.value) }
	compareWeights := func(a, b *series) int { return cmp.Compare(b.weight, a.weight) }
	limit := maxSeries
	if p.Type == Heatmap {
		limit = maxHeatmapRows
	}
	if len(p.series) > limit {
		if p.hasOther() {
			limit--
		}
		selection := "largest"
		if column.isTimeline() {
			selection = "latest"
			slices.SortStableFunc(p.series, func(a, b *series) int { return compareValues(b, a) })
		} else {
			slices.SortStableFunc(p.series, compareWeights)
		}
		p.series = slices.Concat(
			slices.DeleteFunc(slices.Clone(p.series), func(s *series) bool { return s.isSkipped }),
			slices.DeleteFunc(p.series, func(s *series) bool { return !s.isSkipped }))
		p.addNote("Showing the %d %s of %s of %s. %s",
			limit, selection, textutil.Pluralize(len(p.series), "value"), p.Series, describeRest(p.hasOther()))
		p.series, omitted = p.series[:limit:limit], p.series[limit:]
	}
	if column.isOrdered() {
		slices.SortStableFunc(p.series, compareValues)
	} else if query := p.profile.query; query.isGrouped && !query.isSorted {
		slices.SortStableFunc(p.series, compareWeights)
	}
	var names []string
	var values [][]byte
	for _, s := range p.series {
		p.Keys.Series = append(p.Keys.Series, s.key)
		names, values = append(names, s.name), append(values, s.value)
	}
	distinguishLabels(names, values)
	for i, s := range p.series {
		s.name = names[i]
	}
	if column.format != nil || column.Kind.IsTemporal() {
		p.labelPeriodSeries(column, slices.Concat(p.series, omitted))
	}
	return omitted
}

// labelPeriodSeries names series that are periods, such as cohorts, as an axis would.
func (p *plotter) labelPeriodSeries(column profiledColumn, all []*series) {
	scale, _ := newXScale(column, Request{Now: p.Now}) // only a range can be invalid
	var detector cadenceDetector
	for _, s := range all {
		if x := scale.parse(s.value); x.isValid {
			detector.add(x, scale)
		}
	}
	c := detector.getCadence(scale, p.profile.listGrainHints(column))
	for _, s := range all {
		if x := scale.parse(s.value); x.isValid {
			s.name = c.formatLabel(new(newPoint(derivedRow, x.position, string(s.value), "")))
		}
	}
}

// isOrdered reports whether a reader expects the values in their own order, rather than by size.
func (c profiledColumn) isOrdered() bool {
	return c.role != idRole && (c.format != nil || c.HasNaturalOrder())
}

// compareNaturally orders periods by the calendar and other values as Postgres does, with NULL last.
func (c profiledColumn) compareNaturally(a, b []byte) int {
	if a == nil || b == nil {
		return cmp.Compare(len(b), len(a))
	}
	if c.format != nil {
		positionA, _ := c.format.parse(a)
		positionB, _ := c.format.parse(b)
		return cmp.Compare(positionA, positionB)
	}
	return c.Compare(a, b)
}

// hasOther reports whether what is not drawn adds up to an "Other".
func (p *plotter) hasOther() bool {
	return p.Aggregate.isAdditive() && p.Type != Heatmap || p.isPartToWhole
}

func describeRest(hasOther bool) string {
	if hasOther {
		return "The rest are added up as Other."
	}
	return "The rest are in the table."
}

// getOtherName returns a name for the sum of the rest that no real value has.
func getOtherName(isTaken bool) string {
	if isTaken {
		return "Other (the rest)"
	}
	return "Other"
}

// transposeSeries turns the measures of one row into the categories of one series.
func (p *plotter) transposeSeries() {
	combined := &series{name: "value", measure: p.series[0].measure}
	p.categories = nil
	var points []point
	for i, s := range p.series {
		if s.measure.Kind != combined.measure.Kind {
			combined.measure.Column = decimalColumn
		}
		p.categories = append(p.categories, category{label: s.name})
		for _, pt := range s.points {
			points = append(points, newPoint(pt.row, float64(i), s.name, string(pt.value())))
		}
	}
	combined.setPoints(points)
	p.series = []*series{combined}
}
