package table

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
	"time"
)

const (
	microsPerSecond = 1_000_000
	secondsPerDay   = 86_400
)

// A timeSpan is a duration, or a time since 1970. Postgres's range of either overflows an int64 of microseconds.
type timeSpan struct {
	seconds int64 // rounded down; math.MinInt64 or math.MaxInt64 for an infinity
	micros  int64 // from 0 to 999,999
}

func (s timeSpan) compare(other timeSpan) int {
	return cmp.Or(cmp.Compare(s.seconds, other.seconds), cmp.Compare(s.micros, other.micros))
}

func (s timeSpan) negate() timeSpan {
	if s.micros == 0 {
		return timeSpan{seconds: -s.seconds}
	}
	return timeSpan{-s.seconds - 1, microsPerSecond - s.micros}
}

// appendSeconds appends s as a decimal without trailing fractional zeros.
func (s timeSpan) appendSeconds(dst []byte) []byte {
	switch {
	case s.seconds == math.MinInt64:
		return append(dst, "-Infinity"...)
	case s.seconds == math.MaxInt64:
		return append(dst, "Infinity"...)
	case s.seconds < 0:
		dst, s = append(dst, '-'), s.negate()
	}
	return appendFraction(strconv.AppendInt(dst, s.seconds, 10), s.micros)
}

// appendFraction appends micros as the fraction of a second, if it is not 0.
func appendFraction(dst []byte, micros int64) []byte {
	if micros != 0 {
		dst = append(dst, '.')
	}
	for unit := int64(microsPerSecond / 10); micros != 0; unit /= 10 {
		dst, micros = append(dst, '0'+byte(micros/unit)), micros%unit
	}
	return dst
}

func parseInfinity(text []byte) (span timeSpan, ok bool) {
	switch string(text) {
	case "-infinity":
		return timeSpan{seconds: math.MinInt64}, true
	case "infinity":
		return timeSpan{seconds: math.MaxInt64}, true
	}
	return timeSpan{}, false
}

// cutClock parses [+-]H[:MM[:SS[.FFFFFF]]] at the start of text, and returns the rest. Without digits it returns 0.
func cutClock(text []byte) (span timeSpan, rest []byte) {
	sign, text := cutSign(text)
	for unit := int64(3600); ; unit /= 60 {
		var count int64
		count, text = cutInteger(text)
		span.seconds += count * unit
		if !hasPrefix(text, ':') {
			break
		}
		text = text[1:]
	}
	if hasPrefix(text, '.') {
		text = text[1:]
		for unit := int64(microsPerSecond / 10); len(text) > 0 && isDigit(text[0]); unit /= 10 {
			span.micros, text = span.micros+int64(text[0]-'0')*unit, text[1:]
		}
	}
	if sign < 0 {
		span = span.negate()
	}
	return span, text
}

// parseClockWithZone parses a time of day and an optional UTC offset. It
// returns the time in UTC, which may lie outside the day, and the offset.
func parseClockWithZone(text []byte) (utc timeSpan, offsetSeconds int64) {
	utc, text = cutClock(text)
	offset, _ := cutClock(text)
	utc.seconds -= offset.seconds
	return utc, offset.seconds
}

// compareTimesWithZone orders timetz values by their time in UTC, and then from east to west.
func compareTimesWithZone(a, b []byte) int {
	utcA, offsetA := parseClockWithZone(a)
	utcB, offsetB := parseClockWithZone(b)
	return cmp.Or(utcA.compare(utcB), cmp.Compare(offsetB, offsetA))
}

// parseTimestamp parses a date, timestamp or timestamptz in DateStyle ISO, of any year.
func parseTimestamp(text []byte) timeSpan {
	if span, ok := parseInfinity(text); ok {
		return span
	}
	text, isBC := bytes.CutSuffix(text, []byte(" BC"))
	var date [3]int64
	for i := range date {
		date[i], text = cutInteger(text)
		text = text[min(1, len(text)):]
	}
	if isBC {
		date[0] = 1 - date[0]
	}
	span, _ := parseClockWithZone(text)
	span.seconds += time.Date(int(date[0]), time.Month(date[1]), int(date[2]), 0, 0, 0, 0, time.UTC).Unix()
	return span
}

// parseInterval parses IntervalStyle postgres, such as "1 year 2 mons -3 days +04:05:06.7".
// As in Postgres's comparisons, a month is 30 days and a year is 12 months.
func parseInterval(text []byte) timeSpan {
	if span, ok := parseInfinity(text); ok {
		return span
	}
	var days int64
	for {
		sign, rest := cutSign(text)
		count, rest := cutInteger(rest)
		if len(rest) < 2 || rest[0] != ' ' {
			break
		}
		switch rest[1] {
		case 'y':
			count *= 360
		case 'm':
			count *= 30
		}
		days += sign * count
		_, text, _ = bytes.Cut(rest[1:], []byte(" "))
	}
	span, _ := cutClock(text)
	span.seconds += days * secondsPerDay
	return span
}

// formatSeconds formats a decimal number of seconds as an interval of days and
// time, rounded to microseconds. It returns NaN and infinities unchanged.
func formatSeconds(decimal string) string {
	exact, ok := new(big.Rat).SetString(decimal)
	if !ok {
		return decimal
	}
	rounded, isNegative := strings.CutPrefix(exact.FloatString(6), "-")
	whole, fraction, _ := strings.Cut(rounded, ".")
	micros, _ := cutInteger([]byte(fraction))
	total, _ := new(big.Int).SetString(whole, 10)
	days, remainder := new(big.Int).QuoRem(total, big.NewInt(secondsPerDay), new(big.Int))
	seconds := remainder.Int64()

	sign := ""
	if isNegative && (total.Sign() != 0 || micros != 0) {
		sign = "-"
	}
	clock := fmt.Appendf(nil, "%s%02d:%02d:%02d", sign, seconds/3600, seconds/60%60, seconds%60)
	clock = appendFraction(clock, micros)
	dayText := sign + days.String() + " days"
	if dayText == "1 days" {
		dayText = "1 day"
	}
	switch {
	case days.Sign() == 0:
		return string(clock)
	case seconds == 0 && micros == 0:
		return dayText
	}
	return dayText + " " + string(clock)
}
