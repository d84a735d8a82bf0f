package tabular

import (
	"bytes"
	"io"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/porthole-mcp/porthole/internal/tabular/grid"
	"github.com/porthole-mcp/porthole/internal/textutil"
	"github.com/porthole-mcp/porthole/internal/usererr"
)

// headSize is the number of bytes from which a file's format and separator are detected.
const headSize = 256 << 10

// unsupportedFormats maps the description of an unsupported format to its magic numbers.
var unsupportedFormats = map[string][]string{
	"an Excel 97–2003 workbook, or one with a password. Save it as xlsx without a password": {"\xd0\xcf\x11\xe0"},
	"compressed with gzip. Unpack it first":                                                 {"\x1f\x8b"},
	"a document or a picture. Export its data as CSV or xlsx": {"%PDF-", "\x89PNG",
		"\xff\xd8\xff"},
	"a Parquet or SQLite file. Export it as CSV": {"PAR1\x15",
		"SQLite format 3\x00"},
}

var (
	jsonPattern = regexp.MustCompile(`^\s*((//|#).*\n\s*|/\*(?s:.*?)\*/\s*)*` +
		`(\{\s*["'}]|\[\s*([{\[\]"]|\d+\s*,))`)
	markupPattern     = regexp.MustCompile(`(?i)^\s*<(\?xml|!doctype|html|table|meta)\b`)
	fencedJSONPattern = regexp.MustCompile("^\\s*```\\w*\\s*[\\[{]")
)

// chooseFormat detects the format and sets p.open. The caller must call release, even after an error.
func (p *Plan) chooseFormat() (release func() error, err error) {
	release = func() error { return nil }
	start, err := io.ReadAll(io.NewSectionReader(p.file, 0, min(p.file.Size, 64)))
	if err != nil {
		return release, err
	}
	if bytes.HasPrefix(start, []byte("PK\x03\x04")) {
		return p.chooseWorkbook()
	}
	for solution, marks := range unsupportedFormats {
		if slices.ContainsFunc(marks, func(mark string) bool { return bytes.HasPrefix(start, []byte(mark)) }) {
			return release, usererr.Errorf("This file is %s.", solution)
		}
	}
	text, err := p.newTextOpener(start)
	if err != nil {
		return release, err
	}
	head, err := io.ReadAll(io.LimitReader(text(), headSize))
	switch {
	case err != nil:
	case markupPattern.Match(head):
		err = usererr.Errorf("This file is a web page or XML. Open it in a spreadsheet, and save it as xlsx or CSV.")
	case fencedJSONPattern.Match(head):
		err = usererr.Errorf("The JSON is inside a Markdown code fence. Take out the lines with ```.")
	case jsonPattern.Match(head):
		p.Format = "JSON"
		p.open = func() (grid.Reader, error) { return grid.NewJSON(text()), nil }
	default:
		err = p.chooseSeparator(string(head), text)
	}
	return release, err
}

func (p *Plan) chooseWorkbook() (release func() error, err error) {
	p.Format = "xlsx"
	limit := int64(grid.MaxUncompressedBytes)
	if p.file.Unlimited {
		limit = math.MaxInt64
	}
	book, err := grid.OpenWorkbookWithLimit(p.file, p.file.Size, limit)
	if err != nil {
		return func() error { return nil }, err
	}
	p.open = func() (grid.Reader, error) { return book.Read(p.Sheet) }
	p.Sheets = nil
	var visible []string
	for _, sheet := range book.Sheets() {
		p.Sheets = append(p.Sheets, sheet.Name)
		if !sheet.Hidden {
			visible = append(visible, sheet.Name)
		}
	}
	switch index := slices.IndexFunc(p.Sheets, func(name string) bool {
		return strings.EqualFold(name, p.options.Sheet)
	}); {
	case index >= 0:
		p.Sheet = p.Sheets[index]
	case len(p.Sheets) == 0:
		err = usererr.Errorf("The workbook is empty.")
	case p.options.Sheet != "":
		err = usererr.Errorf("The workbook has no sheet %q that holds data. It has %q.", p.options.Sheet, p.Sheets)
	case len(visible) == 1:
		p.Sheet = visible[0]
	default:
		q := &Question{Text: "The workbook has " + textutil.Pluralize(len(p.Sheets), "sheet") +
			". Which one is the table?", Argument: "sheet"}
		for _, name := range p.Sheets {
			q.Choices = append(q.Choices, Choice{name, name})
		}
		err = q
	}
	return book.Close, err
}

// ReadAt implements [io.ReaderAt], and calls Progress.
func (f File) ReadAt(b []byte, offset int64) (int, error) {
	n, err := f.ReaderAt.ReadAt(b, offset)
	if f.Progress != nil {
		f.Progress(offset + int64(n))
	}
	return n, err
}
