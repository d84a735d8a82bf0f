package grid

import (
	"encoding/xml"
	"errors"
	"io"
	"slices"
	"strings"
	"unicode/utf8"
)

var errInvalidXML = newCorruptError("its XML is not valid")

// A token is a kind of XML token.
type token int

const (
	noToken token = iota // EOF or an error
	startTag
	endTag
	charData
	ignored // a comment, declaration or instruction
)

type attribute struct{ name, value string }

// A scanner splits XML into the raw tokens of encoding/xml, with local names. It slices plain tags and text,
// which are nearly all of a sheet, from a buffer. It delegates all other input, and errors, to encoding/xml.
//
// It exists for speed: on a 27 MB sheet it takes about a tenth of the CPU time of [xml.Decoder.RawToken].
// See BenchmarkScanner.
type scanner struct {
	r           io.Reader
	window      string // the buffered input that is not yet scanned
	block       []byte
	atEOF       bool
	selfClosing bool // the last token was a self-closing tag

	name  string      // of the last start tag
	attrs []attribute // of the last start tag, until the next token
	text  string      // of the last charData
}

// next returns the next token, or io.EOF.
func (s *scanner) next() (token, error) {
	if s.selfClosing {
		s.selfClosing = false
		return endTag, nil
	}
	for {
		if t := s.scanPlain(); t != noToken {
			return t, nil
		}
		if t, err := s.scanWithDecoder(); t != noToken || err != nil {
			return t, err
		}
		if err := s.fill(); err != nil {
			return noToken, err
		}
	}
}

// fill at least doubles the window, so that a long token is scanned few times.
func (s *scanner) fill() error {
	const blockSize = 32 << 10
	if len(s.window) > maxTokenBytes {
		return errReadLimit
	}
	size := max(blockSize, len(s.window))
	s.block = slices.Grow(s.block[:0], size)[:size]
	var n int
	var err error
	for n < size && err == nil { // io.ReadFull would make a truncated part look like EOF
		var more int
		more, err = s.r.Read(s.block[n:])
		n += more
	}
	s.window += string(s.block[:n])
	s.atEOF = errors.Is(err, io.EOF)
	if s.atEOF {
		return nil
	}
	return err
}

// scanPlain consumes the next token if it is complete and needs no decoding. Otherwise it returns noToken.
func (s *scanner) scanPlain() token {
	rest, isTag := strings.CutPrefix(s.window, "<")
	if !isTag {
		text, rest, ok := cutPlain(rest, '<')
		if !ok {
			return noToken
		}
		s.text, s.window = text, rest
		return charData
	}
	rest, isEnd := strings.CutPrefix(rest, "/")
	_, name, rest := cutName(rest)
	if name == "" {
		return noToken
	}
	if isEnd {
		if !strings.HasPrefix(rest, ">") {
			return noToken
		}
		s.window = rest[1:]
		return endTag
	}
	for s.attrs = s.attrs[:0]; strings.HasPrefix(rest, " "); {
		rest = rest[1:]
		if strings.HasPrefix(rest, "/") {
			break
		}
		prefix, key, after := cutName(rest)
		after, quoted := strings.CutPrefix(after, `="`)
		value, after, ok := cutPlain(after, '"')
		if key == "" || !quoted || !ok {
			return noToken
		}
		s.addAttribute(prefix, key, value)
		rest = after[1:]
	}
	rest, empty := strings.CutPrefix(rest, "/")
	if !strings.HasPrefix(rest, ">") {
		return noToken
	}
	s.name, s.selfClosing, s.window = name, empty, rest[1:]
	return startTag
}

func (s *scanner) addAttribute(prefix, name, value string) {
	if prefix != "xmlns" {
		s.attrs = append(s.attrs, attribute{name, value})
	}
}

// cutName splits s after a name of ASCII letters and digits, with an optional prefix.
func cutName(s string) (prefix, local, rest string) {
	n := wordLength(s)
	if n == 0 || n == len(s) || s[n] != ':' {
		return "", s[:n], s[n:]
	}
	prefix, s = s[:n], s[n+1:]
	n = wordLength(s)
	return prefix, s[:n], s[n:]
}

func wordLength(s string) (n int) {
	for n < len(s) && (s[n]|0x20-'a' < 26 || n > 0 && s[n]-'0' < 10) {
		n++
	}
	return n
}

// cutPlain splits s before end, if the text up to there is valid and needs no decoding.
func cutPlain(s string, end byte) (text, rest string, ok bool) {
	var bits byte
	for i := range len(s) {
		switch c := s[i]; {
		case c == end:
			text = s[:i] // XML forbids U+FFFE and U+FFFF
			return text, s[i:], bits < utf8.RuneSelf || utf8.ValidString(text) && !strings.Contains(text, "\xef\xbf")
		case c == '&', c == '<', c == '>', c < ' ' && c != '\n' && c != '\t':
			return "", "", false
		default:
			bits |= c
		}
	}
	return "", "", false
}

// scanWithDecoder consumes any token with encoding/xml. It returns noToken if the token may continue past
// the window.
func (s *scanner) scanWithDecoder() (token, error) {
	r := strings.NewReader(s.window)
	decoder := xml.NewDecoder(r)
	raw, err := decoder.RawToken()
	switch {
	case r.Len() == 0 && !s.atEOF:
		return noToken, nil
	case s.window == "":
		return noToken, io.EOF
	case err != nil:
		return noToken, errInvalidXML
	}
	source := s.window[:decoder.InputOffset()]
	s.window = s.window[len(source):]
	switch t := raw.(type) {
	case xml.StartElement:
		s.name, s.attrs, s.selfClosing = t.Name.Local, s.attrs[:0], strings.HasSuffix(source, "/>")
		for _, a := range t.Attr {
			s.addAttribute(a.Name.Space, a.Name.Local, a.Value)
		}
		return startTag, nil
	case xml.EndElement:
		return endTag, nil
	case xml.CharData:
		s.text = string(t)
		return charData, nil
	}
	return ignored, nil
}
