package tabular

import (
	"slices"

	"github.com/porthole-mcp/porthole/internal/tabular/cell"
	"github.com/porthole-mcp/porthole/internal/tabular/grid"
)

// A CopyState is the unexported state that [Plan.Copy] needs. Stored with the plan's JSON, it lets another
// process copy the rows without a second [InferSchema].
type CopyState struct {
	Start   int               `json:"start"`        // no row before this line is data
	End     int               `json:"end,omitzero"` // no row after this line is read
	Header  []grid.Cell       `json:"header"`       // a row equal to it is omitted
	Columns []columnCopyState `json:"columns"`

	Backslashes bool `json:"backslashes,omitzero"`

	OmitHidden  bool   `json:"omit_hidden,omitzero"`
	OmittedRows []byte `json:"omitted_rows,omitzero"` // a [rowSet]
	OnceColumns []int  `json:"once_columns,omitzero"`
}

type columnCopyState struct {
	Index  int         `json:"index"`
	Reader cell.Reader `json:"reader"`
}

// GetCopyState returns the state that [CopyState.Restore] needs.
func (p *Plan) GetCopyState() CopyState {
	state := CopyState{
		Start:       p.layout.start,
		End:         p.layout.end,
		Header:      p.layout.header.Cells,
		Backslashes: p.backslashes,
		OmitHidden:  p.layout.omitHidden,
		OmittedRows: p.layout.omittedRows,
		OnceColumns: p.layout.onceColumns,
	}
	for _, c := range p.Columns {
		state.Columns = append(state.Columns, columnCopyState{c.index, c.reader})
	}
	return state
}

// Restore returns a copy of p, which was decoded from JSON, that supports [Plan.Copy]. f and options must
// be those that [InferSchema] was called with.
func (state CopyState) Restore(p Plan, f File, options Options) *Plan {
	p.file, p.options, p.backslashes = f, options, state.Backslashes
	p.layout = layout{
		start:       state.Start,
		end:         state.End,
		header:      row{Cells: state.Header},
		omitHidden:  state.OmitHidden,
		omittedRows: state.OmittedRows,
		onceColumns: state.OnceColumns,
	}
	p.Columns = slices.Clone(p.Columns)
	for i, c := range state.Columns {
		p.Columns[i].index, p.Columns[i].reader = c.Index, c.Reader
	}
	return &p
}
