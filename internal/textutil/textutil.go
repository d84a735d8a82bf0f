// Package textutil formats text for messages, and makes untrusted text safe to show.
package textutil

import (
	"strconv"
	"strings"
	"unicode"
)

// Truncate returns the first limit characters of s, followed by an ellipsis if s is longer.
func Truncate(s string, limit int) string {
	for i := range s {
		if limit <= 0 {
			return s[:i] + "…"
		}
		limit--
	}
	return s
}

// FormatInt returns n with thousands separators, as in "1,200".
func FormatInt(n int) string {
	digits := strconv.Itoa(n)
	for i := len(digits) - 3; i > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

// Pluralize returns n with noun, as in "1 row" or "1,200 rows".
func Pluralize(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return FormatInt(n) + " " + noun
}

// ToSafeLine returns s as one line of valid UTF-8. Each run of spaces, control characters
// and text-direction overrides becomes one space, or is removed at either end.
func ToSafeLine(s string) string {
	isSeparator := func(r rune) bool { return unicode.IsSpace(r) || IsUnsafe(r) }
	return strings.Join(strings.FieldsFunc(strings.ToValidUTF8(s, "\uFFFD"), isSeparator), " ")
}

// IsUnsafe reports whether r can make text look like other text: a control character other
// than a newline or a tab, or an override of the text direction.
func IsUnsafe(r rune) bool {
	isOverride := '\u202a' <= r && r <= '\u202e' || '\u2066' <= r && r <= '\u2069'
	return isOverride || unicode.IsControl(r) && r != '\n' && r != '\t'
}
