package tabular

import (
	"fmt"
	"strings"

	"github.com/porthole-mcp/porthole/internal/textutil"
)

// hiddenCells summarises the hidden rows and columns that have values. It holds
// only positions: questions and notes reach the model, and a column's name is a
// hidden value too.
type hiddenCells struct {
	rowCount, firstLine int
	lastLine            int      // the last line that was read, hidden or not
	columns             []string // letters
}

// recordRow adds r to the summary. Later passes over the same rows change nothing.
func (h *hiddenCells) recordRow(r *row) {
	if r.Line <= h.lastLine {
		return
	}
	h.lastLine = r.Line
	if r.HiddenColumns != nil {
		h.columns = append(h.columns, *r.HiddenColumns...)
	}
	if r.Hidden {
		if h.rowCount == 0 {
			h.firstLine = r.Line
		}
		h.rowCount++
	}
}

// String describes the hidden rows and columns, or returns "" if there are none.
func (h *hiddenCells) String() string {
	var parts []string
	if len(h.columns) > 0 {
		letters := textutil.Truncate(strings.Join(h.columns, ", "), 60)
		parts = append(parts, fmt.Sprintf("%s (%s)", textutil.Pluralize(len(h.columns), "hidden column"), letters))
	}
	if h.rowCount > 0 {
		parts = append(parts, fmt.Sprintf("%s (from line %d)",
			textutil.Pluralize(h.rowCount, "hidden or filtered-out row"), h.firstLine))
	}
	return strings.Join(parts, " and ")
}

// reportHidden adds a note about the hidden cells or, if Options.Hidden is empty, returns the question
// about them. It returns nil if there is nothing to ask.
func (p *Plan) reportHidden() *Question {
	summary := p.hidden.String()
	switch {
	case summary == "":
	case p.options.Hidden == Keep:
		p.addNote("Kept %s.", summary)
	case p.options.Hidden == Omit:
		p.addNote("Left out %s.", summary)
	default:
		return &Question{
			Argument: "hidden",
			Text:     fmt.Sprintf("The sheet has %s. Are hidden cells part of the table?", summary),
			Choices:  []Choice{{string(Omit), "No, only the visible cells"}, {string(Keep), "Yes, hidden cells too"}},
		}
	}
	return nil
}
