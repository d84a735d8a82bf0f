package tabular

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/porthole-mcp/porthole/internal/tabular/cell"
	"github.com/porthole-mcp/porthole/internal/tabular/grid"
	"github.com/porthole-mcp/porthole/internal/textutil"
	"github.com/porthole-mcp/porthole/internal/usererr"
)

// maxTitleRows is the maximum number of rows above a detected header.
const maxTitleRows = 40

// findHeader sets the layout of a sheet or of delimited text, and returns its first rows.
func (p *Plan) findHeader(ctx context.Context) (*head, error) {
	h, err := p.readHead(ctx)
	if err != nil {
		return nil, err
	}
	index, err := p.chooseHeader(h)
	if err != nil {
		return nil, err
	}
	l, data := &p.layout, h.rows
	if index >= 0 {
		l.header, p.HeaderRow = h.rows[index], h.rows[index].Line
		for _, c := range l.header.Cells {
			l.names = append(l.names, c.Text)
		}
		if titles := h.skippedCount + index - p.readGroupHeader(h.rows[:index]); titles > 0 {
			p.addNote("Left out %s above the header, from %q (line %d).",
				textutil.Pluralize(titles, "row"), h.rows[0], h.rows[0].Line)
		}
		labelCount, _ := h.countLabelsAndValues(l.header)
		if labelCount == 0 && p.options.HeaderRow == nil && !h.isYearHeader(index) {
			p.addNote("Took %q (line %d) for the column names. If it is data, import again with header row 0.",
				l.header, p.HeaderRow)
		}
		index += p.readSubheader(h, h.rows[index+1:])
		l.start, data = h.rows[index].Line+1, h.rows[index+1:]
	}
	data, err = p.applyFirstRow(h, data)
	if err != nil {
		return nil, err
	}
	if p.Separator != "" && len(data) > 0 {
		// Some programs end each row but the header with a separator.
		l.maxFields = len(l.names)
		if index < 0 || data[0].width() <= l.maxFields {
			l.maxFields = max(l.maxFields, len(data[0].Cells))
		}
	}
	return h, nil
}

// chooseHeader returns the index of the header in h.rows, or -1 for none. It returns a *Question if a wrong
// choice could lose a row of data.
func (p *Plan) chooseHeader(h *head) (int, error) {
	if line := p.options.HeaderRow; line != nil {
		index := slices.IndexFunc(h.rows, func(r row) bool { return r.Line == *line })
		if index < 0 && *line != 0 {
			return 0, usererr.Errorf("Line %d cannot be the header, as it is empty, hidden or below the last row.",
				*line)
		}
		return index, nil
	}
	index := h.findLikelyHeader()
	r, first := h.rows[index], h.rows[0]
	if index == 1 && p.Separator == "," && p.options.Separator == "" && len(first.Cells) == 1 && !r.AfterGap &&
		!h.isLabelRow(r) && !first.isComment() {
		reason := fmt.Sprintf("%q (line %d) may be a title, or the name of a column whose values have commas.",
			first, first.Line)
		return 0, askSeparator(reason, ',', grid.NoSeparator)
	}
	if h.isData(index) || h.recursBelow(index) {
		return 0, askHeader(r, "looks like data", h.rows[max(0, index-3):index+1]...)
	}
	if above := h.findCandidateAbove(index); above >= 0 {
		return 0, askHeader(h.rows[above], "may be a title or a header", h.rows[above], r)
	}
	if below := h.findCandidateBelow(index); below >= 0 {
		return 0, askHeader(h.rows[below], "may be a header too", r, h.rows[below])
	}
	return index, nil
}

func askHeader(about row, reason string, candidates ...row) *Question {
	q := &Question{
		Argument: "header_row",
		Text:     fmt.Sprintf("%q (line %d) %s. Which line names the columns?", about, about.Line, reason),
	}
	for _, r := range candidates {
		q.Choices = append(q.Choices, newLineChoice(r))
	}
	q.Choices = append(q.Choices, Choice{"0", "None: every line is data"})
	return q
}

// findLikelyHeader returns the index of the first row that spans the table. If that row is data, it prefers
// a row above it that names only some columns.
func (h *head) findLikelyHeader() int {
	top := h.rows[:min(len(h.rows), maxTitleRows+1)]
	index := slices.IndexFunc(top, func(r row) bool { return h.spansTable(r) && !r.isComment() })
	if index < 0 {
		return max(0, slices.IndexFunc(top, func(r row) bool { return r.countFilled() > 1 }))
	}
	if h.isData(index) {
		for above := index - 1; above >= 0 && top[above].countFilled() > 1; above-- {
			if labels, values := h.countLabelsAndValues(top[above]); labels > 0 && values == 0 {
				return above
			}
		}
	}
	return index
}

func (r row) isComment() bool {
	text := r.label().Text
	return strings.HasPrefix(text, "# ") || strings.HasPrefix(text, "##") ||
		len(text) > 1 && text[0] == '#' && r.countFilled() == 1
}

// isData reports whether the row at index has the types of the table's rows.
func (h *head) isData(index int) bool {
	r := h.rows[index]
	labels, values := h.countLabelsAndValues(r)
	allMissing := labels == 0 && h.typedCount > 0 && r.firstColumn() == 0 &&
		slices.ContainsFunc(r.Cells, func(c grid.Cell) bool { return !hasValue(c) })
	return len(h.rows) > 1 && (values > labels || allMissing) && !h.isYearHeader(index) && !r.isIndexHeader()
}

// recursBelow reports whether the table is all text and a value of the row at index recurs in its column,
// in a later row that is not a duplicate.
func (h *head) recursBelow(index int) bool {
	r := h.rows[index]
	return h.typedCount == 0 && slices.ContainsFunc(takeUntilGap(h.rows[index:])[1:], func(other row) bool {
		return !slices.Equal(other.Cells, r.Cells) && r.sharesValue([]row{other})
	})
}

// isYearHeader reports whether the numbers of the row at index are years, unlike most below it: "country,
// 2019, 2020".
func (h *head) isYearHeader(index int) bool {
	count := func(rows []row) (years, values int) {
		for _, r := range rows {
			_, n := h.countLabelsAndValues(r)
			values += n
			for i, t := range h.types {
				if t != cell.Text && parseYear(r.at(i)) != 0 {
					years++
				}
			}
		}
		return years, values
	}
	years, values := count(h.rows[index : index+1])
	yearsBelow, valuesBelow := count(h.rows[index+1:])
	return years > 1 && years == values && yearsBelow*2 < valuesBelow
}

// parseYear returns c as a year from 1800 to 2199, or 0.
func parseYear(c grid.Cell) int {
	if len(c.Text) != 4 || c.Text < "1800" || c.Text >= "2200" {
		return 0
	}
	year, _ := strconv.Atoi(c.Text)
	return year
}

// isIndexHeader reports whether r is the header that pandas writes for unnamed columns: ",0,1,2".
func (r row) isIndexHeader() bool {
	for i, c := range r.Cells[1:] {
		if c.Text != strconv.Itoa(i) {
			return false
		}
	}
	return r.firstColumn() == 1
}

// findCandidateAbove returns the index of another possible header above the row at index, or -1.
func (h *head) findCandidateAbove(index int) int {
	header := h.rows[index]
	if index > 0 && !header.AfterGap && header.countFilled() > 1 &&
		h.rows[index-1].countFilled() == header.countFilled() {
		return index - 1
	}
	for i := range index {
		if startsTable(h.rows[i:index]) {
			return i
		}
	}
	// Unless the column types identify the header, only an empty row separates it from metadata.
	candidate := -1
	for i := index - 1; i >= 0 && !h.rows[i+1].AfterGap && !h.isLabelRow(header) && !h.isYearHeader(index); i-- {
		if r := h.rows[i]; r.countFilled() > 1 && !r.isComment() && !strings.Contains(r.String(), ":") {
			candidate = i
		}
	}
	return candidate
}

// startsTable reports whether rows begin with names over a column of numbers. Metadata such as "Rows, 3"
// has two columns, so that width needs one more row as evidence.
func startsTable(rows []row) bool {
	minRows := 2
	if rows[0].countFilled() == 2 {
		minRows = 3
	}
	if len(rows) < minRows || rows[0].countFilled() < 2 || rows[0].isComment() ||
		strings.Contains(rows[0].String(), ":") {
		return false
	}
	for i, name := range rows[0].Cells {
		if name.Text != "" && cell.GuessType(name) == cell.Text &&
			!slices.ContainsFunc(rows[1:minRows], func(r row) bool {
				return r.AfterGap || cell.GuessType(r.at(i)) != cell.Decimal
			}) {
			return true
		}
	}
	return false
}

// findCandidateBelow returns the index of another possible header below the row at index, or -1.
func (h *head) findCandidateBelow(index int) int {
	next := index + 1
	if next+1 < len(h.rows) && !slices.Equal(h.rows[next].Cells, h.rows[index].Cells) && h.isCompleteHeader(next) {
		return next
	}
	for i := index + 1; i < len(h.rows)-1; i++ {
		r := h.rows[i]
		startsBlock := r.AfterGap && !h.rows[i+1].AfterGap && h.spansTable(r) && !r.isRule()
		if startsBlock && !slices.Equal(r.Cells, h.rows[index].Cells) &&
			(h.isLabelRow(r) || h.typedCount == 0 && i == index+1) && !r.sharesValue(h.rows[index+1:i]) {
			return i
		}
	}
	return -1
}

// isCompleteHeader reports whether the row at index has a distinct name for every column, and no later row
// has text in a typed column.
func (h *head) isCompleteHeader(index int) bool {
	r := h.rows[index]
	names := map[string]bool{}
	for _, c := range r.Cells[:r.width()] {
		names[c.Text] = true
	}
	if names[""] || len(names) < max(r.width(), len(h.types)) || h.isUnits(r) || r.isRule() {
		return false
	}
	labels, _ := h.countLabelsAndValues(r)
	return (labels > 0 && labels == h.typedCount || h.isYearHeader(index)) &&
		!slices.ContainsFunc(h.rows[index+1:], func(r row) bool {
			labels, _ := h.countLabelsAndValues(r)
			return labels > 0
		})
}
