package tabular

import (
	"math"
	"strconv"
	"strings"

	"github.com/porthole-mcp/porthole/internal/tabular/cell"
	"github.com/porthole-mcp/porthole/internal/tabular/grid"
)

// An amount is a cell's number, or a sum of such numbers. A column's decimal mark
// is unknown until its last row, so an amount has a value for each mark.
type amount struct {
	byMark      [2]float64 // with a decimal point, and with a decimal comma
	addendCount int        // of non-zero numbers
	isNumber    bool       // unused in sums

	invalidCount [2]int32 // in sums, by mark: of the addends that cannot be read with it
}

// getMagnitude returns the larger absolute value of the two marks.
func (a amount) getMagnitude() float64 { return max(math.Abs(a.byMark[0]), math.Abs(a.byMark[1])) }

// amounts has one amount for each column.
type amounts []amount

func (a amounts) at(column int) amount {
	if column < len(a) {
		return a[column]
	}
	return amount{}
}

// add adds other, multiplied by sign (1 or -1), and returns the updated slice.
func (a amounts) add(other amounts, sign int) amounts {
	if missing := len(other) - len(a); missing > 0 {
		a = append(a, make(amounts, missing)...)
	}
	for i := range other {
		if addend := &other[i]; addend.addendCount > 0 {
			for mark, value := range addend.byMark {
				a[i].byMark[mark] += float64(sign) * value
				if value == 0 {
					a[i].invalidCount[mark] += int32(sign)
				}
			}
			a[i].addendCount += sign * addend.addendCount
		}
	}
	return a
}

// equalsDifference reports whether a is end minus start within a relative tolerance, with a mark that
// is valid for every addend.
func (a amount) equalsDifference(end, start amount, tolerance float64) bool {
	const roundingError = 1e-13 // relative, of a long running sum
	for mark, value := range a.byMark {
		if end.invalidCount[mark] != start.invalidCount[mark] {
			continue
		}
		deviation := math.Abs(end.byMark[mark] - start.byMark[mark] - value)
		if value != 0 && deviation <= math.Abs(value)*tolerance+math.Abs(end.byMark[mark])*roundingError {
			return true
		}
	}
	return false
}

// An amountParser converts rows to amounts.
type amountParser struct {
	textExcess []int // by column: the count of texts minus the count of numbers
	buffer     []byte
}

// parseRow sets r's other fields from its cells, and reuses the storage of r.amounts.
func (p *amountParser) parseRow(r *summedRow) {
	const maxTextExcess = 20 // beyond it, the column is text and is no longer parsed
	for len(p.textExcess) < len(r.Cells) {
		p.textExcess = append(p.textExcess, 0)
	}
	r.amounts = append(r.amounts[:0], make(amounts, len(r.Cells))...)
	r.hasNumber, r.isComplete = false, true
	for i, c := range r.Cells {
		if !hasValue(c) {
			r.isComplete = false
			continue
		}
		if p.textExcess[i] > maxTextExcess {
			continue
		}
		parsed := &r.amounts[i]
		parsed.byMark, parsed.isNumber = parsePlainNumber(c)
		if !parsed.isNumber {
			parsed.byMark, parsed.isNumber = p.parseFormattedNumber(c)
		}
		if !parsed.isNumber {
			p.textExcess[i]++
			continue
		}
		p.textExcess[i]--
		r.hasNumber = true
		if parsed.byMark != [2]float64{} {
			parsed.addendCount = 1
		}
	}
}

// parseFormattedNumber reads any number that a column can hold. A mark that does not fit gives 0.
func (p *amountParser) parseFormattedNumber(c grid.Cell) (byMark [2]float64, isNumber bool) {
	for i, mark := range [...]cell.Mark{cell.Point, cell.Comma} {
		var ok bool
		p.buffer, ok = cell.Reader{Type: cell.Decimal, Mark: mark}.Append(p.buffer[:0], c)
		if !ok {
			continue
		}
		value, err := strconv.ParseFloat(string(p.buffer), 64)
		if err == nil && !math.IsInf(value, 0) {
			byMark[i], isNumber = value, true
		}
	}
	return byMark, isNumber
}

// parsePlainNumber is the fast path for digits with an optional minus sign and at most one mark.
func parsePlainNumber(c grid.Cell) (byMark [2]float64, ok bool) {
	const maxLength = 18 // so that the digits fit an int64
	text, isNegative := strings.CutPrefix(c.Text, "-")
	if text == "" || len(text) > maxLength {
		return byMark, false
	}
	var digits int64
	markIndex := -1
	for i := range len(text) {
		switch char := text[i]; {
		case isDigit(char):
			digits = digits*10 + int64(char-'0')
		case (char == '.' || char == ',') && markIndex < 0:
			markIndex = i
		default:
			return byMark, false
		}
	}
	if isNegative {
		digits = -digits
	}
	whole := float64(digits)
	if markIndex < 0 {
		return [2]float64{whole, whole}, true
	}
	fractionLength := len(text) - markIndex - 1
	asDecimal, asGrouped := whole/math.Pow10(fractionLength), 0.0
	if fractionLength == 3 {
		asGrouped = whole
	}
	switch {
	case c.Number:
		return [2]float64{asDecimal, asDecimal}, true
	case text[markIndex] == '.':
		return [2]float64{asDecimal, asGrouped}, true
	}
	return [2]float64{asGrouped, asDecimal}, true
}
