package plot

import (
	"math"
	"slices"
	"strings"
	"time"
)

// A PartialPeriod is a period whose marks cover only a part of it.
type PartialPeriod struct {
	X      string `json:"x"`      // its label on a category axis, or the x of its data on a time axis
	Reason string `json:"reason"` // such as "unfinished" or "from 15 Mar 2025"

	position float64
}

// describePeriods names the periods of a regular timeline, and marks those at its ends that are partial.
func (p *plotter) describePeriods(c cadence, isRegular bool, positions []point) {
	if !isRegular || c.timeKind == "" {
		return
	}
	p.formatX = c.formatLabel
	if c.period != "" {
		p.Periods = &PeriodAxis{Grain: c.period}
	}
	first, last := &positions[0], &positions[len(positions)-1]
	start := c.toInstant(c.getStart(c.toTick(first.position)))
	end := c.toInstant(c.getEnd(c.toTick(last.position)))
	isUnfinished := p.markUnfinished(c, last, end)
	if p.Grain == "" {
		p.snapRange(c, start, end)
		return
	}
	// Sparse rows rarely reach the edge of a period, so a stretch without rows counts only if it is unusually long.
	margin := 1.5 * max(microsPerDay, (p.maxX.position-p.minX.position)/float64(max(1, p.detector.count-1)))
	if p.Grain == Hour || p.Grain == Day {
		margin = math.Inf(1)
	}
	if c.from > float64(start) {
		p.markPartial(c, first, "from "+c.formatBound(c.from, 0))
	} else if p.minX.position-float64(start) > margin {
		p.markPartial(c, first, "rows start "+Day.formatLabel(c.toWall(int64(p.minX.position))))
	}
	if c.to < float64(end-1) {
		p.markPartial(c, last, "to "+c.formatBound(c.to, 1))
	} else if float64(end)-p.maxX.position > margin && !isUnfinished {
		p.markPartial(c, last, "rows end "+Day.formatLabel(c.toWall(int64(p.maxX.position))))
	}
}

// snapRange moves an end of the range that divides a period to the edge of the periods that are drawn,
// from the instant start to just before the instant end. A row that is a whole period cannot be divided.
func (p *plotter) snapRange(c cadence, start, end int64) {
	if c.period == "" || c.period == Hour || c.period == Day {
		return
	}
	divides := func(instant float64) bool {
		wall := c.toWall(int64(instant))
		return !math.IsInf(instant, 0) && c.period.truncate(wall) != wall
	}
	if divides(c.from) {
		p.DrawnRange.From = toTime(c.toWall(start)).Format(time.DateOnly)
	}
	if divides(c.to + 1) {
		p.DrawnRange.To = toTime(c.toWall(end - 1)).Format(time.DateOnly)
	}
	if p.DrawnRange != p.Range {
		p.addNote("Each row is a whole %s, so the range covers whole %[1]ss.", c.period)
	}
}

// getEnd returns the wall-clock time at which a tick's period ends. A value of every fifth year covers only its own.
func (c cadence) getEnd(tick int64) int64 {
	if c.period == Year {
		return c.getStart(tick + Year.monthCount())
	}
	return c.getStart(tick + c.step)
}

// markUnfinished marks the last period if the query ran during it.
func (p *plotter) markUnfinished(c cadence, last *point, end int64) bool {
	now := c.toInstant(getWallClock(p.Now))
	isUnfinished := c.toInstant(c.getStart(c.toTick(last.position))) <= now && now < end
	if isUnfinished {
		p.markPartial(c, last, "unfinished")
	}
	return isUnfinished
}

func (p *plotter) markPartial(c cadence, pt *point, reason string) {
	if reason == "unfinished" {
		p.addNote("The last period, %s, is unfinished.", c.formatLabel(pt))
	} else {
		p.addNote("%s is partial: %s.", c.formatLabel(pt), reason)
	}
	index := slices.IndexFunc(p.Partial, func(period PartialPeriod) bool { return period.position == pt.position })
	if index >= 0 {
		p.Partial[index].Reason += ", " + reason
		return
	}
	p.Partial = append(p.Partial, PartialPeriod{X: p.formatDatumX(pt), Reason: reason, position: pt.position})
}

// formatBound writes an end of the range, without a time of day if it is within tolerance microseconds of midnight.
func (c cadence) formatBound(bound float64, tolerance int64) string {
	wall := c.toWall(int64(bound))
	if Day.truncate(wall+tolerance) >= wall {
		return Day.formatLabel(wall - tolerance)
	}
	return strings.TrimSuffix(toTime(wall).Format("2 Jan 2006 15:04:05"), ":00")
}
