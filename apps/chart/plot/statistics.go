package plot

import (
	"iter"
	"math"

	"github.com/porthole-mcp/porthole/internal/table"
)

// iterateValues yields the values of c in the head. Each is valid until the next.
func (p *Profile) iterateValues(c profiledColumn) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for rows := p.head.Rows(); rows.Next(); {
			if !yield(rows.Values()[c.index]) {
				return
			}
		}
	}
}

// getValue returns NULL for a column that the result does not have.
func (c profiledColumn) getValue(values [][]byte) []byte {
	if c.index < 0 {
		return nil
	}
	return values[c.index]
}

// parsePosition returns where a quantity, a time or a period lies on its axis. It fails for NULL and for a label.
func (c profiledColumn) parsePosition(value []byte) (position float64, ok bool) {
	switch {
	case value == nil:
		return 0, false
	case c.format != nil:
		wall, ok := c.format.parse(value)
		return float64(wall), ok
	case c.Kind.IsTemporal() || c.Kind == table.Number:
		return c.Kind.ParsePosition(value)
	case c.Kind.IsQuantity():
		return table.Number.ParsePosition(c.AppendDecimal(nil, value))
	}
	return 0, false
}

// countDistinct counts the values of c in the head, up to limit.
func (p *Profile) countDistinct(c profiledColumn, limit int) int {
	seen := map[table.Key]bool{}
	for value := range p.iterateValues(c) {
		seen[c.Key(value)] = true
		if len(seen) == limit {
			break
		}
	}
	return len(seen)
}

// isAscending reports whether the values of c in the head never fall.
func (p *Profile) isAscending(c profiledColumn) bool {
	previous := math.Inf(-1)
	for value := range p.iterateValues(c) {
		position, ok := c.parsePosition(value)
		if ok && position < previous {
			return false
		}
		if ok {
			previous = position
		}
	}
	return true
}

// getPeak returns the largest absolute value of c in the head.
func (p *Profile) getPeak(c profiledColumn) (peak float64) {
	for value := range p.iterateValues(c) {
		if position, ok := c.parsePosition(value); ok {
			peak = max(peak, math.Abs(position))
		}
	}
	return peak
}

func (p *Profile) hasTimeOfDay(c profiledColumn) bool {
	for value := range p.iterateValues(c) {
		if wall, _, _ := table.ParseWallClock(value); wall%microsPerDay != 0 {
			return true
		}
	}
	return false
}

// findDuplicateX returns the label of an x that two rows of one series share.
func (p *Profile) findDuplicateX(x, series profiledColumn) (label string, found bool) {
	seen := make(map[[2]table.Key]struct{}, min(p.head.RowCount, sampleSize))
	for rows := p.head.Rows(); rows.Next(); {
		values := rows.Values()
		if values[x.index] == nil && x.role != labelRole {
			continue // it has no position on the axis
		}
		key := [2]table.Key{x.Key(values[x.index]), series.Key(series.getValue(values))}
		if _, ok := seen[key]; ok {
			return table.FormatLabel(values[x.index]), true
		}
		seen[key] = struct{}{}
	}
	return "", false
}
