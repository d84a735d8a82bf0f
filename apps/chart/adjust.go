package chart

import (
	"cmp"
	"context"
	"slices"

	"github.com/porthole-mcp/porthole/apps/chart/plot"
	"github.com/porthole-mcp/porthole/internal/app"
)

// An adjustment is all that a user has set on a chart. An omitted field keeps the chart's original value.
type adjustment struct {
	Type   plot.ChartType `json:"type,omitzero"`
	Grain  plot.Grain     `json:"grain,omitzero"`
	Hidden []string       `json:"hidden,omitzero" max:"8"`
	plot.Range
}

func (a adjustment) isZero() bool {
	return a.Type == "" && a.Grain == "" && len(a.Hidden) == 0 && a.Range == plot.Range{}
}

type adjustInput struct {
	app.Press
	adjustment
}

// adjustChart implements adjust_chart: it replaces the caller's adjustment of a chart.
func (s *service) adjustChart(ctx context.Context, c app.Caller, in adjustInput) (chart, error) {
	original, err := s.getChart(ctx, c, in.ID, false)
	if err != nil {
		return chart{}, err
	}
	current, err := s.getChart(ctx, c, in.ID, true)
	if err != nil {
		return chart{}, err
	}
	adjusted, err := s.applyAdjustment(ctx, c, original, current, in.adjustment)
	if err != nil {
		return chart{}, err
	}
	err = s.store.saveView(ctx, c.ID, adjusted)
	if err != nil {
		return chart{}, err
	}
	return s.prepareResult(ctx, c, adjusted)
}

// applyAdjustment returns original with the adjustment a. It redraws only if neither original nor
// current, the user's present state, has the same type, grain and range.
func (s *service) applyAdjustment(
	ctx context.Context, c app.Caller, original, current chart, a adjustment,
) (chart, error) {
	chartType, grain := cmp.Or(a.Type, original.Type), cmp.Or(a.Grain, original.Grain)
	types, grains := original.RenderData.Types, original.RenderData.Grains
	matches := func(c chart) bool { return c.Type == chartType && c.Grain == grain && c.Range == a.Range }
	result := original
	switch {
	case !slices.Contains(types, chartType):
		return chart{}, app.Errorf("This chart cannot be a %s. The choices are %v.", chartType, types)
	case grain != "" && len(grains) == 0:
		return chart{}, app.Errorf("This chart has no grain. " +
			"That needs a time for x and a stated aggregate, as its rows may be averages already.")
	case grain != "" && !slices.Contains(grains, grain):
		return chart{}, app.Errorf("The grain cannot be %s. The choices are %v.", grain, grains)
	case matches(current):
		result = current
	case !matches(original):
		result.Type, result.Grain, result.Range = chartType, grain, a.Range
		err := s.redrawView(ctx, c, &result)
		if err != nil {
			return chart{}, err
		}
	}

	hidden, err := result.filterHideable(a.Hidden)
	if err != nil {
		return chart{}, err
	}
	result.Hidden = hidden
	result.hasViewState = result.hasViewState || len(hidden) > 0
	result.adjustment = adjustment{Hidden: hidden, Range: a.Range}
	if chartType != original.Type {
		result.adjustment.Type = chartType
	}
	if grain != original.Grain {
		result.adjustment.Grain = grain
	}
	return result, nil
}

// filterHideable returns those of names that c draws as one of several series, each with a legend
// entry that hides it. A pie and a heatmap have one series, and a figure has no legend.
func (c chart) filterHideable(names []string) (hideable []string, err error) {
	if len(names) == 0 || c.Type == plot.Table || c.Type == plot.Figure {
		return nil, nil
	}
	drawn, err := c.RenderData.Option.SeriesNames()
	if err != nil || len(drawn) < 2 {
		return nil, err
	}
	for _, name := range drawn {
		if slices.Contains(names, name) {
			hideable = append(hideable, name)
		}
	}
	return hideable, nil
}
