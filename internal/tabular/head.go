package tabular

import (
	"context"
	"slices"

	"github.com/porthole-mcp/porthole/internal/tabular/cell"
	"github.com/porthole-mcp/porthole/internal/tabular/grid"
)

const headRows = 100

// A head is the first rows of a file, in which the header is searched for. The column types come from its
// second half, which is below any title.
type head struct {
	rows         []row
	skippedCount int         // rows above Options.HeaderRow that are not in rows
	types        []cell.Type // the most common type of each column
	typedCount   int         // the number of columns that are not text
	denseColumns []int       // the indexes of the columns that most rows fill
}

func (p *Plan) readHead(ctx context.Context) (*head, error) {
	h := &head{}
	size := 0
	err := p.forEachRow(ctx, func(r row) error {
		if line := p.options.HeaderRow; line != nil && r.Line < *line && len(h.rows) > maxTitleRows {
			h.skippedCount++ // so that Options.HeaderRow may be any line
			return nil
		}
		h.rows = append(h.rows, r.clone())
		for _, c := range r.Cells {
			size += len(c.Text)
		}
		if len(h.rows) == headRows || size > grid.MaxRowBytes && len(h.rows) > 2 {
			return errStopIteration
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	if len(h.rows) == 0 {
		return nil, p.explainNoRows()
	}
	later := h.rows[len(h.rows)/2:]
	for i := range slices.MaxFunc(later, func(a, b row) int { return a.width() - b.width() }).width() {
		t, filled := findCommonType(later, i)
		h.types = append(h.types, t)
		if t != cell.Text {
			h.typedCount++
		}
		if filled*2 > len(later) {
			h.denseColumns = append(h.denseColumns, i)
		}
	}
	return h, nil
}

// findCommonType returns the most common type of a column's values, and the number of non-empty cells.
func findCommonType(rows []row, column int) (most cell.Type, filled int) {
	count := map[cell.Type]int{}
	for _, r := range rows {
		c := r.at(column)
		if c.Text != "" {
			filled++
		}
		if hasValue(c) {
			count[cell.GuessType(c)]++
		}
	}
	most = cell.Text
	for _, t := range []cell.Type{cell.Boolean, cell.Date, cell.Decimal} {
		if count[t] > 0 && count[t] >= count[most] {
			most = t
		}
	}
	return most, filled
}

func hasValue(c grid.Cell) bool { return c.Text != "" && !cell.IsPlaceholder(c.Text) }

// countLabelsAndValues counts r's cells in typed columns: a value has the column's type, and a label does
// not.
func (h *head) countLabelsAndValues(r row) (labels, values int) {
	for i, t := range h.types {
		switch c := r.at(i); {
		case t == cell.Text || !hasValue(c):
		case cell.GuessType(c) == t:
			values++
		default:
			labels++
		}
	}
	return labels, values
}

// isLabelRow reports whether r has a label in most typed columns, and a value in none.
func (h *head) isLabelRow(r row) bool {
	labels, values := h.countLabelsAndValues(r)
	return values == 0 && labels*2 > h.typedCount
}

// spansTable reports whether r is wide enough to be the header. It must fill every dense column (the first
// may be an unnamed index), or reach the last one and have a label in every typed column.
func (h *head) spansTable(r row) bool {
	if len(h.denseColumns) == 0 || r.width() <= slices.Max(h.denseColumns) {
		return false
	}
	labels, _ := h.countLabelsAndValues(r)
	return labels > 0 && labels == h.typedCount && r.countFilled() > 1 ||
		!slices.ContainsFunc(h.denseColumns, func(i int) bool { return i > 0 && r.at(i).Text == "" })
}
