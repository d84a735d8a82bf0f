package table

import (
	"bytes"
	"cmp"
)

// A Base is a family of scalar Postgres types with one text form, order and equality.
type Base string

// The bases. Their values are stored with charts.
const (
	BaseNumber    Base = "number" // integers, floats and numeric
	BaseOID       Base = "oid"
	BaseMoney     Base = "money"
	BaseInterval  Base = "interval"
	BaseDate      Base = "date"
	BaseTimestamp Base = "timestamp"
	BaseInstant   Base = "timestamptz"
	BaseTime      Base = "time"
	BaseTimeTZ    Base = "timetz"
	BaseBoolean   Base = "boolean"
	BaseEnum      Base = "enum"
	BaseInet      Base = "inet" // and cidr
	BaseText      Base = "text"
	BaseChar      Base = "char" // char(n), whose trailing spaces are insignificant
	BaseCIText    Base = "citext"
	BaseBytes     Base = "bytes" // types whose text sorts bytewise, such as uuid and bytea
)

// A ValueType defines the order and equality of a column's values. The zero ValueType is
// unknown: values are ordered by the column's Kind, and equal if their text is.
type ValueType struct {
	Base       Base   `json:"base"`
	Range      bool   `json:"range,omitzero"`      // a range of Base
	Multirange bool   `json:"multirange,omitzero"` // a multirange of that range
	Array      bool   `json:"array,omitzero"`      // an array of the type that the other fields describe
	Labels     string `json:"labels,omitzero"`     // an enum's labels in order, as a Postgres array
	Collation  string `json:"collation,omitzero"`  // a libc or ICU locale; empty for bytewise order
	Scale      int    `json:"scale,omitzero"`      // the number of fractional digits of money
}

var baseKinds = map[Base]Kind{
	BaseNumber: Number, BaseMoney: Money, BaseInterval: Duration,
	BaseDate: Date, BaseTimestamp: Timestamp, BaseInstant: Instant,
}

// defaultTypes order the values of a column whose type is unknown.
var defaultTypes = map[Kind]ValueType{
	Number: {Base: BaseNumber}, Date: {Base: BaseDate}, Timestamp: {Base: BaseTimestamp}, Instant: {Base: BaseInstant},
	Text: {Base: BaseCIText},
}

// NewColumn returns a column of type t, with the Kind that t implies.
func NewColumn(name string, t ValueType) Column {
	if t.Array || t.Range {
		return Column{Name: name, Kind: Text, Type: t}
	}
	return Column{Name: name, Kind: cmp.Or(baseKinds[t.Base], Text), Type: t}
}

// Compare orders two non-NULL values as Postgres's ORDER BY does.
func (c Column) Compare(a, b []byte) int {
	if c.Type.Base == "" {
		c.Type = defaultTypes[c.Kind]
	}
	return c.Type.compareValues(a, b)
}

// Key returns the [KeyOf] of value's canonical text, so two keys are equal
// where GROUP BY puts the values in one group. It returns 0 for NULL.
func (c Column) Key(value []byte) Key {
	if value == nil {
		return 0
	}
	return c.Type.hashValue(emptyKey, value)
}

// HasNaturalOrder reports whether a reader expects the column's values in
// their own order on an axis, as for numbers and enums but not for names.
func (c Column) HasNaturalOrder() bool {
	switch c.Type.Base {
	case "":
		return c.Kind != Text
	case BaseText, BaseChar, BaseCIText, BaseBytes:
		return false
	}
	return !c.Type.Array
}

// AppendDecimal appends a quantity to dst as an exact decimal of Kind [Number]:
// money without its symbol and grouping, and an interval in seconds, with 30
// days to a month. Any other value is appended unchanged.
func (c Column) AppendDecimal(dst, value []byte) []byte {
	switch {
	case len(value) == 0:
		return dst
	case c.Kind == Money:
		return appendMoney(dst, value, c.Type.Scale)
	case c.Kind == Duration:
		return parseInterval(value).appendSeconds(dst)
	}
	return append(dst, value...)
}

// FormatDecimal formats a result of [Column.AppendDecimal], or an aggregate of
// such results, for a sentence. Only a duration changes: 183600 is "2 days 03:00:00".
func (c Column) FormatDecimal(decimal string) string {
	if c.Kind == Duration {
		return formatSeconds(decimal)
	}
	return decimal
}

func (t ValueType) compareValues(a, b []byte) int {
	switch {
	case t.Array:
		t.Array = false
		return compareArrays(t, a, b)
	case t.Multirange:
		return compareRanges(t.getScalar(), a[1:], b[1:]) // after the opening brace
	case t.Range:
		return compareRanges(t.getScalar(), a, b)
	}
	switch t.Base {
	case BaseNumber, BaseOID:
		return compareNumbers(a, b)
	case BaseMoney:
		return cmp.Compare(parseMoney(a), parseMoney(b))
	case BaseInterval:
		return parseInterval(a).compare(parseInterval(b))
	case BaseDate, BaseTimestamp, BaseInstant:
		return parseTimestamp(a).compare(parseTimestamp(b))
	case BaseTimeTZ:
		return compareTimesWithZone(a, b)
	case BaseEnum:
		return compareLabels(t.Labels, a, b)
	case BaseInet:
		return compareNetworks(a, b)
	case BaseText:
		return compareText(t.Collation, a, b)
	case BaseChar:
		return compareText(t.Collation, trimPadding(a), trimPadding(b))
	case BaseCIText:
		return compareText(t.Collation, bytes.ToLower(a), bytes.ToLower(b))
	}
	return bytes.Compare(a, b)
}

// hashValue appends the canonical text of a non-NULL value to key.
func (t ValueType) hashValue(key Key, value []byte) Key {
	switch {
	case t.Base != BaseNumber && t.Base != BaseInterval && t.Base != BaseChar && t.Base != BaseCIText:
		return key.appendBytes(value) // equal values have the same text
	case t.Array:
		t.Array = false
		return hashElements(t, key, value, arrayDelimiters)
	case t.Range:
		return hashElements(t.getScalar(), key, value, rangeDelimiters)
	case t.Base == BaseNumber:
		return key.appendBytes(normalizeNumber(value))
	case t.Base == BaseInterval:
		var buffer [32]byte
		return key.appendBytes(parseInterval(value).appendSeconds(buffer[:0]))
	case t.Base == BaseChar:
		return key.appendBytes(trimPadding(value))
	}
	return hashLowerCase(key, value)
}

// getScalar returns t without its containers.
func (t ValueType) getScalar() ValueType {
	t.Array, t.Multirange, t.Range = false, false, false
	return t
}
