package chart

import (
	"bufio"
	"io"

	"github.com/porthole-mcp/porthole/internal/table"
	"github.com/porthole-mcp/porthole/internal/textutil"
)

// writeCSV writes a header and rows to w. It escapes text that a spreadsheet would evaluate as a
// formula, and writes quantities and times unchanged.
func writeCSV(w io.Writer, columns []table.Column, rows table.Rows) error {
	out := bufio.NewWriterSize(w, 64<<10)
	cells := make([][]byte, len(columns))
	for i, column := range columns {
		cells[i] = []byte(textutil.EscapeFormula(column.Name))
	}
	line := appendRecord(nil, cells)
	_, err := out.Write(line)
	for err == nil && rows.Next() {
		for i, value := range rows.Values() {
			cells[i] = value
			if columns[i].Kind != table.Text || len(value) == 0 {
				continue
			}
			if escaped := textutil.EscapeFormula(string(value)); len(escaped) != len(value) {
				cells[i] = []byte(escaped)
			}
		}
		line = appendRecord(line[:0], cells)
		_, err = out.Write(line)
	}
	return out.Flush() // returns the first write error too
}

// appendRecord appends a CSV line as COPY writes it: NULL is an empty field and the
// empty string is "". encoding/csv cannot distinguish the two.
func appendRecord(out []byte, values [][]byte) []byte {
	for i, value := range values {
		if i > 0 {
			out = append(out, ',')
		}
		if value == nil || !needsQuotes(value) {
			out = append(out, value...)
			continue
		}
		out = append(out, '"')
		for _, b := range value {
			if b == '"' {
				out = append(out, '"')
			}
			out = append(out, b)
		}
		out = append(out, '"')
	}
	return append(out, '\n')
}

func needsQuotes(value []byte) bool {
	for _, b := range value {
		if b == ',' || b == '"' || b == '\n' || b == '\r' {
			return true
		}
	}
	return len(value) == 0
}
