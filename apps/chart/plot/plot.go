// Package plot turns a stream of rows into an ECharts option, a summary, and
// notes on whatever the rendering omits. It reads the rows once, in any order and
// in bounded memory, and combines them only by a stated aggregate.
//
// A [Profile] of the first rows completes a [Spec], and [Draw] draws it.
package plot

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/porthole-mcp/porthole/internal/table"
	"github.com/porthole-mcp/porthole/internal/textutil"
)

// The limits of a rendering.
const (
	maxSeries         = 8 // the colours that the view can tell apart
	maxBars           = 30
	maxHeatmapRows    = 24
	maxHeatmapColumns = 60
	maxCategories     = 200 // along a line or a scatter plot
	maxOrdinalPeriods = 400 // without a year, so that no time axis can take them
	maxPeriods        = 120 // on a category axis; more go on a time axis, whose ticks are then longer periods
)

// The limits of a pass over the rows.
const (
	maxBufferedPoints = 60_000 // points, cells or categories
	maxTrackedSeries  = 10_000
	maxDigits         = 1000 // in one point
	maxReducers       = 24
)

// A Request is a complete [Spec] and the other inputs of [Draw].
type Request struct {
	Spec
	Range
	SQL        string      // the query, which shows whether the order of the rows is intended
	Now        time.Time   // when the rows were read, in the query's time zone
	MaxChars   int         // the characters that the option may take
	OnlySeries []table.Key // if set, the series to draw
}

// A Rendering is the output of [Draw].
type Rendering struct {
	RowCount    int
	Option      Option      // empty for a table
	Periods     *PeriodAxis // nil unless x is a calendar period
	IsSequence  bool        // the categories are periods in calendar order, with or without dates
	Partial     []PartialPeriod
	DrawnRange  Range    // the request's, moved to the edges of the periods if each row is a whole period
	Extent      []string // the first and last x, whatever the range
	HasNegative bool     // some value is below zero
	Summary     []string
	Notes       []string
	Keys        Keys
}

// TooManySeriesError means that the result has too many series to buffer in one pass.
// Call [Draw] again with Largest as [Request.OnlySeries].
type TooManySeriesError struct{ Largest []table.Key }

func (*TooManySeriesError) Error() string { return "too many series for one pass" }

// A plotter holds the state of one call of [Draw].
type plotter struct {
	Request
	Rendering
	readState
	profile       *Profile
	isTotalRow    func(values [][]byte) bool
	x             *xScale
	formatX       func(*point) string // names an x to the model
	series        []*series
	omittedSeries []*series // only summarized

	categories          []category
	otherCategory       string // the label of one more, which adds up those that are not drawn
	prunedCategoryCount int
	reducedCadence      cadence // of series that were never held whole
	isPartToWhole       bool    // the type says that the values add up, as a pie and a stack do
	isStacked           bool
}

// Draw reads rows to their end, unless it fails.
func Draw(columns []table.Column, rows table.Rows, r Request) (Rendering, error) {
	if r.Type == Table {
		rendering := summarizeTable(columns, rows)
		rendering.DrawnRange = r.Range
		return rendering, nil
	}
	query := parseQueryShape(r.SQL)
	head := readHead(columns, rows, query)
	p := &plotter{Request: r, profile: newProfile(head, query), formatX: (*point).formatX, DrawnRange: r.Range}
	p.isPartToWhole = r.Type == Pie ||
		r.Type == StackedBar && r.Series != "" && (len(r.Y) == 0 || !p.profile.isAverage(r.Y[0]))
	p.isTotalRow = newTotalRowTest(p.profile.totals)
	var err error
	p.x, err = newXScale(p.profile.getColumn(r.X), r)
	if err != nil {
		return Rendering{}, err
	}
	draw := p.drawSeries
	if r.Type == Histogram {
		draw = p.drawHistogram
	}
	if err := draw(head.Concat(rows)); err != nil {
		return Rendering{}, err
	}
	p.noteOmissions()
	p.setKeysAndExtent()
	p.Summary, p.Notes = fitLines(p.Summary, 2300), fitLines(p.Notes, 1100)
	p.Option, err = p.buildOption()
	return p.Rendering, err
}

// readHead reads the rows that a [Profile] needs: all that fit if some may be totals, and otherwise a sample.
func readHead(columns []table.Column, rows table.Rows, query queryShape) *table.Snapshot {
	if query.mayHaveTotals() {
		return table.ReadSnapshot(columns, rows)
	}
	head := table.ReadSnapshot(columns, &limitedRows{Rows: rows, remaining: sampleSize})
	head.Partial = head.Partial || head.RowCount == sampleSize
	return head
}

type limitedRows struct {
	table.Rows
	remaining int
}

func (r *limitedRows) Next() bool {
	r.remaining--
	return r.remaining >= 0 && r.Rows.Next()
}

func (p *plotter) drawSeries(rows table.Rows) error {
	if err := p.readRows(rows); err != nil {
		return err
	}
	p.omittedSeries = p.selectSeries()
	if p.hasTooManySeries {
		return &TooManySeriesError{p.Keys.Series}
	}
	if len(p.omittedSeries) > 0 && p.hasOther() {
		p.addOtherSeries(p.omittedSeries)
		p.omittedSeries = nil
	}
	for _, s := range slices.Concat(p.series, p.omittedSeries) {
		if err := p.finishSeries(s); err != nil {
			return err
		}
	}
	switch {
	case p.Type == Figure:
	case p.X == "":
		p.transposeSeries()
	case p.x.isCategory:
		p.arrangeCategories()
	default:
		p.arrangePositions()
	}
	p.isStacked = len(p.series) > 1 &&
		(p.Type == StackedBar || p.Type == Area && p.Series != "" && p.Aggregate.isAdditive())
	p.summarize()
	labels, err := encodeOption(p.listLabels())
	overheadChars := 300*len(p.series) + 1000 // an upper bound for the axes and the fields of each series
	p.fitPoints(p.MaxChars - MeasureJSON(labels) - MeasureJSON(p.Periods) - overheadChars)
	return err
}

// finishSeries leaves the points of s in ascending order of x.
func (p *plotter) finishSeries(s *series) error {
	if p.isAggregating() {
		return p.convertCells(s)
	}
	slices.SortFunc(s.points, comparePositions)
	for i := 1; i < len(s.points) && p.Type != Scatter; i++ {
		a, b := &s.points[i-1], &s.points[i]
		if a.position == b.position && (p.x.isCategory || p.x.format != nil || p.x.Key(a.x()) == p.x.Key(b.x())) {
			return p.newDuplicateXError(a.formatX(), p.profile.head.Columns)
		}
	}
	return nil
}

func (p *plotter) noteOmissions() {
	totalCount := len(p.profile.totals)
	if p.Range != (Range{}) {
		p.addNote("Drawn and summarized are only the rows whose %s is from %s to %s: %s of %s.", p.X,
			textutil.Truncate(cmp.Or(p.DrawnRange.From, "the start"), 40),
			textutil.Truncate(cmp.Or(p.DrawnRange.To, "the end"), 40),
			textutil.FormatInt(p.RowCount-p.outOfRangeCount-p.invalidXCount-totalCount),
			textutil.Pluralize(p.RowCount, "row"))
	}
	if totalCount > 0 {
		p.addNote("Left out, so that nothing is counted twice: %s with the total of other rows. See the table.",
			textutil.Pluralize(totalCount, "row"))
	}
	if p.invalidXCount > 0 {
		p.addNote("Not drawn: %s whose %s is NULL, infinite or invalid.",
			textutil.Pluralize(p.invalidXCount, "row"), p.X)
	}
	if p.blankCount > 0 && p.Aggregate != "" {
		p.addNote("Left out of the %s: %s of NULL, NaN or infinity.", p.Aggregate,
			textutil.Pluralize(p.blankCount, "value"))
	} else if p.blankCount > 0 {
		p.addNote("Left blank, not drawn as zero: %s of NULL, NaN or infinity.",
			textutil.Pluralize(p.blankCount, "value"))
	}
	if unused := p.profile.listUnused(p.Spec, measureRole); len(unused) > 0 {
		p.addNote("Only in the table: %s.", textutil.Truncate(strings.Join(unused, ", "), 200))
	}
}

func (p *plotter) setKeysAndExtent() {
	p.IsSequence = p.x.isCategory && p.x.role == periodRole
	p.Keys.TotalRows = p.profile.totals
	if p.x.format != nil {
		p.Keys.PeriodFormat = p.x.format.template
	}
	for _, c := range p.categories {
		p.Keys.Categories = append(p.Keys.Categories, c.key)
	}
	if p.minX.text != nil && p.x.hasRange() && p.x.role != idRole {
		p.Extent = []string{textutil.Truncate(p.formatDatumX(&p.minX), 400),
			textutil.Truncate(p.formatDatumX(&p.maxX), 400)}
	}
}

func (p *plotter) addNote(format string, args ...any) {
	p.Notes = append(p.Notes, fmt.Sprintf(format, args...))
}

// MeasureJSON returns the most characters that v takes as JSON.
func MeasureJSON(v any) int {
	encoded, _ := json.Marshal(v) // only plain data is measured
	return utf8.RuneCount(encoded)
}
