package chart

import (
	"cmp"
	"context"
	"fmt"

	"github.com/porthole-mcp/porthole/apps/chart/plot"
	"github.com/porthole-mcp/porthole/internal/app"
	"github.com/porthole-mcp/porthole/internal/table"
	"github.com/porthole-mcp/porthole/internal/textutil"
)

const pageSize = 10

type rowsInput struct {
	ID         string `json:"id" max:"200"`
	Offset     int    `json:"offset,omitzero" max:"1000000000"`
	Limit      int    `json:"limit,omitzero" max:"50"`
	Sort       string `json:"sort,omitzero" max:"100"`
	Descending bool   `json:"descending,omitzero"`
	Selected   bool   `json:"selected,omitzero" doc:"Only the rows behind the selection."`
}

// A page is a window on a chart's rows.
type page struct {
	Offset     int            `json:"offset"`
	Total      int            `json:"total"`
	Records    []table.Record `json:"records"`
	Shortened  bool           `json:"shortened"` // some values were truncated
	Live       bool           `json:"live,omitzero"`
	plot.Range                // if set, Records and Total cover only the rows whose x is in it
}

func (p page) Text() string {
	text := textutil.Pluralize(len(p.Records), "row")
	if p.Range != (plot.Range{}) {
		text += fmt.Sprintf(", of the %s in the chart's range %s", textutil.FormatInt(p.Total), describeRange(p.Range))
	}
	return text
}

// truncate shortens the longest values until the page's JSON fits in maxChars.
func (p page) truncate(maxChars int) page {
	for limit := maxChars; limit > 0 && plot.MeasureJSON(p) > maxChars; limit /= 2 {
		for _, r := range p.Records {
			for i, value := range r.Values {
				if value != nil {
					r.Values[i] = new(textutil.Truncate(*value, limit))
					p.Shortened = p.Shortened || *r.Values[i] != *value
				}
			}
		}
	}
	return p
}

// A rowFilter is a predicate on a row's index and values. A nil one matches every row.
type rowFilter = func(row int, values [][]byte) bool

// fetchRows implements fetch_rows.
func (s *service) fetchRows(ctx context.Context, c app.Caller, in rowsInput) (page, error) {
	found, err := s.getChart(ctx, c, in.ID, true)
	if err != nil {
		return page{}, err
	}
	err = plot.CheckColumn(found.RenderData.Columns, "sort", in.Sort)
	if err != nil {
		return page{}, err
	}
	read := s.readRangePage
	if in.Selected {
		read = s.readSelectionPage
	}
	w := table.Window{Offset: in.Offset, Limit: cmp.Or(in.Limit, pageSize), Sort: in.Sort, Descending: in.Descending}
	p, err := read(ctx, c, found, w)
	return p.truncate(app.MaxResult - 1000), err
}

// readRangePage returns a page of the rows in a chart's range, or of all rows if it has none.
func (s *service) readRangePage(ctx context.Context, c app.Caller, of chart, w table.Window) (p page, err error) {
	w.Match, err = of.newRangeFilter()
	if err != nil {
		return page{}, err
	}
	p, err = s.readPage(ctx, c, of, w)
	p.Range = of.Range
	return p, err
}

// readSelectionPage returns a page of the rows of a chart's selection.
func (s *service) readSelectionPage(ctx context.Context, c app.Caller, of chart, w table.Window) (p page, err error) {
	if of.Selection == nil {
		return page{}, app.Errorf("Nothing is selected.")
	}
	if of.selectedValues != nil {
		records := []table.Record{{Row: *of.Selection.Row, Values: of.selectedValues}}
		return page{Offset: w.Offset, Total: 1, Records: records[min(w.Offset, 1):]}, nil
	}
	w.Match, _, err = of.newTargetFilter(of.Selection.target)
	if err != nil {
		return page{}, err
	}
	return s.readPage(ctx, c, of, w)
}

func (s *service) readPage(ctx context.Context, c app.Caller, of chart, w table.Window) (page, error) {
	p := page{Offset: w.Offset, Live: of.Large}
	err := s.streamRows(ctx, c, of, func(rows table.Rows) (err error) {
		p.Records, p.Total, err = w.Read(of.RenderData.Columns, rows)
		return err
	})
	return p, err
}

// newRangeFilter returns a predicate for the rows in c's range, or nil if c has no range.
func (c chart) newRangeFilter() (rowFilter, error) {
	if c.Range == (plot.Range{}) {
		return nil, nil
	}
	r, err := c.newPlotRequest()
	if err != nil {
		return nil, err
	}
	inRange, err := plot.NewRangeFilter(c.RenderData.Columns, r, c.keys)
	return func(_ int, values [][]byte) bool { return inRange(values) }, err
}
