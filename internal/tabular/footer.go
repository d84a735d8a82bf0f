package tabular

import (
	"context"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/porthole-mcp/porthole/internal/tabular/cell"
	"github.com/porthole-mcp/porthole/internal/tabular/grid"
	"github.com/porthole-mcp/porthole/internal/textutil"
)

// maxFooterRows is the maximum number of total and note rows below a table.
const maxFooterRows = 10

var (
	totalLabel = regexp.MustCompile(`(?i)^((grand |sub-?)?totals?|totale|totaal|total ` +
		`général|sum|summe|zwischensumme|` +
		`gesamt(summe|ergebnis)?|insgesamt|suma|summa|razem|итого|всего|合計|総計|合计|总计|합계) ?:?$`)

	// summaryLabel is weaker evidence than totalLabel: "Total Wine" is a shop.
	summaryLabel = regexp.MustCompile(`(?i)^(grand )?totals? |^(average|mean)$|` +
		`^(closing|ending) balance|^(end|schluss)saldo`)

	note            = regexp.MustCompile(`^[(*©]|^# |: |( \S+){3}\.$`)
	rowCountPattern = regexp.MustCompile(`^\(\d+ rows?( affected)?\)$|^\d+ rows? in set`)
)

// isTotal reports whether r has several values and its label matches totalLabel.
func (r row) isTotal() bool {
	first := r.firstColumn()
	if first < 0 || r.countFilled() == 1 {
		return false
	}
	label := r.Cells[first].Text
	return len(label) < 20 && (label[0] > 'z' || strings.IndexByte("gtszir", label[0]|0x20) >= 0) &&
		totalLabel.MatchString(label)
}

// mayBeTotal reports whether r's label matches totalLabel or summaryLabel.
func (r row) mayBeTotal() bool { return r.isTotal() || summaryLabel.MatchString(r.label().Text) }

// isSubtotal reports whether r has a label such as "Total income" or "North Total". It runs on every row,
// so it uses no regular expression.
func (r row) isSubtotal() bool {
	if r.firstColumn() < 0 {
		return false
	}
	label := r.label().Text
	return strings.HasPrefix(label, "Total ") || strings.HasPrefix(label, "Subtotal ") ||
		strings.HasSuffix(label, " Total")
}

func (r row) isOneText() bool { return r.countFilled() == 1 && cell.GuessType(r.label()) == cell.Text }

// isSingleText reports whether r is one text cell in a table of several columns.
func (s *schemaScanner) isSingleText(r row) bool {
	return r.isOneText() && s.layout.header.countFilled() > 1 && r.firstColumn() <= s.layout.header.firstColumn()
}

// isUnlabelled reports whether r has only numbers, and none in the first column.
func (s *schemaScanner) isUnlabelled(r row) bool {
	return r.firstColumn() > s.layout.header.firstColumn() &&
		!slices.ContainsFunc(r.Cells, func(c grid.Cell) bool {
			return c.Text != "" && cell.GuessType(c) != cell.Decimal
		})
}

// isTextInTypedColumn reports whether c is text in a column that so far has only numbers or dates.
func (s *schemaScanner) isTextInTypedColumn(c grid.Cell, column int) bool {
	return s.getProfile(column).IsTyped() && hasValue(c) && cell.GuessType(c) == cell.Text
}

// A footerClass is the classification of one of the last rows.
type footerClass int

const (
	classData footerClass = iota
	classAmbiguous
	classFooter
)

// resolveFooter adds the data rows of tail to the table. It omits a row only if the rows above prove that
// it is a total or a note; otherwise it adds a question.
func (s *schemaScanner) resolveFooter(ctx context.Context, tail []row) error {
	from := s.findFooterStart(tail)
	for i, r := range tail {
		if s.startsSecondTable(tail[i:]) {
			s.endTableAt(r)
			return nil
		}
		v := classData
		switch {
		case s.isDecidedAsSubtotal(r):
		case i >= from && s.Rows > 0:
			var err error
			v, err = s.classifyFooterRow(ctx, r)
			if err != nil {
				return err
			}
		case i < from && s.isSummary(tail[i:from]):
			v = classAmbiguous
		}
		rest := textutil.Pluralize(len(tail)-i, "row")
		if v == classFooter || v == classAmbiguous && s.options.Footer == Omit {
			s.addNote("Left out %s of totals or notes below the table, from %q (line %d).", rest, r, r.Line)
			return nil
		}
		if v == classAmbiguous {
			s.askFooter(r, "may be a total or a note", "the last "+rest)
			return nil
		}
		if err := s.addRow(r); err != nil {
			return err
		}
	}
	return nil
}

// findFooterStart returns the index from which every row of tail has the shape of a total or a note.
func (s *schemaScanner) findFooterStart(tail []row) int {
	from := len(tail)
	if s.keepsFooter() || s.layout.header.Line == 0 {
		return from
	}
	for ; from > 0; from-- {
		r := tail[from-1]
		if !r.mayBeTotal() && !s.isSingleText(r) && !rowCountPattern.MatchString(r.label().Text) {
			break
		}
	}
	if from > 0 && s.isUnlabelled(tail[from-1]) {
		from--
	}
	return from
}

// isSummary reports whether rows are one block below the table that begins like
// a total, or has only labels where the table has numbers or dates.
func (s *schemaScanner) isSummary(rows []row) bool {
	if !s.followsGap(rows[0]) || len(takeUntilGap(rows)) < len(rows) {
		return false
	}
	return rows[0].mayBeTotal() || !slices.ContainsFunc(rows, func(r row) bool {
		return !s.isTextInTypedColumn(r.label(), r.firstColumn())
	})
}

func (s *schemaScanner) classifyFooterRow(ctx context.Context, r row) (footerClass, error) {
	label := r.label().Text
	isMismatch := s.isTextInTypedColumn(r.label(), r.firstColumn())
	total := r.mayBeTotal()
	switch {
	case rowCountPattern.MatchString(label) && r.countFilled() == 1, total && isMismatch:
		return classFooter, nil
	case s.isSingleText(r):
		isSeparated := r.AfterGap || s.Separator != "" && len(r.Cells) == 1
		if note.MatchString(label) && (isSeparated || isMismatch) ||
			isSeparated && isMismatch && strings.Contains(label, " ") {
			return classFooter, nil
		}
		if r.AfterGap || isMismatch {
			return classAmbiguous, nil
		}
		return classData, nil
	// other rows are unlabelled too
	case !total && (s.Rows < 2 || s.getProfile(s.layout.header.firstColumn()).ValueCount < s.Rows):
		return classData, nil
	}
	sums, numbers, err := s.countSums(ctx, r)
	switch {
	case total && sums*2 > numbers:
		return classFooter, err
	case sums > 0 || r.isTotal() || total && r.AfterGap:
		return classAmbiguous, err
	}
	return classData, err
}

func (s *schemaScanner) askFooter(r row, reason, rest string) {
	s.Questions = append(s.Questions, Question{Argument: "footer",
		Text:    fmt.Sprintf("%q (line %d) %s. Is it part of the table?", r, r.Line, reason),
		Choices: []Choice{{string(Omit), "No, leave out " + rest}, {string(Keep), "Yes, it is data"}}})
}

// countSums returns how many numbers of total equal their column's sum, and how many numbers it has. It
// makes one more pass over the file.
func (s *schemaScanner) countSums(ctx context.Context, total row) (matches, numbers int, err error) {
	readers, sums := map[int]cell.Reader{}, map[int]float64{}
	for i, c := range total.Cells {
		if hasValue(c) && s.getProfile(i).IsNumeric() {
			mark, _ := s.resolveMark(s.getProfile(i), ColumnOptions{})
			readers[i] = cell.Reader{Type: cell.Decimal, Mark: mark}
		}
	}
	number := func(r row, column int) float64 {
		if c := r.at(column); hasValue(c) {
			text, _ := readers[column].Append(nil, c)
			n, _ := strconv.ParseFloat(string(text), 64)
			return n
		}
		return 0
	}
	err = s.forEachRecord(ctx, func(r row) error {
		for i := range readers {
			sums[i] += number(r, i)
		}
		return nil
	})
	for i, sum := range sums {
		if sum != 0 && math.Abs(sum-number(total, i)) <= math.Abs(sum)*1e-6 {
			matches++
		}
	}
	return matches, len(readers), err
}
