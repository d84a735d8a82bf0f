package cell

import (
	"strings"
	"time"
	"unicode"
)

// A dateTime is a parsed date with an optional time. Its date may depend on an [Order]: see
// [dateTime.toDate].
type dateTime struct {
	parts [3]string // the digit sequences, in input order
	count int
	month int // if it is given by name

	startsWithMonth bool // the name is before all digits
	timeOfDay

	// mayBeIdentifier is set for formats that are as likely not a date: the version 1.2.10, the season
	// 2011-12.
	mayBeIdentifier bool
}

type timeOfDay struct {
	hasTime              bool
	hour, minute, second int
	fraction             string
	zone                 string // Z or an offset, in Postgres's format
}

func parseDateTime(s string) (m dateTime, ok bool) {
	const maxLength = 60
	if len(s) > maxLength {
		return m, false
	}
	var separators [3]byte // the first one after each part
	for s != "" && !m.hasTime {
		switch c := s[0]; {
		case isDigit(c):
			digits, rest := cutDigits(s)
			if m.count == len(m.parts) || strings.HasPrefix(rest, ":") {
				m.timeOfDay, ok = parseTimeOfDay(s)
				if !ok {
					return m, false
				}
				break
			}
			if rest != "" {
				separators[m.count] = rest[0]
			}
			m.parts[m.count], s = digits, rest
			m.count++
		case c == '-' || c == '/' || c == '.' || c == ' ' || c == ',' || c == 'T' && m.count == len(m.parts):
			if m.count == 0 && m.month == 0 && c == '-' {
				return m, false
			}
			s = s[1:]
		default:
			rest := strings.TrimLeftFunc(s, unicode.IsLetter)
			word := strings.ToLower(s[:len(s)-len(rest)])
			if month := months()[word]; month != 0 && m.month == 0 {
				m.month, m.startsWithMonth = month, m.count == 0
			} else if !ignoredDateWords[word] {
				return m, false
			}
			s = rest
		}
	}
	return m, m.checkShape(separators)
}

// checkShape reports whether m is a date, and not a digit sequence such as 1 2 2026 or 1.234,56. It sets
// m.mayBeIdentifier, and moves the year of 03/2026 first.
func (m *dateTime) checkShape(separators [3]byte) bool {
	a, b, c := len(m.parts[0]), len(m.parts[1]), len(m.parts[2])
	if m.month != 0 {
		m.mayBeIdentifier = m.count == 1 // March 2026, Mar-26
		return m.count == 2 || m.count == 1 && (a == 4 || a == 2 && m.startsWithMonth) && !m.hasTime
	}
	if separators[0] == ' ' || separators[0] == ',' {
		return false
	}
	if m.count == 2 {
		m.mayBeIdentifier = true
		if a == 2 && b == 4 && "1900" <= m.parts[1] && m.parts[1] < "2100" { // 03/2026
			m.parts[0], m.parts[1] = m.parts[1], m.parts[0]
			return !m.hasTime && separators[0] != '.'
		}
		return a == 4 && b == 2 && separators[0] != '.' && !m.hasTime
	}
	m.mayBeIdentifier = separators[0] == '.' && a != 4 && c != 4 && (a < 2 || b < 2)
	return m.count == 3 && (separators[0] == separators[1] || a == 4 && separators[0] > unicode.MaxASCII)
}

// parseTimeOfDay parses 9:05, 09:05:30.25, 9:05 pm and 09:05:30+01:00.
func parseTimeOfDay(s string) (c timeOfDay, ok bool) {
	c.hasTime = true
	for i, field := range [...]*int{&c.hour, &c.minute, &c.second} {
		var digits string
		digits, s = cutDigits(s)
		if len(digits) != 2 && (i > 0 || len(digits) != 1) {
			return c, false
		}
		*field = atoi(digits)
		if i == 2 && len(s) > 1 && (s[0] == '.' || s[0] == ',') && isDigit(s[1]) {
			c.fraction, s = cutDigits(s[1:])
		}
		if i == 2 || !strings.HasPrefix(s, ":") {
			ok = i > 0
			break
		}
		s = s[1:]
	}
	if s != "" && !c.parseSuffix(strings.ToUpper(strings.ReplaceAll(s, " ", ""))) {
		return c, false
	}
	return c, ok && c.hour < 24 && c.minute < 60 && c.second < 60
}

// parseSuffix parses AM or PM and a UTC offset. Zone names are rejected, as CST and IST are ambiguous.
func (c *timeOfDay) parseSuffix(s string) bool {
	s = strings.ReplaceAll(s, ".", "")
	if strings.HasPrefix(s, "AM") || strings.HasPrefix(s, "PM") {
		if c.hour < 1 || c.hour > 12 {
			return false
		}
		c.hour %= 12
		if s[0] == 'P' {
			c.hour += 12
		}
		s = s[2:]
		if s == "" {
			return true
		}
	}
	s = strings.TrimSuffix(strings.TrimPrefix(strings.TrimPrefix(s, "UTC"), "GMT"), "UTC")
	if s == "" || s == "Z" {
		c.zone = "Z"
		return true
	}
	c.zone = strings.Replace(s, ":", "", 1)
	digits, rest := cutDigits(c.zone[min(1, len(c.zone)):])
	if (s[0] != '+' && s[0] != '-') || rest != "" || digits == "" || len(digits) > 4 || len(digits) == 3 {
		return false
	}
	hours := digits[:min(2, len(digits))]
	return atoi(hours) < 16 && atoi(digits[len(hours):]) < 60
}

// A civilDate is a calendar date.
type civilDate struct{ year, month, civilDate int }

// dependsOnOrder reports whether the date depends on an [Order].
func (m *dateTime) dependsOnOrder() bool { return m.month == 0 && len(m.parts[0]) != 4 }

// toDate returns m's date in the given order, and whether that date exists.
func (m *dateTime) toDate(order Order) (d civilDate, ok bool) {
	year, month, date := m.parts[0], m.parts[1], m.parts[2]
	switch {
	case m.month != 0 && (len(year) == 4 || m.count == 1):
		date = m.parts[1]
	case m.month != 0:
		date, year = m.parts[0], m.parts[1]
	case !m.dependsOnOrder():
	case order == DMY:
		date, year = year, date
	case order == MDY:
		month, date, year = year, month, date
	}
	if len(year) != 2 && len(year) != 4 || len(month) > 2 && m.month == 0 || len(date) > 2 {
		return d, false
	}
	d = civilDate{atoi(year), m.month, atoi(date)}
	if m.month == 0 {
		d.month = atoi(month)
	}
	if date == "" {
		d.civilDate = 1
	}
	if len(year) == 2 {
		d.year = FirstShortYear + (d.year+100-FirstShortYear%100)%100
	}
	return d, d.exists()
}

// FirstShortYear is the earliest year that a two-digit year maps to.
const FirstShortYear = 1950

func (m *dateTime) isMonthOnly() bool { return m.count == 1 || m.count == 2 && m.month == 0 }

func (m *dateTime) hasShortYear() bool {
	return len(m.parts[0]) != 4 && len(m.parts[1]) != 4 && len(m.parts[2]) != 4
}

func (d civilDate) exists() bool {
	return d.year > 0 && 1 <= d.month && d.month <= 12 && d.civilDate >= 1 &&
		(d.civilDate <= 28 || d.toTime().Day() == d.civilDate)
}

func (d civilDate) toTime() time.Time {
	return time.Date(d.year, time.Month(d.month), d.civilDate, 0, 0, 0, 0, time.UTC)
}

func (d civilDate) append(dst []byte) []byte {
	dst = appendPair(appendPair(dst, d.year/100), d.year%100)
	return appendPair(append(appendPair(append(dst, '-'), d.month), '-'), d.civilDate)
}

func (c timeOfDay) append(dst []byte) []byte {
	dst = appendPair(append(appendPair(append(appendPair(dst, c.hour), ':'), c.minute), ':'), c.second)
	if c.fraction != "" {
		dst = append(append(dst, '.'), c.fraction...)
	}
	return append(dst, c.zone...)
}

func (c timeOfDay) isMidnight() bool {
	return c.hour == 0 && c.minute == 0 && c.second == 0 && isZero(c.fraction) && c.zone == ""
}

func appendPair(dst []byte, n int) []byte { return append(dst, byte('0'+n/10), byte('0'+n%10)) }

// parseNumericDate converts a normalized number to a date: 20260314, or a spreadsheet's serial date,
// 46095.4375. It accepts serial dates from 1970 to 2099.
func parseNumericDate(n decimal) (d civilDate, c timeOfDay, ok bool) {
	if len(n.whole) == len("20260314") && n.fraction == "" {
		d = civilDate{atoi(n.whole[:4]), atoi(n.whole[4:6]), atoi(n.whole[6:])}
		return d, c, 1900 <= d.year && d.year < 2100 && d.exists()
	}
	const first, last, nanoDigits = 25569, 73050, 9
	if len(n.whole) != len("46095") || atoi(n.whole) < first || atoi(n.whole) > last {
		return d, c, false
	}
	billionths := atoi((n.fraction + "000000000")[:nanoDigits])
	t := time.Unix(int64(atoi(n.whole)-first)*86400, int64(billionths)*86400).UTC().Round(time.Second)
	c.hour, c.minute, c.second = t.Clock()
	return civilDate{t.Year(), int(t.Month()), t.Day()}, c, true
}
