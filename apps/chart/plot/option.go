package plot

import (
	"github.com/go-echarts/go-echarts/v2/charts"
	"github.com/go-echarts/go-echarts/v2/opts"

	"github.com/porthole-mcp/porthole/internal/table"
)

// buildOption builds the axes and series. The view adds what depends on the theme,
// the locale and the width.
func (p *plotter) buildOption() (Option, error) {
	x := opts.XAxis{Name: p.X, Type: "value", Scale: opts.Bool(true)}
	switch {
	case p.x.isCategory:
		x.Type = "category"
	case p.x.timeKind != "":
		x.Type = "time"
	}
	y := opts.YAxis{Type: "value", Scale: opts.Bool(p.Type.getDefinition().canOmitZero)}
	if measures := p.listMeasures(); len(measures) == 1 {
		y.Name = measures[0]
	}

	labels := p.listLabels()
	chart := charts.NewLine() // the types differ only in their axes and series
	switch p.Type {
	case Heatmap:
		var rows []string
		var cells []any
		for i, s := range p.series {
			rows = append(rows, s.name)
			for _, pt := range s.points {
				cells = append(cells, append(p.buildDatum(pt), i))
			}
		}
		chart.MultiSeries = charts.MultiSeries{{Name: y.Name, Type: "heatmap", Data: append([]any{}, cells...)}}
		y = opts.YAxis{Name: p.Series, Type: "category", Data: rows}
	case Pie:
		slices := []opts.PieData{}
		for _, pt := range p.series[0].points {
			slices = append(slices, opts.PieData{Name: labels[int(pt.position)], Value: p.buildDatum(pt)})
		}
		chart.MultiSeries = charts.MultiSeries{{Name: y.Name, Type: "pie", Data: slices}}
	default:
		chart.MultiSeries = charts.MultiSeries{}
		for _, s := range p.series {
			chart.MultiSeries = append(chart.MultiSeries, p.buildSeries(s))
		}
	}
	chart.SetGlobalOptions(charts.WithXAxisOpts(x), charts.WithYAxisOpts(y))
	if p.Type == Figure {
		labels = []string{""}
	}
	if p.x.isCategory {
		chart.SetXAxis(labels)
	}
	chart.Validate()
	option := chart.JSON()
	return encodeOption(map[string]any{"xAxis": option["xAxis"], "yAxis": option["yAxis"], "series": option["series"]})
}

func (p *plotter) buildSeries(s *series) charts.SingleSeries {
	data := make([][]any, len(s.points))
	for i, pt := range s.points {
		data[i] = p.buildDatum(pt)
	}
	single := charts.SingleSeries{Name: s.name, Type: p.Type.getDefinition().seriesType, Data: data}
	if p.Type == Area {
		single.AreaStyle = &opts.AreaStyle{}
	}
	if p.isStacked {
		single.Stack = "total"
	}
	return single
}

// buildDatum returns [x, y, row], then any size. The values are text, so that tooltips
// are exact; on a category axis, x is an index.
func (p *plotter) buildDatum(pt point) []any {
	datum := []any{int(pt.position), toJSONValue(pt.value()), pt.row}
	if !p.x.isCategory {
		datum[0] = p.formatDatumX(&pt)
	}
	if p.Size != "" {
		datum = append(datum, toJSONValue(pt.size()))
	}
	return datum
}

// formatDatumX writes an x as the card reads it on a continuous axis: a time or a plain number.
func (p *plotter) formatDatumX(pt *point) string {
	switch {
	case p.x.format.isDated():
		return p.x.formatPosition(pt.position)
	case p.x.Kind.IsQuantity() && pt.row != gapRow:
		return string(toDecimal(p.x.Column, pt.x(), &p.x.buffer))
	}
	return string(pt.x())
}

// toJSONValue returns nil, which is null, for a value that cannot be drawn.
func toJSONValue(value []byte) any {
	if _, ok := table.Number.ParsePosition(value); !ok {
		return nil
	}
	return string(value)
}
