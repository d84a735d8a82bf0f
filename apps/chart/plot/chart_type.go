package plot

// A ChartType is a way to show a result.
type ChartType string

// The types.
const (
	Line          ChartType = "line"
	Area          ChartType = "area"
	Bar           ChartType = "bar"
	StackedBar    ChartType = "stacked_bar"
	HorizontalBar ChartType = "horizontal_bar"
	Scatter       ChartType = "scatter"
	Pie           ChartType = "pie"
	Histogram     ChartType = "histogram"
	Heatmap       ChartType = "heatmap"
	Figure        ChartType = "figure"
	Table         ChartType = "table"
)

// A typeDefinition holds the properties of a chart type.
type typeDefinition struct {
	name            ChartType
	seriesType      string   // in the option; it selects the function that draws a series in views/chart/style.ts
	unusedArguments []string // the fields of a [Spec] that would have no effect, and so are rejected
	isBar           bool     // it draws one bar for each x and series
	hasCategories   bool     // x is on a category axis even if it is a number or a time
	isPartToWhole   bool     // it shows values as parts of a sum, so an aggregate must be additive
	canOmitZero     bool     // the value axis may start above zero, since no length or area encodes the value

	// canShow reports whether a user may switch a chart of that shape to this type.
	canShow func(specShape) bool
}

// typeDefinitions has every chart type, in the order in which the card offers them.
var typeDefinitions = []typeDefinition{
	{
		name: Line, seriesType: "line", canOmitZero: true,
		canShow: func(s specShape) bool { return s.hasOneValuePerX && !s.hasLabelX },
	},
	{
		name: Area, seriesType: "line",
		canShow: func(s specShape) bool { return s.hasOneValuePerX && !s.hasLabelX },
	},
	{
		name: Bar, seriesType: "bar", isBar: true, hasCategories: true,
		canShow: func(s specShape) bool { return s.hasOneValuePerX || s.comparesMeasures },
	},
	{
		name: StackedBar, seriesType: "bar", isBar: true, hasCategories: true, isPartToWhole: true,
		canShow: func(s specShape) bool { return s.hasOneValuePerX && s.isAdditive && s.hasSeveralSeries },
	},
	{
		name: HorizontalBar, seriesType: "bar", isBar: true, hasCategories: true,
		canShow: func(s specShape) bool { return s.hasOneValuePerX && s.hasDiscreteX || s.comparesMeasures },
	},
	{
		name: Scatter, seriesType: "scatter", canOmitZero: true,
		unusedArguments: []string{"fill_zero"},
		canShow: func(s specShape) bool {
			return s.hasOneValuePerX && !s.hasLabelX && !s.hasOrdinalX && !s.FillZero
		},
	},
	{
		name: Pie, seriesType: "pie", hasCategories: true, isPartToWhole: true,
		unusedArguments: []string{"series", "size", "fill_zero"},
		canShow: func(s specShape) bool {
			return s.isAdditive && (s.hasOneValuePerX && s.hasDiscreteX && !s.hasSeveralSeries || s.comparesMeasures)
		},
	},
	{
		name: Histogram, seriesType: "bar",
		unusedArguments: []string{"series", "size", "aggregate", "grain", "fill_zero"},
		canShow:         func(specShape) bool { return false }, // its x is a measure, unlike any other type's
	},
	{
		name: Heatmap, seriesType: "heatmap", hasCategories: true,
		canShow: func(s specShape) bool { return s.hasOneValuePerX && s.Series != "" },
	},
	{
		name: Figure, seriesType: "figure",
		unusedArguments: []string{"x", "series", "size", "grain", "fill_zero"},
		canShow:         func(s specShape) bool { return s.comparesMeasures },
	},
	{
		name:            Table,
		unusedArguments: []string{"x", "y", "series", "size", "aggregate", "grain", "fill_zero"},
		canShow:         func(specShape) bool { return true },
	},
}

var definitionsByType = func() map[ChartType]typeDefinition {
	definitions := map[ChartType]typeDefinition{}
	for _, definition := range typeDefinitions {
		definitions[definition.name] = definition
	}
	return definitions
}()

// getDefinition returns the zero value if t is empty.
func (t ChartType) getDefinition() typeDefinition { return definitionsByType[t] }

func (t ChartType) isBar() bool { return t.getDefinition().isBar }

// Values lists the types.
func (ChartType) Values() (names []string) {
	for _, definition := range typeDefinitions {
		names = append(names, string(definition.name))
	}
	return names
}

// A specShape is a complete spec with the properties that determine which types can show it.
type specShape struct {
	Spec
	hasLabelX        bool // x is a name or an id
	hasDiscreteX     bool // x is a label or a formatted period
	hasOrdinalX      bool // x is a period without a year, such as a weekday
	hasOneValuePerX  bool // in each series
	hasSeveralSeries bool
	comparesMeasures bool // there is no x, and the categories are the columns of y
	isAdditive       bool
}

// ListTypes returns the types that can show the same columns as the complete spec s.
func (p *Profile) ListTypes(s Spec) (types []ChartType) {
	x := p.getColumn(s.X)
	hasLabelX := x.role == labelRole || x.role == idRole
	shape := specShape{
		Spec:             s,
		hasLabelX:        hasLabelX,
		hasDiscreteX:     hasLabelX || x.format != nil,
		hasOrdinalX:      x.format.isOrdinal(),
		hasOneValuePerX:  (len(s.Y) > 0 || s.Aggregate != "") && s.X != "" && (s.Type != Scatter || s.Aggregate != ""),
		hasSeveralSeries: s.Series != "" || len(s.Y) > 1,
		comparesMeasures: s.X == "" && len(s.Y) > 1,
		isAdditive:       s.Aggregate == "" || s.Aggregate.isAdditive(),
	}
	for _, definition := range typeDefinitions {
		if definition.name == s.Type || definition.canShow(shape) {
			types = append(types, definition.name)
		}
	}
	return types
}
