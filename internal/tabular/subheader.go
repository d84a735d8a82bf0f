package tabular

import (
	"cmp"
	"slices"
	"strings"

	"github.com/porthole-mcp/porthole/internal/tabular/cell"
	"github.com/porthole-mcp/porthole/internal/tabular/grid"
)

// readSubheader returns how many rows of below belong to the header. An ambiguous row is data: its columns
// become text, and no value is lost.
func (p *Plan) readSubheader(h *head, below []row) (n int) {
	l := &p.layout
	switch {
	case len(below) < 2:
	case strings.HasPrefix(below[1].Cells[0].Text, `{"ImportId":`): // Qualtrics adds the questions and their ids
		p.addNote("Left out 2 rows below the header that describe the columns, from line %d.", below[0].Line)
		return 2
	case below[0].isRule() || h.isUnits(below[0]):
		p.addNote("Left out %q (line %d), below the header, as it holds no data.", below[0], below[0].Line)
		return 1
	case h.isSecondHeader(l.header, below[0]):
		p.noteJoined(l.header, below[0])
		l.names = joinNames(l.header, below[0])
		return 1
	}
	return 0
}

// readGroupHeader returns how many rows of above belong to the header: 1 if the last one disambiguates all
// duplicate names, and otherwise 0.
func (p *Plan) readGroupHeader(above []row) (n int) {
	l := &p.layout
	if len(above) == 0 || l.header.AfterGap || !hasDuplicates(l.names) {
		return 0
	}
	groups := above[len(above)-1]
	names := joinNames(groups, l.header)[:len(l.names)]
	for i, name := range l.names {
		if name == "" || !isDuplicate(name, l.names) {
			names[i] = name
		}
	}
	if groups.countFilled() < 2 || hasDuplicates(names) {
		return 0
	}
	p.noteJoined(groups, l.header)
	l.names = names
	return 1
}

func hasDuplicates(names []string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return name != "" && isDuplicate(name, names) })
}

func isDuplicate(name string, names []string) bool {
	return slices.Contains(names[slices.Index(names, name)+1:], name)
}

func (p *Plan) noteJoined(upper, lower row) {
	p.addNote("Named the columns from lines %d and %d together.", upper.Line, lower.Line)
}

// isRule reports whether r is a line drawn with dashes. In a file of one column,
// a short dash is a missing value.
func (r row) isRule() bool {
	return (len(r.Cells) > 1 || len(r.label().Text) > len("--")) &&
		!slices.ContainsFunc(r.Cells, func(c grid.Cell) bool { return strings.Trim(c.Text, "-+:=") != "" })
}

// isUnits reports whether r has only units, and some over typed columns.
func (h *head) isUnits(r row) bool {
	labels, values := h.countLabelsAndValues(r)
	return labels > 0 && values == 0 && !slices.ContainsFunc(r.Cells, func(c grid.Cell) bool {
		return hasValue(c) && !cell.IsUnitLabel(c.Text)
	})
}

// isSecondHeader reports whether r disambiguates columns that share a name in header, as merged cells do.
// Unlike a data row, its first cell is empty.
func (h *head) isSecondHeader(header, r row) bool {
	if _, values := h.countLabelsAndValues(r); values > 0 || h.typedCount == 0 || r.firstColumn() == 0 ||
		r.countFilled() < 2 || !slices.Contains(h.denseColumns, 0) {
		return false
	}
	for i := 1; i < len(r.Cells); i++ {
		name := header.at(i).Text
		if (name == "" || name == header.at(i-1).Text) && hasValue(r.at(i)) && hasValue(r.at(i-1)) &&
			r.at(i) != r.at(i-1) {
			return true
		}
	}
	return false
}

// joinNames prefixes each name in lower with the name of its group in upper.
func joinNames(upper, lower row) (names []string) {
	group := ""
	for i := range max(len(upper.Cells), len(lower.Cells)) {
		if lower.at(i).Text == "" {
			group = ""
		}
		group = cmp.Or(upper.at(i).Text, group)
		names = append(names, strings.TrimSpace(group+" "+lower.at(i).Text))
	}
	return names
}
