package tabular

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/porthole-mcp/porthole/internal/usererr"
)

// newTextOpener returns a function that opens the file as UTF-8 text. start is the file's first bytes.
// Reads fail with [encoding.ErrInvalidUTF8] unless the file is Unicode or Options.Encoding is set.
func (p *Plan) newTextOpener(start []byte) (func() io.Reader, error) {
	from := encoding.Nop
	if name := p.options.Encoding; name != "" {
		named, err := htmlindex.Get(name)
		if err != nil {
			return nil, usererr.Errorf("%q is not the name of an encoding. Some that are: windows-1252, shift_jis, "+
				"utf-16le.", name)
		}
		if named != unicode.UTF8 { // its decoder would replace invalid bytes
			from = named
		}
	} else if bytes.IndexByte(start[:min(2, len(start))], 0) >= 0 {
		return nil, &Question{Text: "The file begins with a zero byte in its first letter, so it is not UTF-8. " +
			"Which encoding is it in?",
			Argument: "encoding", Choices: labelWithSample(start[:len(start)&^1], Choice{"utf-16le", "UTF-16"},
				Choice{"utf-16be", "UTF-16, big-endian"})}
	}
	return func() io.Reader {
		raw := bufio.NewReaderSize(io.NewSectionReader(p.file, 0, p.file.Size), 64<<10)
		return transform.NewReader(raw, transform.Chain(unicode.BOMOverride(from.NewDecoder()),
			encoding.UTF8Validator))
	}, nil
}

// askEncoding returns a question that shows the first invalid UTF-8 line in each encoding that spreadsheets
// use.
func (p *Plan) askEncoding() *Question {
	lines := bufio.NewReader(io.NewSectionReader(p.file, 0, p.file.Size))
	line, recent := 1, []byte{}
	for {
		r, size, err := lines.ReadRune()
		if err != nil || r == utf8.RuneError && size == 1 {
			_ = lines.UnreadRune()
			break
		}
		recent = utf8.AppendRune(recent[max(0, len(recent)-12):], r)
		if r == '\n' {
			line, recent = line+1, nil
		}
	}
	rest, _ := lines.Peek(24)
	rest, _, _ = bytes.Cut(rest, []byte("\n"))
	return &Question{
		Text: fmt.Sprintf("The file is not Unicode, at line %d. In which encoding does that line read right?",
			line),
		Argument: "encoding",
		Choices: labelWithSample(append(bytes.ToValidUTF8(recent, nil), rest...),
			Choice{"windows-1252", "Western"}, Choice{"macintosh", "Western, Mac"},
			Choice{"windows-1250", "Central European"},
			Choice{"windows-1251", "Cyrillic"}, Choice{"windows-1253", "Greek"}, Choice{"windows-1254", "Turkish"},
			Choice{"shift_jis", "Japanese"}, Choice{"gb18030", "Simplified Chinese"},
			Choice{"big5", "Traditional Chinese"}, Choice{"euc-kr", "Korean"}),
	}
}

// labelWithSample prefixes each encoding's label with sample, decoded in that encoding.
func labelWithSample(sample []byte, encodings ...Choice) []Choice {
	for i, choice := range encodings {
		from, _ := htmlindex.Get(choice.Value)
		text, _ := from.NewDecoder().Bytes(sample)
		encodings[i].Label = strings.Join(strings.Fields(strings.TrimRight(string(text), "\ufffd")), " ") + " (" +
			choice.Label + ")"
	}
	return encodings
}
