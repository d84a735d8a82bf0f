package layout

import (
	"bytes"
	"encoding/hex"
	"encoding/json/jsontext"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// GetJSONValue returns the value that starts on line lineIndex of [JSON]'s layout: a string's content, or the source
// text of any other value. It returns false if no value starts there.
func GetJSONValue(text []byte, lineIndex int) ([]byte, bool) {
	index := 0
	for l := range iterateJSONLines(text) {
		if index < lineIndex {
			index++
			continue
		}
		decoder := jsontext.NewDecoder(bytes.NewBuffer(text[l.valueOffset:]), lenientOptions)
		value, err := decoder.ReadValue()
		if err != nil {
			return nil, false
		}
		if value.Kind() == '"' {
			content, _ := jsontext.AppendUnquote(nil, value) // replaces invalid UTF-8
			return content, true
		}
		return value, true
	}
	return nil, false
}

// decodeEscapes replaces \/ and \uXXXX in a JSON string token with their characters. The result is an equivalent
// token: quotes, backslashes, control characters and unpaired surrogates stay escaped.
func decodeEscapes(token []byte) []byte {
	decoded := make([]byte, 0, len(token))
	for {
		index := bytes.IndexByte(token, '\\')
		if index < 0 || index == len(token)-1 {
			return append(decoded, token...)
		}
		decoded = append(decoded, token[:index]...)
		token = token[index:]
		char, length := parseEscape(token)
		if needsEscape(char) {
			decoded = append(decoded, token[:length]...)
		} else {
			decoded = utf8.AppendRune(decoded, char)
		}
		token = token[length:]
	}
}

// parseEscape returns the character and length of the escape that starts text. The character is 0 unless the escape
// is \/ or \uXXXX.
func parseEscape(text []byte) (char rune, length int) {
	if text[1] == '/' {
		return '/', 2
	}
	char = parseCodeUnit(text)
	if char == 0 {
		return 0, 2
	}
	if pair := utf16.DecodeRune(char, parseCodeUnit(text[6:])); pair != unicode.ReplacementChar {
		return pair, 12
	}
	return char, 6
}

// parseCodeUnit returns the value of the \uXXXX that starts text, or 0.
func parseCodeUnit(text []byte) rune {
	if len(text) < 6 || text[0] != '\\' || text[1] != 'u' {
		return 0
	}
	var unit [2]byte
	_, _ = hex.Decode(unit[:], text[2:6]) // IsJSON has checked the digits
	return rune(unit[0])<<8 | rune(unit[1])
}

func needsEscape(char rune) bool {
	return char == '"' || char == '\\' || unicode.IsControl(char) || utf16.IsSurrogate(char) ||
		unicode.In(char, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}
