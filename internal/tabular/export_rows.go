package tabular

import (
	"regexp"
	"strings"

	"github.com/porthole-mcp/porthole/internal/tabular/grid"
)

// exportRows is a [grid.Reader] of delimited text that reverses what spreadsheets and reporting tools do to a row
// when they export it.
type exportRows struct {
	*grid.Delimited

	hasQuotedLines bool // a line that is one quoted value is a row, whatever its width
	lastWidth      int  // of the last row that had several cells
	splitCount     int  // how many lines were split
}

// Next implements [grid.Reader].
func (e *exportRows) Next() (grid.Row, error) {
	r, err := e.Delimited.Next()
	if err != nil {
		return r, err
	}
	if len(r.Cells) == 1 {
		r.Cells = e.splitQuotedLine(r.Cells)
	}
	if len(r.Cells) == e.lastWidth+1 {
		r.Cells = moveTotalLabel(r.Cells)
	}
	if len(r.Cells) > 1 {
		e.lastWidth = len(r.Cells)
	}
	for i, c := range r.Cells {
		if c.Text != "" && (c.Text[0] == '\'' || c.Text[0] == '=') {
			r.Cells[i].Text = removeTextProtection(c.Text)
		}
	}
	return r, nil
}

// splitQuotedLine returns the values inside a line of one cell, or line itself. A spreadsheet that loads each line
// into one cell saves it in quotes: all lines, or only those that contain a quoted value.
func (e *exportRows) splitQuotedLine(line []grid.Cell) []grid.Cell {
	text := line[0].Text
	if !e.hasQuotedLines && (e.lastWidth == 0 || !strings.Contains(text, `"`)) {
		return line
	}
	cells := e.SplitLine(text)
	if len(cells) < 2 || !e.hasQuotedLines && len(cells) != e.lastWidth {
		return line
	}
	e.splitCount++
	return cells
}

// moveTotalLabel turns `,600,Grand total`, as Google Analytics writes it, into `Grand total,600`.
func moveTotalLabel(cells []grid.Cell) []grid.Cell {
	last := len(cells) - 1
	if last < 2 || cells[0].Text != "" || !totalLabel.MatchString(strings.TrimSpace(cells[last].Text)) {
		return cells
	}
	cells[0] = cells[last]
	return cells[:last]
}

// apostropheProtected matches what a spreadsheet would convert without the apostrophe: a number, date,
// sign or formula.
// It does not match '90s or 'quoted'.
var apostropheProtected = regexp.MustCompile(`^'(\d([\d .,:/+Ee-]*\d)?|[=+@-](?s:.*[^'])?)\s*$`)

// removeTextProtection returns 007 for '007, ="007" and =T("007"), and any other text unchanged.
func removeTextProtection(text string) string {
	if text[0] == '\'' && apostropheProtected.MatchString(text) {
		return text[1:]
	}
	for _, affixes := range [...][2]string{{`="`, `"`}, {`=T("`, `")`}} {
		inner, hasPrefix := strings.CutPrefix(text, affixes[0])
		inner, hasSuffix := strings.CutSuffix(inner, affixes[1])
		if hasPrefix && hasSuffix && !strings.Contains(strings.ReplaceAll(inner, `""`, ""), `"`) {
			return strings.ReplaceAll(inner, `""`, `"`)
		}
	}
	return text
}

// hasQuotedLines reports whether most lines of head are one quoted value that contains separator. It is
// false for a single column of values such as "Lee, Cy", whose name is directly above them and has no
// separator.
func (p *Plan) hasQuotedLines(head string, separator byte) bool {
	rows := p.openDelimited(strings.NewReader(head), separator, true)
	rowCount, hasHeader, isAfterText := 0, false, false
	for range sampleLineCount {
		r, err := rows.Next()
		if err != nil {
			break
		}
		isSplit := len(r.Cells) > 1
		if isSplit && !hasHeader && isAfterText {
			return false
		}
		if isSplit {
			rowCount++
		}
		hasHeader = hasHeader || isSplit
		isAfterText = strings.TrimSpace(r.Cells[0].Text) != ""
	}
	return rowCount > 1 && rows.splitCount*2 > rowCount
}
