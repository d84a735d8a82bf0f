package cell

import (
	"net/netip"
	"strings"

	"github.com/porthole-mcp/porthole/internal/tabular/grid"
)

// A Profile summarises the values of a column in constant memory.
type Profile struct {
	ValueCount   int         // the number of non-empty values
	Placeholder  SampleValue // the first value for which [IsPlaceholder] is true
	First        SampleValue // the first other value
	nonNullCount int         // the number of other values

	// Exhaustive makes Add parse every value, even in a column that is mostly text.
	Exhaustive bool

	hasNested bool // see [grid.Cell.Nested]

	numbers  numberStats
	dates    dateStats
	booleans struct {
		matchCounter
		plain, yes, no bool
	}
}

// A SampleValue is a value and its line, for a message. The zero value means none.
type SampleValue struct {
	grid.Cell
	Line int
}

// Found reports whether v is set.
func (v SampleValue) Found() bool { return v.Text != "" }

// setIfEmpty sets v unless it is already set.
func (v *SampleValue) setIfEmpty(c grid.Cell, line int) {
	if !v.Found() {
		c.Text = strings.Clone(c.Text) // it may be part of a large buffer
		*v = SampleValue{c, line}
	}
}

// A matchCounter counts the values that parse as one type, and those that do not.
type matchCounter struct {
	count, mismatchCount int
	firstMismatch        SampleValue
}

// isRuledOut reports whether so many values failed to parse that the rest need not be tried.
func (t *matchCounter) isRuledOut() bool { return t.mismatchCount > 20 && t.mismatchCount > t.count }

func (t *matchCounter) allMatch() bool { return t.count > 0 && t.mismatchCount == 0 }

func (t *matchCounter) record(ok bool, c grid.Cell, line int) {
	if ok {
		t.count++
	} else {
		t.mismatchCount++
		t.firstMismatch.setIfEmpty(c, line)
	}
}

// Add adds a value from [Clean] to the profile.
func (p *Profile) Add(c grid.Cell, line int) {
	if c.Text == "" {
		return
	}
	p.ValueCount++
	if IsPlaceholder(c.Text) {
		p.Placeholder.setIfEmpty(c, line)
		return
	}
	p.nonNullCount++
	p.First.setIfEmpty(c, line)
	p.hasNested = p.hasNested || c.Nested
	if p.Exhaustive || !p.numbers.isRuledOut() {
		p.numbers.record(p.numbers.isRedundant(c) || p.numbers.add(c, line), c, line)
	}
	if p.Exhaustive || !p.dates.isRuledOut() {
		p.dates.record(p.dates.isRedundant(c) || p.dates.add(c, line), c, line)
	}
	if !p.booleans.isRuledOut() {
		t, ok := parseBoolean(c.Text)
		p.booleans.record(ok, c, line)
		p.booleans.plain = p.booleans.plain || t.isUnambiguous
		p.booleans.yes = p.booleans.yes || t.value
		p.booleans.no = p.booleans.no || !t.value
	}
}

var (
	marks  = [...]Mark{Point, Comma}
	orders = [...]Order{DMY, MDY, YMD}
)

// numberStats summarises a column's numbers for each decimal mark.
type numberStats struct {
	matchCounter
	byMark          [len(marks)]markStats
	ambiguous       SampleValue // the first value that differs between the marks
	precision       precision
	mayBeIdentifier bool
	identifierCount int // values such as 123 456 789 or 10.100.100.100, which may be identifiers

	unit                string
	unitless, otherUnit SampleValue // the first non-zero value without a unit; the first with a second unit
	hasPercent          bool        // a value has a percent sign
	hasUnmarked         bool        // a value has neither a point nor a comma
}

type markStats struct {
	firstInvalid  SampleValue // the first value that is invalid with this mark
	hasFraction   bool        // a value is written with a fraction
	hasNonInteger bool
	hasNonDate    bool // see [parseNumericDate]
}

func (stats *numberStats) add(c grid.Cell, line int) bool {
	n, ok := parseCellNumber(c)
	if !ok {
		if parseInfinity(c.Text) == "" {
			return false
		}
		n = number{digits: "0.1"} // a substitute that is neither an integer nor a date
		c.Number = true
	}
	var read [len(marks)]decimal
	var fits [len(marks)]bool
	read[0], fits[0] = n.split(Point)
	plain := read[0].whole == n.digits && read[0].group == 0
	if c.Number || plain {
		read[1], fits[1] = read[0], fits[0]
	} else {
		read[1], fits[1] = n.split(Comma)
	}
	if !fits[0] && !fits[1] {
		return false
	}
	if fits[0] && fits[1] && read[0] != read[1] {
		stats.ambiguous.setIfEmpty(c, line)
	}
	for i := range marks {
		r := &stats.byMark[i]
		if !fits[i] {
			r.firstInvalid.setIfEmpty(c, line)
			continue
		}
		d := read[i].normalize(n.exponent)
		if len(d.whole) >= minScientificDigits {
			stats.precision.add(d.whole, n.exponent > len(read[i].fraction), c, line)
		}
		r.hasFraction = r.hasFraction || d.fraction != ""
		r.hasNonInteger = r.hasNonInteger || !d.isInteger()
		if !r.hasNonDate {
			_, _, ok := parseNumericDate(d)
			r.hasNonDate = !ok || n.negative || n.unit != ""
		}
	}
	stats.mayBeIdentifier = stats.mayBeIdentifier || n.mayBeIdentifier && !c.Number
	stats.hasUnmarked = stats.hasUnmarked || plain
	stats.hasPercent = stats.hasPercent || n.unit == percent
	if read[0].group == ' ' && len(c.Text) >= len("123 456 789") && c.Text == read[0].whole ||
		read[1].group == '.' && isIPAddress(c.Text) {
		stats.identifierCount++
	}
	switch {
	case n.unit == "":
		if !stats.unitless.Found() && strings.Trim(n.digits, "0.,") != "" {
			stats.unitless.setIfEmpty(c, line)
		}
	case stats.unit == "":
		stats.unit = strings.Clone(n.unit)
	case stats.unit != n.unit:
		stats.otherUnit.setIfEmpty(c, line)
	}
	return true
}

func isIPAddress(s string) bool {
	if strings.Count(s, ".") != 3 {
		return false
	}
	_, err := netip.ParseAddr(s)
	return err == nil
}

// dateStats summarises a column's dates for each [Order].
type dateStats struct {
	matchCounter
	firstInvalid [len(orders)]SampleValue // the first value that is invalid in each order
	ambiguous    [len(orders)]SampleValue // the first value that differs between each order and the next

	zoned, unzoned          SampleValue
	shortYear               SampleValue
	monthOnly               SampleValue // the first without a day
	subMicrosecond          SampleValue // the first with more than microseconds
	hasTime, hasNonMidnight bool        // a value has a time; a value is not at midnight
	mayBeIdentifier         bool
}

func (stats *dateStats) add(c grid.Cell, line int) bool {
	m, ok := parseDateTime(c.Text)
	if !ok || c.Number {
		return false
	}
	if m.dependsOnOrder() {
		ok = stats.addOrdered(&m, c, line)
	} else {
		_, ok = m.toDate(YMD)
	}
	if !ok {
		return false
	}
	if m.zone != "" {
		stats.zoned.setIfEmpty(c, line)
	} else {
		stats.unzoned.setIfEmpty(c, line)
	}
	if m.hasShortYear() {
		stats.shortYear.setIfEmpty(c, line)
	}
	if m.isMonthOnly() {
		stats.monthOnly.setIfEmpty(c, line)
	}
	const microDigits = 6
	if len(m.fraction) > microDigits && !isZero(m.fraction[microDigits:]) {
		stats.subMicrosecond.setIfEmpty(c, line)
	}
	stats.hasTime = stats.hasTime || m.hasTime
	stats.hasNonMidnight = stats.hasNonMidnight || !m.isMidnight()
	stats.mayBeIdentifier = stats.mayBeIdentifier || m.mayBeIdentifier
	return true
}

func (stats *dateStats) addOrdered(m *dateTime, c grid.Cell, line int) bool {
	var days [len(orders)]civilDate
	var fits [len(orders)]bool
	for i, order := range orders {
		days[i], fits[i] = m.toDate(order)
	}
	if fits == [len(orders)]bool{} {
		return false
	}
	for i := range orders {
		if next := (i + 1) % len(orders); !fits[i] {
			stats.firstInvalid[i].setIfEmpty(c, line)
		} else if fits[next] && days[i] != days[next] {
			stats.ambiguous[i].setIfEmpty(c, line)
		}
	}
	return true
}
