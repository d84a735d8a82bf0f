package credential

import (
	"bytes"
	"html"
	"strconv"
	"unicode/utf8"
)

// skipped stands for a character that folding leaves out.
const skipped = 0

// fold normalizes case and escapes, whichever characters an encoder chose to escape.
// Secrets and replies are both folded, and then compared.
func fold(text []byte) []byte {
	folded := make([]byte, 0, len(text))
	for len(text) > 0 {
		c, width := foldTable[text[0]], 1
		if c == skipped {
			c, width = foldNext(text)
		}
		if c != skipped {
			folded = append(folded, c)
		}
		text = text[width:]
	}
	return folded
}

// foldTable caches the result of [foldNext] for each byte whose result does not depend on the
// following bytes. A lookup is several times faster than the call.
var foldTable = func() (table [256]byte) {
	for b := range table {
		table[b], _ = foldNext([]byte{byte(b)})
	}
	table['%'], table['&'] = skipped, skipped
	return table
}()

// foldNext folds the first character of text, and returns its width in bytes.
func foldNext(text []byte) (c byte, width int) {
	r, width := rune(text[0]), 1
	if r == '\\' || r == '%' || r == '&' {
		r, width = readEscape(text)
	}
	switch {
	case r < ' ' || r >= utf8.RuneSelf || r == '\\': // line wrapping, and bytes that depend on the charset
		return skipped, width
	case 'A' <= r && r <= 'Z':
		r += 'a' - 'A'
	case r == ' ' || r == '-': // form encoding and base64url substitute these
		r = '+'
	case r == '_':
		r = '/'
	}
	return byte(r), width
}

// readEscape reads a JSON, URL or HTML escape. The first two may be in layers.
func readEscape(text []byte) (r rune, width int) {
	text = text[:min(len(text), 16)]
	switch text[0] {
	case '\\':
		rest := bytes.TrimLeft(text, `\`)
		slashes := len(text) - len(rest)
		if code, ok := parseHex(rest, 1, 4); ok && rest[0] == 'u' {
			return code, slashes + 5
		}
		if len(rest) > 0 && (rest[0] == '"' || rest[0] == '/') && slashes%2 == 1 {
			return rune(rest[0]), slashes + 1
		}
		return '\\', slashes
	case '%':
		r, width = '%', 1
		for r == '%' {
			code, ok := parseHex(text, width, 2)
			if !ok {
				break
			}
			r, width = code, width+2
		}
		return r, width
	}
	if end := bytes.IndexByte(text, ';'); end > 0 {
		if plain := html.UnescapeString(string(text[:end+1])); len(plain) == 1 {
			return rune(plain[0]), end + 1
		}
	}
	return '&', 1
}

func parseHex(text []byte, at, digits int) (rune, bool) {
	if len(text) < at+digits {
		return 0, false
	}
	n, err := strconv.ParseUint(string(text[at:at+digits]), 16, 16)
	return rune(n), err == nil
}
