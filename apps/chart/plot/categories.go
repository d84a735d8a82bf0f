package plot

import (
	"cmp"
	"math"
	"slices"

	"github.com/porthole-mcp/porthole/internal/table"
	"github.com/porthole-mcp/porthole/internal/textutil"
)

// A category is one slot of a category axis.
type category struct {
	key   table.Key
	label string
	text  []byte // label, for points to copy
	value []byte // shortened
}

func (p *plotter) getCategoryLimit() int {
	switch {
	case p.Type == Pie:
		return maxSeries
	case p.Type == Heatmap:
		return maxHeatmapColumns
	case p.Type.isBar():
		return maxBars
	}
	return maxCategories
}

// arrangeCategories orders a category axis, and truncates it to the limit of its type.
func (p *plotter) arrangeCategories() {
	limit, count := p.getCategoryLimit(), len(p.categories)+p.prunedCategoryCount
	hasOther := count > limit && p.hasOther()
	if hasOther {
		limit--
	}
	indexes, selection := p.selectCategories(limit, count > limit)
	if count > limit {
		p.addNote("Showing the %s %d of %s of %s. %s", selection, limit, textutil.Pluralize(count, "value"),
			p.X, describeRest(hasOther))
	}
	p.keepCategories(indexes, hasOther)
	p.distinguishCategories()
	if p.FillZero {
		p.fillZero(p.listPositions())
	}
}

// pruneCategories drops, during the pass, the categories that can no longer be drawn.
func (p *plotter) pruneCategories() {
	indexes, _ := p.selectCategories(p.getCategoryLimit(), true)
	p.prunedCategoryCount += len(p.categories) - len(indexes)
	p.keepCategories(indexes, false)
	clear(p.categoryIndex)
	for i, c := range p.categories {
		p.categoryIndex[c.key] = i
	}
}

// selectCategories returns the indexes of up to limit categories in drawing order, and a word for how they were chosen.
func (p *plotter) selectCategories(limit int, isTruncated bool) (indexes []int, selection string) {
	isOrdered := p.x.isOrdered() && p.Type != Pie
	if indexes, ok := p.findQueryOrder(isTruncated); ok {
		return indexes[:min(limit, len(indexes))], "first"
	}
	sums, weights := p.sumCategories()
	indexes = make([]int, len(p.categories))
	for i := range indexes {
		indexes[i] = i
	}
	compareValues := func(a, b int) int { return p.x.compareNaturally(p.categories[a].value, p.categories[b].value) }
	slices.SortFunc(indexes, func(a, b int) int {
		if order := cmp.Compare(weights[b], weights[a]); order != 0 {
			return order
		}
		return compareValues(a, b)
	})
	indexes = indexes[:min(limit, len(indexes))]
	switch {
	case p.areCaseLabels() && p.Type != Pie:
		slices.SortFunc(indexes, func(a, b int) int {
			return p.getCaseIndex(p.categories[a]) - p.getCaseIndex(p.categories[b])
		})
	case isOrdered:
		slices.SortFunc(indexes, compareValues)
	case p.Type.isBar() || p.Type == Pie:
		slices.SortStableFunc(indexes, func(a, b int) int { return cmp.Compare(sums[b], sums[a]) })
	case p.profile.query.isSorted:
		slices.Sort(indexes)
	default: // a line that is sorted by value would show a trend that is not there
		slices.SortFunc(indexes, compareValues)
	}
	return indexes, "largest"
}

// areCaseLabels reports whether a CASE wrote the categories, such as price bands, whose order is that of its branches.
func (p *plotter) areCaseLabels() bool {
	return !slices.ContainsFunc(p.categories, func(c category) bool { return p.getCaseIndex(c) < 0 })
}

func (p *plotter) getCaseIndex(c category) int {
	return slices.Index(p.profile.query.caseLabels, string(c.value))
}

// sumCategories returns the signed and the absolute size of each category. Of several measures, the first decides.
func (p *plotter) sumCategories() (sums, weights []float64) {
	sums, weights = make([]float64, len(p.categories)), make([]float64, len(p.categories))
	deciding := p.series
	if p.Series == "" && p.Type != StackedBar {
		deciding = p.series[:1]
	}
	for _, s := range deciding {
		for _, pt := range s.points {
			if index := int(pt.position); index < len(sums) {
				sums[index] += pt.y
				weights[index] += math.Abs(pt.y)
			}
		}
	}
	return sums, weights
}

// findQueryOrder returns the categories in the order of the rows, if the query gives them one. The rows may be
// sorted by series first, and a series may lack categories, so it merges the orders within the series.
func (p *plotter) findQueryOrder(isTruncated bool) (indexes []int, ok bool) {
	query := p.profile.query
	hasOrder := query.isSorted || query.isListed && !isTruncated
	if !hasOrder || p.Aggregate != "" || p.Type == Pie || p.x.isOrdered() && (p.Series != "" || !p.Type.isBar()) {
		return nil, false
	}
	predecessors := make([][]int, len(p.categories))
	for _, s := range p.series {
		if s == p.other {
			continue // its points are not rows
		}
		points := slices.SortedFunc(slices.Values(s.points), func(a, b point) int { return a.row - b.row })
		for i := 1; i < len(points) && p.Type != Scatter; i++ {
			index := int(points[i].position)
			predecessors[index] = append(predecessors[index], int(points[i-1].position))
		}
	}
	return sortTopologically(predecessors)
}

// sortTopologically returns each index after its predecessors, and otherwise in ascending order. It fails on a cycle.
func sortTopologically(predecessors [][]int) (order []int, ok bool) {
	const unvisited, visiting, visited = 0, 1, 2
	states := make([]byte, len(predecessors))
	var visit func(index int) bool
	visit = func(index int) bool {
		if states[index] != unvisited {
			return states[index] == visited
		}
		states[index] = visiting
		for _, predecessor := range predecessors[index] {
			if !visit(predecessor) {
				return false
			}
		}
		states[index] = visited
		order = append(order, index)
		return true
	}
	for index := range predecessors {
		if !visit(index) {
			return nil, false
		}
	}
	return order, true
}

// keepCategories renumbers the categories as indexes lists them. The marks of the others are dropped, or
// added up as Other.
func (p *plotter) keepCategories(indexes []int, hasOther bool) {
	kept, newPositions := make([]category, len(indexes)), map[float64]float64{}
	for i, index := range indexes {
		kept[i] = p.categories[index]
		newPositions[float64(index)] = float64(i)
	}
	p.categories = kept
	if hasOther {
		p.otherCategory = getOtherName(slices.ContainsFunc(kept, func(c category) bool { return c.label == "Other" }))
	}
	for _, s := range p.series {
		var points, dropped []point
		for _, pt := range s.points {
			position, isKept := newPositions[pt.position]
			switch {
			case isKept:
				pt.position = position
				points = append(points, pt)
			case hasOther:
				dropped = append(dropped, pt)
			case !pt.isBlank():
				s.omitted.add(&pt)
			}
		}
		if dropped != nil {
			points = append(points, newPoint(derivedRow, float64(len(kept)), p.otherCategory, p.sumPoints(dropped)))
		}
		s.setPoints(points)
	}
}
