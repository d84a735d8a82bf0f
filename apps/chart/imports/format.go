package imports

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/porthole-mcp/porthole/internal/app"
	"github.com/porthole-mcp/porthole/internal/tabular"
	"github.com/porthole-mcp/porthole/internal/textutil"
)

// The shares of app.MaxResult in an [Import], in characters. The model's part is sent twice: as text, and
// as structured content.
const (
	maxDefinitionsChars = 5000
	maxNotesChars       = 2500
	maxOptionsChars     = 30_000
	maxQuestionsChars   = 12_000
	maxSheetsChars      = 8000
	maxColumnsChars     = 25_000
)

// truncateItems returns the longest prefix of items whose JSON fits maxChars.
func truncateItems[T any](maxChars int, items []T) []T {
	for i, item := range items {
		encoded, _ := json.Marshal(item)
		maxChars -= len(encoded) + 1
		if maxChars < 0 {
			return items[:i:i]
		}
	}
	return items
}

// truncateLines is [truncateItems] with a last line that counts the omitted ones.
func truncateLines(maxChars int, lines []string) []string {
	if first := truncateItems(maxChars, lines); len(first) < len(lines) {
		return append(first, fmt.Sprintf("and %d more", len(lines)-len(first)))
	}
	return lines
}

func (i *Import) setPlan(p *storedPlan) {
	i.Rows = p.Rows
	i.Columns = truncateLines(maxDefinitionsChars, p.Definitions)
	i.Notes = truncateLines(maxNotesChars, p.Notes)
	questions := truncateItems(maxQuestionsChars, p.Questions)
	i.Plan = &ImportPlan{
		Format:        p.Format,
		Sheets:        truncateItems(maxSheetsChars, p.Sheets),
		Sheet:         p.Sheet,
		Separator:     p.Separator,
		HeaderRow:     p.HeaderRow,
		Questions:     questions,
		MoreQuestions: len(p.Questions) - len(questions),
		ColumnPage:    p.getPage(0, maxColumnsChars),
	}
}

func (p *storedPlan) getPage(offset, maxChars int) ColumnPage {
	page := ColumnPage{Offset: offset, Total: len(p.Columns)}
	for _, column := range truncateItems(maxChars, p.Columns[min(offset, len(p.Columns)):]) {
		page.Columns = append(page.Columns, ImportColumn{column})
	}
	return page
}

// describeState returns the import's state as a sentence for the model.
func (i Import) describeState() string {
	hint := " get_chart with the id " + i.ID + " reports the outcome."
	switch i.State {
	case stateEmpty:
		return "There is no table yet: the card waits for the person to choose a file." + hint
	case stateUploading:
		return fmt.Sprintf("There is no table yet: the person chose %q, which has no preview so far.", i.File.Name) +
			hint
	case statePreview:
		action := "press the button in the card"
		if len(i.Plan.Questions) > 0 {
			action = "answer the card's questions and press its button"
		}
		if i.Team {
			action += ", as the whole team can read an imported table"
		}
		return fmt.Sprintf("Nothing is imported yet. The preview of %s waits for the person to %s.", i.Table, action) +
			hint
	case stateCancelled:
		return "The person cancelled this import, and no table was made or changed."
	case stateExpired:
		return "The upload expired before the person imported it, and no table was made or changed."
	}
	status := fmt.Sprintf("Imported %s as the table %s in the source builtin.",
		cmp.Or(i.File.Name, "the text"), i.Table)
	if i.Since != "" {
		status += " It has since been " + i.Since + "."
	}
	return status
}

// describeTableChange returns "deleted", "replaced" or "" for the table of the import id. current is the
// table that has its name now, or nil.
func describeTableChange(id string, current *ImportedTable) string {
	if current == nil {
		return "deleted"
	}
	if current.version != id {
		return "replaced"
	}
	return ""
}

// Text returns the status, and the table's rows, columns and notes.
func (i Import) Text() string {
	text := i.Status
	if i.Problem != "" {
		text += "\nThe last try failed: " + i.Problem
	}
	if len(i.Columns) > 0 {
		text += "\n" + formatSummary(i.Rows, i.Plan.Total, i.Columns, i.Notes)
	}
	return text
}

func formatSummary(rows, columnCount int, columns, notes []string) string {
	text := fmt.Sprintf("%s, %s:\n- %s", textutil.Pluralize(rows, "row"), textutil.Pluralize(columnCount, "column"),
		strings.Join(columns, "\n- "))
	return strings.Join(append([]string{text}, notes...), "\nNote: ")
}

// newQuestionError returns the error for open questions where no card can ask them. formatAnswer returns
// the flag or argument that gives an answer.
func newQuestionError(questions []tabular.Question, formatAnswer func(q tabular.Question, value string) string) error {
	var asked []string
	for _, q := range questions {
		lines := []string{q.Text + " Give one of:"}
		for _, choice := range q.Choices {
			line := formatAnswer(q, choice.Value)
			if choice.Label != "" && choice.Label != choice.Value {
				line += "  for " + choice.Label
			}
			lines = append(lines, line)
		}
		asked = append(asked, strings.Join(lines, "\n  "))
	}
	return app.Errorf("Nothing was imported, as the data can be read in more than one way.\n%s",
		strings.Join(truncateLines(maxQuestionsChars, asked), "\n"))
}

// Text returns the page's range.
func (p ColumnPage) Text() string {
	return fmt.Sprintf("%d of %s, after the first %d.",
		len(p.Columns), textutil.Pluralize(p.Total, "column"), p.Offset)
}

// Text returns the table count and the quota usage.
func (l ImportList) Text() string {
	return fmt.Sprintf("%s. You use %s of %s.",
		textutil.Pluralize(l.Total, "imported table"), formatMiB(l.Limits.Used), formatMiB(l.Limits.Quota))
}

// Text returns the chunk's index.
func (r ChunkReceipt) Text() string { return fmt.Sprintf("Stored chunk %d.", r.Index) }
