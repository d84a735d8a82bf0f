// Package grid reads delimited text, a worksheet or JSON objects as rows of cells. It does not interpret
// headers or types.
package grid

// MaxColumns is the maximum number of columns in a table. Postgres allows 1,600.
const MaxColumns = 1000

// MaxRowBytes is the maximum size of a row. It bounds memory: callers buffer dozens of rows, and an
// unclosed quote would make the whole file one row.
const MaxRowBytes = 2 << 20

// A Cell is one value. An empty Text is a missing one.
type Cell struct {
	Text string

	// Number is set if the file stores a native number. Text then has no grouping, and a point as its
	// decimal mark. It may end in a percent sign, or in a space and a currency or other unit.
	Number bool

	// Nested is set if Text is an object or array of a JSON file.
	Nested bool

	// Repeated is set if the cell continues a merged cell that an earlier row returned.
	Repeated bool `json:"-"`
}

// A Row is valid until the next call of [Reader.Next]. Trailing empty cells may be missing.
type Row struct {
	Line  int // from 1: a line of text or a row of a sheet
	Cells []Cell

	AfterGap bool // empty rows precede it

	// Hidden is set for a row that its sheet does not display. See [SheetReader.OmitHidden].
	Hidden bool

	// HiddenColumns has the letters of the hidden columns that have their first value in this
	// row, or is nil. It stays valid after the next row. A pointer keeps a Row small to copy.
	HiddenColumns *[]string
}

// A Reader streams a file's rows. Invalid content is a *usererr.Error that names its position.
type Reader interface {
	// Next returns io.EOF after the last row.
	Next() (Row, error)
	Close() error
}
