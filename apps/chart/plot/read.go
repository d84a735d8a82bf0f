package plot

import (
	"bytes"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/porthole-mcp/porthole/internal/table"
	"github.com/porthole-mcp/porthole/internal/textutil"
	"github.com/porthole-mcp/porthole/internal/usererr"
)

// readState is the state of the pass over the rows.
type readState struct {
	outOfRangeCount, invalidXCount int // rows that are not drawn
	blankCount                     int // values that are not drawn

	minX, maxX point // over all rows, whatever the range; their positions are exact
	detector   cadenceDetector

	seriesByKey         map[table.Key]*series
	other               *series // takes the cells of skipped series
	categoryIndex       map[table.Key]int
	adder               table.Adder
	yBuffer, sizeBuffer []byte // buffers for a row's decimals

	bufferedCount    int  // points or cells
	isReducing       bool // the points have gone into reducers
	hasTooManySeries bool // only the series' weights are still of use
	random           *rand.Rand
	sample           []sampledPoint // of a scatter plot
}

type sampledPoint struct {
	series *series
	point
}

// readX parses a row's x, and reports whether the row is drawn.
func (p *plotter) readX(values [][]byte) (x xValue, isDrawn bool) {
	value := p.x.getValue(values)
	x = p.x.parse(value)
	if x.isValid {
		if p.minX.text == nil || x.exact < p.minX.position {
			p.minX.position = x.exact
			p.minX.setText(value, nil, nil)
		}
		if p.maxX.text == nil || x.exact > p.maxX.position {
			p.maxX.position = x.exact
			p.maxX.setText(value, nil, nil)
		}
		p.detector.add(x, p.x)
	}
	switch {
	case p.x.includes(x):
		return x, true
	case x.isValid:
		p.outOfRangeCount++
	default:
		p.invalidXCount++
	}
	return x, false
}

// readRows distributes each row's values to their series.
func (p *plotter) readRows(rows table.Rows) error {
	p.seriesByKey, p.categoryIndex, p.other = map[table.Key]*series{}, map[table.Key]int{}, &series{}
	p.random = rand.New(rand.NewPCG(1, 1)) //nolint:gosec // the same rows must give the same sample
	seriesColumn, size := p.profile.getColumn(p.Series), p.profile.getColumn(p.Size)
	var targets []*series
	for _, name := range p.listMeasures() {
		s := &series{name: name, measure: missingColumn}
		if len(p.Y) > 0 {
			s.measure = p.profile.getColumn(name)
		}
		targets = append(targets, s)
	}
	measure := targets[0].measure
	p.other.measure = measure
	if seriesColumn.index < 0 {
		p.series = targets
	}
	var pt point
	for ; rows.Next(); p.RowCount++ {
		values := rows.Values()
		if p.isTotalRow(values) {
			continue
		}
		x, isDrawn := p.readX(values)
		xText := p.x.getValue(values)
		pt.row, pt.position = p.RowCount, x.position
		if isDrawn && p.x.isCategory {
			index := p.getCategoryIndex(xText, x)
			pt.position, xText = float64(index), p.categories[min(index, len(p.categories)-1)].text
		}
		if seriesColumn.index >= 0 {
			var err error
			targets[0], err = p.getSeries(seriesColumn, values[seriesColumn.index], measure)
			if err != nil {
				return err
			}
		}
		sizeText := toDecimal(size.Column, size.getValue(values), &p.sizeBuffer)
		for _, s := range targets {
			yText := p.readY(s, values, &pt.y)
			s.weight += math.Abs(pt.y)
			if !isDrawn || p.hasTooManySeries {
				continue
			}
			pt.setText(xText, yText, sizeText)
			if err := p.addPoint(s, &pt); err != nil {
				return err
			}
		}
	}
	for _, sampled := range p.sample {
		sampled.series.points = append(sampled.series.points, sampled.point)
	}
	return nil
}

// toDecimal returns a quantity as a plain number, which it writes to buffer unless value is one already.
func toDecimal(column table.Column, value []byte, buffer *[]byte) []byte {
	if value == nil || column.Kind == table.Number {
		return value
	}
	*buffer = column.AppendDecimal((*buffer)[:0], value)
	return *buffer
}

var one = []byte("1")

// readY sets y to the row's value for s and returns its exact text, or nil if it cannot be drawn.
func (p *plotter) readY(s *series, values [][]byte, y *float64) []byte {
	value := s.measure.getValue(values)
	if p.Aggregate == Count && (s.measure.index < 0 || value != nil) {
		*y = 1
		return one
	}
	value = toDecimal(s.measure.Column, value, &p.yBuffer)
	position, ok := table.Number.ParsePosition(value)
	if !ok {
		*y = 0
		return nil
	}
	*y = position
	p.HasNegative = p.HasNegative || position < 0
	return value
}

// getCategoryIndex numbers the values of x as they arrive. It returns maxBufferedPoints once the buffer is full.
func (p *plotter) getCategoryIndex(value []byte, x xValue) int {
	key := p.x.getKey(value, x)
	if index, ok := p.categoryIndex[key]; ok {
		return index
	}
	if len(p.categories)*len(p.series) >= maxBufferedPoints && p.Series == "" && !p.isAggregating() {
		p.pruneCategories()
	}
	if len(p.categories) == maxBufferedPoints {
		return maxBufferedPoints
	}
	label := table.FormatLabel(value)
	p.categoryIndex[key] = len(p.categories)
	p.categories = append(p.categories, category{key: key, label: label, text: []byte(label), value: copyPrefix(value)})
	return len(p.categories) - 1
}

// copyPrefix copies as much of a value as its order and its label need.
func copyPrefix(value []byte) []byte { return bytes.Clone(value[:min(len(value), table.LabelBytes)]) }

func (p *plotter) getSeries(seriesColumn profiledColumn, value []byte, measure profiledColumn) (*series, error) {
	key := seriesColumn.Key(value)
	if s := p.seriesByKey[key]; s != nil {
		return s, nil
	}
	if len(p.series) == maxTrackedSeries {
		return nil, usererr.Errorf("series cannot be %s, which has over %s. Filter in the SQL, or pick another.",
			p.Series, textutil.Pluralize(maxTrackedSeries, "value"))
	}
	s := &series{name: table.FormatLabel(value), key: key, value: copyPrefix(value), measure: measure}
	s.isSkipped = p.OnlySeries != nil && !slices.Contains(p.OnlySeries, key)
	p.seriesByKey[key] = s
	p.series = append(p.series, s)
	return s, nil
}

// addPoint keeps what is needed of pt, which the caller may then reuse.
func (p *plotter) addPoint(s *series, pt *point) error {
	if len(pt.text) > maxDigits {
		return usererr.Errorf("Row %d has numbers of over %s, too long to chart. Round them in the SQL.",
			p.RowCount+1, textutil.Pluralize(maxDigits, "digit"))
	}
	if pt.isBlank() {
		p.blankCount++
	}
	if p.x.isCategory && pt.position == maxBufferedPoints && p.Type != Scatter {
		return p.handleOverflow()
	}
	if p.isAggregating() {
		return p.addToCell(s, pt)
	}
	s.observe(pt)
	hasTooManyReducers := p.OnlySeries == nil && len(p.series) > maxReducers
	switch {
	case s.isSkipped:
	case p.Type == Scatter:
		p.addToSample(s, pt)
	case p.isReducing && hasTooManyReducers:
		p.hasTooManySeries = true
	case p.isReducing:
		s.reduce(pt)
	case p.bufferedCount < maxBufferedPoints || p.x.isCategory && p.Series == "": // pruneCategories bounds the latter
		p.bufferedCount++
		if len(s.points) == cap(s.points) {
			s.points = slices.Grow(s.points, len(s.points)) // append alone copies a long slice many more times
		}
		s.points = append(s.points, point{})
		s.points[len(s.points)-1].copyFrom(pt)
	case p.x.isCategory || p.x.format.isOrdinal() || p.Type == Heatmap || hasTooManyReducers:
		return p.handleOverflow()
	default:
		p.startReducing()
		s.reduce(pt)
	}
	return nil
}

// handleOverflow fails, unless a second pass with fewer series could hold the marks.
func (p *plotter) handleOverflow() error {
	p.hasTooManySeries = p.OnlySeries == nil && len(p.series) > maxSeries
	if p.hasTooManySeries {
		return nil
	}
	return usererr.Errorf("The chart would have over %s. Give a coarser grain, or filter or group in the SQL.",
		textutil.Pluralize(maxBufferedPoints, "mark"))
}

// addToSample gives every mark the same chance to be kept (reservoir sampling).
func (p *plotter) addToSample(s *series, pt *point) {
	if pt.isBlank() {
		return
	}
	index := p.bufferedCount
	p.bufferedCount++
	if index < maxBufferedPoints/2 {
		p.sample = append(p.sample, sampledPoint{})
	} else {
		index = p.random.IntN(p.bufferedCount)
	}
	if index < len(p.sample) {
		p.sample[index].series = s
		p.sample[index].copyFrom(pt)
	}
}
