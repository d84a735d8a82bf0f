package tabular

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/porthole-mcp/porthole/internal/tabular/cell"
	"github.com/porthole-mcp/porthole/internal/tabular/grid"
)

// followsGap reports whether r follows an empty row below the first data row, where the table may have
// ended.
func (s *schemaScanner) followsGap(r row) bool {
	return r.AfterGap && s.Rows > 0 && !s.keepsFooter()
}

// mayEndAbove reports whether the table may have ended above r. It runs on every row, so it returns at the
// first value that fits a typed column.
func (s *schemaScanner) mayEndAbove(r row) bool {
	if r.AfterGap || s.keepsFooter() || s.layout.header.Line == 0 {
		return s.followsGap(r)
	}
	typed := false
	for i := range s.profiles {
		if s.profiles[i].IsTyped() {
			c := r.at(i)
			first, _ := utf8.DecodeRuneInString(c.Text)
			if c.Text != "" && !unicode.IsLetter(first) && parseYear(c) == 0 {
				return false
			}
			typed = true
		}
	}
	return typed
}

// startsSecondTable reports whether rows begin a second table: optional titles, then a header. Without an
// empty row above, the header must also rename every typed column.
func (s *schemaScanner) startsSecondTable(rows []row) bool {
	if !s.mayEndAbove(rows[0]) {
		return false
	}
	isSeparated := rows[0].AfterGap
	for ; len(rows) > 1 && !s.isSingleColumn() && rows[0].isTitle(); rows = rows[1:] {
		if rows[0].aboveHeader {
			return true
		}
	}
	header, body := rows[0], takeUntilGap(rows[1:])
	if !s.mayBeHeader(header) || !isSeparated && (len(body) == 0 || !s.hasNewColumnNames(header)) {
		return false
	}
	differenceCount := s.countDifferingColumns(header, body)
	return differenceCount > 1 || differenceCount == 1 && !header.sharesValue(s.sample) && !header.sharesValue(body)
}

// hasNewColumnNames reports whether r has a distinct name over each number or date column. A single such
// name, as in "Ann, pending", is data unless r also repeats a column name.
func (s *schemaScanner) hasNewColumnNames(r row) bool {
	var names []string
	for i, c := range r.Cells {
		if !s.getProfile(i).IsTyped() || c.Text == "" {
			continue
		}
		// In a long table, some amounts look like consecutive years by chance.
		isYear := parseYear(c) != 0 && (c.Text == s.layout.header.at(i).Text || s.isColumnName(r.label()))
		if !s.isTextInTypedColumn(c, i) && !isYear || slices.Contains(names, c.Text) {
			return false
		}
		names = append(names, c.Text)
	}
	return len(names) > 1 || len(names) == 1 && slices.ContainsFunc(r.Cells, s.isColumnName)
}

// isSingleColumn reports whether the table has one column.
func (s *schemaScanner) isSingleColumn() bool {
	return s.layout.header.countFilled() == 1 && len(s.profiles) == s.layout.header.width()
}

func (r row) isTitle() bool { return r.isOneText() || r.isComment() }

// takeUntilGap returns the prefix of rows that has no empty row between its elements.
func takeUntilGap(rows []row) []row {
	for i := 1; i < len(rows); i++ {
		if rows[i].AfterGap {
			return rows[:i]
		}
	}
	return rows
}

// mayBeHeader reports whether r contains only names and is not a title.
func (s *schemaScanner) mayBeHeader(r row) bool {
	for i, c := range r.Cells {
		if cell.GuessType(c) != cell.Text && !s.isPeriodName(r, i) {
			return false
		}
	}
	return r.countFilled() > 1 || s.isSingleColumn()
}

// isPeriodName reports whether r's cell in column is a date over numbers, or one of several consecutive
// years over a column whose first value is not a year.
func (s *schemaScanner) isPeriodName(r row, column int) bool {
	year := parseYear(r.at(column))
	if year == 0 {
		return s.getProfile(column).IsNumeric() && cell.GuessType(r.at(column)) == cell.Date
	}
	isNeighbour := func(c grid.Cell) bool { return parseYear(c) == year-1 || parseYear(c) == year+1 }
	return slices.ContainsFunc(r.Cells, isNeighbour) && parseYear(s.sample[0].at(column)) == 0
}

// sharesValue reports whether a text cell of r also occurs in the same column of others, which suggests
// that r is data. The first cell is ignored: a table is often named after a row of the summary above it.
func (r row) sharesValue(others []row) bool {
	for i := r.firstColumn() + 1; i < len(r.Cells); i++ {
		c := r.Cells[i]
		if hasValue(c) && cell.GuessType(c) == cell.Text &&
			slices.ContainsFunc(others, func(o row) bool { return o.at(i) == c }) {
			return true
		}
	}
	return false
}

// countDifferingColumns counts the columns in which header and body differ from the table so far.
func (s *schemaScanner) countDifferingColumns(header row, body []row) (n int) {
	for i := range max(len(header.Cells), len(s.profiles)) {
		name, values := header.at(i), s.getProfile(i).ValueCount
		switch {
		case name.Text == "":
			// a column ends
			if values == s.Rows && !slices.ContainsFunc(body, func(r row) bool { return r.at(i).Text != "" }) {
				n++
			}
		case s.isTextInTypedColumn(name, i), s.isColumnName(name), s.isPeriodName(header, i),
			i >= s.layout.header.width() && values == 0,
			hasValue(name) && s.changesToTyped(body, i):
			n++
		}
	}
	return n
}

func (s *schemaScanner) isColumnName(c grid.Cell) bool {
	return slices.ContainsFunc(s.layout.names, func(name string) bool { return strings.EqualFold(name, c.Text) })
}

// changesToTyped reports whether body has mostly numbers or dates in a column whose sample is all text.
func (s *schemaScanner) changesToTyped(body []row, column int) bool {
	isTyped := func(r row) bool { return hasValue(r.at(column)) && cell.GuessType(r.at(column)) != cell.Text }
	typed := 0
	for _, r := range body {
		if isTyped(r) {
			typed++
		} else if hasValue(r.at(column)) {
			typed--
		}
	}
	return typed > 0 && !slices.ContainsFunc(s.sample, isTyped)
}

// endTableAt omits the second table that starts at r, or asks about it if Options.Footer is unset.
func (s *schemaScanner) endTableAt(r row) {
	if s.options.Footer == Omit {
		s.addNote("Left out another table, from %q (line %d).", r, r.Line)
	} else {
		s.askFooter(r, "may begin another table", "everything from there")
	}
}

// noteAdjacentTable adds a note if several columns follow an empty one, as they may be a second table.
func (s *schemaScanner) noteAdjacentTable() {
	for i := 2; i < len(s.Columns)-1; i++ {
		if c := s.Columns[i]; c.index > s.Columns[i-1].index+1 {
			s.addNote("Kept the columns after an empty one, from %q. If they are another table, import it by itself.",
				c.Key)
			return
		}
	}
}
