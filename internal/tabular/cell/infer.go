package cell

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/porthole-mcp/porthole/internal/textutil"
)

// String returns the quoted value and its line.
func (v SampleValue) String() string {
	return fmt.Sprintf("%q (line %d)", textutil.Truncate(v.Text, 40), v.Line)
}

// Marks returns the decimal marks that are valid for every number, and the first value that differs between
// them, if any.
func (p *Profile) Marks() (possible []Mark, ambiguous SampleValue) {
	for i, mark := range marks {
		if !p.numbers.byMark[i].firstInvalid.Found() {
			possible = append(possible, mark)
		}
	}
	if len(possible) > 1 {
		ambiguous = p.numbers.ambiguous
	}
	return possible, ambiguous
}

// MayBeGrouped reports whether a number has no mark. Beside 950, 1.234 is more likely grouped than a
// fraction.
func (p *Profile) MayBeGrouped() bool { return p.numbers.hasUnmarked }

// Orders is like [Profile.Marks], for dates.
func (p *Profile) Orders() (possible []Order, ambiguous SampleValue) {
	firstInvalid := p.dates.firstInvalid
	for i, order := range orders {
		if !firstInvalid[i].Found() {
			possible = append(possible, order)
			if !firstInvalid[(i+1)%len(orders)].Found() {
				ambiguous = cmp.Or(ambiguous, p.dates.ambiguous[i])
			}
		}
	}
	return possible, ambiguous
}

// Unit returns the numbers' currency, percent sign or cell format unit, or "" if they have none or several.
func (p *Profile) Unit() string {
	if p.numbers.otherUnit.Found() {
		return ""
	}
	return p.numbers.unit
}

// HasTimeZone reports whether any value has a time zone.
func (p *Profile) HasTimeZone() bool { return p.dates.zoned.Found() }

// HasNested reports whether any value is an object or array of a JSON file.
func (p *Profile) HasNested() bool { return p.hasNested }

// IsPartial reports whether Add has stopped parsing values as t. See [Profile.Exhaustive].
func (p *Profile) IsPartial(t Type) bool {
	return t.IsNumeric() && p.numbers.isRuledOut() || t.IsTemporal() && p.dates.isRuledOut()
}

// IsTyped reports whether all values are numbers or all are dates, in any notation.
func (p *Profile) IsTyped() bool { return p.numbers.allMatch() || p.dates.allMatch() }

// IsNumeric reports whether every value is a number, with one mark and unit.
func (p *Profile) IsNumeric() bool { return p.numbers.allMatch() && p.describeNumberConflict() == "" }

// hasMixedUnits reports whether all values are numbers, in several currencies or units. Such a column is
// text by default, as its sum is meaningless.
func (p *Profile) hasMixedUnits() bool {
	stats := &p.numbers
	possible, _ := p.Marks()
	return stats.allMatch() && len(possible) > 0 && stats.otherUnit.Found() && !stats.hasPercent
}

// IsDated reports whether all values are dates in one order, and all or none have a time zone.
func (p *Profile) IsDated() bool { return p.dates.allMatch() && p.describeDateConflict() == "" }

func (p *Profile) describeNumberConflict() string {
	return cmp.Or(p.DescribeMarkConflict(), p.describeUnitConflict())
}

func (p *Profile) describeDateConflict() string {
	return cmp.Or(p.DescribeOrderConflict(), p.describeZoneConflict())
}

// DescribeMarkConflict names two numbers that need different decimal marks, or returns "".
func (p *Profile) DescribeMarkConflict() string {
	point, comma := p.getMarkStats(Comma).firstInvalid, p.getMarkStats(Point).firstInvalid
	if !point.Found() || !comma.Found() {
		return ""
	}
	return fmt.Sprintf("%v and %v have different decimal marks", point, comma)
}

// DescribeOrderConflict names two dates that need different orders, or returns "".
func (p *Profile) DescribeOrderConflict() string {
	possible, _ := p.Orders()
	if len(possible) > 0 {
		return ""
	}
	firstInvalid := p.dates.firstInvalid
	return fmt.Sprintf("%v and %v have day and month in different orders", firstInvalid[1], firstInvalid[0])
}

func (p *Profile) describeUnitConflict() string {
	switch stats := &p.numbers; {
	case stats.otherUnit.Found():
		return fmt.Sprintf("%v is not in %s, as values before it are", stats.otherUnit, stats.unit)
	case stats.unit == percent && stats.unitless.Found():
		return fmt.Sprintf("%v has no percent sign, as others have", stats.unitless)
	}
	return ""
}

func (p *Profile) describeZoneConflict() string {
	stats := &p.dates
	if !stats.zoned.Found() || !stats.unzoned.Found() {
		return ""
	}
	return fmt.Sprintf("%v has a time zone and %v has none", stats.zoned, stats.unzoned)
}

// DescribeScaleConflict names values that are each valid as t but cannot share a column: percentages beside other
// numbers, or times with and without a zone. It returns "" if there are none.
func (p *Profile) DescribeScaleConflict(t Type) string {
	switch {
	case t.IsNumeric() && p.numbers.hasPercent:
		return p.describeUnitConflict()
	case t == Timestamp:
		return p.describeZoneConflict()
	}
	return ""
}

// ListFittingTypes returns the types that hold every value, given the decimal mark.
func (p *Profile) ListFittingTypes(mark Mark) (types []Type) {
	r, numeric, dated := p.getMarkStats(mark), p.IsNumeric(), p.IsDated()
	days := numeric && !r.hasNonDate
	for t, fits := range map[Type]bool{
		Integer:   numeric && !r.hasNonInteger,
		Decimal:   numeric || p.hasMixedUnits(),
		Boolean:   p.booleans.allMatch(),
		Date:      dated && !p.dates.hasNonMidnight || days && !r.hasNonInteger,
		Timestamp: dated || days,
		JSON:      p.hasNested,
		Text:      true,
	} {
		if fits || p.nonNullCount == 0 {
			types = append(types, t)
		}
	}
	all := Text.Values()
	slices.SortFunc(types, func(a, b Type) int { return slices.Index(all, string(a)) - slices.Index(all, string(b)) })
	return types
}

func (p *Profile) getMarkStats(mark Mark) *markStats {
	return &p.numbers.byMark[slices.Index(marks[:], mark)]
}

// Infer returns the narrowest lossless type.
func (p *Profile) Infer(mark Mark) Type {
	switch r := p.getMarkStats(mark); {
	case p.hasNested:
		return JSON
	case p.IsNumeric() && (p.numbers.mayBeIdentifier || p.numbers.identifierCount == p.nonNullCount):
		return Text
	case p.IsNumeric() && (r.hasFraction || r.hasNonInteger):
		return Decimal
	case p.IsNumeric():
		return Integer
	case p.IsDated() && !p.dates.mayBeIdentifier && p.dates.hasTime:
		return Timestamp
	case p.IsDated() && !p.dates.mayBeIdentifier:
		return Date
	case p.booleans.allMatch() && (p.booleans.plain || p.booleans.yes && p.booleans.no):
		return Boolean
	}
	return Text
}

// DescribeMismatch returns the reason why r cannot convert every value, or "" if it can.
func (p *Profile) DescribeMismatch(r Reader) string {
	numeric, dated := r.Type.IsNumeric(), r.Type.IsTemporal()
	if firstInvalid := p.getMarkStats(r.Mark).firstInvalid; firstInvalid.Found() &&
		(p.IsNumeric() || p.hasMixedUnits()) && (numeric || dated) {
		return fmt.Sprintf("%v does not have a decimal %s", firstInvalid, r.Mark)
	}
	if firstInvalid := p.dates.firstInvalid[slices.Index(orders[:], r.Order)]; firstInvalid.Found() && p.IsDated() &&
		dated {
		return fmt.Sprintf("%v is not a date in the order %s", firstInvalid, r.Order)
	}
	switch {
	case slices.Contains(p.ListFittingTypes(r.Mark), r.Type):
		return ""
	case r.Type == JSON:
		return fmt.Sprintf("%v is not JSON", p.First)
	case numeric:
		return cmp.Or(p.numbers.describeMismatch("a number"), p.describeNumberConflict(),
			"it has fractions, or numbers of more than 18 digits")
	case dated:
		return cmp.Or(p.dates.describeMismatch("a date"), p.describeDateConflict(), "it has times of day")
	}
	return p.booleans.describeMismatch("true or false")
}

func (t *matchCounter) describeMismatch(kind string) string {
	if t.mismatchCount == 0 {
		return ""
	}
	return fmt.Sprintf("%v is not %s", t.firstMismatch, kind)
}

// ListNotes returns the unexpected effects of importing the column as t. Each completes a sentence that
// begins with the column's name.
func (p *Profile) ListNotes(t Type) (notes []string) {
	addNote := func(format string, args ...any) { notes = append(notes, fmt.Sprintf(format, args...)) }
	if t == Text {
		// Explain why a mostly typed column is text.
		switch {
		case p.hasMixedUnits():
			addNote("is text, as %s. The type decimal would keep the amounts and drop the units",
				p.describeNumberConflict())
		case p.numbers.count*2 > p.nonNullCount && !p.IsNumeric() && !p.numbers.mayBeIdentifier:
			addNote("is text, as %s", p.DescribeMismatch(Reader{Type: Decimal, Mark: Point, Order: YMD}))
		case p.dates.count*2 > p.nonNullCount && !p.IsDated():
			addNote("is text, as %s", p.DescribeMismatch(Reader{Type: Timestamp, Mark: Point, Order: YMD}))
		}
		return notes
	}
	if t.IsNumeric() && p.numbers.otherUnit.Found() {
		addNote("has amounts in several currencies or units, which were dropped: %s", p.describeUnitConflict())
	}
	if p.Placeholder.Found() {
		addNote("has NULL for placeholders such as %v", p.Placeholder)
	}
	if v := p.dates.monthOnly; v.Found() && t.IsTemporal() {
		addNote("has months such as %v, which are stored as their first day", v)
	}
	if v := p.dates.shortYear; v.Found() && t.IsTemporal() {
		addNote("has two-digit years such as %v, which are put in %d to %d", v, FirstShortYear, FirstShortYear+99)
	}
	if v := p.dates.subMicrosecond; v.Found() && t.IsTemporal() {
		addNote("has times such as %v, which Postgres rounds to microseconds", v)
	}
	return notes
}
