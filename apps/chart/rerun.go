package chart

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/porthole-mcp/porthole/apps/chart/plot"
	"github.com/porthole-mcp/porthole/internal/app"
	"github.com/porthole-mcp/porthole/internal/textutil"
)

type rerunInput struct {
	app.Press
	SQL string `json:"sql,omitzero" max:"20000" doc:"Omit to refresh."`
}

// rerunChart creates a chart that the caller owns, with the definition of an earlier chart and the
// caller's adjustment of it. The earlier chart does not change.
func (s *service) rerunChart(ctx context.Context, c app.Caller, in rerunInput) (chart, error) {
	previous, err := s.getChart(ctx, c, in.ID, true)
	if err != nil {
		return chart{}, err
	}
	d, title := previous.definition, previous.Title
	if d.OriginalSQL != "" {
		title = strings.TrimSuffix(title, editedSuffix)
	}
	d.replaceSQL(cmp.Or(in.SQL, d.SQL))
	created, rows, err := s.createChart(ctx, c, title, d, resolveLeniently)
	if err != nil {
		return chart{}, err
	}
	created.Previous = previous.ID
	id, err := s.store.insertChart(ctx, c.ID, created, rows, &in.Key)
	if err != nil {
		return chart{}, err
	}
	if !previous.adjustment.isZero() {
		err = s.copyAdjustment(ctx, c, id, previous.adjustment)
		if err != nil {
			return chart{}, err
		}
	}
	return s.loadChart(ctx, c, id)
}

// copyAdjustment gives the chart id as much of the caller's adjustment a as is valid for it, with a
// note on the rest. A chart with no rows keeps all of a for its next rerun.
func (s *service) copyAdjustment(ctx context.Context, c app.Caller, id string, a adjustment) error {
	original, err := s.getChart(ctx, c, id, false)
	if err != nil {
		return err
	}
	if original.RowCount == 0 {
		original.adjustment = a
		return s.store.saveView(ctx, c.ID, original)
	}
	a, dropped := original.dropInvalidSettings(a)
	adjusted, err := s.applyAdjustment(ctx, c, original, original, a)
	if isUserError(err) && a.Type != "" { // such as a pie of negative values
		dropped = append(dropped, "type "+string(a.Type))
		a.Type = ""
		adjusted, err = s.applyAdjustment(ctx, c, original, original, a)
	}
	switch {
	case isUserError(err):
		adjusted = original
		adjusted.addViewNote("The adjustments were reset. " + textutil.Truncate(err.Error(), 200))
	case err != nil:
		return err
	case len(dropped) > 0:
		adjusted.addViewNote("Reset, as not valid for this result: " + strings.Join(dropped, "; ") + ".")
	}
	return s.store.saveView(ctx, c.ID, adjusted)
}

// dropInvalidSettings returns a without the settings that c does not offer, and a description of each.
func (c chart) dropInvalidSettings(a adjustment) (_ adjustment, dropped []string) {
	if a.Type != "" && !slices.Contains(c.RenderData.Types, a.Type) {
		dropped = append(dropped, "type "+string(a.Type))
		a.Type = ""
	}
	if a.Grain != "" && !slices.Contains(c.RenderData.Grains, a.Grain) {
		dropped = append(dropped, "grain "+string(a.Grain))
		a.Grain = ""
	}
	c.Range = a.Range
	_, err := c.newRangeFilter()
	if err != nil {
		dropped = append(dropped, "the range "+describeRange(a.Range))
		a.Range = plot.Range{}
	}
	return a, dropped
}

// addViewNote adds a note that only the current user sees.
func (c *chart) addViewNote(note string) {
	c.Notes = append(c.Notes, note)
	c.hasViewState = true
}

func isUserError(err error) bool {
	_, ok := errors.AsType[*app.Error](err)
	return ok
}
