package plot

import (
	"math"
	"strconv"

	"github.com/porthole-mcp/porthole/internal/table"
	"github.com/porthole-mcp/porthole/internal/textutil"
)

// bins count values in steps of a power of ten, which grows as they spread. The
// bars are whole numbers of steps, so their counts are exact.
type bins struct {
	exponent int
	counts   map[int64]int
}

// getEdge returns the float nearest to where a step starts.
func (b *bins) getEdge(step int64) float64 {
	if b.exponent < 0 {
		return float64(step) / math.Pow10(-b.exponent)
	}
	return float64(step) * math.Pow10(b.exponent)
}

func (b *bins) add(value float64) {
	for len(b.counts) > 4096 || math.Abs(value) > b.getEdge(1e14) {
		b.coarsen()
	}
	step := int64(math.Round(value / b.getEdge(1)))
	if value < b.getEdge(step) {
		step--
	}
	b.counts[step]++
}

func (b *bins) coarsen() {
	counts := map[int64]int{}
	for step, n := range b.counts {
		counts[floorDiv(step, 10)] += n
	}
	b.exponent, b.counts = b.exponent+1, counts
}

// findBars returns the least width, of 1, 2 or 5 steps, at which few enough bars
// cover the values. first and last number the bars at the ends.
func (b *bins) findBars(leastExponent int) (width, first, last int64) {
	for ; ; b.coarsen() {
		low, high := int64(math.MaxInt64), int64(math.MinInt64)
		for step := range b.counts {
			low, high = min(low, step), max(high, step)
		}
		for _, width := range []int64{1, 2, 5} {
			first, last := floorDiv(low, width), floorDiv(high, width)
			if last-first < maxBars && b.exponent >= leastExponent {
				return width, first, last
			}
		}
	}
}

// getBinUnit returns the seconds in the clock unit that suits a column of durations, and 1 for any other column.
func (p *plotter) getBinUnit() float64 {
	if p.x.Kind != table.Duration {
		return 1
	}
	peak := p.profile.getPeak(p.x.profiledColumn)
	for _, unit := range []float64{24 * 3600, 3600, 60} {
		if peak >= 3*unit {
			return unit
		}
	}
	return 1
}

func (p *plotter) drawHistogram(rows table.Rows) error {
	b, unit, areIntegers := bins{exponent: -22, counts: map[int64]int{}}, p.getBinUnit(), true
	var values extremes
	var pt point
	for ; rows.Next(); p.RowCount++ {
		if p.isTotalRow(rows.Values()) {
			continue
		}
		if x, isDrawn := p.readX(rows.Values()); isDrawn {
			b.add(x.exact / unit)
			areIntegers = areIntegers && x.exact/unit == math.Trunc(x.exact/unit)
			pt.y = x.exact
			pt.setText(nil, toDecimal(p.x.Column, p.x.getValue(rows.Values()), &p.yBuffer), nil)
			values.add(&pt)
		}
	}
	s := &series{name: "rows"}
	p.series, p.x.isCategory = []*series{s}, true
	if values.count == 0 {
		p.addSummary("%s: no values.", p.X)
		return nil
	}
	minExponent := b.exponent
	if areIntegers {
		minExponent = 0
	}
	p.addBars(s, &b, minExponent, unit)
	formatValue := func(pt *point) string { return textutil.Truncate(p.x.FormatDecimal(string(pt.value())), 60) }
	p.addSummary("%s: %s; lowest %s, highest %s.",
		p.X, textutil.Pluralize(values.count, "value"), formatValue(&values.low), formatValue(&values.high))
	p.addSummary("%s, each with its lower bound and without its upper. The fullest holds %s.",
		textutil.Pluralize(len(p.categories), "bin"), p.formatMark(s, &s.high))
	if p.x.Kind == table.Duration {
		p.addSummary("The bounds are in seconds.")
	}
	return nil
}

// addBars gives s a point for each bar. The values in b are in multiples of unit.
func (p *plotter) addBars(s *series, b *bins, minExponent int, unit float64) {
	width, first, last := b.findBars(minExponent)
	getEdge := func(bar int64) float64 {
		edge := b.getEdge(bar * width)
		if unit != 1 {
			edge = math.Round(edge*unit*1e6) / 1e6 // an interval has microseconds
		}
		return min(max(edge, -math.MaxFloat64), math.MaxFloat64)
	}
	p.Keys.Edges = []float64{getEdge(first)}
	for bar := first; bar <= last; bar++ {
		count := 0
		for step := range width {
			count += b.counts[bar*width+step]
		}
		label := formatEdge(getEdge(bar)) + " to " + formatEdge(getEdge(bar+1))
		p.categories = append(p.categories, category{label: label})
		p.Keys.Edges = append(p.Keys.Edges, getEdge(bar+1))
		s.points = append(s.points, newPoint(derivedRow, float64(bar-first), label, strconv.Itoa(count)))
	}
	s.setPoints(s.points)
}

func formatEdge(edge float64) string {
	if math.Abs(edge) >= 1e21 {
		return strconv.FormatFloat(edge, 'g', 15, 64)
	}
	return strconv.FormatFloat(edge, 'f', -1, 64)
}
