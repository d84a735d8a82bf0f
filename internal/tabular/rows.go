package tabular

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/porthole-mcp/porthole/internal/tabular/cell"
	"github.com/porthole-mcp/porthole/internal/tabular/grid"
	"github.com/porthole-mcp/porthole/internal/textutil"
	"github.com/porthole-mcp/porthole/internal/usererr"
)

// A row is a non-blank row of the file, with values from [cell.Clean].
type row struct {
	grid.Row
	index       int  // among the file's rows, from 1; unlike Line, it is unique in JSON too
	aboveHeader bool // the header is repeated below it; set by [schemaScanner.scanRows]
}

// at returns the cell in column, or an empty cell if r is shorter.
func (r row) at(column int) grid.Cell {
	if column < len(r.Cells) {
		return r.Cells[column]
	}
	return grid.Cell{}
}

// countFilled returns the number of non-empty cells.
func (r row) countFilled() (n int) {
	for _, c := range r.Cells {
		if c.Text != "" {
			n++
		}
	}
	return n
}

// firstColumn returns the index of the first non-empty cell, or -1.
func (r row) firstColumn() int {
	return slices.IndexFunc(r.Cells, func(c grid.Cell) bool { return c.Text != "" })
}

// label returns the first non-empty cell. r must not be blank.
func (r row) label() grid.Cell { return r.Cells[r.firstColumn()] }

// isBlank reports whether r is empty, or only a border.
func (r row) isBlank() bool {
	first := r.firstColumn()
	return first < 0 || isBorder(r.Cells[first].Text) && r.countFilled() == 1
}

// isBorder reports whether line is a Markdown code fence, or a table border such as +----+---+.
func isBorder(line string) bool {
	return strings.HasPrefix(line, "```") || strings.HasPrefix(line, "+--") && strings.Trim(line, "+-=") == ""
}

// width returns the number of cells up to the last non-empty one.
func (r row) width() int {
	n := len(r.Cells)
	for n > 0 && r.Cells[n-1].Text == "" {
		n--
	}
	return n
}

// String returns the non-empty values, truncated for a message.
func (r row) String() string {
	var values []string
	for _, c := range r.Cells {
		if c.Text != "" {
			values = append(values, textutil.Truncate(c.Text, 60))
		}
	}
	return textutil.Truncate(strings.Join(values, ", "), 60)
}

// clone returns a copy of r that stays valid after the next row is read.
func (r row) clone() row {
	r.Cells = slices.Clone(r.Cells)
	return r
}

// errStopIteration ends a pass early, without an error.
var errStopIteration = errors.New("stop iteration")

// forEachRow calls visit for each non-blank row, until it returns an error.
func (p *Plan) forEachRow(ctx context.Context, visit func(row) error) error {
	source, err := p.open()
	if err != nil {
		return err
	}
	objects, isJSON := source.(*grid.JSON)
	if sheet, ok := source.(*grid.SheetReader); ok {
		sheet.OmitHidden = p.layout.omitHidden
	}
	reader := grid.Prefetch(source, cell.Clean)
	for n, skipped := 1, false; err == nil; n++ {
		r := row{index: n}
		r.Row, err = reader.Next()
		if err != nil {
			break
		}
		if p.layout.end > 0 && r.Line > p.layout.end {
			break
		}
		p.hidden.recordRow(&r)
		r.AfterGap = r.AfterGap || skipped
		switch {
		case r.Hidden && p.layout.omitHidden: // not a gap: its neighbours are displayed together
			skipped = r.AfterGap
		case r.isBlank() && !isJSON:
			skipped = true
		default:
			skipped = false
			err = visit(r)
		}
		if r.Line == p.layout.end && err == nil { // the next line need not be readable
			break
		}
		if n%256 == 1 && err == nil {
			err = ctx.Err()
		}
	}
	if errors.Is(err, io.EOF) || errors.Is(err, errStopIteration) {
		err = nil
	}
	err = errors.Join(err, reader.Close())
	if isJSON {
		p.layout.names = objects.Keys()
		if objects.IsLines() {
			p.Format = "JSON Lines"
		}
	}
	return err
}

// A layout is the position of the table in the file.
type layout struct {
	header    row      // zero if there is none
	names     []string // as in the file
	start     int      // no row before this line is data
	end       int      // no row after this line is read; 0 for no limit
	maxFields int      // the maximum per line of delimited text; 0 for no limit

	omitHidden  bool
	omittedRows rowSet // the subtotals, if they are omitted
	onceColumns []int  // the columns in which a merged number is not repeated
}

// getName returns the header's name for a column, or "".
func (l *layout) getName(column int) string {
	if column < len(l.names) {
		return l.names[column]
	}
	return ""
}

// isRepeatedHeader reports whether r equals the header, as in concatenated files.
func (l *layout) isRepeatedHeader(r row) bool {
	return len(l.header.Cells) > 1 && slices.Equal(r.Cells, l.header.Cells)
}

// forEachRecord calls visit for each of the p.Rows data rows. It returns errFileChanged if there are fewer.
func (p *Plan) forEachRecord(ctx context.Context, visit func(row) error) error {
	seen := 0
	err := p.forEachRow(ctx, func(r row) error {
		if r.Line < p.layout.start || p.layout.isRepeatedHeader(r) || p.layout.omittedRows.contains(r.index) {
			return nil
		}
		if seen == p.Rows {
			return errStopIteration
		}
		seen++
		p.layout.clearRepeatedQuantities(r)
		return visit(r)
	})
	if err == nil && seen < p.Rows {
		return errFileChanged
	}
	return err
}

var errFileChanged = usererr.Errorf("The file changed while it was being read. Import it again.")
