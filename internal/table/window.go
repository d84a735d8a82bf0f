package table

import (
	"cmp"
	"slices"
	"strings"

	"github.com/porthole-mcp/porthole/internal/usererr"
)

const (
	maxSortBytes   = 3 * MaxBytes // of the rows that one [Window] buffers
	maxRecordBytes = 2_000_000    // of the values in a [RecordBuffer]; far more than a tool's result can hold
	sortEntryBytes = 56           // the size of a sortEntry
)

// A Record is a row with its zero-based index in the result.
type Record struct {
	Row    int `json:"row"`
	Values Row `json:"values"`
}

// A Window selects a page of a result's rows, after filtering and sorting.
type Window struct {
	Offset, Limit int
	Sort          string // a column's name; NULLs come last, and ties keep their order
	Descending    bool
	Match         func(row int, values [][]byte) bool // nil for all
}

// A sortEntry is a candidate row of a sorted window.
type sortEntry struct {
	row     int
	value   []byte // of the sort column
	encoded []byte
}

// Read reads rows once, and returns the window's records and the count of matching rows. Sorting buffers
// only the rows up to the window's end, and returns a [usererr.Error] if they exceed maxSortBytes.
func (w Window) Read(columns []Column, rows Rows) (records []Record, total int, err error) {
	top := topN{n: w.Offset + w.Limit, descending: w.Descending, values: make([][]byte, len(columns))}
	if w.Sort != "" {
		top.columnIndex = FindColumn(columns, w.Sort)
		top.column = columns[top.columnIndex]
	}
	var page RecordBuffer
	for row := 0; rows.Next(); row++ {
		values := rows.Values()
		switch {
		case w.Match != nil && !w.Match(row, values):
			continue
		case w.Sort != "":
			top.addRow(row, values)
			if top.byteCount > maxSortBytes {
				return nil, 0, usererr.Errorf("That page is too far into a sorted result of this size. " +
					"Sort the other way, or use ORDER BY in the SQL.")
			}
		case total >= w.Offset && total < w.Offset+w.Limit:
			page.Add(row, values)
		}
		total++
	}
	top.trim()
	for _, e := range top.entries[min(w.Offset, len(top.entries)):] {
		decodeRow(e.encoded, top.values)
		page.Add(e.row, top.values)
	}
	return page.Records, total, nil
}

// A RecordBuffer collects records, and truncates the longest values to stay within maxRecordBytes.
type RecordBuffer struct {
	Records   []Record
	byteCount int
	halvings  int // of the maximum length of a value, which starts at MaxBytes
}

// Add appends a copy of a row.
func (b *RecordBuffer) Add(row int, values [][]byte) {
	b.Records = append(b.Records, Record{row, CopyRow(values)})
	b.truncateValues(b.Records[len(b.Records)-1].Values)
	for b.byteCount > maxRecordBytes {
		b.byteCount = 0
		b.halvings++
		for _, r := range b.Records {
			b.truncateValues(r.Values)
		}
	}
}

func (b *RecordBuffer) truncateValues(row Row) {
	maxLength := MaxBytes >> b.halvings
	for _, value := range row {
		if value == nil {
			continue
		}
		if len(*value) > maxLength {
			*value = strings.Clone(strings.ToValidUTF8((*value)[:maxLength], ""))
		}
		b.byteCount += len(*value)
	}
}

// topN keeps the first n rows by sort column, in a buffer of at most 2n.
type topN struct {
	n           int
	column      Column
	columnIndex int
	descending  bool
	entries     []sortEntry
	trimmed     bool // entries[n-1] is the last of the first n rows so far
	byteCount   int
	values      [][]byte
}

func (t *topN) addRow(row int, values [][]byte) {
	e := sortEntry{row: row, value: values[t.columnIndex]}
	if t.trimmed && t.compare(e, t.entries[t.n-1]) > 0 {
		return
	}
	if len(t.entries) == cap(t.entries) {
		t.byteCount += sortEntryBytes * len(t.entries)
		t.entries = slices.Grow(t.entries, len(t.entries)+1)
	}
	t.entries = t.entries[:len(t.entries)+1]
	slot := &t.entries[len(t.entries)-1] // reuses the buffer of a discarded row
	e.encoded = appendRow(slot.encoded[:0], values)
	t.byteCount += cap(e.encoded) - cap(slot.encoded)
	decodeRow(e.encoded, t.values)
	e.value = t.values[t.columnIndex]
	*slot = e
	if len(t.entries) >= 2*t.n {
		t.trim()
	}
}

func (t *topN) trim() {
	slices.SortFunc(t.entries, t.compare)
	t.entries = t.entries[:min(t.n, len(t.entries))]
	t.trimmed = true
}

func (t *topN) compare(a, b sortEntry) int {
	order := 0
	switch {
	case a.value == nil && b.value != nil:
		return 1
	case a.value != nil && b.value == nil:
		return -1
	case a.value != nil:
		order = t.column.Compare(a.value, b.value)
	}
	if t.descending {
		order = -order
	}
	return cmp.Or(order, a.row-b.row)
}
