package plot

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"time"
)

// A field is a part of a period's text.
type field int

const (
	majorField field = iota // a number in a label such as "FY2025" or "Week 7"
	minorField              // the second in one such as "2025 H1"
	yearField
	quarterField
	monthField
	isoWeekField
	weekField // counted from 1 January
	dayField
	weekdayField
	hourField
	minuteField
	secondField
	meridiemField
	fieldCount
)

// A pattern is one of to_char's template patterns, or #1 or #2 for a plain number.
type pattern struct {
	name     string
	field    field
	min, max int
	digits   int      // of a number, at most
	words    []string // in place of a number: the words for min to max
}

var (
	monthNames = strings.Fields(
		"January February March April May June July August September October November December")
	weekdayNames = strings.Fields("Monday Tuesday Wednesday Thursday Friday Saturday Sunday")
)

// patterns has each name before any shorter one that it starts with.
var patterns = []pattern{
	{name: "#1", field: majorField, max: 9999, digits: 4},
	{name: "#2", field: minorField, max: 63, digits: 2},
	{name: "YYYY", field: yearField, min: 1000, max: 2999, digits: 4},
	{name: "IYYY", field: yearField, min: 1000, max: 2999, digits: 4},
	{name: "YY", field: yearField, max: 99, digits: 2},
	{name: "Q", field: quarterField, min: 1, max: 4, digits: 1},
	{name: "MONTH", field: monthField, min: 1, max: 12, words: monthNames},
	{name: "MON", field: monthField, min: 1, max: 12, words: abbreviate(monthNames)},
	{name: "MM", field: monthField, min: 1, max: 12, digits: 2},
	{name: "IW", field: isoWeekField, min: 1, max: 53, digits: 2},
	{name: "WW", field: weekField, min: 1, max: 53, digits: 2},
	{name: "DD", field: dayField, min: 1, max: 31, digits: 2},
	{name: "DAY", field: weekdayField, min: 1, max: 7, words: weekdayNames},
	{name: "DY", field: weekdayField, min: 1, max: 7, words: abbreviate(weekdayNames)},
	{name: "ID", field: weekdayField, min: 1, max: 7, digits: 1},
	{name: "HH24", field: hourField, max: 23, digits: 2},
	{name: "HH12", field: hourField, min: 1, max: 12, digits: 2},
	{name: "HH", field: hourField, min: 1, max: 12, digits: 2},
	{name: "AM", field: meridiemField, max: 1, words: []string{"AM", "PM"}},
	{name: "PM", field: meridiemField, max: 1, words: []string{"AM", "PM"}},
	{name: "MI", field: minuteField, max: 59, digits: 2},
	{name: "SS", field: secondField, max: 59, digits: 2},
}

func abbreviate(words []string) (abbreviations []string) {
	for _, word := range words {
		abbreviations = append(abbreviations, word[:3])
	}
	return abbreviations
}

// A formatPart is either a pattern or literal text.
type formatPart struct {
	pattern *pattern
	literal string
}

// A periodFormat parses periods that a query wrote as text or as integers. A
// dated format, such as YYYY-MM, places them in time. Any other, such as Mon or
// HH24, only orders them.
type periodFormat struct {
	template string // in the syntax of to_char
	parts    []formatPart
	has      [fieldCount]bool
	grain    Grain  // empty unless the format is dated
	cycle    *cycle // nil unless the format is ordinal, and every rank in between has a name
}

// compileFormat returns nil unless template consists of patterns, quoted text and punctuation.
func compileFormat(template string) *periodFormat {
	f := &periodFormat{template: template}
	for rest := template; rest != ""; {
		upper := strings.ToUpper(rest[:min(len(rest), 5)])
		index := slices.IndexFunc(patterns, func(p pattern) bool { return strings.HasPrefix(upper, p.name) })
		switch {
		case strings.HasPrefix(upper, "FM"): // the parser accepts a value with or without padding
			rest = rest[2:]
		case index >= 0:
			f.parts = append(f.parts, formatPart{pattern: &patterns[index]})
			f.has[patterns[index].field] = true
			rest = rest[len(patterns[index].name):]
		case rest[0] == '"':
			var literal string
			literal, rest, _ = strings.Cut(rest[1:], `"`)
			f.parts = append(f.parts, formatPart{literal: literal})
		case strings.IndexByte(" -/.,:'_0", rest[0]) >= 0:
			f.parts = append(f.parts, formatPart{literal: rest[:1]})
			rest = rest[1:]
		default:
			return nil
		}
	}
	if f.has == [fieldCount]bool{} {
		return nil
	}
	f.grain = f.findGrain()
	f.cycle = f.findCycle()
	return f
}

func (f *periodFormat) findGrain() Grain {
	hasDate := f.has[monthField] && f.has[dayField]
	hasWeekdayOrTime := slices.Contains(f.has[weekdayField:], true)
	switch {
	case !f.has[yearField]:
		return ""
	case hasDate && f.has[hourField]:
		return Hour
	case hasDate:
		return Day
	case hasWeekdayOrTime || f.has[dayField] || f.has[weekField]:
		return ""
	case f.has[isoWeekField]:
		return Week
	case f.has[monthField]:
		return Month
	case f.has[quarterField]:
		return Quarter
	}
	return Year
}

// isDated and isOrdinal are both false for nil.
func (f *periodFormat) isDated() bool   { return f != nil && f.grain != "" }
func (f *periodFormat) isOrdinal() bool { return f != nil && f.grain == "" }

// parse returns the wall-clock start of a dated period, or else the period's rank.
func (f *periodFormat) parse(text []byte) (position int64, ok bool) {
	var values [fieldCount]int
	for _, part := range f.parts {
		text = bytes.TrimLeft(text, " ") // to_char pads names
		if part.pattern == nil {
			text, ok = cutPrefixFold(text, strings.TrimSpace(part.literal))
		} else {
			values[part.pattern.field], text, ok = part.pattern.parse(text)
		}
		if !ok {
			return 0, false
		}
	}
	if len(bytes.TrimLeft(text, " ")) > 0 {
		return 0, false
	}
	if f.has[meridiemField] {
		values[hourField] = values[hourField]%12 + 12*values[meridiemField]
	}
	if f.isDated() {
		return f.getStart(values)
	}
	return f.getRank(values), true
}

func (f *periodFormat) getStart(values [fieldCount]int) (wall int64, ok bool) {
	year := values[yearField]
	if year < 100 { // as to_date reads YY
		year = 1970 + (year+30)%100
	}
	if f.grain == Week {
		january4 := time.Date(year, time.January, 4, 0, 0, 0, 0, time.UTC).UnixMicro() // always in week 1
		wall = Week.truncate(january4) + int64(values[isoWeekField]-1)*Week.length()
		_, week := toTime(wall).ISOWeek()
		return wall, week == values[isoWeekField]
	}
	month, day := time.Month(max(1, values[monthField], 3*values[quarterField]-2)), max(1, values[dayField])
	start := time.Date(year, month, day, values[hourField], values[minuteField], values[secondField], 0, time.UTC)
	return start.UnixMicro(), start.Day() == day
}

func (p *pattern) parse(text []byte) (value int, rest []byte, ok bool) {
	for i, word := range p.words {
		if rest, ok := cutPrefixFold(text, word); ok {
			return p.min + i, rest, true
		}
	}
	length := 0
	for length < min(len(text), p.digits) && '0' <= text[length] && text[length] <= '9' {
		value = value*10 + int(text[length]-'0')
		length++
	}
	return value, text[length:], length > 0 && p.min <= value && value <= p.max
}

func cutPrefixFold(text []byte, prefix string) (rest []byte, ok bool) {
	if len(text) < len(prefix) || !strings.EqualFold(string(text[:len(prefix)]), prefix) {
		return text, false
	}
	return text[len(prefix):], true
}

var (
	// numberedPeriod matches labels that a query concatenates, such as "FY2025", "Week 7" and "2025 H1".
	numberedPeriod = regexp.MustCompile(
		`(?i)^(\d{4}[ /-]?)?(fy|year|half|h|quarter|month|week|wk|w|day|sprint|period) ?\d+([ /-]\d+)?$`)
	digitRun = regexp.MustCompile(`\d+`)
)

// inferTemplate returns a template for the labels that differ from sample only in their numbers, if it names a period.
func inferTemplate(sample []byte) string {
	if !numberedPeriod.Match(sample) {
		return ""
	}
	numbers := digitRun.FindAll(sample, -1)
	names := []string{"#1", "#2", "#2"}
	if len(numbers) > 1 && len(numbers[0]) < 4 && len(numbers[1]) == 4 { // the year comes last
		names = []string{"#2", "#1", "#2"}
	}
	var template strings.Builder
	for i, literal := range digitRun.Split(string(sample), -1) {
		template.WriteString(`"` + literal + `"`)
		if i < len(numbers) {
			template.WriteString(names[i])
		}
	}
	return template.String()
}
