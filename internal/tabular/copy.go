package tabular

import (
	"context"
	"errors"
	"io"

	"github.com/porthole-mcp/porthole/internal/tabular/cell"
)

// Copy reads the file again and writes its rows to w in the text format of Postgres's COPY. It returns the
// first [Question] as an error if the plan has any, and a *usererr.Error if the file has changed.
func (p *Plan) Copy(ctx context.Context, w io.Writer) (err error) {
	if len(p.Questions) > 0 {
		return &p.Questions[0]
	}
	reopened := *p
	release, err := reopened.chooseFormat()
	defer func() { err = errors.Join(err, release()) }()
	if err != nil {
		return err
	}
	const batch = 60 << 10
	var out []byte
	err = reopened.forEachRecord(ctx, func(r row) (err error) {
		out, err = p.appendRow(out, r)
		if err == nil && len(out) >= batch {
			_, err = w.Write(out)
			out = out[:0]
		}
		return err
	})
	if err == nil {
		_, err = w.Write(out)
	}
	return err
}

func (p *Plan) appendRow(out []byte, r row) ([]byte, error) {
	for i := range p.Columns {
		c := &p.Columns[i]
		start, ok := len(out), true
		switch value := r.at(c.index); {
		case c.reader.IsNull(value):
			out = append(out, `\N`...)
		case c.Type == cell.Text:
			out = appendEscaped(out, value.Text)
		case c.reader.IsVerbatim(value.Text):
			out = append(out, value.Text...)
		case c.Type == cell.JSON:
			out, ok = c.reader.Append(out, value)
			out = appendEscaped(out[:start], string(out[start:]))
		default:
			out, ok = c.reader.Append(out, value)
		}
		if !ok {
			if !c.reader.NullInvalid {
				return nil, errFileChanged
			}
			out = append(out[:start], `\N`...)
		}
		out = append(out, '\t')
	}
	out[len(out)-1] = '\n'
	return out, nil
}

// escapes maps a byte to the letter of its COPY escape sequence, or to 0.
var escapes = [256]byte{'\\': '\\', '\t': 't', '\n': 'n', '\r': 'r'}

func appendEscaped(out []byte, s string) []byte {
	from := 0
	for i := range len(s) {
		if letter := escapes[s[i]]; letter != 0 {
			out = append(out, s[from:i]...)
			out = append(out, '\\', letter)
			from = i + 1
		}
	}
	return append(out, s[from:]...)
}
