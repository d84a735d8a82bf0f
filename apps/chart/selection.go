package chart

import (
	"context"
	"fmt"

	"github.com/porthole-mcp/porthole/apps/chart/plot"
	"github.com/porthole-mcp/porthole/internal/app"
	"github.com/porthole-mcp/porthole/internal/table"
	"github.com/porthole-mcp/porthole/internal/textutil"
)

// A target is a mark, by its indexes in the option, or else a row of the table.
type target struct {
	Row    *int `json:"row,omitzero"`
	Series *int `json:"series,omitzero"`
	Index  *int `json:"index,omitzero"`
}

func (t target) isMark() bool { return t.Series != nil && t.Index != nil }

type detailsInput struct {
	app.Press
	target
	Values table.Row `json:"values,omitzero" max:"100" doc:"With row, for a live result: the row as shown."`
}

// A selection is the mark or row that the user selected.
type selection struct {
	target
	RowCount int    `json:"rows"`
	Text     string `json:"text"` // for the model
}

type details struct {
	Selection   *selection `json:"selection,omitzero"`
	Page        page       `json:"-" view:"page"`
	Description string     `json:"-" view:"description"` // of the chart with this selection
}

func (d details) Text() string {
	if d.Selection == nil {
		return "The selection is cleared."
	}
	return d.Selection.Text
}

// fetchDetails implements fetch_details: it replaces the caller's selection, and returns its first page of rows.
func (s *service) fetchDetails(ctx context.Context, c app.Caller, in detailsInput) (details, error) {
	found, err := s.getChart(ctx, c, in.ID, true)
	if err != nil {
		return details{}, err
	}
	var d details
	switch {
	case in.Values != nil:
		d, err = found.selectLiveRow(in.target, in.Values)
	case in.target != target{}:
		d, err = s.selectTarget(ctx, c, found, in.target)
	}
	if err != nil {
		return details{}, err
	}
	found.Selection, found.selectedValues = d.Selection, in.Values
	err = s.store.saveSelection(ctx, c.ID, found)
	d.Page = d.Page.truncate(app.MaxResult - reservedChars)
	d.Description = found.Text()
	return d, err
}

// selectLiveRow selects a row of a large result by the values that the card showed. It runs no
// query, because by now the row may have another index or other values, or be deleted.
func (c chart) selectLiveRow(t target, values table.Row) (details, error) {
	switch {
	case !c.Large || t.Row == nil || *t.Row < 0 || t.Series != nil || t.Index != nil:
		return details{}, app.Errorf("values is only for a live result, with a row of 0 or more " +
			"and no series or index.")
	case len(values) != len(c.RenderData.Columns):
		return details{}, app.Errorf("values has %s, and the result has %s.",
			textutil.Pluralize(len(values), "item"), textutil.Pluralize(len(c.RenderData.Columns), "column"))
	}
	record := table.Record{Row: *t.Row, Values: values}
	return details{
		Selection: &selection{target: t, RowCount: 1, Text: c.describeSelectedRow(record)},
		Page:      page{Total: 1, Records: []table.Record{record}},
	}, nil
}

// selectTarget selects a mark, or a row of a snapshot, and reads the first page of its rows.
func (s *service) selectTarget(ctx context.Context, c app.Caller, of chart, t target) (details, error) {
	match, mark, err := of.newTargetFilter(t)
	if err != nil {
		return details{}, err
	}
	p, err := s.readPage(ctx, c, of, table.Window{Limit: pageSize, Match: match})
	if err != nil {
		return details{}, err
	}
	selected := &selection{target: t, RowCount: p.Total}
	if mark.Row >= 0 && p.Total == 1 {
		selected.Row = &mark.Row
		selected.Text = of.describeSelectedRow(p.Records[0])
	} else {
		selected.Text = fmt.Sprintf("The person selected %s, with %s behind it.", mark.Text,
			textutil.Pluralize(p.Total, "row"))
	}
	return details{Selection: selected, Page: p}, nil
}

func (c chart) describeSelectedRow(record table.Record) string {
	values := table.DescribeRow(c.RenderData.Columns, record.Values, 1500)
	if c.Large {
		return fmt.Sprintf("The person selected a row of the live result: %s.", values)
	}
	return fmt.Sprintf("The person selected row %d of %d: %s.", record.Row+1, c.RowCount, values)
}

// newTargetFilter returns a predicate for the rows of t. It uses row indexes only in a snapshot,
// where they are stable.
func (c chart) newTargetFilter(t target) (match rowFilter, mark plot.Mark, err error) {
	switch {
	case t.isMark():
		r, err := c.newPlotRequest()
		if err != nil {
			return nil, mark, err
		}
		mark, err = plot.FindMark(c.RenderData.Columns, r, c.RenderData.Option, c.keys, *t.Series, *t.Index)
		if err != nil {
			return nil, mark, err
		}
		if mark.Row < 0 || c.Large {
			return func(_ int, values [][]byte) bool { return mark.Match(values) }, mark, nil
		}
	case t.Row == nil:
		return nil, mark, app.Errorf("Give both series and index, or row.")
	case c.Large:
		return nil, mark,
			app.Errorf("Row %d of a live result may have moved. Select it again, with its values.", *t.Row)
	case *t.Row < 0 || *t.Row >= c.RowCount:
		return nil, mark, app.Errorf("There is no row %d: the chart has %s, numbered from 0.",
			*t.Row, textutil.Pluralize(c.RowCount, "row"))
	default:
		mark.Row = *t.Row
	}
	return func(row int, _ [][]byte) bool { return row == mark.Row }, mark, nil
}
