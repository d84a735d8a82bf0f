package layout

import (
	"bytes"
	"encoding/xml"
	"io"
)

const maxXMLDepth = 20 // deeper elements get no further indentation

// IndentXML returns UTF-8 text with a line for each tag that follows another tag. It changes only the whitespace
// between tags, and copies everything after a syntax error unchanged.
func IndentXML(text []byte) []byte {
	decoder := xml.NewDecoder(bytes.NewReader(text))
	decoder.Strict = false
	decoder.CharsetReader = func(_ string, input io.Reader) (io.Reader, error) { return input, nil }
	indentation := bytes.Repeat([]byte("  "), maxXMLDepth)
	output := make([]byte, 0, len(text)+len(text)/2)
	maxOutputBytes := 4*len(text) + 1<<16

	var depth, copied int // copied is the offset in text up to which output is complete
	var afterText, afterStartTag bool
	for len(output) < maxOutputBytes {
		start := int(decoder.InputOffset())
		token, err := decoder.RawToken()
		if err != nil {
			break
		}
		end := int(decoder.InputOffset())
		_, isText := token.(xml.CharData)
		_, isStartTag := token.(xml.StartElement)
		_, isEndTag := token.(xml.EndElement)
		if isText && len(bytes.Trim(text[start:end], " \t\r\n")) == 0 {
			continue
		}
		if isEndTag {
			depth = max(depth-1, 0)
		}
		isInline := isText || afterText || isEndTag && afterStartTag
		if copied > 0 && !isInline {
			output = append(output, '\n')
			output = append(output, indentation[:2*min(depth, maxXMLDepth)]...)
			copied = start
		}
		output = append(output, text[copied:end]...)
		copied, afterText, afterStartTag = end, isText, isStartTag
		if isStartTag {
			depth++
		}
	}
	return append(output, text[copied:]...)
}
