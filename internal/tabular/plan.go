// Package tabular converts a CSV, TSV, xlsx or JSON file to the typed columns and rows of a table.
//
// It reads a file twice, and holds only a few rows at a time. [InferSchema] reads every value to infer the
// types, and returns questions where the file is ambiguous. Then [Plan.Copy] writes the rows for Postgres.
package tabular

import (
	"fmt"
	"io"

	"github.com/porthole-mcp/porthole/internal/tabular/cell"
	"github.com/porthole-mcp/porthole/internal/tabular/grid"
)

// A File is the input. Its format is detected from its content.
type File struct {
	io.ReaderAt
	Size int64

	// Unlimited disables the limit on a workbook's uncompressed size, [grid.MaxUncompressedBytes].
	Unlimited bool

	// Progress, if set, is called with the end offset of each read.
	Progress func(offset int64)
}

// A Plan describes how a file will be read. It has no columns while a question about the whole file is
// open.
type Plan struct {
	Format    string   `json:"format"`             // CSV, TSV, xlsx, JSON or JSON Lines
	Sheets    []string `json:"sheets,omitzero"`    // a workbook's non-empty sheets
	Sheet     string   `json:"sheet,omitzero"`     // the one that was read
	Separator string   `json:"separator,omitzero"` // of delimited text
	HeaderRow int      `json:"header_row"`         // 0 for none, and for JSON

	Columns []Column `json:"columns"`
	Rows    int      `json:"rows"`

	// Notes describe what was omitted or assumed.
	Notes []string `json:"notes"`

	// Questions must be answered, in the [Options] of another [InferSchema], before [Plan.Copy].
	Questions []Question `json:"questions"`

	file    File
	options Options
	open    func() (grid.Reader, error)
	layout  layout
	hidden  hiddenCells

	backslashes bool // as in [grid.Delimited]
}

// A Column is a column of the planned table.
type Column struct {
	Key   string      `json:"key"`  // the name in the file, as a unique Postgres identifier
	Name  string      `json:"name"` // Key, unless [ColumnOptions] rename it
	Type  cell.Type   `json:"type"`
	Fits  []cell.Type `json:"fits"`          // the types that would hold every value
	SQL   string      `json:"sql"`           // its type in Postgres
	Unit  string      `json:"unit,omitzero"` // the currency, percent sign or unit stripped from its values
	Empty int         `json:"empty"`         // the number of NULL values

	// Notes are the plan's notes about this column. They become its comment.
	Notes []string `json:"notes,omitzero"`

	// Sample has the values of the first [SampleRows] rows as they will be stored, truncated to 100
	// characters. An empty string is NULL.
	Sample []string `json:"sample"`

	index  int // of its cell in a row
	reader cell.Reader
}

// SampleRows is the maximum length of [Column.Sample].
const SampleRows = 10

// A Question is an ambiguity in the file, which one option resolves.
type Question struct {
	Text     string   `json:"text"`            // names the column and a value, but not the option
	Argument string   `json:"argument"`        // the JSON name of a field of [Options] or [ColumnOptions]
	Column   string   `json:"column,omitzero"` // a [Column.Key], or empty for the whole file
	Choices  []Choice `json:"choices"`
}

// A Choice is one answer to a [Question].
type Choice struct {
	Value string `json:"value"` // for header_row, first_row and last_row, a line number
	Label string `json:"label"` // the effect of the choice, such as "3 April 2026"
}

// Error implements error, so that a question about the whole file can end the inference.
func (q *Question) Error() string { return q.Text }

func (p *Plan) addNote(format string, args ...any) {
	p.Notes = append(p.Notes, fmt.Sprintf(format, args...))
}
