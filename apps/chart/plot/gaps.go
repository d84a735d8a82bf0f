package plot

import (
	"fmt"
	"slices"

	"github.com/porthole-mcp/porthole/internal/textutil"
)

// listPositions returns a blank point for each x at which some series has a point, in ascending order.
func (p *plotter) listPositions() (positions []point) {
	for _, s := range p.series {
		positions = slices.Grow(positions, len(s.points))
		for _, pt := range s.points {
			gap := point{row: gapRow, position: pt.position, text: pt.x(), xEnd: pt.xEnd, yEnd: pt.xEnd}
			positions = append(positions, gap)
		}
	}
	slices.SortFunc(positions, comparePositions)
	return slices.CompactFunc(positions, func(a, b point) bool { return a.position == b.position })
}

// fillPositions returns positions with a blank for each step between them.
func (c cadence) fillPositions(positions []point) (filled []point) {
	for i, pt := range positions {
		if i > 0 {
			end := c.toTick(pt.position)
			for tick := c.toTick(positions[i-1].position) + c.step; tick < end; tick += c.step {
				filled = append(filled, c.newGap(tick))
			}
		}
		filled = append(filled, pt)
	}
	return filled
}

// countSteps returns the number of steps from first to last, both included.
func (c cadence) countSteps(first, last float64) int64 {
	return (c.toTick(last)-c.toTick(first))/c.step + 1
}

// alignSeries gives each series a point at each of positions, which newMissing makes where it has none.
func (p *plotter) alignSeries(positions []point, newMissing func(blank point) point) {
	for _, s := range p.series {
		points := make([]point, 0, len(positions))
		for _, blank := range positions {
			if len(s.points) == 0 || s.points[0].position != blank.position {
				points = append(points, newMissing(blank))
			}
			for len(s.points) > 0 && s.points[0].position == blank.position {
				points, s.points = append(points, s.points[0]), s.points[1:]
			}
		}
		s.points = points
	}
}

func (p *plotter) fillZero(positions []point) {
	filledCount := 0
	p.alignSeries(positions, func(blank point) point {
		filledCount++
		return newPoint(derivedRow, blank.position, string(blank.x()), "0")
	})
	if filledCount == 0 {
		return
	}
	p.addNote("Drawn as zero, as asked: %s with no rows.", textutil.Pluralize(filledCount, "point"))
	for _, s := range p.series {
		s.setPoints(s.points)
	}
}

// insertGaps breaks each series wherever it skips a step of c.
func (p *plotter) insertGaps(c cadence) {
	gapCount, firstGap, firstSeries := 0, point{}, ""
	for _, s := range p.series {
		points := make([]point, 0, len(s.points))
		for i, pt := range s.points {
			if i > 0 && c.countSteps(s.points[i-1].position, pt.position) > 2 {
				gap := c.newGap(c.toTick(s.points[i-1].position) + c.step)
				if gapCount == 0 || gap.position < firstGap.position {
					firstGap, firstSeries = gap, s.name
				}
				gapCount++
				points = append(points, gap)
			}
			points = append(points, pt)
		}
		if p.Type != Heatmap {
			s.points = points
		}
	}
	if gapCount == 0 {
		return
	}
	location := c.formatLabel(&firstGap)
	if p.Series == "" {
		gapCount /= len(p.series) // the same rows are missing from each
	} else {
		location += fmt.Sprintf(" where %s is %s", p.Series, firstSeries)
	}
	p.addNote("%s in %s with no rows, the first at %s: left blank, not drawn as zero.",
		textutil.Pluralize(gapCount, "gap"), p.X, location)
}

// markGaps breaks the series where they skip a step of c or, if the request asks for that, draws zeros there.
func (p *plotter) markGaps(c cadence, positions []point, stepCount int64) {
	switch {
	case c.step == 0 && p.FillZero:
		p.addNote("%s has no regular step, so no missing period could be found.", p.X)
		p.fillZero(positions)
	case c.step == 0:
	case p.FillZero && stepCount*int64(len(p.series)) < maxBufferedPoints:
		p.fillZero(c.fillPositions(positions))
	default:
		p.noteUnfilled()
		p.insertGaps(c)
	}
}

func (p *plotter) noteUnfilled() {
	if p.FillZero {
		p.addNote("Missing periods are not drawn as zero, as there are too many. Zoom in, or give a coarser grain.")
	}
}
