package chart

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/porthole-mcp/porthole/apps/chart/plot"
	"github.com/porthole-mcp/porthole/internal/app"
	"github.com/porthole-mcp/porthole/internal/table"
)

// reservedChars is the part of a result that is reserved for the summary, the notes and a selection.
// Each is sent three times: as text, as structured content and in the description.
const reservedChars = 20_000

// redrawView redraws a chart as the caller's own state, without a selection. That of a large result is live.
func (s *service) redrawView(ctx context.Context, c app.Caller, of *chart) error {
	of.hasViewState = true
	of.Live = of.Large
	of.Selection, of.selectedValues = nil, nil
	if of.Live {
		of.RanAt = time.Now().In(of.RanAt.Location()).Truncate(time.Second)
	}
	return s.redraw(ctx, c, of, nil)
}

// redraw draws a chart from its rows, in a second pass if they have too many series for one.
// onlySeries is nil for the first pass.
func (s *service) redraw(ctx context.Context, c app.Caller, of *chart, onlySeries []table.Key) error {
	err := s.streamRows(ctx, c, *of, func(rows table.Rows) error { return of.draw(rows, onlySeries) })
	if seriesErr, ok := errors.AsType[*plot.TooManySeriesError](err); ok && onlySeries == nil {
		return s.redraw(ctx, c, of, seriesErr.Largest)
	}
	return err
}

func (c chart) newPlotRequest() (plot.Request, error) {
	zone, err := time.LoadLocation(c.TimeZone)
	if err != nil {
		return plot.Request{}, err
	}
	d := c.RenderData
	maxChars := app.MaxResult - reservedChars - plot.MeasureJSON(d.SQL) - plot.MeasureJSON(d.Columns)
	return plot.Request{Spec: c.Spec, Range: c.Range, SQL: d.SQL, Now: c.RanAt.In(zone), MaxChars: maxChars}, nil
}

// draw renders rows, and replaces c's render data, summary and notes. See [plot.Request] for onlySeries.
func (c *chart) draw(rows table.Rows, onlySeries []table.Key) error {
	r, err := c.newPlotRequest()
	if err != nil {
		return err
	}
	r.OnlySeries = onlySeries
	d := &c.RenderData
	recorder := &firstPageRecorder{Rows: rows}
	if c.Type == plot.Table {
		recorder.match, err = c.newRangeFilter()
		if err != nil {
			return err
		}
		rows = recorder
	}
	rendering, err := plot.Draw(d.Columns, rows, r)
	if err != nil {
		return err
	}
	if plot.MeasureJSON(rendering.Option) > r.MaxChars {
		return app.Errorf("The values are too long to draw. Round them in the SQL, or use the type table.")
	}
	c.RowCount, c.Summary, c.keys = rendering.RowCount, rendering.Summary, rendering.Keys
	c.Notes = slices.Concat(c.specNotes, rendering.Notes)
	d.Option, d.Extent, d.FirstPage = rendering.Option, rendering.Extent, nil
	d.Periods, d.Partial, d.IsSequence = rendering.Periods, rendering.Partial, rendering.IsSequence
	c.Range = rendering.DrawnRange
	if c.Type == plot.Table {
		c.RowCount = recorder.rowCount
		firstPage := page{Total: rendering.RowCount, Records: recorder.Records, Live: c.Live, Range: c.Range}
		d.FirstPage = new(firstPage.truncate(r.MaxChars))
	}
	if rendering.HasNegative && c.Type != plot.Pie {
		d.Types = slices.DeleteFunc(d.Types, func(t plot.ChartType) bool { return t == plot.Pie })
	}
	if c.Live {
		c.Notes = append(c.Notes, "Live: the query was run again for this view, so it may differ from the recorder.")
	} else if c.Large {
		c.Notes = append(c.Notes, "This covers every row, but they are too many to keep: "+
			"zoom, paging and export run the query again, live.")
	}
	return nil
}

// A firstPageRecorder streams the rows that match, and copies the first page of them.
type firstPageRecorder struct {
	table.Rows
	table.RecordBuffer
	match    rowFilter
	rowCount int // including the rows that do not match
}

func (f *firstPageRecorder) Next() bool {
	for f.Rows.Next() {
		row := f.rowCount
		f.rowCount++
		if f.match != nil && !f.match(row, f.Values()) {
			continue
		}
		if len(f.Records) < pageSize {
			f.Add(row, f.Values())
		}
		return true
	}
	return false
}
