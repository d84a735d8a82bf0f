package cell

import "github.com/porthole-mcp/porthole/internal/tabular/grid"

const (
	minScientificDigits  = 12 // a spreadsheet writes an integer of this length with an exponent
	maxSpreadsheetDigits = 15 // it stores zeros for any later digits
)

// precision records the numbers whose last digits a spreadsheet may have replaced by zeros.
type precision struct {
	rounded      SampleValue // the first long integer that is padded with zeros by its exponent
	truncated    SampleValue // the first with only zeros after maxSpreadsheetDigits
	hasExactLong bool        // an integer has another digit there, so the column was not truncated
}

// add records the number c, which has at least minScientificDigits in whole.
func (p *precision) add(whole string, isPadded bool, c grid.Cell, line int) {
	switch {
	case isPadded:
		p.rounded.setIfEmpty(c, line)
	case len(whole) <= maxSpreadsheetDigits:
	case !isZero(whole[maxSpreadsheetDigits:]):
		p.hasExactLong = true
	case c.Number:
		p.truncated.setIfEmpty(c, line)
	}
}

// FindRounded returns the first number that may have lost digits, such as 1.23457E+15. In a workbook, that includes
// an integer with only zeros after its 15th digit.
func (p *Profile) FindRounded(isWorkbook bool) SampleValue {
	found := &p.numbers.precision
	if !found.rounded.Found() && isWorkbook && !found.hasExactLong {
		return found.truncated
	}
	return found.rounded
}
