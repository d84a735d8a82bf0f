package tabular

import "github.com/porthole-mcp/porthole/internal/tabular/cell"

// Options resolve a file's ambiguities, and override what is inferred. The zero value infers everything.
// They are stored as JSON with each upload, so the JSON names must not change.
type Options struct {
	Sheet    string `json:"sheet,omitzero" max:"100" doc:"A workbook's sheet"`
	Encoding string `json:"encoding,omitzero" max:"40" doc:"For a file that is not Unicode"`
	TableOptions
}

// TableOptions are the options that apply once the sheet and encoding are known. They are also arguments
// of the import_data tool, where each doc tag adds to the model's tool list.
type TableOptions struct {
	Separator string `json:"separator,omitzero" max:"10"` // a character, "tab" or "none"

	// Line numbers, from 1.
	HeaderRow *int `json:"header_row,omitzero" doc:"0 for none"`
	FirstRow  int  `json:"first_row,omitzero"`
	LastRow   int  `json:"last_row,omitzero"`

	Footer    Inclusion   `json:"footer,omitzero"`    // last rows that look like totals or notes
	Subtotals Inclusion   `json:"subtotals,omitzero"` // rows that are the sum of other rows
	Hidden    Inclusion   `json:"hidden,omitzero"`    // a sheet's hidden rows and columns
	Merged    MergePolicy `json:"merged,omitzero"`    // merged numbers that may be labels

	// Defaults for the columns whose values are ambiguous.
	Decimal   cell.Mark  `json:"decimal,omitzero"`
	DateOrder cell.Order `json:"date_order,omitzero"`

	Columns []ColumnOptions `json:"columns,omitzero" max:"1000"`
}

// An Inclusion says whether a footer, subtotals or hidden cells are imported.
type Inclusion string

// The inclusions.
const (
	Keep Inclusion = "keep"
	Omit Inclusion = "omit"
)

// Values lists the inclusions.
func (Inclusion) Values() []string { return []string{string(Keep), string(Omit)} }

// ColumnOptions are the options of one column.
type ColumnOptions struct {
	Column    string     `json:"column" max:"200" doc:"Its name in the file"` // a [Column.Key]
	Name      string     `json:"name,omitzero" max:"200"`
	Type      cell.Type  `json:"type,omitzero"`
	Decimal   cell.Mark  `json:"decimal,omitzero"`
	DateOrder cell.Order `json:"date_order,omitzero"`

	Invalid InvalidPolicy `json:"invalid,omitzero"`
}

// An InvalidPolicy says what happens to a column that has values which are not of its chosen type.
type InvalidPolicy string

// The policies.
const (
	InvalidAsNull InvalidPolicy = "null" // those values become NULL
	InvalidAsText InvalidPolicy = "text" // the whole column stays text
)

// Values lists the policies.
func (InvalidPolicy) Values() []string { return []string{string(InvalidAsNull), string(InvalidAsText)} }
