package credential

import (
	"bytes"
	"encoding/binary"
	"regexp"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// A Header is one HTTP header line.
type Header struct {
	Name  string `json:"name" nonempty:"true"`
	Value string `json:"value,omitzero"`
}

// A Message is an HTTP request or response.
type Message struct {
	URL       string // absolute: a request's, or a redirect's target
	Headers   []Header
	Body      []byte
	Truncated bool // Body is a prefix of what was sent
}

// Masked is a message without credentials. Only a [Masker] can make a nonzero one, so a function that takes
// a Masked cannot be given a message that was not masked.
type Masked struct{ message Message }

// Message returns the masked message. The caller must not modify its slices.
func (m Masked) Message() Message { return m.message }

// A part is a piece of a message with one encoding: the URL after its authority, a header's value or the body.
type part struct {
	text      []byte
	encoding  Encoding
	scan      scanner
	isURL     bool
	truncated bool
	origin    string // of a Location header's target, if it is absolute
	spans     []span
	write     func(text []byte) // replaces the piece in its message
}

var authority = regexp.MustCompile(`(?i)^https?://[^/?#]*`)

// splitMessage returns the parts of m. Their write functions modify m, but not the slices that it had.
func splitMessage(m *Message) []*part {
	m.Headers = slices.Clone(m.Headers)
	parts := []*part{newURLPart(&m.URL)}
	contentType := ""
	for i := range m.Headers {
		header := &m.Headers[i]
		switch strings.ToLower(header.Name) {
		case "location", "content-location", "referer":
			parts = append(parts, newURLPart(&header.Value))
			continue
		case "content-type":
			contentType = strings.ToLower(header.Value)
		}
		p := newTextPart(&header.Value)
		p.scan = func(text []byte, visit func(field)) {
			visit(field{name: []byte(header.Name), end: len(text), location: inHeader})
		}
		parts = append(parts, p)
	}
	return append(parts, newBodyPart(m, contentType))
}

func newTextPart(text *string) *part {
	return &part{text: []byte(*text), encoding: plain, scan: scanNothing, write: func(b []byte) { *text = string(b) }}
}

func newURLPart(rawURL *string) *part {
	prefix := authority.FindString(*rawURL)
	return &part{text: []byte((*rawURL)[len(prefix):]), encoding: percent, scan: scanURL, isURL: true, origin: prefix,
		write: func(text []byte) { *rawURL = prefix + string(text) }}
}

var formStart = regexp.MustCompile(`^[\w.%\[\]-]{1,40}=[^=\s]`)

// looksLikeForm ignores a name that has a placeholder, since masking must not change a body's encoding.
func looksLikeForm(body []byte) bool {
	start := formStart.Find(body)
	return start != nil && !placeholderPattern.Match(start) && !bytes.ContainsAny(bytes.TrimSpace(body), " \n")
}

// newBodyPart trusts the body's first bytes over contentType: curl labels JSON as a form by default.
func newBodyPart(m *Message, contentType string) *part {
	p := &part{text: m.Body, encoding: plain, scan: scanNothing, truncated: m.Truncated}
	p.write = func(text []byte) { m.Body = text }
	if order := detectUTF16(m.Body); order != nil {
		oddByte := m.Body[len(m.Body)&^1:]
		p.text = decodeUTF16(m.Body, order)
		p.write = func(text []byte) { m.Body = append(encodeUTF16(text, order), oddByte...) }
	}
	start := bytes.TrimLeft(p.text, "\uFEFF \t\r\n")
	switch {
	case len(start) == 0:
	case start[0] == '<':
		p.encoding, p.scan = xmlText, scanXML
	case start[0] == '{', start[0] == '[', strings.Contains(contentType, "event-stream"),
		strings.Contains(contentType, "json") && bytes.IndexByte(start, '"') >= 0:
		p.encoding, p.scan = jsonString, scanJSON
	case strings.HasPrefix(contentType, "multipart/"):
		p.scan = scanMultipart
	case strings.Contains(contentType, "urlencoded"), looksLikeForm(start):
		p.encoding, p.scan = percent, scanForm
	}
	return p
}

type byteOrder interface {
	binary.ByteOrder
	binary.AppendByteOrder
}

// detectUTF16 returns nil unless body starts with a byte order mark or with two ASCII characters in UTF-16.
func detectUTF16(body []byte) byteOrder {
	if len(body) < 4 {
		return nil
	}
	isASCII := func(unit uint16) bool { return '\t' <= unit && unit < utf8.RuneSelf }
	for _, order := range []byteOrder{binary.LittleEndian, binary.BigEndian} {
		if order.Uint16(body) == 0xFEFF || isASCII(order.Uint16(body)) && isASCII(order.Uint16(body[2:])) {
			return order
		}
	}
	return nil
}

// surrogateOffset moves a surrogate to a private-use plane, so that an unpaired one survives conversion.
const surrogateOffset = 0xF0000

func decodeUTF16(body []byte, order byteOrder) []byte {
	text := make([]byte, 0, len(body)/2)
	for ; len(body) >= 2; body = body[2:] {
		unit := rune(order.Uint16(body))
		if utf16.IsSurrogate(unit) {
			unit += surrogateOffset
		}
		text = utf8.AppendRune(text, unit)
	}
	return text
}

func encodeUTF16(text []byte, order byteOrder) []byte {
	body := make([]byte, 0, 2*len(text))
	for _, unit := range string(text) {
		body = order.AppendUint16(body, uint16(unit)) // drops surrogateOffset
	}
	return body
}
