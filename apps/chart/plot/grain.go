package plot

import (
	"fmt"
	"time"
)

// A Grain is the length of a calendar period.
type Grain string

// The grains. A week starts on Monday.
const (
	Hour    Grain = "hour"
	Day     Grain = "day"
	Week    Grain = "week"
	Month   Grain = "month"
	Quarter Grain = "quarter"
	Year    Grain = "year"
)

// grains is in ascending order of length.
var grains = []Grain{Hour, Day, Week, Month, Quarter, Year}

// Values lists the grains.
func (Grain) Values() []string { return toStrings(grains...) }

// This package measures time in microseconds since 1970. A variable named wall
// is on the chart's wall clock; one named instant is in UTC.
const (
	microsPerHour = 3600_000_000
	microsPerDay  = 24 * microsPerHour
)

// monthCount returns the months in one period, or 0 for a grain of a fixed length.
func (g Grain) monthCount() int64 {
	switch g {
	case Month:
		return 1
	case Quarter:
		return 3
	case Year:
		return 12
	}
	return 0
}

// length returns the microseconds in one period, or 0 for a grain of whole months.
func (g Grain) length() int64 {
	switch g {
	case Hour:
		return microsPerHour
	case Day:
		return microsPerDay
	case Week:
		return 7 * microsPerDay
	}
	return 0
}

// truncate returns the start of the period that contains wall.
func (g Grain) truncate(wall int64) int64 {
	if months := g.monthCount(); months > 0 {
		return getMonthStart(getMonthIndex(wall) / months * months)
	}
	const firstMonday = 4 * microsPerDay // 1970 began on a Thursday
	return floorDiv(wall-firstMonday, g.length())*g.length() + firstMonday
}

// getNextStart returns the start of the period after the one that contains wall.
func (g Grain) getNextStart(wall int64) int64 {
	start := g.truncate(wall)
	if months := g.monthCount(); months > 0 {
		return getMonthStart(getMonthIndex(start) + months)
	}
	return start + g.length()
}

// formatLabel returns the name of the period that contains wall, such as "Q1 2025".
func (g Grain) formatLabel(wall int64) string {
	start := toTime(g.truncate(wall))
	switch g {
	case Year:
		return start.Format("2006")
	case Quarter:
		return fmt.Sprintf("Q%d %s", (start.Month()+2)/3, start.Format("2006"))
	case Month:
		return start.Format("Jan 2006")
	case Week:
		return start.Format("Week of 2 Jan 2006")
	case Day:
		return start.Format("2 Jan 2006")
	}
	return start.Format("2 Jan 2006 15:04")
}

func toTime(wall int64) time.Time { return time.UnixMicro(wall).UTC() }

// getMonthIndex returns the number of months from January of year 0 to wall.
func getMonthIndex(wall int64) int64 {
	year, month, _ := toTime(wall).Date()
	return int64(year)*12 + int64(month) - 1
}

func getMonthStart(monthIndex int64) int64 {
	return time.Date(int(monthIndex/12), time.Month(monthIndex%12+1), 1, 0, 0, 0, 0, time.UTC).UnixMicro()
}

func floorDiv(a, b int64) int64 {
	if a%b < 0 {
		return a/b - 1
	}
	return a / b
}
