package grid

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
)

const (
	displayedDigits = 15 // Excel's precision; further digits are rounding error
	millisInDay     = 24 * 60 * 60 * 1000
	dateLayout      = "2006-01-02"
	clockLayout     = "15:04:05.999999999"
)

// toCell converts a stored number. Text that is not a number is returned unchanged.
func (f numberFormat) toCell(stored string, date1904 bool) Cell {
	value, err := strconv.ParseFloat(stored, 64)
	if err != nil || math.IsNaN(value) || math.IsInf(value, 0) {
		return Cell{Text: stored}
	}
	if f.kind >= asDate {
		if text, ok := f.formatSerialDate(value, date1904); ok {
			return Cell{Text: text}
		}
	}
	text := formatNumber(stored, value)
	switch {
	case f.kind == asPercent:
		text = multiplyBy100(text) + "%"
	case f.kind == asQuantity:
		text += " " + f.unit
	case f.kind == asIdentifier && isAllDigits(text):
		return Cell{Text: fillMask(f.mask, text)}
	}
	return Cell{Text: text, Number: true}
}

func isAllDigits(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r < '0' || r > '9' })
}

// formatNumber formats value without an exponent, to displayedDigits digits. An integer may be an
// identifier, and keeps every digit.
func formatNumber(stored string, value float64) string {
	whole := strings.TrimSuffix(stored, ".0")
	switch digits := strings.TrimPrefix(whole, "-"); {
	case value == 0:
		return "0"
	case isAllDigits(digits) && digits[0] != '0':
		return whole
	case len(stored) > displayedDigits && math.Abs(value) < 1e15:
		value, _ = strconv.ParseFloat(strconv.FormatFloat(value, 'e', displayedDigits-1, 64), 64)
	}
	return strconv.FormatFloat(value, 'f', -1, 64)
}

// multiplyBy100 moves the decimal point, as float multiplication would add rounding error.
func multiplyBy100(number string) string {
	digits := strings.TrimPrefix(number, "-")
	sign := number[:len(number)-len(digits)]
	whole, fraction, _ := strings.Cut(digits, ".")
	fraction += "00"
	whole = cmp.Or(strings.TrimLeft(whole+fraction[:2], "0"), "0")
	return sign + whole + strings.TrimRight("."+fraction[2:], ".0")
}

// fillMask substitutes digits into mask, padded with zeros. The first placeholder takes any excess digits.
func fillMask(mask, digits string) string {
	placeholderCount := strings.Count(mask, maskDigit)
	digits = strings.Repeat("0", max(placeholderCount-len(digits), 0)) + digits
	for ; placeholderCount > 0; placeholderCount-- {
		n := len(digits) - placeholderCount + 1
		mask, digits = strings.Replace(mask, maskDigit, digits[:n], 1), digits[n:]
	}
	return mask
}

// formatSerialDate formats a serial date to the millisecond, and reports whether it is in the years 1 to
// 9999. It keeps a time or date that the format hides.
func (f numberFormat) formatSerialDate(days float64, date1904 bool) (string, bool) {
	if math.Abs(days) > 3e6 {
		return "", false
	}
	millis := int64(math.Round(days * millisInDay))
	// With a time format, a value below 367 days is a duration and not a date in 1900.
	if f.kind == asDuration || f.kind == asTime && days < 367 || !date1904 && 0 < days && days < 1 {
		return formatDuration(millis), true
	}
	epoch := time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC)
	day := millis / millisInDay
	switch {
	case date1904:
		epoch = time.Date(1904, 1, 1, 0, 0, 0, 0, time.UTC)
	case millis == 0:
		return "1900-01-00", true // as Excel shows it: no date
	case day == 60:
		return "1900-02-29", true // Excel treats 1900 as a leap year
	case 0 < day && day < 60:
		epoch = epoch.AddDate(0, 0, 1)
	}
	t := time.UnixMilli(epoch.UnixMilli() + millis).UTC()
	return f.formatDateTime(t), 1 <= t.Year() && t.Year() <= 9999
}

func (f numberFormat) formatDateTime(t time.Time) string {
	// Package time formats RFC 3339 several times faster than other layouts.
	date, clock, _ := strings.Cut(strings.TrimSuffix(t.Format(time.RFC3339Nano), "Z"), "T")
	if f.kind != asTimestamp && f.kind != asTime && clock == "00:00:00" {
		return date
	}
	return date + " " + clock
}

// formatDuration formats a duration or a time of day as hh:mm:ss.
func formatDuration(millis int64) string {
	if millis < 0 {
		return "-" + formatDuration(-millis)
	}
	return fmt.Sprintf("%02d:%s", millis/3_600_000, time.UnixMilli(millis).UTC().Format("04:05.999"))
}

// formatISODate formats an ISO 8601 cell like a serial date. It ignores a Z, as spreadsheets have no time
// zones.
func (f numberFormat) formatISODate(stored string) string {
	local := strings.TrimSuffix(stored, "Z")
	if t, err := time.Parse(clockLayout, strings.TrimPrefix(local, "T")); err == nil {
		return t.Round(time.Millisecond).Format(clockLayout)
	}
	t, err := time.Parse(dateLayout+"T"+clockLayout, local)
	if err != nil {
		return local
	}
	t = t.Round(time.Millisecond)
	if f.kind == asTime && t.Year() <= 1900 {
		return t.Format(clockLayout)
	}
	return f.formatDateTime(t)
}
