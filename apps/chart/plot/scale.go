package plot

import (
	"math"
	"strings"
	"time"

	"github.com/porthole-mcp/porthole/internal/table"
	"github.com/porthole-mcp/porthole/internal/usererr"
)

// A Range is the part of the x axis that is drawn, with both ends included. A
// time is on the chart's wall clock, and a date stands for its whole day.
type Range struct {
	From string `json:"from,omitzero" max:"400"`
	To   string `json:"to,omitzero" max:"400"`
}

// An xScale converts the values of x to positions.
type xScale struct {
	profiledColumn
	grain      Grain
	zone       *time.Location
	timeKind   table.Kind // how a time on the axis is written; empty unless the axis is a timeline
	isCategory bool       // each distinct value is a category, whatever its position
	from, to   float64
	buffer     []byte
}

// An xValue is a parsed value of x.
type xValue struct {
	exact    float64 // where the value lies: a number, an instant or a rank
	position float64 // where it is drawn: exact, or with a grain the start of its period
	wall     int64   // of a time
	isValid  bool    // false for NULL, infinity and labels, which lie nowhere
}

func newXScale(column profiledColumn, r Request) (*xScale, error) {
	if r.Type == Histogram ||
		r.Type == Scatter && r.Grain == "" && (column.Kind == table.Number || column.format.isOrdinal()) {
		column.format = nil
	}
	s := &xScale{profiledColumn: column, grain: r.Grain, zone: r.Now.Location()}
	switch {
	case column.Kind.IsTemporal():
		s.timeKind = column.Kind
	case column.format.isDated() && column.format.grain == Hour:
		s.timeKind = table.Timestamp
	case column.format.isDated():
		s.timeKind = table.Date
	case column.format.isOrdinal():
	case !column.Kind.IsQuantity():
		s.isCategory = true
	default:
		s.isCategory = column.role != periodRole && r.Type.getDefinition().hasCategories
	}
	var err error
	s.from, err = s.parseBound(r.From, false)
	if err != nil {
		return nil, err
	}
	s.to, err = s.parseBound(r.To, true)
	if err != nil {
		return nil, err
	}
	if s.from > s.to {
		return nil, usererr.Errorf("The range ends, at %s, before it starts, at %s.", r.To, r.From)
	}
	return s, nil
}

// hasRange reports whether a [Range] can select a part of the axis.
func (s *xScale) hasRange() bool { return s.timeKind != "" || s.Kind.IsQuantity() }

// parseBound returns the exact position of one end of a range.
func (s *xScale) parseBound(text string, isEnd bool) (float64, error) {
	switch {
	case text == "" && isEnd:
		return math.Inf(1), nil
	case text == "":
		return math.Inf(-1), nil
	case !s.hasRange():
		return 0, usererr.Errorf("This chart has no times or numbers along x, so it has no range.")
	case s.timeKind == "":
		if position, ok := table.Number.ParsePosition([]byte(text)); ok {
			return position, nil
		}
		return 0, usererr.Errorf("An end of the range must be a number, and %.40q is not.", text)
	}
	wall, grain, ok := s.parseTimeBound(text)
	if !ok {
		return 0, usererr.Errorf("An end of the range must look like 2026-03-01 or 2026-03-01 12:30:00, "+
			"and %.40q does not.", text)
	}
	if isEnd && grain != "" {
		return float64(s.toInstant(grain.getNextStart(wall)) - 1), nil
	}
	return float64(s.toInstant(wall)), nil
}

// parseTimeBound returns the start of a time, a date or a value in the column's own format, and the period
// that it names.
func (s *xScale) parseTimeBound(text string) (wall int64, grain Grain, ok bool) {
	if t, err := time.Parse(time.DateOnly, text); err == nil {
		return t.UnixMicro(), Day, true
	}
	if t, err := time.Parse(time.DateTime, text); err == nil {
		return t.UnixMicro(), "", true
	}
	if s.format == nil {
		return 0, "", false
	}
	whole, _, _ := strings.Cut(text, ".") // a number of years may have a fraction
	wall, ok = s.format.parse([]byte(whole))
	return wall, s.format.grain, ok
}

func (s *xScale) parse(value []byte) (x xValue) {
	switch {
	case value == nil:
		return x
	case s.format != nil:
		wall, ok := s.format.parse(value)
		return s.locate(wall, 0, ok)
	case s.timeKind != "":
		return s.locate(table.ParseWallClock(value))
	case s.Kind.IsQuantity():
		x.exact, x.isValid = table.Number.ParsePosition(toDecimal(s.Column, value, &s.buffer))
		x.position = x.exact
	}
	return x
}

// locate positions days and longer periods on the wall clock, since a day can have 23 or
// 25 hours, and all else in real time, since an hour on the clock can occur twice.
func (s *xScale) locate(wall, offset int64, isValid bool) xValue {
	x := xValue{exact: float64(wall - offset), wall: wall, isValid: isValid}
	switch s.grain {
	case "":
		x.position = x.exact
	case Hour:
		x.position = float64(Hour.truncate(wall) - offset)
	default:
		x.position = float64(s.grain.truncate(wall))
	}
	return x
}

func (s *xScale) locateWall(wall int64) xValue {
	return s.locate(wall, wall-s.toInstant(wall), true)
}

// includes reports whether a row with this x is drawn.
func (s *xScale) includes(x xValue) bool {
	if x.isValid {
		return s.from <= x.exact && x.exact <= s.to
	}
	return s.isCategory && math.IsInf(s.from, 0) && math.IsInf(s.to, 0)
}

// getKey identifies the category of a value. Keys are stored.
func (s *xScale) getKey(value []byte, x xValue) table.Key {
	if x.isValid && (s.grain != "" || s.format != nil) {
		return table.Key(math.Float64bits(x.position)) + 1
	}
	return s.Key(value)
}

// parseDatum returns the position of an x that [xScale.formatPosition] or Postgres wrote into an option.
func (s *xScale) parseDatum(text []byte) float64 {
	if s.timeKind != "" {
		return s.locate(table.ParseWallClock(text)).position
	}
	position, _ := table.Number.ParsePosition(text)
	return position
}

// getWall returns the wall-clock time at a position.
func (s *xScale) getWall(position float64) int64 {
	if s.grain != "" && s.grain != Hour {
		return int64(position)
	}
	return s.toWall(int64(position))
}

// formatPosition writes the time at a position as Postgres would.
func (s *xScale) formatPosition(position float64) string {
	instant := int64(position)
	if s.grain != "" && s.grain != Hour {
		instant = s.toInstant(instant)
	}
	if s.timeKind == table.Instant {
		return s.timeKind.FormatTime(time.UnixMicro(instant).In(s.zone))
	}
	return s.timeKind.FormatTime(toTime(instant))
}

// toWall and toInstant change nothing unless the column has a time zone.
func (s *xScale) toWall(instant int64) int64 {
	if s.timeKind != table.Instant {
		return instant
	}
	return getWallClock(time.UnixMicro(instant).In(s.zone))
}

func (s *xScale) toInstant(wall int64) int64 {
	if s.timeKind != table.Instant {
		return wall
	}
	t := toTime(wall)
	local := time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second(), t.Nanosecond(), s.zone)
	// Where the clocks skip a time, such as midnight in Santiago, take the one after the jump.
	return local.UnixMicro() + max(0, wall-getWallClock(local))
}

func getWallClock(t time.Time) int64 {
	_, offset := t.Zone()
	return t.UnixMicro() + int64(offset)*1e6
}
