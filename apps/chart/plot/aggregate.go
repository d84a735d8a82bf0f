package plot

import (
	"slices"

	"github.com/porthole-mcp/porthole/internal/table"
	"github.com/porthole-mcp/porthole/internal/usererr"
)

// A cell is the aggregate of the rows that share an x and a series.
type cell struct {
	rowCount, valueCount int
	sum                  table.Sum
	point                // the first row, or the lowest or highest
}

// isAggregating is also true of parts of a whole, the smallest of which are added up.
func (p *plotter) isAggregating() bool { return p.Aggregate != "" || p.isPartToWhole }

func (p *plotter) addToCell(s *series, pt *point) error {
	if s.isSkipped && !p.hasOther() {
		return nil
	}
	if s.isSkipped {
		s = p.other
	}
	c := s.cells[pt.position]
	if c == nil {
		p.bufferedCount++
		if p.bufferedCount > maxBufferedPoints {
			return p.handleOverflow()
		}
		c = s.newCell(pt)
	}
	c.rowCount++
	if c.rowCount > 1 && p.Aggregate == "" && s != p.other {
		return p.newDuplicateXError(pt.formatX(), p.profile.head.Columns)
	}
	if pt.isBlank() {
		return nil
	}
	c.valueCount++
	switch {
	case p.Aggregate != Min && p.Aggregate != Max:
		p.adder.Add(&c.sum, pt.value())
	case c.valueCount == 1, p.Aggregate == Min && pt.isBelow(&c.point), p.Aggregate == Max && c.isBelow(pt):
		c.copyFrom(pt)
	}
	return nil
}

func (s *series) newCell(pt *point) *cell {
	if s.cells == nil {
		s.cells = map[float64]*cell{}
	}
	c := &cell{}
	c.copyFrom(pt)
	s.cells[pt.position] = c
	return c
}

// addOtherSeries adds up omitted as one more series.
func (p *plotter) addOtherSeries(omitted []*series) {
	for _, s := range omitted {
		for position, c := range s.cells {
			target := p.other.cells[position]
			if target == nil {
				target = p.other.newCell(&c.point)
			}
			target.valueCount += c.valueCount
			p.adder.Add(&target.sum, []byte(c.sum.String()))
		}
	}
	p.other.name = getOtherName(slices.ContainsFunc(p.series, func(s *series) bool { return s.name == "Other" }))
	p.series = append(p.series, p.other)
}

// convertCells replaces the cells of s with points.
func (p *plotter) convertCells(s *series) error {
	points := make([]point, 0, len(s.cells))
	for position, c := range s.cells {
		x, row := string(c.x()), derivedRow
		if p.Grain != "" {
			x = p.x.formatPosition(position)
		}
		if p.Aggregate == "" && s != p.other {
			row = c.row
		}
		points = append(points, newPoint(row, position, x, p.computeAggregate(c)))
	}
	s.cells = nil
	s.setPoints(points)
	if p.Type == Pie && s.low.y < 0 {
		return usererr.Errorf("A pie cannot show %s, which is below zero. Use bar.", p.formatMark(s, &s.low))
	}
	return nil
}

func (p *plotter) computeAggregate(c *cell) string {
	switch {
	case c.valueCount == 0 && p.Aggregate != Count:
		return ""
	case p.Aggregate == Avg:
		return c.sum.Mean(c.valueCount)
	case p.Aggregate == Min || p.Aggregate == Max:
		return string(c.value())
	}
	return c.sum.String()
}

// sumPoints adds up points exactly. It returns "" if all are blank.
func (p *plotter) sumPoints(points []point) string {
	var sum table.Sum
	hasValue := false
	for _, pt := range points {
		if !pt.isBlank() {
			p.adder.Add(&sum, pt.value())
			hasValue = true
		}
	}
	if !hasValue {
		return ""
	}
	return sum.String()
}
