package textutil

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// formulaPrefixes includes the full-width forms, which East Asian spreadsheets accept.
const formulaPrefixes = "=+-@＝＋－＠"

var negativeNumber = regexp.MustCompile(`^-(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$`)

// EscapeFormula prefixes an apostrophe to a value that a spreadsheet would evaluate as a formula, such as =1+1. Any
// other value, such as -5, is returned unchanged. The result still needs CSV quoting.
func EscapeFormula(value string) string {
	first, _ := utf8.DecodeRuneInString(strings.TrimLeftFunc(value, unicode.IsSpace))
	if strings.ContainsRune(formulaPrefixes, first) && !negativeNumber.MatchString(value) {
		return "'" + value
	}
	return value
}
