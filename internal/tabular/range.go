package tabular

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/porthole-mcp/porthole/internal/tabular/cell"
	"github.com/porthole-mcp/porthole/internal/tabular/grid"
	"github.com/porthole-mcp/porthole/internal/usererr"
)

// maxLeadingNotes is the maximum number of unit or note rows between the header and the data.
const maxLeadingNotes = 5

// validateRange returns an error unless Options.FirstRow and LastRow can be applied.
func (p *Plan) validateRange() error {
	first, last := p.options.FirstRow, p.options.LastRow
	switch {
	case first < 0 || last < 0:
		return usererr.Errorf("The first and last row must be line numbers from 1, not %d.", min(first, last))
	case last > 0 && first > last:
		return usererr.Errorf("The first row, line %d, is after the last row, line %d.", first, last)
	case p.Format == "JSON" && first+last > 0:
		return usererr.Errorf("A first or last row applies to delimited text and workbooks, not to JSON.")
	}
	return nil
}

// applyFirstRow moves the table's start to Options.FirstRow, and returns the rows from there. rows are the
// head's rows below the header. If the option is unset and rows begin with units or notes, it adds a
// question.
func (p *Plan) applyFirstRow(h *head, rows []row) ([]row, error) {
	first := p.options.FirstRow
	if first == 0 {
		if p.HeaderRow > 0 {
			p.askFirstRow(h, rows)
		}
		return rows, nil
	}
	if first < p.HeaderRow {
		return nil, usererr.Errorf("The first row, line %d, is above the header, line %d. "+
			"Give the header's line too, or 0 for none.",
			first, p.HeaderRow)
	}
	p.layout.start = max(p.layout.start, first)
	if len(rows) > 0 && rows[0].Line < first {
		p.addNote("Left out the rows above line %d, the first row of data, from %q (line %d).",
			first, rows[0], rows[0].Line)
	}
	for len(rows) > 0 && rows[0].Line < first {
		rows = rows[1:]
	}
	return rows, nil
}

func (p *Plan) askFirstRow(h *head, rows []row) {
	dataIndex := slices.IndexFunc(rows, func(r row) bool { return !h.isAnnotation(r) })
	if dataIndex < 1 || dataIndex > maxLeadingNotes || rows[0].sharesValue(rows[dataIndex:]) {
		return
	}
	q := Question{
		Argument: "first_row",
		Text: fmt.Sprintf("%q (line %d) may be units or a note. Which line is the first row of data?",
			rows[0], rows[0].Line),
	}
	for _, r := range slices.Backward(rows[:dataIndex+1]) {
		q.Choices = append(q.Choices, newLineChoice(r))
	}
	p.Questions = append(p.Questions, q)
}

func newLineChoice(r row) Choice {
	return Choice{strconv.Itoa(r.Line), fmt.Sprintf("Line %d: %v", r.Line, r)}
}

// isAnnotation reports whether r, just below the header, may be units or a note:
// it has no value in a typed column, and is not a record such as "Ann, absent".
func (h *head) isAnnotation(r row) bool {
	labelCount, valueCount := h.countLabelsAndValues(r)
	if valueCount > 0 || h.typedCount == 0 {
		return false
	}
	if r.countFilled() == 1 && len(h.denseColumns) > 1 && isProse(r.label()) {
		return true
	}
	lacksFirstCell := len(h.denseColumns) > 0 && r.firstColumn() > h.denseColumns[0]
	lastCells := r.Cells[max(0, r.width()-labelCount):r.width()]
	// as in "TBD, TBD"
	isUniform := !slices.ContainsFunc(lastCells, func(c grid.Cell) bool { return c != lastCells[0] })
	return labelCount > 0 && (lacksFirstCell || !isUniform)
}

// isProse reports whether c reads like a note rather than a name.
func isProse(c grid.Cell) bool {
	return note.MatchString(c.Text) || strings.Count(c.Text, " ") >= 3
}

// trailingNotes tracks the rows since the table's last row with a number, date or boolean.
type trailingNotes struct {
	lastDataLine, lastLine int
	first                  row  // zero if the last row is data
	hasText                bool // one of the rows has prose, or text in a typed column
}

// recordRow runs on every row of the table, so it usually reads two bytes of one cell.
func (t *trailingNotes) recordRow(h *head, r row) {
	t.lastLine = r.Line
	if !h.mayBeNote(r) {
		t.lastDataLine, t.first, t.hasText = r.Line, row{}, false
		return
	}
	if t.first.Line == 0 {
		t.first = r.clone()
	}
	labelCount, _ := h.countLabelsAndValues(r)
	t.hasText = t.hasText || labelCount > 0 || slices.ContainsFunc(r.Cells, isProse)
}

// mayBeNote reports whether r is mostly empty, and has no value in a typed column.
func (h *head) mayBeNote(r row) bool {
	for i, columnType := range h.types {
		text := r.at(i).Text
		if columnType != cell.Text && text != "" && isDigit(text[0]) && isDigit(text[len(text)-1]) {
			return false
		}
	}
	if h.typedCount == 0 || len(h.types) < 2 || r.countFilled()*2 > len(h.types)+1 || r.countFilled() == len(h.types) {
		return false
	}
	_, valueCount := h.countLabelsAndValues(r)
	return valueCount == 0
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// hasTrailingNotes reports whether the table ends in rows that may be notes, and no option marks them as
// data.
func (s *schemaScanner) hasTrailingNotes() bool {
	return s.trailing.hasText && s.trailing.lastDataLine > 0 && s.options.LastRow == 0 && s.options.Footer != Keep
}

func (s *schemaScanner) askLastRow() {
	t := &s.trailing
	s.Questions = append(s.Questions, Question{
		Argument: "last_row",
		Text: fmt.Sprintf("%q (line %d) may begin notes below the table. Which line is the last row of data?",
			t.first, t.first.Line),
		Choices: []Choice{
			{strconv.Itoa(t.lastDataLine), fmt.Sprintf("Line %d: leave out the notes", t.lastDataLine)},
			{strconv.Itoa(t.lastLine), fmt.Sprintf("Line %d: they are data", t.lastLine)},
		},
	})
}

// keepsFooter reports whether an option marks the last rows as data.
func (s *schemaScanner) keepsFooter() bool {
	return s.options.Footer == Keep || s.options.Footer == "" && s.options.LastRow > 0
}
