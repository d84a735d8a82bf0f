package chart

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/porthole-mcp/porthole/apps/chart/plot"
	"github.com/porthole-mcp/porthole/internal/textutil"
)

// Text is the only description of a chart: tool results, get_chart and the
// card's updates of the model's context all contain it.
func (c chart) Text() string {
	heading := fmt.Sprintf("%s (%s, id %s): %s from the source %s, as of %s (%s).", c.Title, c.Type, c.ID,
		textutil.Pluralize(c.RowCount, "row"), c.Source, c.RanAt.Format(time.DateTime), c.TimeZone)
	lines := []string{heading}
	if !c.adjustment.isZero() && c.RowCount > 0 {
		lines = append(lines, c.describeSettings())
	}
	lines = append(lines, c.Summary...)
	for _, note := range c.Notes {
		lines = append(lines, "Note: "+note)
	}
	if c.Selection != nil {
		lines = append(lines, c.Selection.Text)
	} else {
		lines = append(lines, "The person has selected nothing.")
	}
	if c.Previous != "" {
		lines = append(lines, "The person reran the chart "+c.Previous+" to make this one.")
	}
	if c.Newer != nil {
		lines = append(lines, c.Newer.describe())
	}
	if c.Shared {
		lines = append(lines, "It is shared with the team.")
	}
	return strings.Join(lines, "\n")
}

func (m metadata) describeSettings() string {
	parts := []string{"type " + string(m.Type)}
	if m.Grain != "" {
		parts = append(parts, "grain "+string(m.Grain))
	}
	if m.Range != (plot.Range{}) {
		parts = append(parts, "zoomed "+describeRange(m.Range))
	}
	if len(m.Hidden) > 0 {
		parts = append(parts, "hiding "+strings.Join(m.Hidden, ", "))
	}
	return "The person has set: " + strings.Join(parts, "; ") + "."
}

func describeRange(r plot.Range) string {
	return fmt.Sprintf("from %.40s to %.40s", cmp.Or(r.From, "the start"), cmp.Or(r.To, "the end"))
}

func (n newer) describe() string {
	origin := "refreshed"
	if n.Edited {
		origin = "with edited SQL"
	}
	return fmt.Sprintf("There is a newer snapshot, %s, as of %s: id %s.", origin, n.RanAt.Format(time.DateTime), n.ID)
}
