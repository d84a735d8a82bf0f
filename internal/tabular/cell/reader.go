package cell

import (
	"strings"

	"github.com/porthole-mcp/porthole/internal/tabular/grid"
)

// A Reader converts the values of one column.
type Reader struct {
	Type  Type
	Mark  Mark
	Order Order

	NullInvalid bool `json:",omitzero"` // a value for which [Reader.Append] fails is NULL
	QuoteText   bool `json:",omitzero"` // for [JSON]: text is a string, and is not parsed
}

// IsNull reports whether a value from [Clean] is stored as NULL.
func (r Reader) IsNull(c grid.Cell) bool {
	return c.Text == "" || r.Type != Text && IsPlaceholder(c.Text)
}

// IsVerbatim reports whether s, a valid value of the type, is already what [Reader.Append] would write. It
// is much faster than Append.
func (r Reader) IsVerbatim(s string) bool {
	if r.NullInvalid {
		return false
	}
	switch r.Type {
	case Integer:
		digits, rest := cutDigits(s)
		return rest == "" && digits != "" && digits[0] != '0'
	case Decimal:
		whole, rest := cutDigits(s)
		fraction, hasPoint := strings.CutPrefix(rest, ".")
		fraction, rest = cutDigits(fraction)
		return whole != "" && whole[0] != '0' && rest == "" && (!hasPoint || r.Mark == Point && fraction != "")
	case Boolean:
		return s == "true" || s == "false"
	case Date:
		return hasShape(s, "0000-00-00")
	case Timestamp:
		return hasShape(s, "0000-00-00 00:00:00")
	default:
		return false
	}
}

// hasShape reports whether s is shape, with any digit for each 0.
func hasShape(s, shape string) bool {
	if len(s) != len(shape) {
		return false
	}
	for i := range len(s) {
		if s[i] != shape[i] && (shape[i] != '0' || !isDigit(s[i])) {
			return false
		}
	}
	return true
}

// Append appends a non-null value from [Clean] in Postgres's text format. ok is false if the value is not
// of the type.
func (r Reader) Append(dst []byte, c grid.Cell) (_ []byte, ok bool) {
	switch r.Type {
	case Integer, Decimal:
		n, d, ok := r.parseNumber(c)
		switch {
		case !ok:
			word := parseInfinity(c.Text)
			return append(dst, word...), word != "" && r.Type == Decimal
		case r.Type == Integer:
			return decimal{whole: d.whole}.append(dst, n.negative), d.isInteger()
		}
		return d.append(dst, n.negative), true
	case Date, Timestamp:
		day, clock, ok := r.parseDateTime(c)
		dst = day.append(dst)
		if r.Type == Date {
			return dst, ok && clock.isMidnight()
		}
		return clock.append(append(dst, ' ')), ok
	case Boolean:
		t, ok := parseBoolean(c.Text)
		if t.value {
			return append(dst, "true"...), ok
		}
		return append(dst, "false"...), ok
	case JSON:
		return r.appendJSON(dst, c)
	default:
		return append(dst, c.Text...), true
	}
}

func (r Reader) parseNumber(c grid.Cell) (n number, d decimal, ok bool) {
	n, ok = parseCellNumber(c)
	if !ok {
		return n, d, false
	}
	if c.Number {
		r.Mark = Point
	}
	d, ok = n.split(r.Mark)
	return n, d.normalize(n.exponent), ok
}

func (r Reader) parseDateTime(c grid.Cell) (civilDate, timeOfDay, bool) {
	if m, ok := parseDateTime(c.Text); ok {
		d, ok := m.toDate(r.Order)
		return d, m.timeOfDay, ok
	}
	if n, d, ok := r.parseNumber(c); ok && !n.negative {
		return parseNumericDate(d)
	}
	return civilDate{}, timeOfDay{}, false
}

// GuessType returns the type of one value from [Clean]: [Decimal] for any number, [Date] for a date with or
// without a time, [Boolean] or [Text].
func GuessType(c grid.Cell) Type {
	var p Profile
	p.Add(c, 0)
	switch {
	case p.numbers.count > 0:
		return Decimal
	case p.dates.count > 0:
		return Date
	case p.booleans.plain:
		return Boolean
	}
	return Text
}
