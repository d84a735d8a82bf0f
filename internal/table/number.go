package table

import (
	"bytes"
	"cmp"
	"strconv"
)

// compareNumbers orders integers, floats or numerics exactly. NaN is the greatest, and -0 equals 0.
func compareNumbers(a, b []byte) int {
	classA, classB := classifyNumber(a), classifyNumber(b)
	if classA != 0 || classB != 0 {
		return cmp.Compare(classA, classB)
	}
	if bytes.IndexByte(a, 'e') >= 0 || bytes.IndexByte(b, 'e') >= 0 { // only a float has an exponent
		x, _ := Number.ParsePosition(a)
		y, _ := Number.ParsePosition(b)
		return cmp.Compare(x, y)
	}
	a, b = normalizeNumber(a), normalizeNumber(b)
	switch {
	case a[0] == '-' && b[0] == '-':
		return compareMagnitudes(b[1:], a[1:])
	case a[0] == '-':
		return -1
	case b[0] == '-':
		return 1
	}
	return compareMagnitudes(a, b)
}

// classifyNumber returns -1 for -Infinity, 0 for a finite number, 1 for Infinity and 2 for NaN.
func classifyNumber(number []byte) int {
	switch string(number) {
	case "-Infinity":
		return -1
	case "Infinity":
		return 1
	case "NaN":
		return 2
	}
	return 0
}

// compareMagnitudes orders two unsigned, normalized decimals.
func compareMagnitudes(a, b []byte) int {
	return cmp.Or(cmp.Compare(countIntegerDigits(a), countIntegerDigits(b)), bytes.Compare(a, b))
}

func countIntegerDigits(decimal []byte) int {
	if point := bytes.IndexByte(decimal, '.'); point >= 0 {
		return point
	}
	return len(decimal)
}

// normalizeNumber returns number without trailing fractional zeros, and -0 as 0.
func normalizeNumber(number []byte) []byte {
	if len(number) == 0 || number[len(number)-1] != '0' {
		return number
	}
	if bytes.IndexByte(number, '.') >= 0 && bytes.IndexByte(number, 'e') < 0 {
		number = bytes.TrimSuffix(bytes.TrimRight(number, "0"), []byte("."))
	}
	if string(number) == "-0" {
		return number[1:]
	}
	return number
}

// parseMoney returns an amount in minor units. Under every lc_monetary,
// Postgres writes all of its digits, and a minus sign or parentheses if it is negative.
func parseMoney(text []byte) int64 {
	var units int64
	for _, b := range text {
		if isDigit(b) {
			units = units*10 + int64(b-'0')
		}
	}
	if bytes.ContainsAny(text, "-(−") {
		return -units // the minimum overflows in the loop and here, which cancels out
	}
	return units
}

// appendMoney appends an amount as a decimal with scale fractional digits.
func appendMoney(dst, text []byte, scale int) []byte {
	var buffer [20]byte
	digits := strconv.AppendInt(buffer[:0], parseMoney(text), 10)
	if digits[0] == '-' {
		dst, digits = append(dst, '-'), digits[1:]
	}
	if scale == 0 {
		return append(dst, digits...)
	}
	point := max(len(digits)-scale, 0)
	if point == 0 {
		dst = append(dst, '0')
	}
	dst = append(append(dst, digits[:point]...), '.')
	for range scale - len(digits) {
		dst = append(dst, '0')
	}
	return append(dst, digits[point:]...)
}

// cutInteger parses the digits at the start of text, and returns the rest.
func cutInteger(text []byte) (n int64, rest []byte) {
	for len(text) > 0 && isDigit(text[0]) {
		n, text = n*10+int64(text[0]-'0'), text[1:]
	}
	return n, text
}

// cutSign returns -1 if text starts with a minus sign and otherwise 1, and text without its sign.
func cutSign(text []byte) (sign int64, rest []byte) {
	if hasPrefix(text, '-') {
		return -1, text[1:]
	}
	return 1, bytes.TrimPrefix(text, []byte("+"))
}

func isDigit(b byte) bool { return '0' <= b && b <= '9' }

func hasPrefix(text []byte, first byte) bool { return len(text) > 0 && text[0] == first }
