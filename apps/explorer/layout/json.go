package layout

import (
	"bytes"
	"errors"
	"io"
	"iter"

	"encoding/json/jsontext"
	"encoding/json/v2"
)

var lenientOptions = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

// IsJSON reports whether text is one or more JSON values. If isTruncated is true, it
// may end inside one.
func IsJSON(text []byte, isTruncated bool) bool {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(text), lenientOptions)
	for end := int64(0); ; end = decoder.InputOffset() {
		// 007 and 2024-01 are text, not several numbers.
		if next := peekByte(text[end:]); end > 0 && next > ' ' && next != '{' {
			return false
		}
		if _, err := decoder.ReadValue(); err != nil {
			return errors.Is(err, io.EOF) && end > 0 || isTruncated && errors.Is(err, io.ErrUnexpectedEOF)
		}
	}
}

// A line is a line of indented JSON or of text. Tokens stay as they were
// written, except for the escapes that [decodeEscapes] replaces.
type line struct {
	depth         int
	key, value    []byte
	valueOffset   int // in the JSON text
	comma         bool
	opens, closes bool
}

// iterateJSONLines lays out text that has passed [IsJSON].
func iterateJSONLines(text []byte) iter.Seq[*line] {
	return func(yield func(*line) bool) {
		var l line
		for at, depth := skipSpace(text, 0), 0; at < len(text); {
			l = line{valueOffset: at}
			l.value, at = readToken(text, at)
			if at < len(text) && text[at] == ':' {
				l.key = l.value
				l.valueOffset = skipSpace(text, at+1)
				l.value, at = readToken(text, l.valueOffset)
			}
			l.depth = depth
			switch peekByte(l.value) {
			case '{', '[':
				if next := peekByte(text[at:]); next == '}' || next == ']' {
					l.value, at = empty[next], skipSpace(text, at+1)
				} else {
					l.opens = true
					depth++
				}
			case '}', ']':
				depth--
				l.depth, l.closes = depth, true
			}
			l.comma = peekByte(text[at:]) == ','
			if l.comma {
				at = skipSpace(text, at+1)
			}
			if !yield(&l) {
				return
			}
		}
	}
}

var (
	empty       = map[byte][]byte{'}': []byte("{}"), ']': []byte("[]")}
	elided      = map[byte][]byte{'{': []byte("{…}"), '[': []byte("[…]")}
	isDelimiter = [256]bool{' ': true, '\t': true, '\r': true, '\n': true, ',': true, '}': true, ']': true, '{': true}
)

// readToken returns the token that starts at start, and the offset of the next.
func readToken(text []byte, start int) (_ []byte, next int) {
	end, hasEscapes := start+1, false
	switch peekByte(text[start:]) {
	case '{', '[', '}', ']':
	case '"':
		for ; end < len(text) && text[end] != '"'; end++ {
			if text[end] == '\\' {
				hasEscapes = true
				end++
			}
		}
		end++
	default:
		for end < len(text) && !isDelimiter[text[end]] {
			end++
		}
	}
	end = min(end, len(text))
	if hasEscapes {
		return decodeEscapes(text[start:end]), skipSpace(text, end)
	}
	return text[start:end], skipSpace(text, end)
}

func skipSpace(text []byte, at int) int {
	for at < len(text) && text[at] <= ' ' {
		at++
	}
	return at
}

func peekByte(b []byte) byte {
	if len(b) == 0 {
		return 0
	}
	return b[0]
}

// getKind names the type of the value that starts with this token.
func getKind(token []byte) string {
	switch peekByte(token) {
	case '{', '}':
		return "object"
	case '[', ']':
		return "array"
	case '"':
		return "string"
	case 't', 'f':
		return "boolean"
	case 'n':
		return "null"
	}
	return "number"
}
