package imports

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/porthole-mcp/porthole/internal/identity"
	"github.com/porthole-mcp/porthole/internal/tabular"
	"github.com/porthole-mcp/porthole/internal/textutil"
)

// replacementWarningPrefix begins the note of [prependReplacementWarning].
const replacementWarningPrefix = "Once it is replaced"

// prependReplacementWarning returns notes, after a warning if replacement removes or retypes a column of table.
func prependReplacementWarning(
	ctx context.Context, db store, table string, replacement []tabular.Column, notes []string,
) ([]string, error) {
	changes, err := db.describeChangedColumns(ctx, table, replacement)
	if changes == "" {
		return notes, err
	}
	warning := fmt.Sprintf("%s, charts of the earlier %s may no longer refresh: %s.",
		replacementWarningPrefix, table, textutil.Truncate(changes, 300))
	return append([]string{warning}, notes...), err
}

// formatTableComment returns the table's origin and its notes.
func (s *Importer) formatTableComment(j job) string {
	importer := "by " + j.caller.Email
	if j.caller == identity.Operator {
		importer = "on the command line"
	} else if !s.Team {
		importer = "in local mode"
	}
	origin := fmt.Sprintf("Imported %s at %s from %s",
		importer, time.Now().UTC().Format("2006-01-02 15:04 UTC"), j.describeSource())
	return joinSentences(append([]string{origin}, listTableNotes(j.plan)...))
}

// formatColumnComment returns the column's unit and its notes, or "".
func formatColumnComment(column tabular.Column) string {
	if column.Unit == "" {
		return joinSentences(column.Notes)
	}
	return joinSentences(append([]string{"In " + column.Unit}, column.Notes...))
}

// listTableNotes returns the plan's notes, except those about one column or about the replaced table.
func listTableNotes(plan *tabular.Plan) []string {
	return slices.DeleteFunc(slices.Clone(plan.Notes), func(note string) bool {
		hasNote := func(column tabular.Column) bool { return slices.Contains(column.Notes, note) }
		return slices.ContainsFunc(plan.Columns, hasNote) || strings.HasPrefix(note, replacementWarningPrefix)
	})
}

// joinSentences adds a period to each sentence but the last, unless it has one.
func joinSentences(sentences []string) (text string) {
	for i, sentence := range sentences {
		if i > 0 {
			text = strings.TrimSuffix(text, ".") + ". "
		}
		text += sentence
	}
	return text
}
