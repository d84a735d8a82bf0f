package plot

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"
)

// A cycle is the ranks of periods that recur, such as the months or the hours of a day.
type cycle struct {
	field             field
	min, length, step int
}

// dayOfYear ranks a month and a day in steps of two, with 29 February between its
// neighbours, so that it is no gap in a year that lacks it.
var dayOfYear = &cycle{field: dayField, min: 2, length: 2 * 365, step: 2}

const commonYear = 2001

func (f *periodFormat) findCycle() *cycle {
	has := f.has
	has[meridiemField] = false
	if has == [fieldCount]bool{monthField: true, dayField: true} {
		return dayOfYear
	}
	index := slices.Index(has[:], true)
	if f.isDated() || index < 0 || slices.Contains(has[index+1:], true) {
		return nil
	}
	p := patterns[slices.IndexFunc(patterns, func(p pattern) bool { return p.field == field(index) })]
	return &cycle{field: p.field, min: p.min, length: p.max - p.min + 1, step: 1}
}

func (f *periodFormat) getRank(values [fieldCount]int) (rank int64) {
	if f.cycle == dayOfYear {
		month, day := time.Month(values[monthField]), values[dayField]
		rank = 2 * int64(time.Date(commonYear, month, day, 0, 0, 0, 0, time.UTC).YearDay())
		if month == time.February && day == 29 {
			rank--
		}
		return rank
	}
	for i, value := range values[:meridiemField] {
		if f.has[i] {
			rank = rank*64 + int64(value)
		}
	}
	return rank
}

// formatRank is the inverse of parse for a format that has a cycle. A rank may lie in the cycle's second turn.
func (f *periodFormat) formatRank(rank int) string {
	var values [fieldCount]int
	rank = f.cycle.min + (rank-f.cycle.min)%f.cycle.length
	values[f.cycle.field] = rank
	if f.cycle == dayOfYear {
		date := time.Date(commonYear, time.January, rank/2, 0, 0, 0, 0, time.UTC)
		values[monthField], values[dayField] = int(date.Month()), date.Day()
	}
	if f.has[meridiemField] {
		values[meridiemField], values[hourField] = rank/12, (rank+11)%12+1
	}
	var text strings.Builder
	for _, part := range f.parts {
		switch p := part.pattern; {
		case p == nil:
			text.WriteString(part.literal)
		case p.words != nil:
			text.WriteString(p.words[values[p.field]-p.min])
		case p.field == majorField || strings.Contains(strings.ToUpper(f.template), "FM"):
			fmt.Fprint(&text, values[p.field])
		default:
			fmt.Fprintf(&text, "%0*d", p.digits, values[p.field])
		}
	}
	return text.String()
}

// arrangeCycle lays out month names, weekdays and the like in calendar order.
func (p *plotter) arrangeCycle(c cadence, positions []point) {
	length := float64(c.format.cycle.length)
	start := c.format.cycle.findStartAfterGap(positions)
	if start == 0 {
		start = p.findQueryStart(length, positions)
	}
	for _, s := range p.series {
		for i := range s.points {
			if s.points[i].position < start {
				s.points[i].position += length
			}
		}
		s.setPoints(s.points)
	}
	positions = p.listPositions()
	p.markGaps(c, positions, int64(length))
	p.convertToCategories(c, c.fillPositions(positions))
}

// findStartAfterGap returns the first rank of days or of consecutive months that lie around a new year,
// and otherwise 0.
func (c *cycle) findStartAfterGap(positions []point) float64 {
	for i := 1; i < len(positions); i++ {
		distance := int(positions[i].position - positions[i-1].position)
		isOnlyGap := distance > 1 && distance-1+len(positions) == c.length
		if c == dayOfYear && distance > c.length/2 || c.field == monthField && isOnlyGap && distance > 3 {
			return positions[i].position
		}
	}
	return 0
}

// findQueryStart returns the rank of the first row if the rows go once around the cycle from there and the axis
// is no longer for it, as for a fiscal year or for a week that starts on Sunday. Otherwise it returns 0.
func (p *plotter) findQueryStart(length float64, positions []point) float64 {
	if !p.profile.query.isSorted && !p.profile.query.isListed || p.Aggregate != "" {
		return 0
	}
	var points []point
	for _, s := range p.series {
		points = append(points, s.points...)
	}
	slices.SortFunc(points, func(a, b point) int { return a.row - b.row })
	start, distance := points[0].position, 0.0
	for _, pt := range points {
		next := math.Mod(pt.position-start+length, length)
		if next < distance {
			return 0
		}
		distance = next
	}
	if distance > positions[len(positions)-1].position-positions[0].position {
		return 0
	}
	return start
}
