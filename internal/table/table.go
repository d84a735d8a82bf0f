// Package table stores, sorts and pages the result of a query. Every value stays
// in Postgres's text form, which is exact for every type; nil is NULL.
package table

import (
	"fmt"
	"slices"
)

// A Kind is the category of a column's type, which determines how it is plotted and formatted.
type Kind string

// The kinds. Text includes every type that has no other kind.
const (
	Text      Kind = "text"
	Number    Kind = "number"
	Money     Kind = "money"
	Duration  Kind = "duration" // interval
	Date      Kind = "date"
	Timestamp Kind = "timestamp" // without a time zone
	Instant   Kind = "instant"   // with one
)

// Values lists the kinds.
func (Kind) Values() []string {
	return []string{
		string(Text), string(Number), string(Money), string(Duration), string(Date), string(Timestamp), string(Instant),
	}
}

// IsQuantity reports whether values of the kind can be summed and plotted, through [Column.AppendDecimal].
func (k Kind) IsQuantity() bool { return k == Number || k == Money || k == Duration }

// IsTemporal reports whether values of the kind lie on a time axis.
func (k Kind) IsTemporal() bool { return k == Date || k == Timestamp || k == Instant }

// A Column is a column of a result.
type Column struct {
	Name string    `json:"name"`
	Kind Kind      `json:"kind"`
	Type ValueType `json:"type,omitzero"`
}

// Accepts reports whether c, a stored column, can interpret the values of
// current, the same column in a later run of the query.
func (c Column) Accepts(current Column) bool {
	if c.Type == (ValueType{}) {
		return c.Name == current.Name && (c.Kind == current.Kind || c.Kind == Text)
	}
	return c == current
}

// FindColumn returns the index of the column with a name, or -1.
func FindColumn(columns []Column, name string) int {
	return slices.IndexFunc(columns, func(c Column) bool { return c.Name == name })
}

// DeduplicateNames returns columns with a numeric suffix on each repeated name: a, a_2, a_3.
func DeduplicateNames(columns []Column) (named []Column) {
	for _, c := range columns {
		for n, name := 2, c.Name; FindColumn(named, c.Name) >= 0; n++ {
			c.Name = fmt.Sprintf("%s_%d", name, n)
		}
		named = append(named, c)
	}
	return named
}

// Rows is an iterator over the result of a query or a [Snapshot].
type Rows interface {
	Next() bool
	Values() [][]byte // valid until the next call of Next
}

// A Row is a copy of one row's values.
type Row []*string

// CopyRow returns a copy of values, which stays valid after [Rows.Next].
func CopyRow(values [][]byte) Row {
	row := make(Row, len(values))
	for i, value := range values {
		if value != nil {
			row[i] = new(string(value))
		}
	}
	return row
}

// A Key is the hash of a value. It is stored with charts, so it is unseeded.
type Key uint64

// KeyOf returns a value's FNV-1a hash, and 0 for NULL.
func KeyOf(value []byte) Key {
	if value == nil {
		return 0
	}
	return emptyKey.appendBytes(value)
}

// emptyKey is the key of the empty string: FNV-1a's offset basis.
const emptyKey Key = 14695981039346656037

// appendBytes returns the key of k's text followed by suffix.
func (k Key) appendBytes(suffix []byte) Key {
	for _, b := range suffix {
		k = (k ^ Key(b)) * 1099511628211
	}
	return k
}
