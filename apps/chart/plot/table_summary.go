package plot

import (
	"fmt"
	"strings"

	"github.com/porthole-mcp/porthole/internal/table"
	"github.com/porthole-mcp/porthole/internal/textutil"
)

const summarizedRowCount = 5

// columnStatistics are a column's range, if it is a quantity or a time, and its NULLs.
type columnStatistics struct {
	profiledColumn
	low, high point // their x is the value
	nullCount int
}

func (s *columnStatistics) add(value []byte) {
	if value == nil {
		s.nullCount++
		return
	}
	position, ok := s.parsePosition(value)
	if !ok {
		return
	}
	isBeyond := func(end *point, direction int) bool {
		if end.text == nil || position != end.position {
			return end.text == nil || (position > end.position) == (direction > 0)
		}
		return string(value) != string(end.text) && s.Compare(value, end.text)*direction > 0
	}
	if isBeyond(&s.low, -1) {
		s.low.position = position
		s.low.setText(value, nil, nil)
	}
	if isBeyond(&s.high, 1) {
		s.high.position = position
		s.high.setText(value, nil, nil)
	}
}

// summarizeTable gives each column's range and NULLs, and the first rows.
func summarizeTable(columns []table.Column, rows table.Rows) (rendering Rendering) {
	statistics := make([]columnStatistics, len(columns))
	for i, column := range columns {
		statistics[i].Column = column
	}
	var firstRows []string
	for ; rows.Next(); rendering.RowCount++ {
		if rendering.RowCount < summarizedRowCount {
			text := table.DescribeRow(columns, table.CopyRow(rows.Values()), 400)
			firstRows = append(firstRows, fmt.Sprintf("Row %d: %s.", rendering.RowCount+1, text))
		}
		for i, value := range rows.Values() {
			statistics[i].add(value)
		}
	}
	hasMoreRows := rendering.RowCount > len(firstRows)
	var descriptions []string
	for _, s := range statistics {
		text := s.Name
		if s.low.text != nil && hasMoreRows {
			text += fmt.Sprintf(" from %s to %s", s.low.formatX(), s.high.formatX())
		}
		if s.nullCount > 0 {
			text += fmt.Sprintf(" (%s)", textutil.Pluralize(s.nullCount, "NULL"))
		}
		descriptions = append(descriptions, text)
	}
	rendering.Summary = append([]string{"Columns: " + strings.Join(descriptions, ", ") + "."}, firstRows...)
	if hasMoreRows {
		rendering.Summary = append(rendering.Summary, "The other rows are in the card.")
	}
	rendering.Summary = fitLines(rendering.Summary, 3300)
	return rendering
}
