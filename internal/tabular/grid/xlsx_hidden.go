package grid

import "strconv"

// minVisibleSize is the least column width (in characters) or row height (in
// points) that is treated as visible.
const minVisibleSize = 0.5

// hiddenColumns tracks the columns that a sheet does not display. Indexes start at 1.
type hiddenColumns struct {
	isHidden []bool // nil until the sheet hides a column
	hasValue []bool // set only for hidden columns
}

// isHiddenElement reports whether the open row or col element is hidden. A filter
// and a collapsed group set the same attribute as the Hide command.
func isHiddenElement(p *part, sizeAttribute string) bool {
	return p.isAttrTrue("hidden") || isZeroSize(p.attr(sizeAttribute))
}

func isZeroSize(attribute string) bool {
	if attribute == "" {
		return false
	}
	size, err := strconv.ParseFloat(attribute, 64)
	return err == nil && size < minVisibleSize
}

// readElement applies the open element if it is sheetFormatPr or col.
func (h *hiddenColumns) readElement(p *part) {
	switch p.name {
	case "sheetFormatPr":
		h.setRange(1, MaxColumns, isZeroSize(p.attr("defaultColWidth")))
	case "col":
		first, _ := strconv.Atoi(p.attr("min"))
		last, _ := strconv.Atoi(p.attr("max"))
		h.setRange(first, max(first, last), isHiddenElement(p, "width"))
	}
}

func (h *hiddenColumns) setRange(first, last int, hidden bool) {
	if h.isHidden == nil {
		if !hidden {
			return
		}
		h.isHidden, h.hasValue = make([]bool, MaxColumns+1), make([]bool, MaxColumns+1)
	}
	for column := max(first, 1); column <= min(last, MaxColumns); column++ {
		h.isHidden[column] = hidden
	}
}

// filterCells returns cells, and the value of [Row.HiddenColumns]. If omit is set,
// it removes the hidden columns in place, so that the visible ones are adjacent.
func (h *hiddenColumns) filterCells(cells []Cell, omit bool) (kept []Cell, letters *[]string) {
	if h.isHidden == nil {
		return cells, nil
	}
	kept = cells[:0]
	for i, cell := range cells {
		column := i + 1
		if h.isHidden[column] && cell.Text != "" && !h.hasValue[column] {
			h.hasValue[column] = true
			if letters == nil {
				letters = new([]string)
			}
			*letters = append(*letters, formatColumn(column))
		}
		if !omit || !h.isHidden[column] {
			kept = append(kept, cell)
		}
	}
	return kept, letters
}
