package table

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
	"unsafe"
)

// The bytes that separate elements. Postgres quotes an element that contains one.
const (
	arrayDelimiters = "{},"
	rangeDelimiters = "[](),"
)

const maxArrayDimensions = 6

// cutElement returns the unquoted element at the start of text, and the rest.
// The element is nil if text starts with a delimiter, or with an array's NULL.
func cutElement(text []byte, delimiters string) (element, rest []byte) {
	if !hasPrefix(text, '"') {
		end := 0
		for end < len(text) && strings.IndexByte(delimiters, text[end]) < 0 {
			end++
		}
		if end == 0 || delimiters == arrayDelimiters && string(text[:end]) == "NULL" {
			return nil, text[end:]
		}
		return text[:end], text[end:]
	}
	// The element aliases text until its first escape, where append copies it.
	start := 1
	for i := 1; i < len(text); i++ {
		if text[i] != '"' && text[i] != '\\' {
			continue
		}
		if element == nil {
			element = text[start:i:i]
		} else {
			element = append(element, text[start:i]...)
		}
		if text[i] == '"' && !hasPrefix(text[i+1:], '"') {
			return element, text[i+1:]
		}
		i++ // the escaped byte starts the next run
		start = i
	}
	return text, nil
}

// hashElements appends to key the delimiters of an array, range or multirange, and the canonical text of its elements.
func hashElements(elementType ValueType, key Key, text []byte, delimiters string) Key {
	for len(text) > 0 {
		if strings.IndexByte(delimiters, text[0]) >= 0 {
			key, text = key.appendBytes(text[:1]), text[1:]
			continue
		}
		element, rest := cutElement(text, delimiters)
		if element == nil || isStructural(text, rest, delimiters) {
			key = key.appendBytes(text[:len(text)-len(rest)])
		} else { // no value contains NUL, so it marks the element's ends unambiguously
			key = elementType.hashValue(key.appendBytes([]byte{0}), element).appendBytes([]byte{0})
		}
		text = rest
	}
	return key
}

// isStructural reports whether the token from text to rest is not an element:
// an array's bounds, the word "empty" or a multirange's brace.
func isStructural(text, rest []byte, delimiters string) bool {
	if delimiters == arrayDelimiters {
		return hasPrefix(rest, '{')
	}
	return len(rest) == 0 || string(text[:len(text)-len(rest)]) == "{"
}

// An arrayScanner iterates over the elements of an array in storage order.
type arrayScanner struct {
	bounds []byte // such as "[0:2]=", which Postgres writes unless every lower bound is 1
	rest   []byte
	depth  int

	subarrayCounts [maxArrayDimensions + 1]int // by depth, so far
}

func newArrayScanner(text []byte) arrayScanner {
	start := max(bytes.IndexByte(text, '{'), 0)
	return arrayScanner{bounds: text[:start], rest: text[start:]}
}

// nextElement returns a nil element for NULL, and ok false after the last element.
func (s *arrayScanner) nextElement() (element []byte, ok bool) {
	for ; len(s.rest) > 0; s.rest = s.rest[1:] {
		switch s.rest[0] {
		case '{':
			s.depth++
			s.subarrayCounts[s.depth]++
		case '}':
			s.depth--
		case ',':
		default:
			element, s.rest = cutElement(s.rest, arrayDelimiters)
			return element, true
		}
	}
	return nil, false
}

// getShape returns the values that order arrays with equal elements: the number
// of dimensions, their sizes and their lower bounds. The scan must be complete.
func (s *arrayScanner) getShape() []int {
	counts := slices.DeleteFunc(slices.Clone(s.subarrayCounts[:]), func(count int) bool { return count == 0 })
	shape := append([]int{len(counts)}, counts...)
	bounds := s.bounds
	for range counts {
		lowerBound := int64(1)
		if hasPrefix(bounds, '[') {
			sign, digits := cutSign(bounds[1:])
			magnitude, _ := cutInteger(digits)
			lowerBound = sign * magnitude
			_, bounds, _ = bytes.Cut(bounds, []byte("]"))
		}
		shape = append(shape, int(lowerBound))
	}
	return shape
}

// compareArrays orders arrays by their elements, with NULL last, then by length and then by shape.
func compareArrays(elementType ValueType, a, b []byte) int {
	if bytes.Equal(a, b) {
		return 0
	}
	scannerA, scannerB := newArrayScanner(a), newArrayScanner(b)
	for {
		x, okX := scannerA.nextElement()
		y, okY := scannerB.nextElement()
		var order int
		switch {
		case !okX && !okY:
			return slices.Compare(scannerA.getShape(), scannerB.getShape())
		case !okX || !okY:
			order = compareBooleans(okX, okY)
		case x == nil || y == nil:
			order = compareBooleans(x == nil, y == nil)
		default:
			order = elementType.compareValues(x, y)
		}
		if order != 0 {
			return order
		}
	}
}

// compareLabels orders two values of an enum by their index in labels, a Postgres array.
func compareLabels(labels string, a, b []byte) int {
	if bytes.Equal(a, b) {
		return 0
	}
	scanner := newArrayScanner(unsafe.Slice(unsafe.StringData(labels), len(labels))) //nolint:gosec // only read
	for {
		label, ok := scanner.nextElement()
		switch {
		case !ok:
			return bytes.Compare(a, b)
		case bytes.Equal(label, a):
			return -1
		case bytes.Equal(label, b):
			return 1
		}
	}
}

// A bound is one end of a range.
type bound struct {
	value       []byte // nil if unbounded
	isInclusive bool
}

// cutRange parses the non-empty range at the start of text, and returns the rest.
func cutRange(text []byte) (lower, upper bound, rest []byte) {
	lower.isInclusive = text[0] == '['
	lower.value, text = cutElement(text[1:], rangeDelimiters)
	upper.value, text = cutElement(text[1:], rangeDelimiters)
	upper.isInclusive = text[0] == ']'
	return lower, upper, text[1:]
}

// compareBounds orders two lower bounds if direction is -1, and two upper bounds if it is 1.
func compareBounds(subtype ValueType, a, b bound, direction int) int {
	if a.value == nil || b.value == nil {
		return direction * compareBooleans(a.value == nil, b.value == nil)
	}
	return cmp.Or(subtype.compareValues(a.value, b.value), direction*compareBooleans(a.isInclusive, b.isInclusive))
}

// compareRanges orders two ranges, or two comma-separated lists of ranges, by
// lower and then upper bound. An empty range or a shorter list is first.
func compareRanges(subtype ValueType, a, b []byte) int {
	for {
		hasA, hasB := startsWithRange(a), startsWithRange(b)
		if !hasA || !hasB {
			return compareBooleans(hasA, hasB)
		}
		lowerA, upperA, restA := cutRange(a)
		lowerB, upperB, restB := cutRange(b)
		order := cmp.Or(compareBounds(subtype, lowerA, lowerB, -1), compareBounds(subtype, upperA, upperB, 1))
		if order != 0 {
			return order
		}
		a, b = bytes.TrimPrefix(restA, []byte(",")), bytes.TrimPrefix(restB, []byte(","))
	}
}

func startsWithRange(text []byte) bool { return hasPrefix(text, '[') || hasPrefix(text, '(') }

// compareBooleans orders false before true.
func compareBooleans(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	}
	return -1
}
