package chart

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/porthole-mcp/porthole/internal/app"
	"github.com/porthole-mcp/porthole/internal/datasource"
)

type describeInput struct {
	Source string `json:"source,omitzero" max:"100"`
	Search string `json:"search,omitzero" max:"200" doc:"Words to find in the names and comments of tables and columns."`
	Table  string `json:"table,omitzero" max:"200"`
}

// maxListBytes is the approximate size of a list of tables, over all sources.
const maxListBytes = 8000

// The timeouts for one source among several, so that it does not delay the others' results.
const (
	sourceTimeout            = 4 * time.Second
	unreachableSourceTimeout = 300 * time.Millisecond
)

// describeData implements describe_data: it describes in.Table, or lists tables if that is empty.
func (s *service) describeData(ctx context.Context, c app.Caller, in describeInput) (app.Text, error) {
	sources := s.sources.List()
	hasSeveralSources := len(sources) > 1
	if in.Source != "" {
		source, err := s.sources.Get(in.Source)
		if err != nil {
			return "", err
		}
		sources = []*datasource.Source{source}
	}
	name := strings.TrimSpace(in.Table)
	for _, source := range sources {
		err := s.AuditRead(ctx, c, "describe", source.Name(), cmp.Or(name, in.Search))
		if err != nil {
			return "", err
		}
	}
	if name != "" {
		return describeTable(ctx, c, sources, name, in.Search)
	}
	text, _, err := listTables(ctx, c, sources, in.Search, maxListBytes)
	text += "Give table to see its columns, or search to narrow the list."
	if hasSeveralSources {
		text += " Each query must give its source."
	}
	return app.Text(text), err
}

// listTables lists the tables of sources that match search, in about maxBytes.
func listTables(
	ctx context.Context, c app.Caller, sources []*datasource.Source, search string, maxBytes int,
) (text string, found bool, err error) {
	return queryCatalogs(ctx, sources, func(ctx context.Context, source *datasource.Source) (string, error) {
		return source.ListTables(ctx, c.ID, search, maxBytes/len(sources))
	})
}

// describeTable describes a table in each of sources that has it. If none has, the error lists similar tables.
func describeTable(
	ctx context.Context, c app.Caller, sources []*datasource.Source, name, search string,
) (app.Text, error) {
	query := func(ctx context.Context, source *datasource.Source) (string, error) {
		return source.DescribeTable(ctx, c.ID, name, search)
	}
	text, found, err := queryCatalogs(ctx, sources, query)
	if err != nil {
		return "", err
	}
	if found {
		if strings.Contains(text, "more column") {
			text += "Give search with table to find other columns."
		}
		return app.Text(text), nil
	}
	words := strings.NewReplacer(`"`, "", ".", " ", "_", " ").Replace(name)
	text, found, err = listTables(ctx, c, sources, words, maxListBytes/4)
	if !found && err == nil {
		text, _, err = listTables(ctx, c, sources, "", maxListBytes/4)
	}
	if err != nil {
		return "", err
	}
	return "", app.Errorf("Porthole found no table %q that it may read. The nearest are:\n%s", name, text)
}

// A catalogQuery returns text about one source, or "" if nothing matches.
type catalogQuery func(context.Context, *datasource.Source) (string, error)

// queryCatalogs runs query on all sources concurrently, joins the results, and reports whether any matched.
// A source's [app.Error] becomes its text, so that the other sources' results are still returned.
func queryCatalogs(
	ctx context.Context, sources []*datasource.Source, query catalogQuery,
) (text string, found bool, err error) {
	if len(sources) > 1 {
		query = withSourceTimeout(query)
	}
	results := make([]string, len(sources))
	errs := make([]error, len(sources))
	var wg sync.WaitGroup
	for i, source := range sources {
		wg.Go(func() { results[i], errs[i] = query(ctx, source) })
	}
	wg.Wait()
	found = slices.ContainsFunc(results, func(result string) bool { return result != "" })
	for i, source := range sources {
		if userErr, ok := errors.AsType[*app.Error](errs[i]); ok {
			results[i] = userErr.Message + "\n"
		} else if errs[i] != nil {
			return "", false, errs[i]
		}
		text += fmt.Sprintf("Source %s:\n%s\n", source.Name(), cmp.Or(results[i], "No table matches.\n"))
	}
	return text, found, nil
}

// withSourceTimeout returns query limited to sourceTimeout, or to unreachableSourceTimeout.
func withSourceTimeout(query catalogQuery) catalogQuery {
	return func(ctx context.Context, source *datasource.Source) (string, error) {
		timeout := sourceTimeout
		if source.IsUnreachable() {
			timeout = unreachableSourceTimeout
		}
		queryCtx, cancel := context.WithTimeout(ctx, timeout)
		defer cancel()
		result, err := query(queryCtx, source)
		if err != nil && queryCtx.Err() != nil && ctx.Err() == nil {
			err = app.Errorf("No answer yet. Give source to wait for it.")
		}
		return result, err
	}
}
