package cell

import (
	"cmp"
	"strconv"
	"strings"

	"golang.org/x/text/width"

	"github.com/porthole-mcp/porthole/internal/tabular/grid"
)

// Text that exceeds these limits is not a number.
const (
	maxNumberLength = 400
	maxExponent     = 400
)

// A number is a parsed number whose value depends on the decimal mark: see [number.split].
type number struct {
	digits   string // with any grouping and decimal mark
	exponent int
	negative bool
	unit     string

	// mayBeIdentifier is set for formats that are as likely an identifier, which must keep every character:
	// 00123, +4930123456, 12E3.
	mayBeIdentifier bool
}

var signNormalizer = strings.NewReplacer("−", "-", "–", "-", "’", "'", "\u2009", " ")

// parseCellNumber parses c. The unit of a native number ([grid.Cell.Number]) is taken without validation.
func parseCellNumber(c grid.Cell) (n number, ok bool) {
	if !c.Number {
		return parseNumber(c.Text)
	}
	amount, sign, _ := strings.Cut(c.Text, " ")
	n, ok = parseNumber(amount)
	n.unit = cmp.Or(sign, n.unit)
	return n, ok
}

func parseNumber(s string) (n number, ok bool) {
	if len(s) > maxNumberLength {
		return n, false
	}
	if !isPrintableASCII(s) {
		s = signNormalizer.Replace(width.Fold.String(s))
	}
	start, end := 0, len(s)
	for start < end && !isDigit(s[start]) {
		start++
	}
	for start < end && !isDigit(s[end-1]) {
		end--
	}
	if start == end { // accountants write a zero amount as $ -
		n.digits, n.unit = "0", strings.Trim(s, " -")
		return n, strings.Count(s, "-") == 1 && isUnit(n.unit)
	}
	if start > 0 && (s[start-1] == '.' || s[start-1] == ',') && !endsInLetter(s[:start-1]) { // .5, but not Fr.5
		start--
	}
	n.digits = s[start:end]
	if (start > 0 || end < len(s)) && !n.parseAffixes(s[:start], s[end:]) {
		return n, false
	}
	for i := range len(n.digits) {
		if n.digits[i]|0x20 == 'e' {
			exponent := n.digits[i+1:]
			var err error
			n.exponent, err = strconv.Atoi(exponent)
			if err != nil || n.exponent > maxExponent || n.exponent < -maxExponent {
				return n, false
			}
			n.digits = n.digits[:i]
			n.mayBeIdentifier = isDigit(exponent[0]) && !strings.ContainsAny(n.digits, ".,")
			break
		}
	}
	n.mayBeIdentifier = n.mayBeIdentifier || len(n.digits) > 1 && n.digits[0] == '0' && isDigit(n.digits[1])
	return n, true
}

func endsInLetter(s string) bool {
	return s != "" && 'a' <= s[len(s)-1]|0x20 && s[len(s)-1]|0x20 <= 'z'
}

// parseAffixes parses the sign and unit around the digits: -$5, $-5, ($5), $ (5), 5- and 5 %.
func (n *number) parseAffixes(before, after string) bool {
	if before == "-" && after == "" {
		n.negative = true
		return true
	}
	if strings.HasPrefix(after, ".-") || strings.HasPrefix(after, ",-") { // 12.– is a price without cents
		after = after[len(".-"):]
	}
	signs := ""
	unit := func(s string) string {
		return strings.Map(func(r rune) rune {
			if strings.ContainsRune("+-()", r) {
				signs += string(r)
			} else if r != ' ' {
				return r
			}
			return -1
		}, s)
	}
	prefix := unit(before)
	opened := signs
	suffix := unit(after)
	n.unit = prefix + suffix
	switch {
	case signs == "-", signs == "()" && opened == "(":
		n.negative = true
	case signs == "+" && opened == "+":
		const minPhoneDigits = 7
		n.mayBeIdentifier = n.unit == "" && len(n.digits) >= minPhoneDigits && !strings.ContainsAny(n.digits, ".,")
	case signs != "":
		return false
	}
	// EUR-1042 is a ticket, but CHF-5.20 is an amount.
	if code, dashed := strings.CutSuffix(before, "-"); dashed && endsInLetter(code) &&
		!strings.ContainsAny(n.digits, ".,") {
		return false
	}
	return (prefix == "" || suffix == "") && (n.unit == "" || isUnit(n.unit))
}

// A decimal is a number's digits, split at the decimal mark.
type decimal struct {
	whole, fraction string
	group           byte // the group separator in whole, or 0
}

// split splits the digits at mark. The other mark, a space or an apostrophe may separate groups of three,
// or Indian groups: 12,34,567.
func (n number) split(mark Mark) (d decimal, ok bool) {
	point := byte('.')
	if mark == Comma {
		point = ','
	}
	first, rest := cutDigits(n.digits)
	last := first
	for rest != "" && rest[0] != point {
		switch c := rest[0]; {
		case d.group == 0 && strings.IndexByte(".,' ", c) >= 0 && first != "" && len(first) <= 3 && first[0] != '0':
			d.group = c
		case c != d.group || len(last) != 3 && (len(last) != 2 || c != ','):
			return d, false
		}
		last, rest = cutDigits(rest[1:])
	}
	if d.group != 0 && len(last) != 3 {
		return d, false
	}
	d.whole = n.digits[:len(n.digits)-len(rest)]
	if rest != "" {
		d.fraction, rest = cutDigits(rest[1:])
	}
	return d, rest == "" && (d.whole != "" || d.fraction != "")
}

// normalize removes the group separators and leading zeros, and applies exponent.
func (d decimal) normalize(exponent int) decimal {
	if d.group != 0 {
		d.whole, d.group = strings.ReplaceAll(d.whole, string(d.group), ""), 0
	}
	if exponent != 0 {
		digits, at := d.whole+d.fraction, len(d.whole)+exponent
		digits = strings.Repeat("0", max(-at, 0)) + digits + strings.Repeat("0", max(at-len(digits), 0))
		d.whole, d.fraction = digits[:max(at, 0)], digits[max(at, 0):]
	}
	for d.whole != "" && d.whole[0] == '0' {
		d.whole = d.whole[1:]
	}
	return d
}

// isInteger reports whether a normalized d is a whole number that fits a bigint.
func (d decimal) isInteger() bool {
	const maxBigint = "9223372036854775807"
	return (len(d.whole) < len(maxBigint) || len(d.whole) == len(maxBigint) && d.whole <= maxBigint) &&
		isZero(d.fraction)
}

// append appends a normalized d in Postgres's format.
func (d decimal) append(dst []byte, negative bool) []byte {
	if negative {
		dst = append(dst, '-')
	}
	dst = append(dst, d.whole...)
	if d.whole == "" {
		dst = append(dst, '0')
	}
	if d.fraction != "" {
		dst = append(append(dst, '.'), d.fraction...)
	}
	return dst
}

// parseInfinity returns "Infinity" or "-Infinity" if s is one of them in any notation, or "".
func parseInfinity(s string) string {
	switch strings.ToLower(s) {
	case "inf", "+inf", "infinity", "∞":
		return "Infinity"
	case "-inf", "-infinity", "-∞":
		return "-Infinity"
	}
	return ""
}

func isZero(digits string) bool { return digits == "" || strings.TrimLeft(digits, "0") == "" }
