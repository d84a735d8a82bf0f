package grid

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/porthole-mcp/porthole/internal/textutil"
	"github.com/porthole-mcp/porthole/internal/usererr"
)

// NoSeparator is the separator of a file with one column.
const NoSeparator = '\n'

// Delimited is a [Reader] of CSV and similar text. Unlike encoding/csv, it accepts any line end, spaces
// around a quoted value and a quote inside an unquoted one, but still rejects an unclosed quote.
type Delimited struct {
	// Backslashes enables the escapes \" and \\ in quoted values, as Spark, MySQL and R write them. Set it
	// before the first call of Next.
	Backslashes bool

	r         io.Reader
	separator byte
	stops     [256]bool // the bytes that end an unquoted value

	block []byte
	text  string // the unparsed input; cells are substrings of it
	atEOF bool   // r is exhausted
	line  int
	cells []Cell
}

// NewDelimited returns a reader of r, which is UTF-8.
func NewDelimited(r io.Reader, separator byte) *Delimited {
	d := &Delimited{r: r, separator: separator, line: 1}
	d.stops[separator], d.stops['\n'], d.stops['\r'] = true, true, true
	return d
}

// CodeQuote is the usererr code of an incorrectly terminated quoted value.
const CodeQuote = "quote"

// errIncompleteRow means that the row continues past the buffered text.
var errIncompleteRow = errors.New("incomplete row")

// Next returns the next row, which has as many cells as its line has fields.
func (d *Delimited) Next() (Row, error) {
	for {
		if d.text == "" && d.atEOF {
			return Row{}, io.EOF
		}
		row, err := d.parseRow()
		if err != errIncompleteRow { //nolint:errorlint // it is never wrapped
			return row, err
		}
		if len(d.text) > MaxRowBytes {
			return Row{}, newQuoteError("The row at line %d is longer than %d MiB. A quote in it may not be closed.",
				d.line, MaxRowBytes>>20)
		}
		if err := d.fill(); err != nil {
			return Row{}, err
		}
	}
}

// fill at least doubles the buffered text, so that a long row is parsed only a few times.
func (d *Delimited) fill() error {
	size := min(max(64<<10, 2*len(d.text)), MaxRowBytes+2)
	if size > cap(d.block) {
		d.block = make([]byte, size)
	}
	kept := copy(d.block[:size], d.text)
	n, err := io.ReadFull(d.r, d.block[kept:size])
	d.text = string(d.block[:kept+n])
	d.atEOF = errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
	if d.atEOF {
		return nil
	}
	return err
}

func (d *Delimited) parseRow() (Row, error) {
	s, line := d.text, d.line
	d.cells = d.cells[:0]
	for {
		value, rest, err := d.parseValue(s, line)
		if err != nil {
			return Row{}, err
		}
		if len(s)-len(rest) != len(value) { // it was quoted
			line += strings.Count(value, "\n") + strings.Count(value, "\r") - strings.Count(value, "\r\n")
		}
		// A spreadsheet may pad a row with thousands of empty fields.
		if len(d.cells) < MaxColumns {
			d.cells = append(d.cells, Cell{Text: value})
		} else if strings.TrimSpace(value) != "" {
			return Row{}, usererr.Errorf("Line %d has more than %s.", d.line, textutil.Pluralize(MaxColumns, "column"))
		}
		if len(rest) < len("\r\n") && !d.atEOF {
			return Row{}, errIncompleteRow
		}
		if rest != "" && rest[0] != '\n' && rest[0] != '\r' {
			s = rest[1:]
			continue
		}
		row := Row{Line: d.line, Cells: d.cells}
		d.text, d.line = strings.TrimPrefix(strings.TrimPrefix(rest, "\r"), "\n"), line+1
		return row, nil
	}
}

// parseValue parses the first value of s. rest is empty or begins with a byte in d.stops.
func (d *Delimited) parseValue(s string, line int) (parseValue, rest string, err error) {
	start := len(s) - len(d.trimPadding(s))
	if strings.HasPrefix(s[start:], `="`) { // ="007" is how exports keep a spreadsheet from dropping zeros
		if value, rest, _ := d.parseQuoted(s[start+2:]); rest == "" && d.atEOF && value != "" ||
			rest != "" && d.stops[rest[0]] {
			return value, rest, nil
		}
	}
	if start < len(s) && s[start] == '"' {
		value, rest, closed := d.parseQuoted(s[start+1:])
		switch {
		case rest == "" && !d.atEOF:
			return "", "", errIncompleteRow
		case closed && (rest == "" || d.stops[rest[0]]):
			return value, rest, nil
		case d.separator == '\t' || d.separator == NoSeparator: // such files often have no quoting at all
		case closed && !d.atEOF && !strings.ContainsAny(rest, "\r\n"):
			return "", "", errIncompleteRow
		case closed && startsWithQuotation(s[start:d.findStop(s, start)]):
		case closed:
			return "", "", newQuoteError(`A quoted value at line %d goes on after its closing quote, at %q. `+
				`Close each quote, and write one inside a value as "".`,
				line, textutil.Truncate(rest, 20))
		default:
			return "", "", newQuoteError("A quote that opens at line %d is never closed.", line)
		}
	}
	end := d.findStop(s, start)
	return s[:end], s[end:], nil
}

// findStop returns the index at which the unquoted value at s[start:] ends.
func (d *Delimited) findStop(s string, start int) int {
	end := start
	for end < len(s) && !d.stops[s[end]] {
		end++
	}
	return end
}

// leadingQuotation matches `"A" shares`. It does not match `"say "hi""` or `"5\" disk"`, whose second quote is inside
// a quoted value, nor `"a";"b"`, which has another separator.
var leadingQuotation = regexp.MustCompile(`^"[^"]*[^"\\ ]"(, |[^",;|\t])`)

// startsWithQuotation reports whether field is an unquoted value whose text begins with a quotation.
func startsWithQuotation(field string) bool {
	return strings.Count(field, `"`)%2 == 0 && leadingQuotation.MatchString(field)
}

// SplitLine parses text as one row in d's dialect. It returns nil if text is not exactly one valid row.
func (d *Delimited) SplitLine(text string) []Cell {
	line := Delimited{Backslashes: d.Backslashes, separator: d.separator, stops: d.stops, text: text, atEOF: true}
	row, err := line.parseRow()
	if err != nil || line.text != "" {
		return nil
	}
	return row.Cells
}

func newQuoteError(format string, args ...any) error {
	return &usererr.Error{Code: CodeQuote, Message: fmt.Sprintf(format, args...)}
}

var unescaper = strings.NewReplacer(`""`, `"`, `\"`, `"`, `\\`, `\`)

// parseQuoted parses s up to the closing quote, and skips the padding after it.
func (d *Delimited) parseQuoted(s string) (value, rest string, closed bool) {
	for end := 0; ; end++ {
		i := strings.IndexByte(s[end:], '"')
		if i < 0 {
			return "", "", false
		}
		end += i
		value, rest = s[:end], s[end+1:]
		switch {
		case d.Backslashes && (end-len(strings.TrimRight(value, `\`)))%2 == 1:
		case strings.HasPrefix(rest, `"`):
			end++
		case d.Backslashes:
			return unescaper.Replace(value), d.trimPadding(rest), true
		default:
			return strings.ReplaceAll(value, `""`, `"`), d.trimPadding(rest), true
		}
	}
}

// isPadding reports whether c is ignored around a quoted value. Exports add a tab to protect a value as text.
func (d *Delimited) isPadding(c byte) bool {
	return c == ' ' || c == '\t' && d.separator != '\t'
}

func (d *Delimited) trimPadding(s string) string {
	for s != "" && d.isPadding(s[0]) {
		s = s[1:]
	}
	return s
}

// Close does nothing.
func (d *Delimited) Close() error { return nil }
