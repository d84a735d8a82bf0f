package plot

import (
	"cmp"

	"github.com/porthole-mcp/porthole/internal/table"
)

// The rows of points that are not one row of the result.
const (
	gapRow     = -1 // a break in a line, where a period is missing
	derivedRow = -2 // an aggregate, a bin or a filled zero
)

// A point is a mark, or a blank if it has no value.
type point struct {
	row         int
	position, y float64 // on a category axis, position is the category's index
	text        []byte  // x, the value and the size, exactly
	xEnd, yEnd  int
}

func newPoint(row int, position float64, x, value string) point {
	pt := point{row: row, position: position}
	pt.y, _ = table.Number.ParsePosition([]byte(value))
	pt.setText([]byte(x), []byte(value), nil)
	return pt
}

func (pt *point) x() []byte     { return pt.text[:pt.xEnd] }
func (pt *point) value() []byte { return pt.text[pt.xEnd:pt.yEnd] }
func (pt *point) size() []byte  { return pt.text[pt.yEnd:] }
func (pt *point) isBlank() bool { return pt.xEnd == pt.yEnd }

func (pt *point) formatX() string { return table.FormatLabel(pt.x()) }

// setText and copyFrom reuse the point's bytes, so a row allocates nothing.
func (pt *point) setText(x, value, size []byte) {
	pt.text = append(append(append(pt.text[:0], x...), value...), size...)
	pt.xEnd, pt.yEnd = len(x), len(x)+len(value)
}

func (pt *point) copyFrom(source *point) {
	text := pt.text[:0]
	*pt = *source
	pt.text = text
	pt.text = append(pt.text, source.text...)
}

var decimalColumn = table.Column{Kind: table.Number}

// isBelow compares values exactly, even where two are one float.
func (pt *point) isBelow(other *point) bool {
	if pt.y != other.y {
		return pt.y < other.y
	}
	return string(pt.value()) != string(other.value()) && decimalColumn.Compare(pt.value(), other.value()) < 0
}

func comparePositions(a, b point) int {
	return cmp.Or(cmp.Compare(a.position, b.position), a.row-b.row)
}

// extremes are the lowest and highest of some marks.
type extremes struct {
	count     int
	low, high point
}

func (e *extremes) add(pt *point) {
	if e.count == 0 || pt.isBelow(&e.low) {
		e.low.copyFrom(pt)
	}
	if e.count == 0 || e.high.isBelow(pt) {
		e.high.copyFrom(pt)
	}
	e.count++
}

func (e *extremes) merge(other *extremes) {
	if other.count == 0 {
		return
	}
	count := e.count + other.count
	e.add(&other.low)
	e.add(&other.high)
	e.count = count
}
