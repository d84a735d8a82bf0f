package credential

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
)

// placeholderPattern has only characters that no encoding, editor or shell escapes.
var placeholderPattern = regexp.MustCompile(`__secret_[0-9a-f]{16}__`)

const placeholderLength = len("__secret_0123456789abcdef__")

// HasPlaceholder reports whether text contains a placeholder.
func HasPlaceholder(text string) bool { return placeholderPattern.MatchString(text) }

// ReplacePlaceholders returns text with replacement for each placeholder.
func ReplacePlaceholders(text, replacement string) string {
	return placeholderPattern.ReplaceAllLiteralString(text, replacement)
}

// ListPlaceholders returns the distinct placeholders in m, in order.
func ListPlaceholders(m Message) (placeholders []string) {
	seen := map[string]bool{}
	for _, p := range splitMessage(&m) {
		text := p.text
		if token, found := cutScheme(string(text[:min(len(text), 1024)])); found {
			user, password, _ := decodeBasic(token)
			text = slices.Concat(text, []byte(user+password))
		}
		for _, match := range placeholderPattern.FindAll(text, -1) {
			if !seen[string(match)] {
				seen[string(match)] = true
				placeholders = append(placeholders, string(match))
			}
		}
	}
	return placeholders
}

// Restore returns m with the original text for each placeholder that is in credentials, escaped for its position.
func Restore(m Message, credentials map[string]Credential) Message {
	for _, p := range splitMessage(&m) {
		if placeholderPattern.Match(p.text) {
			p.write(restoreText(p.text, p.encoding, credentials))
		}
	}
	return m
}

func restoreText(text []byte, encoding Encoding, credentials map[string]Credential) []byte {
	restored := make([]byte, 0, len(text))
	offset := 0
	for _, match := range placeholderPattern.FindAllIndex(text, -1) {
		start, end := match[0], match[1]
		c, found := credentials[string(text[start:end])]
		if !found {
			continue
		}
		isQuoted := bytes.HasSuffix(text[offset:start], []byte(`"`)) && bytes.HasPrefix(text[end:], []byte(`"`))
		if c.Encoding == jsonNumber && encoding == jsonString && isQuoted {
			start, end = start-1, end+1
		}
		restored = append(append(restored, text[offset:start]...), c.encodeAs(encoding)...)
		offset = end
	}
	return append(restored, text[offset:]...)
}

// A PlaceholderError reports a placeholder that a request may not contain.
type PlaceholderError struct {
	Placeholder string
	Origin      string
	IsMisplaced bool // it is the user's for Origin, but outside its scope
}

func (e *PlaceholderError) Error() string {
	if e.IsMisplaced {
		return fmt.Sprintf("%s works only where a credential goes: a header, query parameter or body field "+
			"with a name such as Authorization, Cookie, api_key, password or refresh_token", e.Placeholder)
	}
	return fmt.Sprintf("%s does not stand for a stored credential of yours at %s, and a placeholder works only "+
		"toward its own origin. Type the credential again", e.Placeholder, e.Origin)
}
