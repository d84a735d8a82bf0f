package tabular

import (
	"fmt"
	"math/bits"

	"github.com/porthole-mcp/porthole/internal/textutil"
)

// A rowSet is a set of row indexes, with one bit for each row up to its last member.
type rowSet []byte

func (s rowSet) contains(index int) bool { return index/8 < len(s) && s[index/8]&(1<<(index%8)) != 0 }

func (s *rowSet) grow(size int) {
	if missing := size - len(*s); missing > 0 {
		*s = append(*s, make(rowSet, missing)...)
	}
}

func (s *rowSet) add(index int) {
	s.grow(index/8 + 1)
	(*s)[index/8] |= 1 << (index % 8)
}

// countThrough counts the members up to and including lastIndex.
func (s rowSet) countThrough(lastIndex int) (count int) {
	for i, octet := range s[:min(len(s), lastIndex/8+1)] {
		if i == lastIndex/8 {
			octet &= 0xff >> (7 - lastIndex%8)
		}
		count += bits.OnesCount8(octet)
	}
	return count
}

// subtotals are the rows that are the sum of other rows.
type subtotals struct {
	rows  rowSet
	first row
}

func (s *subtotals) addRow(r row) {
	if len(s.rows) == 0 || r.index < s.first.index {
		s.first = r.clone()
	}
	s.rows.add(r.index)
}

func (s *subtotals) merge(other subtotals) {
	if len(other.rows) == 0 {
		return
	}
	s.addRow(other.first)
	s.rows.grow(len(other.rows))
	for i, octet := range other.rows {
		s.rows[i] |= octet
	}
}

// isDecidedAsSubtotal reports whether Options.Subtotals, and not Options.Footer, applies to r, one of the
// last rows. One question then covers a grand total and the subtotals above it.
func (s *schemaScanner) isDecidedAsSubtotal(r row) bool {
	return s.subtotals.rows.contains(r.index) && s.options.Footer != Omit &&
		(s.subtotals.first.index < r.index || s.options.Subtotals == Keep)
}

// reportSubtotals adds a note about the subtotals, or a question if no option covers them.
func (s *schemaScanner) reportSubtotals() {
	first := s.subtotals.first
	if s.omittedTotals.count > 0 {
		s.addNote("Left out %s of totals or subtotals, from %q (line %d).",
			textutil.Pluralize(s.omittedTotals.count, "row"), first, first.Line)
		return
	}
	count := s.subtotals.rows.countThrough(s.lastIndex)
	if count == 0 {
		return
	}
	rows := textutil.Pluralize(count, "row")
	if s.options.Subtotals == Keep || s.options.Footer == Keep && first.index == s.lastIndex {
		s.addNote("Kept %s of totals or subtotals, from %q (line %d). A sum counts values twice.",
			rows, first, first.Line)
		return
	}
	s.Questions = append(s.Questions, Question{
		Argument: "subtotals",
		Text: fmt.Sprintf("%q (line %d) is the sum of other rows. Are such rows part of the table?",
			first, first.Line),
		Choices: []Choice{
			{string(Omit), "No, leave out " + rows + " of totals"},
			{string(Keep), "Yes, they are data"},
		},
	})
}
