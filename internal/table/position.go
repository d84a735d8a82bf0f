package table

import (
	"math"
	"strconv"
	"time"
	"unsafe"
)

// ParsePosition returns a value's coordinate on an axis, which for a time is in microseconds since 1970.
// It may be rounded, so it is not for display. It returns false for NULL, NaN and infinity.
func (k Kind) ParsePosition(value []byte) (float64, bool) {
	if k.IsTemporal() {
		wall, offset, ok := ParseWallClock(value)
		return float64(wall - offset), ok
	}
	if len(value) == 0 {
		return 0, false
	}
	text := unsafe.String(&value[0], len(value)) //nolint:gosec // ParseFloat keeps no reference
	f, err := strconv.ParseFloat(text, 64)
	return f, err == nil && !math.IsNaN(f) && !math.IsInf(f, 0)
}

// ParseWallClock parses a date or a timestamp into its local time since 1970 and its UTC offset, both in
// microseconds. It returns false for infinity and outside the years 1 to 9999. It assumes Postgres's ISO
// layout without validating it, as time.Parse is too slow to call for every row.
func ParseWallClock(v []byte) (wall, offset int64, ok bool) {
	if len(v) < len(time.DateOnly) || v[4] != '-' || v[len(v)-1] == 'C' {
		return 0, 0, false
	}
	parsePair := func(i int) int64 { return int64(v[i]-'0')*10 + int64(v[i+1]-'0') }
	year, month := parsePair(0)*100+parsePair(2), parsePair(5)
	if month < 3 { // count from March, so that a leap day ends its year
		year, month = year-1, month+12
	}
	days := year*365 + year/4 - year/100 + year/400 + (153*(month-3)+2)/5 + parsePair(8) - 719469
	wall = days * 86400e6
	if len(v) < len(time.DateTime) {
		return wall, 0, true
	}
	wall += (parsePair(11)*3600 + parsePair(14)*60 + parsePair(17)) * 1e6
	i := len(time.DateTime)
	if i < len(v) && v[i] == '.' {
		i++
		for unit := int64(1e5); i < len(v) && v[i] >= '0'; i, unit = i+1, unit/10 {
			wall += int64(v[i]-'0') * unit
		}
	}
	for j, unit := i+1, int64(3600e6); j+1 < len(v); j, unit = j+3, unit/60 {
		offset += parsePair(j) * unit
	}
	if i < len(v) && v[i] == '-' {
		offset = -offset
	}
	return wall, offset, true
}

// FormatTime returns t in the text form that Postgres gives a value of kind k.
func (k Kind) FormatTime(t time.Time) string {
	const clock = time.DateTime + ".999999"
	_, offset := t.Zone()
	switch {
	case k == Date:
		return t.Format(time.DateOnly)
	case k == Timestamp:
		return t.Format(clock)
	case offset%3600 == 0:
		return t.Format(clock + "-07")
	case offset%60 == 0:
		return t.Format(clock + "-07:00")
	}
	return t.Format(clock + "-07:00:00")
}
