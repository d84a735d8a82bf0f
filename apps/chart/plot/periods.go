package plot

import (
	"math"
	"time"

	"github.com/porthole-mcp/porthole/internal/table"
	"github.com/porthole-mcp/porthole/internal/textutil"
)

// A PeriodAxis describes an x axis whose values are calendar periods.
type PeriodAxis struct {
	Grain Grain `json:"grain"`
	// Starts has the wall-clock start of each category, such as "2025-04-01". It is empty on a time axis.
	Starts []string `json:"starts,omitzero"`
}

// listGrainHints returns the grains that a column's name and the query suggest, most likely first.
func (p *Profile) listGrainHints(c profiledColumn) (hints []Grain) {
	if unit := getUnit(c.Name); unit != "" && unit != Day { // a column named date or day may hold months
		hints = append(hints, unit)
	}
	if len(p.query.truncation) == 1 {
		hints = append(hints, p.query.truncation...)
	}
	return hints
}

// arrangePositions lays out an x that has positions. If they are regular it marks the gaps and the partial
// periods, and if they are few periods it gives each a category, so that each mark stands over its own name.
func (p *plotter) arrangePositions() {
	c := p.detector.getCadence(p.x, p.profile.listGrainHints(p.x.profiledColumn))
	if p.isReducing {
		p.arrangeReducedPositions(c)
		return
	}
	positions := p.listPositions()
	if p.Type == Pie || p.Type.isBar() && p.Series == "" && p.Aggregate == "" &&
		p.profile.isRanking(p.x.profiledColumn) {
		p.rankPositions(c, positions)
		return
	}
	needsCategories := p.x.format.isOrdinal() || p.Type == Heatmap
	if len(positions) == 0 {
		p.x.isCategory = needsCategories
		return
	}
	if p.x.format.isOrdinal() && p.x.format.cycle != nil {
		p.arrangeCycle(c, positions)
		return
	}
	stepCount := int64(len(positions))
	if c.step > 0 {
		stepCount = c.countSteps(positions[0].position, positions[len(positions)-1].position)
	}
	isRegular := c.step > 0 && (c.isDeclared || c.isDense(positions) || p.Type.isBar() && stepCount <= maxPeriods)
	hasPeriods := isRegular && (c.period != "" || p.Type.getDefinition().hasCategories)
	switch {
	case p.Type == Scatter:
		p.describePeriods(c, isRegular, positions)
	case hasPeriods && stepCount <= maxPeriods, isRegular && needsCategories && stepCount < maxBufferedPoints:
		p.describePeriods(c, true, positions)
		p.markGaps(c, positions, stepCount)
		p.convertToCategories(c, c.fillPositions(positions))
	case needsCategories, p.Type.isBar() && len(positions) <= maxBars:
		p.describePeriods(c, c.period != "", positions)
		if stepCount > int64(len(positions)) {
			p.addNote("The axis has only the values of %s that have rows, so its steps are uneven.", p.X)
		}
		p.markGaps(cadence{}, positions, 0)
		p.convertToCategories(c, positions)
	case isRegular:
		p.describePeriods(c, true, positions)
		p.markGaps(c, positions, stepCount)
	default:
		p.markGaps(cadence{}, positions, 0)
	}
}

// arrangeReducedPositions is arrangePositions for series that were never held whole.
func (p *plotter) arrangeReducedPositions(c cadence) {
	p.noteUnfilled()
	first, last, pointCount, stepCount := math.Inf(1), math.Inf(-1), int64(0), int64(0)
	for _, s := range p.series {
		if s.reducer != nil && c.step > 0 {
			first, last = min(first, s.reducer.from), max(last, s.reducer.to)
			pointCount += int64(s.reducer.count)
			stepCount += c.countSteps(s.reducer.from, s.reducer.to)
		}
	}
	if c.step == 0 || !c.isDeclared && 2*pointCount < stepCount {
		return
	}
	p.reducedCadence = c
	p.describePeriods(c, true, []point{c.newGap(c.toTick(first)), c.newGap(c.toTick(last))})
	if missingCount := int(stepCount - pointCount); missingCount > 0 {
		if p.Series == "" {
			missingCount /= len(p.series)
		}
		p.addNote("Gaps in %s: %s with no rows, left blank, not drawn as zero.", p.X,
			textutil.Pluralize(missingCount, "step"))
	}
}

// rankPositions makes the periods categories like any other, which are ordered by the query or by size.
func (p *plotter) rankPositions(c cadence, positions []point) {
	if len(positions) > 0 {
		p.describePeriods(c, c.period != "", positions)
	}
	p.convertToCategories(c, positions)
	p.Periods = nil
	p.x.role = idRole // the periods have no order of their own here
	p.arrangeCategories()
}

// convertToCategories gives each of positions a category. If they are too many, it keeps the last.
func (p *plotter) convertToCategories(c cadence, positions []point) {
	limit := maxOrdinalPeriods
	if p.Type == Heatmap {
		limit = maxHeatmapColumns
	}
	if len(positions) > limit && p.Type != Pie {
		p.addNote("Showing the last %d of %s of %s. %s", limit, textutil.Pluralize(len(positions), "value"),
			p.X, describeRest(false))
		positions = positions[len(positions)-limit:]
	}
	indexes, partial := map[float64]int{}, p.Partial
	p.x.isCategory, p.formatX, p.Partial = true, (*point).formatX, nil
	for i := range positions {
		pt := &positions[i]
		label := c.formatLabel(pt)
		indexes[pt.position] = i
		p.categories = append(p.categories, category{key: c.getPointKey(pt), label: label, value: pt.x()})
		if p.Periods != nil {
			p.Periods.Starts = append(p.Periods.Starts, c.formatStart(pt))
		}
		for _, period := range partial {
			if period.position == pt.position {
				p.Partial = append(p.Partial, PartialPeriod{X: label, Reason: period.Reason})
			}
		}
	}
	for _, s := range p.omittedSeries {
		for _, pt := range []*point{&s.low, &s.high} {
			*pt = newPoint(pt.row, pt.position, c.formatLabel(pt), string(pt.value()))
		}
	}
	for _, s := range p.series {
		var points []point
		for _, pt := range s.points {
			if index, ok := indexes[pt.position]; ok {
				points = append(points, newPoint(pt.row, float64(index), p.categories[index].label, string(pt.value())))
			} else if !pt.isBlank() {
				s.omitted.add(new(newPoint(pt.row, 0, c.formatLabel(&pt), string(pt.value()))))
			}
		}
		s.setPoints(points)
	}
}

// getPointKey returns the key of the rows at a point's x.
func (c cadence) getPointKey(pt *point) table.Key {
	if c.format.isOrdinal() { // its position may have moved into the cycle's second turn
		return c.getKey(pt.x(), c.parse(pt.x()))
	}
	return c.getKey(pt.x(), xValue{position: pt.position, isValid: true})
}

func (c cadence) formatStart(pt *point) string {
	start := toTime(c.getStart(c.toTick(pt.position)))
	if c.period == Hour {
		return start.Format(time.DateTime)
	}
	return start.Format(time.DateOnly)
}
