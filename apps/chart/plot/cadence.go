package plot

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
)

// A cadence is the regular distance between the values of x. It numbers them in
// ticks: months or wall-clock days where the grain is that long, and otherwise
// the positions themselves. The zero value means that x is irregular.
type cadence struct {
	*xScale
	period     Grain // empty for numbers, and for steps that are not whole hours
	step       int64 // in ticks
	isDeclared bool  // by the request, the query or the values' format, so it holds for sparse rows too
}

func (c cadence) countsDays() bool { return c.period == Day || c.period == Week }

func (c cadence) toTick(position float64) int64 {
	switch {
	case c.period.monthCount() > 0:
		return getMonthIndex(c.period.truncate(c.getWall(position)))
	case c.countsDays():
		return floorDiv(c.getWall(position), microsPerDay)
	}
	return int64(position)
}

// getStart returns the wall-clock time at which a tick's period starts.
func (c cadence) getStart(tick int64) int64 {
	switch {
	case c.period.monthCount() > 0:
		return getMonthStart(tick)
	case c.countsDays():
		return tick * microsPerDay
	}
	return c.toWall(tick)
}

// newGap returns the blank point at a tick that has no rows.
func (c cadence) newGap(tick int64) point {
	position := float64(tick)
	if c.period != "" && c.period != Hour {
		position = c.locateWall(c.getStart(tick)).position
	}
	if c.timeKind != "" {
		return newPoint(gapRow, position, c.formatPosition(position), "")
	}
	if c.format != nil {
		return newPoint(gapRow, position, c.format.formatRank(int(tick)), "")
	}
	return newPoint(gapRow, position, strconv.FormatInt(tick, 10), "")
}

// formatLabel returns the name of a point's x, for the axis and for the model alike.
func (c cadence) formatLabel(pt *point) string {
	if c.period == "" {
		return strings.TrimSpace(pt.formatX())
	}
	wall := c.getWall(pt.position)
	if c.period == Week && c.format != nil {
		year, week := toTime(wall).ISOWeek()
		return strconv.Itoa(year) + "-W" + strconv.Itoa(100 + week)[1:]
	}
	label := c.period.formatLabel(wall)
	if c.period == Hour && c.getWall(pt.position-microsPerHour) == wall {
		label += " (again)" // the clocks went back
	}
	return label
}

// A cadenceDetector finds the cadence of a stream of values in any order, in constant memory.
type cadenceDetector struct {
	count int
	first xValue
	// The greatest common divisors of the distances from first.
	step, dayStep, monthStep int64

	hasFraction, hasTimeOfDay        bool
	leavesMonthStart, leavesMonthEnd bool
	leavesDayOfMonth                 bool
}

func (d *cadenceDetector) add(x xValue, scale *xScale) {
	if d.count == 0 {
		d.first = x
	}
	d.count++
	if x.exact != math.Trunc(x.exact) || scale.timeKind == "" && math.Abs(x.exact) > 1<<53 {
		d.hasFraction = true
	}
	d.step = gcd(d.step, int64(x.exact)-int64(d.first.exact))
	if scale.timeKind == "" || d.hasTimeOfDay {
		return
	}
	if x.wall%microsPerDay != 0 && float64(scale.toInstant(Day.truncate(x.wall))) != x.exact {
		d.hasTimeOfDay = true
		return
	}
	d.dayStep = gcd(d.dayStep, floorDiv(x.wall, microsPerDay)-floorDiv(d.first.wall, microsPerDay))
	if d.leavesMonthStart && d.leavesMonthEnd && d.leavesDayOfMonth {
		return
	}
	day := toTime(x.wall).Day()
	d.leavesMonthStart = d.leavesMonthStart || day != 1
	d.leavesMonthEnd = d.leavesMonthEnd || toTime(x.wall+microsPerDay).Day() != 1
	d.leavesDayOfMonth = d.leavesDayOfMonth || day != toTime(d.first.wall).Day()
	d.monthStep = gcd(d.monthStep, getMonthIndex(x.wall)-getMonthIndex(d.first.wall))
}

func gcd(a, b int64) int64 {
	for a != 0 {
		a, b = b%a, a
	}
	return max(b, -b)
}

// getCadence returns the cadence of the values so far. hints are the grains that the column's name and the
// query suggest.
func (d *cadenceDetector) getCadence(scale *xScale, hints []Grain) cadence {
	c := cadence{xScale: scale}
	switch {
	case scale.grain != "":
		return c.declare(scale.grain)
	case d.count == 0 || d.hasFraction:
		return c
	case scale.format.isOrdinal() && scale.format.cycle == nil:
		return c
	case scale.format.isOrdinal():
		c.step, c.isDeclared = int64(scale.format.cycle.step), true
		return c
	case scale.timeKind == "" && scale.role == periodRole:
		c.step, c.isDeclared = 1, true
		return c
	case scale.timeKind == "":
		c.step = d.step
		return c
	case scale.format != nil && d.fits(scale.format.grain):
		hints = []Grain{scale.format.grain}
	}
	if index := slices.IndexFunc(hints, d.fits); index >= 0 {
		c = c.declare(hints[index])
		if c.period == Year { // as in a census
			c.step = max(c.step, d.monthStep)
		}
		return c
	}
	return d.inferCadence(c)
}

func (c cadence) declare(period Grain) cadence {
	c.period, c.step, c.isDeclared = period, cmp.Or(period.monthCount(), period.length()), true
	if c.countsDays() {
		c.step /= microsPerDay
	}
	return c
}

// fits reports whether every value starts a period of the grain or, for whole months, every value ends one.
func (d *cadenceDetector) fits(grain Grain) bool {
	start := d.first.wall
	switch months := grain.monthCount(); {
	case grain == Hour:
		return Hour.truncate(start) == start && d.step%microsPerHour == 0
	case d.hasTimeOfDay:
		return false
	case months == 0:
		return grain.truncate(start) == Day.truncate(start) && d.dayStep%(grain.length()/microsPerDay) == 0
	case d.leavesMonthStart && d.leavesMonthEnd:
		return false
	case d.leavesMonthStart:
		start += microsPerDay
	}
	return grain.truncate(start) == Day.truncate(start) && d.monthStep%grain.monthCount() == 0
}

// inferCadence returns the longest period that fits the values, where nothing states one.
func (d *cadenceDetector) inferCadence(c cadence) cadence {
	if d.step == 0 { // a single value
		return c
	}
	for _, grain := range []Grain{Year, Quarter, Month} {
		if d.fits(grain) {
			c = c.declare(grain)
			if d.monthStep%6 == 0 { // half years, fiscal years or a census
				c.step = d.monthStep
			}
			return c
		}
	}
	switch {
	case !d.hasTimeOfDay && !d.leavesDayOfMonth:
		c.period, c.step = Month, d.monthStep
	case d.fits(Week):
		c.period, c.step = Week, d.dayStep
	case d.fits(Day) && d.dayStep%7 == 0:
		c.period, c.step = Day, d.dayStep
	case d.fits(Day):
		c.period, c.step = Day, 1
	case d.fits(Hour):
		c.period, c.step = Hour, d.step
	default:
		c.step = d.step
	}
	return c
}

// isDense reports whether at least half of the distances between positions are one step.
func (c cadence) isDense(positions []point) bool {
	adjacentCount := 0
	for i := 1; i < len(positions); i++ {
		if c.toTick(positions[i].position)-c.toTick(positions[i-1].position) == c.step {
			adjacentCount++
		}
	}
	return 2*adjacentCount >= len(positions)-1
}
