package plot

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/porthole-mcp/porthole/internal/table"
	"github.com/porthole-mcp/porthole/internal/textutil"
	"github.com/porthole-mcp/porthole/internal/usererr"
)

// A Mark is one datum of an option.
type Mark struct {
	Row  int    // negative unless the mark is one row
	Text string // for the model

	// Match finds the rows behind the mark by their values, since a query that
	// runs again may return them in another order.
	Match func(values [][]byte) bool
}

// A datum is what [plotter.buildDatum] wrote.
type datum struct {
	x        string
	category int
	y        *string
	row      int
	series   int // of a heatmap
}

func (d *datum) UnmarshalJSON(text []byte) error {
	if text[0] == '{' { // a slice of a pie
		return json.Unmarshal(text, &struct{ Value *datum }{d})
	}
	var x, fourth any
	err := json.Unmarshal(text, &[]any{&x, &d.y, &d.row, &fourth})
	category, _ := x.(float64)
	series, _ := fourth.(float64)
	d.x, _ = x.(string)
	d.category, d.series = int(category), int(series)
	return err
}

// A drawnMark is a datum with what the rest of its option says about it.
type drawnMark struct {
	datum
	seriesName string
	isCategory bool
}

func (o Option) findMark(chartType ChartType, series, index int) (drawnMark, error) {
	var option struct {
		XAxis, YAxis []struct{ Data []string }
		Series       []struct {
			Name string
			Data []datum
		}
	}
	if o != "" {
		if err := json.Unmarshal(o.JSON(), &option); err != nil {
			return drawnMark{}, err
		}
	}
	exists := 0 <= series && series < len(option.Series) && 0 <= index && index < len(option.Series[series].Data)
	if !exists || option.Series[series].Data[index].row == gapRow {
		return drawnMark{},
			usererr.Errorf("The chart has no mark %d in series %d. It may have changed in another card.", index, series)
	}
	mark := drawnMark{datum: option.Series[series].Data[index], seriesName: option.Series[series].Name}
	if labels := option.XAxis[0].Data; labels != nil {
		mark.x, mark.isCategory = labels[mark.category], true
	}
	if chartType == Heatmap {
		mark.seriesName = option.YAxis[0].Data[mark.series]
	} else {
		mark.series = series
	}
	return mark, nil
}

// FindMark looks up option.series[series].data[index] in what r drew.
func FindMark(columns []table.Column, r Request, option Option, keys Keys, series, index int) (Mark, error) {
	drawn, err := option.findMark(r.Type, series, index)
	if err != nil {
		return Mark{}, err
	}
	scale, err := restoreScale(columns, r, keys)
	if err != nil {
		return Mark{}, err
	}
	measureName := r.listMeasures()[0]
	if r.X == "" && r.Type != Figure { // the categories are the measures
		measureName = r.listMeasures()[drawn.category]
	} else if r.Series == "" {
		measureName = r.listMeasures()[drawn.series]
	}
	measure, split := findColumn(columns, measureName), findColumn(columns, r.Series)
	position, isTotalRow := scale.parseDatum([]byte(drawn.x)), newTotalRowTest(keys.TotalRows)

	var buffer []byte
	match := func(values [][]byte) bool {
		value := scale.getValue(values)
		x := scale.parse(value)
		switch {
		case isTotalRow(values):
			return false
		case r.X == "":
			return true
		case !scale.includes(x):
			return false
		case split.index >= 0 && !matchesKey(keys.Series, drawn.series, split.Key(values[split.index])):
			return false
		case r.Type == Histogram:
			return keys.Edges[drawn.category] <= x.exact && x.exact < keys.Edges[drawn.category+1]
		case r.Type == Scatter && drawn.row >= 0 && drawn.y != nil &&
			string(toDecimal(measure.Column, values[measure.index], &buffer)) != *drawn.y:
			return false
		case drawn.isCategory:
			return matchesKey(keys.Categories, drawn.category, scale.getKey(value, x))
		}
		return x.position == position
	}
	return Mark{Row: drawn.row, Text: r.describeMark(drawn, measureName, measure.Column), Match: match}, nil
}

func (s Spec) describeMark(mark drawnMark, measureName string, measure table.Column) string {
	value := "no value"
	if mark.y != nil {
		value = textutil.Truncate(s.formatDecimal(measure, *mark.y), 200)
	}
	text := fmt.Sprintf("%s = %s", measureName, value)
	if s.Aggregate != "" {
		text = fmt.Sprintf("%s of %s", s.Aggregate, text)
	}
	if s.Grain != "" && !mark.isCategory {
		text += fmt.Sprintf(" in the %s from %s", s.Grain, mark.x)
	} else if s.X != "" {
		text += fmt.Sprintf(" at %s = %s", s.X, textutil.Truncate(mark.x, 200))
	}
	if s.Series != "" {
		text += fmt.Sprintf(", %s = %q", s.Series, mark.seriesName)
	}
	return text
}

// matchesKey reports whether key belongs at index. The index past the end is Other, which has all the rest.
func matchesKey(keys []table.Key, index int, key table.Key) bool {
	if index < len(keys) {
		return keys[index] == key
	}
	return !slices.Contains(keys, key)
}

// NewRangeFilter returns a predicate for the rows whose x is in r.Range. keys are those of the rendering that r drew.
func NewRangeFilter(columns []table.Column, r Request, keys Keys) (func(values [][]byte) bool, error) {
	scale, err := restoreScale(columns, r, keys)
	return func(values [][]byte) bool {
		return r.Range == Range{} || scale.includes(scale.parse(scale.getValue(values)))
	}, err
}

// restoreScale returns the scale on which r was drawn.
func restoreScale(columns []table.Column, r Request, keys Keys) (*xScale, error) {
	x := findColumn(columns, r.X)
	x.format = compileFormat(keys.PeriodFormat)
	return newXScale(x, r)
}

// findColumn returns [missingColumn] if there is none of that name.
func findColumn(columns []table.Column, name string) profiledColumn {
	if index := table.FindColumn(columns, name); index >= 0 {
		return profiledColumn{Column: columns[index], index: index}
	}
	return missingColumn
}
