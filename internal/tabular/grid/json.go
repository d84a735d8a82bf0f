package grid

import (
	"bytes"
	"errors"
	"io"
	"strings"

	"encoding/json/jsontext"

	"github.com/porthole-mcp/porthole/internal/usererr"
)

// JSON is a [Reader] of an array of objects, JSON Lines, or the only list in an API response. Cells are
// ordered by the first appearance of their keys in the file.
type JSON struct {
	in  *jsonInput
	dec *jsontext.Decoder

	seek    func() error // advances to the next row; depends on the file's shape
	lines   bool
	inList  bool
	wrapper wrapper

	keys     []string
	keyBytes int
	columns  map[string]int
	lastRow  []int // by column, the last row that had its key
	rows     int
	cells    []Cell
	scratch  []byte
}

// NewJSON returns a reader of r, which is UTF-8 without a BOM.
func NewJSON(r io.Reader) *JSON {
	j := &JSON{columns: map[string]int{}}
	j.restart(r)
	j.seek = j.findShape
	return j
}

// Keys returns the key of each cell index. It is complete once Next has returned io.EOF.
func (j *JSON) Keys() []string { return j.keys }

// IsLines reports, after the first Next, whether the file is JSON Lines.
func (j *JSON) IsLines() bool { return j.lines }

// Close does nothing: the caller owns the file.
func (j *JSON) Close() error { return nil }

// Next implements [Reader].
func (j *JSON) Next() (Row, error) {
	if err := j.seek(); err != nil {
		return Row{}, j.in.translateError(err)
	}
	row, err := j.readObject()
	return row, j.in.translateError(err)
}

func (j *JSON) restart(r io.Reader) {
	j.in = &jsonInput{r: r, line: 1}
	// readKey detects a row's duplicate keys more cheaply. In a nested value, jsonb keeps the last one.
	j.dec = jsontext.NewDecoder(j.in, jsontext.AllowDuplicateNames(true))
}

// readToken reads a token and updates the line number.
func (j *JSON) readToken() (jsontext.Token, error) {
	token, err := j.dec.ReadToken()
	if err == nil {
		j.in.advance(j.dec.InputOffset())
	}
	return token, err
}

func (j *JSON) findShape() error {
	switch {
	case j.dec.PeekKind() == '[':
		j.seek = j.seekInArrays
	case j.dec.PeekKind() == '{' && j.isWrapper():
		j.seek = j.seekInWrapper
	default:
		j.lines = true
		j.seek = func() error { return nil }
	}
	return j.seek()
}

// seekInArrays advances to the next element. It accepts concatenated arrays, as paginating tools write
// them.
func (j *JSON) seekInArrays() error {
	for !j.inList || j.dec.PeekKind() == ']' {
		token, err := j.readToken()
		if err != nil {
			return err
		}
		if !j.inList && token.Kind() != '[' {
			return usererr.Errorf("Line %d has %s after the end of the JSON array. Move it into the array, "+
				"or remove it.", j.in.line, describeKind(token.Kind()))
		}
		j.inList = !j.inList
	}
	return nil
}

func (j *JSON) readObject() (Row, error) {
	token, err := j.readToken()
	if err != nil {
		return Row{}, err
	}
	if token.Kind() != '{' {
		return Row{}, usererr.Errorf(`Line %d has %s where a row should be. Each row must be a JSON object, `+
			`such as {"name": "tea", "price": 1.50}.`, j.in.line, describeKind(token.Kind()))
	}
	j.rows++
	clear(j.cells)
	for j.dec.PeekKind() != '}' {
		column, err := j.readKey()
		if err != nil {
			return Row{}, err
		}
		j.cells[column], err = j.readValue()
		if err != nil {
			return Row{}, err
		}
	}
	row := Row{Line: j.in.line, Cells: j.cells}
	_, err = j.readToken()
	return row, err
}

// readKey reads an object key and returns its cell index. A duplicate key is an error.
func (j *JSON) readKey() (int, error) {
	raw, err := j.dec.ReadValue()
	if err != nil {
		return 0, err
	}
	key := j.unquote(raw)
	column, known := j.columns[string(key)]
	if !known {
		column = len(j.keys)
		if column == MaxColumns {
			return 0, usererr.Errorf("By line %d the objects have more than %d different keys, "+
				"which is the most columns in a table.", j.in.line, MaxColumns)
		}
		j.keys = append(j.keys, string(key))
		j.columns[j.keys[column]] = column
		j.cells = append(j.cells, Cell{})
		j.lastRow = append(j.lastRow, 0)
		j.keyBytes += len(key)
		if j.keyBytes > MaxRowBytes {
			return 0, errLongValue
		}
	}
	if j.lastRow[column] == j.rows {
		j.in.advance(j.dec.InputOffset())
		return 0, usererr.Errorf("Line %d repeats the key %.60q in one object. Remove or rename one of them.",
			j.in.line, key)
	}
	j.lastRow[column] = j.rows
	return column, nil
}

func (j *JSON) readValue() (Cell, error) {
	raw, err := j.dec.ReadValue()
	if err != nil {
		return Cell{}, err
	}
	switch raw.Kind() {
	case 'n':
		return Cell{}, nil
	case '"':
		return Cell{Text: string(j.unquote(raw))}, nil
	case '{', '[':
		raw = raw.Clone()
		err = raw.Compact()
		return Cell{Text: string(raw), Nested: true}, err
	}
	return Cell{Text: string(raw), Number: raw.Kind() == '0'}, nil
}

// unquote returns a string's text, which is valid until the next read.
func (j *JSON) unquote(raw jsontext.Value) []byte {
	if bytes.IndexByte(raw, '\\') < 0 {
		return raw[1 : len(raw)-1]
	}
	j.scratch, _ = jsontext.AppendUnquote(j.scratch[:0], raw) // the decoder has checked it
	return j.scratch
}

func describeKind(kind jsontext.Kind) string {
	switch kind {
	case '{':
		return "an object"
	case '[':
		return "an array"
	case '"':
		return "a string"
	case '0':
		return "a number"
	case 'n':
		return "null"
	default:
		return "true or false"
	}
}

var errLongValue = errors.New("JSON value too long")

// jsonInput buffers what the decoder has read since the last advance, to convert offsets to lines and to
// enforce MaxRowBytes.
type jsonInput struct {
	r      io.Reader
	buffer bytes.Buffer
	offset int64 // of the buffer's first byte
	line   int   // of the buffer's first byte
}

func (in *jsonInput) Read(p []byte) (int, error) {
	if in.buffer.Len() > MaxRowBytes {
		return 0, errLongValue
	}
	n, err := in.r.Read(p[:min(len(p), 64<<10)])
	in.buffer.Write(p[:n])
	return n, err
}

func (in *jsonInput) advance(offset int64) {
	passed := in.buffer.Next(int(max(offset-in.offset, 0)))
	in.line += bytes.Count(passed, []byte{'\n'})
	in.offset += int64(len(passed))
}

// translateError converts a syntax or size error to a *usererr.Error, and returns other errors unchanged.
func (in *jsonInput) translateError(err error) error {
	if err == nil {
		return nil
	}
	if errors.Is(err, errLongValue) {
		return usererr.Errorf("The JSON at line %d has a row of more than %d MiB, which is the limit.",
			in.line, MaxRowBytes>>20)
	}
	syntax, ok := errors.AsType[*jsontext.SyntacticError](err)
	if !ok {
		return err
	}
	in.advance(syntax.ByteOffset)
	rest := in.buffer.Bytes()
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		return usererr.Errorf("The JSON breaks off at line %d, before its closing quote or bracket. "+
			"The file may be cut short.", in.line)
	case strings.Contains(syntax.Err.Error(), "max depth"): // jsontext does not export this error
		return usererr.Errorf("The JSON at line %d is nested more than 10,000 levels deep, which is the limit.",
			in.line)
	case bytes.HasPrefix(rest, []byte(",")):
		return usererr.Errorf("Line %d has a comma too many. JSON allows none after the last item, "+
			"nor between the lines of JSON Lines.", in.line)
	case bytes.HasPrefix(rest, []byte("/")), bytes.HasPrefix(rest, []byte("#")):
		return usererr.Errorf("Line %d has a comment, which JSON does not allow. Remove it.", in.line)
	case bytes.HasPrefix(rest, []byte("NaN")), bytes.HasPrefix(rest, []byte("Infinity")):
		return usererr.Errorf("Line %d has NaN or Infinity, which JSON does not allow. Write null in its place.",
			in.line)
	}
	return usererr.Errorf("Line %d is not valid JSON: %v.", in.line, syntax.Err)
}
