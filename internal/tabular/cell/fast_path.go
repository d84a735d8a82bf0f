package cell

import "github.com/porthole-mcp/porthole/internal/tabular/grid"

// After a column's first rows, most values have a plain format and change none of its statistics.
// Recognizing them is several times faster than parsing them.

// isRedundant reports whether c is a plain number, such as 125 or 12.50, that add would accept without any change
// to stats.
func (stats *numberStats) isRedundant(c grid.Cell) bool {
	point, comma := &stats.byMark[0], &stats.byMark[1]
	if !point.hasNonDate || !stats.unitless.Found() {
		return false
	}
	whole, rest := cutDigits(c.Text)
	if whole == "" || whole[0] == '0' || len(whole) >= minScientificDigits {
		return false
	}
	if rest == "" {
		return comma.hasNonDate && stats.hasUnmarked
	}
	fraction, suffix := cutDigits(rest[1:])
	if rest[0] != '.' || suffix != "" || fraction == "" || len(c.Text) > maxNumberLength {
		return false
	}
	// With a decimal comma, a point before three digits may be a group separator; any other point is invalid.
	return !c.Number && len(fraction) != 3 && comma.firstInvalid.Found() && point.hasFraction && point.hasNonInteger
}

// isRedundant reports whether c is an ISO 8601 date or timestamp that add would accept without any change to stats.
func (stats *dateStats) isRedundant(c grid.Cell) bool {
	s := c.Text
	if c.Number || !stats.unzoned.Found() {
		return false
	}
	switch {
	case hasShape(s, "0000-00-00"):
	case hasShape(s, "0000-00-00 00:00:00"):
		if !stats.hasNonMidnight || s[11:13] >= "24" || s[14] > '5' || s[17] > '5' {
			return false
		}
	default:
		return false
	}
	return civilDate{atoi(s[:4]), atoi(s[5:7]), atoi(s[8:10])}.exists()
}
