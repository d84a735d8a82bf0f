package chart

import (
	"cmp"
	"context"
	"errors"
	"reflect"
	"strings"
	"time"
	_ "time/tzdata" // a minimal container image has no zone files

	"github.com/porthole-mcp/porthole/apps/chart/plot"
	"github.com/porthole-mcp/porthole/internal/app"
	"github.com/porthole-mcp/porthole/internal/datasource"
	"github.com/porthole-mcp/porthole/internal/table"
)

type visualizeInput struct {
	SQL    string `json:"sql,omitzero" max:"20000"`
	Source string `json:"source,omitzero" max:"100"`
	plot.Spec
	Title    string `json:"title,omitzero" max:"200"`
	TimeZone string `json:"time_zone,omitzero" max:"64" doc:"IANA name. Default UTC."`
	ID       string `json:"id,omitzero" max:"200" doc:"Instead of sql: an earlier chart."`
}

// visualizeData implements visualize_data: it creates a chart from in.SQL, or returns the chart in.ID.
func (s *service) visualizeData(ctx context.Context, c app.Caller, in visualizeInput) (chart, error) {
	switch {
	case (in.SQL == "") == (in.ID == ""):
		return chart{}, app.Errorf("Give either sql, for a new chart, or id, to show an earlier one.")
	case in.ID != "" && !reflect.DeepEqual(in, visualizeInput{ID: in.ID}):
		return chart{}, app.Errorf("An earlier chart is shown as it was, so give id alone. " +
			"To change it, give its sql, which get_chart reports.")
	case in.ID != "":
		return s.loadChart(ctx, c, in.ID)
	}
	zone, err := time.LoadLocation(in.TimeZone)
	if err != nil || zone == time.Local {
		return chart{}, app.Errorf("There is no time zone %q. Give an IANA name, such as Europe/Paris.", in.TimeZone)
	}
	d := definition{
		Version: formatVersion, SQL: in.SQL, Source: strings.ToLower(cmp.Or(in.Source, datasource.BuiltinName)),
		TimeZone: zone.String(), Spec: in.Spec, HasGeneratedTitle: in.Title == "",
	}
	created, rows, err := s.createChart(ctx, c, in.Title, d, resolveStrictly)
	if err != nil {
		return chart{}, err
	}
	_, err = s.store.insertChart(ctx, c.ID, created, rows, nil)
	created.Description = created.Text()
	return created, err
}

// createChart runs d's query and draws the result. It also returns the result's first rows, which
// are all of them unless the chart is large.
func (s *service) createChart(
	ctx context.Context, c app.Caller, title string, d definition, resolve specResolver,
) (created chart, head *table.Snapshot, err error) {
	zone, err := time.LoadLocation(d.TimeZone)
	if err != nil {
		return chart{}, nil, err
	}
	created = chart{
		Card:   s.Card(app.NewID()),
		Source: d.Source, RanAt: time.Now().In(zone).Truncate(time.Second), TimeZone: d.TimeZone,
		RenderData: renderData{SQL: d.SQL, CanShare: s.Team},
		definition: d,
	}
	err = s.runQuery(ctx, c, d, func(columns []table.Column, rows table.Rows) (err error) {
		head = table.ReadSnapshot(columns, rows)
		profile := plot.NewProfile(head, d.SQL)
		created.Spec, created.specNotes, err = resolve(d, profile)
		if err != nil {
			return err
		}
		created.Title = d.formatTitle(title, created.Spec, head)
		created.Large = head.Partial
		created.RenderData.Columns = columns
		created.RenderData.Types = profile.ListTypes(created.Spec)
		created.RenderData.Grains = profile.ListGrains(created.Spec)
		return created.draw(head.Concat(rows), nil)
	})
	seriesErr, hasTooManySeries := errors.AsType[*plot.TooManySeriesError](err)
	switch {
	case hasTooManySeries && created.Large:
		err = s.redraw(ctx, c, &created, seriesErr.Largest)
	case hasTooManySeries:
		err = created.draw(head.Rows(), seriesErr.Largest)
	}
	if created.Type != plot.Table {
		created.definition.LastSpec = created.Spec
	}
	return created, head, err
}
