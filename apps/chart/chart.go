// Package chart is the app with which the model describes, queries and charts Postgres data.
// Package datasource guards the SQL, and package plot renders the rows.
package chart

import (
	"slices"
	"time"

	"github.com/porthole-mcp/porthole/apps/chart/imports"
	"github.com/porthole-mcp/porthole/internal/app"
)

// App is listed in cmd/porthole/apps.go.
var App = app.App{
	Name:     "chart",
	Title:    "Charts",
	Summary:  "The model writes SQL, and you get a chart to explore.",
	Examples: slices.Concat(examples, imports.Examples),
	Commands: imports.Commands,
	Mount:    mount,
}

func mount(h *app.Host) error {
	s, err := newService(h)
	if err != nil {
		return err
	}
	h.OnStart(s.store.loadSamples)
	h.OnStart(s.addSources)
	h.OnStop(s.sources.Close)
	h.Prune("charts", "created_at")

	// A tool outlasts its query, so that it can report the query's timeout.
	timeout := s.config.QueryTimeout + 10*time.Second
	addModelTools(h, s, timeout)
	addCardTools(h, s, timeout)
	h.HandlePage("GET /chart/{id}/export.csv", app.Member, s.downloadCSV)
	app.AddLoader(h, s.loadChart)
	s.imports, err = imports.Mount(h)
	return err
}
