package grid

import (
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/porthole-mcp/porthole/internal/usererr"
)

const recalculateHint = "Open the workbook in a spreadsheet and save it again, so that its formulas are calculated."

// A SheetReader is the [Reader] that [Workbook.Read] returns.
type SheetReader struct {
	// OmitHidden removes the hidden columns, and returns hidden rows without
	// cells. Set it before the first call of Next.
	OmitHidden bool

	hiddenColumns hiddenColumns
	isRowHidden   bool

	book   *Workbook
	name   string
	part   *part
	merges merges

	line, column int // of the cell being read, from 1
	cells        []Cell
	rowBytes     int
	sheetBytes   int64
	scratch      []byte

	// Programs without a formula engine may store 0 as every formula's value.
	firstZero  string // the position of the first formula with the value 0
	calculated bool   // a formula has a non-zero value
}

// Close releases the sheet's part.
func (s *SheetReader) Close() error {
	_ = s.part.Close() // it would only repeat a decompression error
	return nil
}

// Next returns the next row that has a value.
func (s *SheetReader) Next() (Row, error) {
	for above := s.line; s.part.nextDescendant(0); {
		if s.part.name != "row" || s.part.depth != 3 { // worksheet, sheetData, row
			s.hiddenColumns.readElement(s.part)
			continue
		}
		if err := s.readRow(); err != nil {
			return Row{}, err
		}
		if len(s.cells) > 0 {
			cells, letters := s.hiddenColumns.filterCells(s.cells, s.OmitHidden)
			if s.isRowOmitted() {
				cells = nil
			}
			return Row{
				Line: s.line, Cells: cells, AfterGap: s.line > above+1,
				Hidden: s.isRowHidden, HiddenColumns: letters,
			}, nil
		}
	}
	switch {
	case s.part.err != nil:
		return Row{}, s.part.err
	case s.book.uncalculated && s.firstZero != "" && !s.calculated:
		return Row{}, usererr.Errorf("%s has a formula that was saved with 0 in place of its value. %s",
			s.firstZero, recalculateHint)
	}
	return Row{}, io.EOF
}

func (s *SheetReader) isRowOmitted() bool { return s.isRowHidden && s.OmitHidden }

func (s *SheetReader) readRow() error {
	p := s.part
	s.isRowHidden = isHiddenElement(p, "ht")
	s.line++
	if r := p.attr("r"); r != "" {
		line, err := strconv.Atoi(r)
		if err != nil || line < s.line {
			return newCorruptError("its rows are out of order")
		}
		s.line = line
	}
	s.cells, s.column, s.rowBytes = s.cells[:0], 0, 0
	for depth := p.depth; p.nextDescendant(depth); {
		if p.name != "c" {
			continue
		}
		s.column++
		if r := p.attr("r"); r != "" {
			s.column, _ = parseReference(r)
			if s.column == 0 {
				return newCorruptError("a cell has an invalid reference")
			}
		}
		cell, err := s.readCell()
		if err == nil && cell.Text != "" {
			err = s.setCell(s.column, cell)
		}
		if err != nil {
			return err
		}
	}
	if p.err != nil || len(s.cells) == 0 {
		return p.err
	}
	return s.merges.fillDown(s)
}

func (s *SheetReader) setCell(column int, cell Cell) error {
	s.rowBytes += len(cell.Text)
	s.sheetBytes += int64(len(cell.Text))
	switch {
	case column > MaxColumns:
		return usererr.Errorf("%s has a value beyond column %d, which is the most columns in a table.",
			s.formatPosition(), MaxColumns)
	case s.rowBytes > MaxRowBytes:
		return usererr.Errorf("Row %d of sheet %q has more than %d MiB, which is the limit.",
			s.line, s.name, MaxRowBytes>>20)
	case s.sheetBytes > s.book.archive.limit: // a shared string counts once for each use
		return s.book.archive.newTooLargeError()
	case s.at(column).Text != "":
		return newCorruptError("two cells have the same reference")
	}
	for len(s.cells) < column {
		s.cells = append(s.cells, Cell{})
	}
	s.cells[column-1] = cell
	return nil
}

func (s *SheetReader) at(column int) Cell {
	if column > len(s.cells) {
		return Cell{}
	}
	return s.cells[column-1]
}

// readCell reads the open c element.
func (s *SheetReader) readCell() (Cell, error) {
	p := s.part
	kind, style := p.attr("t"), p.attr("s")
	var formula, stored bool
	s.scratch = s.scratch[:0]
	for depth := p.depth; p.nextDescendant(depth); {
		switch p.name {
		case "f":
			formula = true
		case "v":
			if kind != "inlineStr" || !stored {
				s.scratch, stored = p.appendText(s.scratch[:0]), true
			}
		case "is":
			s.scratch, stored, kind = p.appendRichText(s.scratch[:0]), true, "inlineStr"
		}
	}
	if p.err != nil {
		return Cell{}, p.err
	}
	value, isText := string(s.scratch), kind == "str" || kind == "inlineStr"
	switch {
	case !formula:
	case !stored, value == "" && !isText:
		return Cell{}, usererr.Errorf("%s has a formula that was saved without its value. %s",
			s.formatPosition(), recalculateHint)
	case value != "0":
		s.calculated = true
	case s.firstZero == "":
		s.firstZero = s.formatPosition()
	}
	if isText {
		return Cell{Text: unescape(value)}, nil
	}
	return s.convert(kind, style, strings.TrimSpace(value))
}

func (s *SheetReader) convert(kind, style, value string) (Cell, error) {
	if value == "" {
		return Cell{}, nil
	}
	var format numberFormat
	if i, err := strconv.ParseUint(style, 10, 31); err == nil && int(i) < len(s.book.formats) {
		format = s.book.formats[i]
	}
	switch kind {
	case "s":
		text, err := s.book.strings.get(value)
		return Cell{Text: text}, err
	case "b":
		if truth, err := strconv.ParseBool(value); err == nil {
			return Cell{Text: strconv.FormatBool(truth)}, nil
		}
	case "d":
		return Cell{Text: format.formatISODate(value)}, nil
	case "", "n":
		return format.toCell(value, s.book.date1904), nil
	}
	return Cell{Text: value}, nil
}

func (s *SheetReader) formatPosition() string {
	return fmt.Sprintf("Cell %s%d of sheet %q", formatColumn(s.column), s.line, s.name)
}

// formatColumn returns the letters of a column, where 1 is A.
func formatColumn(column int) (letters string) {
	for n := column; n > 0; n = (n - 1) / 26 {
		letters = string(rune('A'+(n-1)%26)) + letters
	}
	return letters
}

// parseReference parses a cell reference such as AB12. A missing part is 0.
func parseReference(ref string) (column, line int) {
	i := 0
	for ; i < min(len(ref), 4) && 'a' <= ref[i]|0x20 && ref[i]|0x20 <= 'z'; i++ {
		column = column*26 + int(ref[i]|0x20-'a') + 1
	}
	line, _ = strconv.Atoi(ref[i:])
	return column, line
}
