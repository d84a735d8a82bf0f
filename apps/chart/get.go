package chart

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/porthole-mcp/porthole/internal/app"
	"github.com/porthole-mcp/porthole/internal/usererr"
)

const maxListedCharts = 30

type getInput struct {
	ID     string `json:"id,omitzero" max:"200"`
	Search string `json:"search,omitzero" max:"200" doc:"Words of a title."`
}

// reportChart implements get_chart: it describes the chart or import in.ID, or lists charts if that is empty.
func (s *service) reportChart(ctx context.Context, c app.Caller, in getInput) (app.Text, error) {
	if in.ID == "" {
		return s.listCharts(ctx, c, in.Search)
	}
	found, err := s.getChart(ctx, c, in.ID, true)
	if usererr.IsNotFound(err) {
		report, importErr := s.imports.Report(ctx, c, in.ID)
		if !usererr.IsNotFound(importErr) {
			return report, importErr
		}
	}
	if err != nil {
		return "", err
	}
	return app.Text(fmt.Sprintf("%s\n\nSQL:\n%s\n\n%s", found.Text(), found.RenderData.SQL, found.URL)), nil
}

// listCharts returns a line for each of the newest charts whose title contains every word of search.
func (s *service) listCharts(ctx context.Context, c app.Caller, search string) (app.Text, error) {
	entries, err := s.store.listCharts(ctx, c.ID, strings.Fields(search), maxListedCharts+1)
	switch {
	case err != nil:
		return "", err
	case len(entries) == 0 && search != "":
		return "No chart has those words in its title.", nil
	case len(entries) == 0:
		return "There are no charts yet.", nil
	}
	lines := make([]string, len(entries))
	for i, entry := range entries {
		lines[i] = fmt.Sprintf("%s: %s (%s)", entry.ID, entry.Title, entry.CreatedAt.UTC().Format(time.RFC3339))
		if entry.IsVisitor {
			lines[i] += ", shared by a teammate"
		}
	}
	if len(lines) > maxListedCharts {
		const format = "[Cut: these are the newest %d. Give search to find others.]"
		lines[maxListedCharts] = fmt.Sprintf(format, maxListedCharts)
	}
	return app.Text(strings.Join(lines, "\n")), nil
}
