package chart

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/porthole-mcp/porthole/apps/chart/imports"
	"github.com/porthole-mcp/porthole/apps/chart/plot"
	"github.com/porthole-mcp/porthole/internal/app"
	"github.com/porthole-mcp/porthole/internal/datasource"
	"github.com/porthole-mcp/porthole/internal/table"
	"github.com/porthole-mcp/porthole/internal/textutil"
)

const maxColumns = 100

// config holds the app's settings, other than the PORTHOLE_SOURCE_<NAME> family.
type config struct {
	QueryTimeout time.Duration `env:"PORTHOLE_QUERY_TIMEOUT" envDefault:"30s" min:"1ms" max:"1h" expected:"a duration of up to 1h, such as 45s or 2m"`
	ReaderURL    string        `env:"PORTHOLE_READER_URL"`
}

// A service implements the tools. This file has what they share; each tool's handler is in the tool's own file.
type service struct {
	*app.Host
	config  config
	store   *store
	sources *datasource.Registry
	imports *imports.Importer
}

func newService(h *app.Host) (*service, error) {
	s := &service{Host: h, store: &store{db: h.DB}}
	err := h.ReadSettings(&s.config)
	if err != nil {
		return nil, err
	}
	s.sources = datasource.NewRegistry(datasource.Options{
		QueryTimeout: s.config.QueryTimeout,
		IsTeamMode:   h.Team,
		Heavy:        h.Heavy,
		Log:          h.Log,
	})
	return s, nil
}

// addSources registers the built-in source and those of the environment, without connecting to them.
func (s *service) addSources(ctx context.Context) error {
	builtin, err := datasource.NewBuiltinConfig(ctx, datasource.BuiltinOptions{
		DB:         s.DB,
		Key:        s.Key,
		Schema:     imports.Schema,
		ReaderURL:  s.config.ReaderURL,
		LockSchema: imports.LockCatalog,
	})
	if err != nil {
		return err
	}
	for _, config := range slices.Insert(datasource.ReadEnvConfigs(s.Env), 0, builtin) {
		source := s.sources.Add(config)
		s.OnCheck(source.Check)
	}
	return nil
}

// getChart returns a chart, with the caller's adjustment and selection if withView is true.
// It returns a NotFound error unless the caller owns the chart or it is shared.
func (s *service) getChart(ctx context.Context, c app.Caller, id string, withView bool) (chart, error) {
	found, err := s.store.getChart(ctx, c.ID, id, withView)
	if err != nil {
		return chart{}, err
	}
	found.Card = s.Card(id)
	found.RenderData.CanShare = s.Team && !found.IsVisitor
	if found.Newer != nil {
		found.Newer.URL = s.Card(found.Newer.ID).URL
	}
	return found, nil
}

// loadChart returns a chart as a tool's result, with the caller's adjustment and selection.
func (s *service) loadChart(ctx context.Context, c app.Caller, id string) (chart, error) {
	found, err := s.getChart(ctx, c, id, true)
	if err != nil {
		return chart{}, err
	}
	return s.prepareResult(ctx, c, found)
}

// prepareResult sets a stored chart's Description. If the result would exceed app.MaxResult, as
// when the option was drawn under another size limit, it first redraws the chart with fewer points.
func (s *service) prepareResult(ctx context.Context, c app.Caller, stored chart) (chart, error) {
	const envelopeChars = 500 // the URL and the names of the view fields
	stored.Description = stored.Text()
	charCount := plot.MeasureJSON(stored) + plot.MeasureJSON(stored.RenderData) + 2*plot.MeasureJSON(stored.Description)
	if charCount+envelopeChars <= app.MaxResult {
		return stored, nil
	}
	err := s.redrawView(ctx, c, &stored)
	if err != nil {
		return chart{}, err
	}
	stored.Description = stored.Text()
	return stored, s.store.saveView(ctx, c.ID, stored)
}

// querySource records q in the audit log, runs it on the named source and passes its rows to read.
func (s *service) querySource(
	ctx context.Context, c app.Caller, name string, q datasource.Query, read func(*datasource.Rows),
) error {
	source, err := s.sources.Get(name)
	if err != nil {
		return err
	}
	err = s.AuditRead(ctx, c, "query", source.Name(), q.SQL)
	if err != nil {
		return err
	}
	q.UserID = c.ID
	return source.Read(ctx, q, read)
}

// runQuery passes the result of d's SQL to read, with the caller's own access.
func (s *service) runQuery(
	ctx context.Context, c app.Caller, d definition, read func([]table.Column, table.Rows) error,
) error {
	var readErr error
	query := datasource.Query{SQL: d.SQL, TimeZone: d.TimeZone}
	err := s.querySource(ctx, c, d.Source, query, func(rows *datasource.Rows) {
		columnCount := len(rows.Columns)
		if columnCount == 0 || columnCount > maxColumns {
			readErr = app.Errorf("The result has %s, and a chart takes from 1 to %d.",
				textutil.Pluralize(columnCount, "column"), maxColumns)
			return
		}
		readErr = read(table.DeduplicateNames(rows.Columns), rows)
	})
	return cmp.Or(err, readErr)
}

// streamRows passes a chart's rows to read: those of its snapshot or, if it is large, of a new run of its query.
func (s *service) streamRows(ctx context.Context, c app.Caller, of chart, read func(table.Rows) error) error {
	if !of.Large {
		permit := s.Heavy.NewLazyPermit(c.ID)
		defer permit.Release()
		snapshot, err := s.store.readSnapshot(ctx, of, permit)
		if err != nil {
			return err
		}
		return read(snapshot.Rows())
	}
	return s.runQuery(ctx, c, of.definition, func(columns []table.Column, rows table.Rows) error {
		if !slices.EqualFunc(of.RenderData.Columns, columns, table.Column.Accepts) {
			return app.Errorf("The query's columns have changed since this chart was made. Refresh it.")
		}
		return read(rows)
	})
}
