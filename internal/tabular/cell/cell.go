// Package cell parses formatted numbers, dates and booleans, and infers a column's type from all its
// values.
package cell

// A Type is the type of an imported column.
type Type string

// The types. Timestamp is with a time zone if the values have one.
const (
	Integer   Type = "integer"
	Decimal   Type = "decimal"
	Boolean   Type = "boolean"
	Date      Type = "date"
	Timestamp Type = "timestamp"
	JSON      Type = "json"
	Text      Type = "text"
)

// IsNumeric reports whether t is Integer or Decimal.
func (t Type) IsNumeric() bool { return t == Integer || t == Decimal }

// IsTemporal reports whether t is Date or Timestamp.
func (t Type) IsTemporal() bool { return t == Date || t == Timestamp }

// A Mark is a decimal separator.
type Mark string

// The marks.
const (
	Point Mark = "point"
	Comma Mark = "comma"
)

// An Order is the order of day, month and year in a date.
type Order string

// The orders.
const (
	DMY Order = "dmy"
	MDY Order = "mdy"
	YMD Order = "ymd"
)

// Values lists the types.
func (Type) Values() []string {
	return []string{
		string(Integer), string(Decimal), string(Boolean), string(Date), string(Timestamp), string(JSON), string(Text),
	}
}

// Values lists the marks.
func (Mark) Values() []string { return []string{string(Point), string(Comma)} }

// Values lists the orders.
func (Order) Values() []string { return []string{string(DMY), string(MDY), string(YMD)} }
