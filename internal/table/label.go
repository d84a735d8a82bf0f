package table

import (
	"strconv"
	"strings"

	"github.com/porthole-mcp/porthole/internal/textutil"
)

// LabelBytes is the length of the prefix of a value that [FormatLabel] reads.
const LabelBytes = 256

// FormatLabel returns a value as a label of at most 60 characters. NULL and the empty string have names.
func FormatLabel(value []byte) string {
	switch {
	case value == nil:
		return "NULL"
	case len(value) == 0:
		return "(empty)"
	}
	return textutil.Truncate(string(value[:min(len(value), LabelBytes)]), 60)
}

// DescribeRow returns a row as "name = value" pairs, in at most maxChars characters.
func DescribeRow(columns []Column, row Row, maxChars int) string {
	pairs := make([]string, len(columns))
	for i, column := range columns {
		text := "NULL"
		if value := row[i]; value != nil {
			text = textutil.Truncate(*value, 200)
			if column.Kind == Text {
				text = strconv.Quote(text)
			}
		}
		pairs[i] = column.Name + " = " + text
	}
	return textutil.Truncate(strings.Join(pairs, ", "), maxChars)
}
