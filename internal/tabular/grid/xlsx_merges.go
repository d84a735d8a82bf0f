package grid

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/porthole-mcp/porthole/internal/usererr"
)

const maxMerges = 1 << 20

// merges repeats a vertically merged cell in each of its rows, and marks the copies as [Cell.Repeated]. It
// does not repeat across columns: a title would look like a header, and an amount would count twice.
type merges struct {
	pending []merge // not yet reached, sorted by top
	open    map[int]openMerge
}

type merge struct{ column, top, bottom int }

type openMerge struct {
	cell   Cell
	bottom int
}

// readMerges returns a sheet's vertical merges. It makes a separate pass, as they are listed after the
// rows.
func readMerges(a *archive, name string) (found []merge, _ error) {
	file, err := a.openFile(name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	r := bufio.NewReaderSize(file, 64<<10)
	// A byte search is many times faster than parsing the rows.
	if err := skipPast(r, []byte("mergeCells")); errors.Is(err, io.EOF) {
		return nil, nil
	} else if err != nil {
		return nil, translateZipError(err)
	}
	p := newPart(r, file)
	for p.nextDescendant(0) {
		if p.name != "mergeCell" {
			continue
		}
		first, last, _ := strings.Cut(p.attr("ref"), ":")
		column, top := parseReference(first)
		if _, bottom := parseReference(last); bottom > top && column > 0 {
			found = append(found, merge{column, top, bottom})
		}
		if len(found) > maxMerges {
			return nil, usererr.Errorf("The sheet has more than %d merged cells. Unmerge them, or save it as CSV.",
				maxMerges)
		}
	}
	slices.SortFunc(found, func(a, b merge) int { return cmp.Compare(a.top, b.top) })
	return found, p.err
}

func skipPast(r *bufio.Reader, word []byte) error {
	for {
		window, err := r.Peek(r.Size())
		if i := bytes.Index(window, word); i >= 0 {
			_, err = r.Discard(i + len(word))
			return err
		}
		if err != nil {
			return err
		}
		_, _ = r.Discard(len(window) - len(word)) // it is buffered
	}
}

// fillDown copies the open merges into the row that s has just read.
func (m *merges) fillDown(s *SheetReader) error {
	for column, open := range m.open {
		if open.bottom < s.line {
			delete(m.open, column)
		} else if s.at(column).Text == "" {
			if err := s.setCell(column, open.cell); err != nil {
				return err
			}
			open.cell.Repeated = open.cell.Repeated || !s.isRowOmitted()
			m.open[column] = open
		}
	}
	for ; len(m.pending) > 0 && m.pending[0].top <= s.line; m.pending = m.pending[1:] {
		next := m.pending[0]
		if cell := s.at(next.column); next.top == s.line && cell.Text != "" {
			cell.Repeated = !s.isRowOmitted() // otherwise the first visible row has the original
			m.open[next.column] = openMerge{cell, next.bottom}
		}
	}
	return nil
}
