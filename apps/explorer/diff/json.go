package diff

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"encoding/json/jsontext"
)

// JSON compares two documents by structure, under paths as jq writes them.
// Spacing, escapes and the order of keys do not count; a number's digits do.
// It reports false, and does nothing, unless both are JSON.
func (l *List) JSON(a, b string) bool {
	x, y := jsontext.Value(strings.TrimPrefix(a, "\uFEFF")), jsontext.Value(strings.TrimPrefix(b, "\uFEFF"))
	if x.Compact() != nil || y.Compact() != nil {
		return false
	}
	l.compareJSON(".", string(x), string(y))
	return true
}

var identifier = regexp.MustCompile(`^[A-Za-z_]\w*$`)

func (l *List) compareJSON(path, a, b string) {
	switch kind := a[0]; {
	case a == b:
	case kind != b[0] || !strings.ContainsRune(`{["`, rune(kind)):
		l.Value(path, a, b)
	case kind == '"':
		if unquote(a) != unquote(b) {
			l.Value(path, a, b)
		}
	case l.work > maxWork: // each level of nesting parses its text again
		l.IsTruncated = true
	default:
		l.compareContainers(path, a, b)
	}
}

// compareContainers compares two arrays, or two objects.
func (l *List) compareContainers(path, a, b string) {
	defer func(before int) { l.itemCount = before }(l.itemCount)
	switch x, y := l.splitItems(a), l.splitItems(b); {
	case l.itemCount > maxItems:
		l.addFirstDifference(path, a, b)
	case a[0] == '[':
		l.compareInOrder(x, y, func(i int) string { return fmt.Sprintf("%s[%d]", path, i) }, l.compareJSON)
	default:
		l.compareByName(toFields(x), toFields(y), func(name string) string {
			if identifier.MatchString(name) {
				return strings.TrimSuffix(path, ".") + "." + name
			}
			quoted, _ := jsontext.AppendQuote(nil, *excerptAround(&name, 0)) // replaces what is not UTF-8
			return fmt.Sprintf("%s[%s]", path, quoted)
		}, l.compareJSON)
	}
}

// splitItems splits a valid array into its values, or an object into names and values.
// It stops at maxItems.
func (l *List) splitItems(text string) (splitItems []string) {
	l.work += len(text)
	d := &l.decoder
	d.Reset(bytes.NewBufferString(text), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	_, _ = d.ReadToken() // the opening bracket
	for d.InputOffset() < int64(len(text)-1) && l.itemCount <= maxItems {
		value, err := d.ReadValue()
		if err != nil {
			break
		}
		if len(splitItems) == cap(splitItems) {
			splitItems = slices.Grow(splitItems, len(splitItems)+4) // append alone copies a long slice many more times
		}
		l.itemCount++
		end := int(d.InputOffset())
		splitItems = append(splitItems, text[end-len(value):end])
	}
	return splitItems
}

func toFields(items []string) []Field {
	fields := make([]Field, len(items)/2)
	for i := range fields {
		fields[i] = Field{unquote(items[2*i]), items[2*i+1]}
	}
	return fields
}

// unquote returns the content of a JSON string. One with invalid Unicode is returned as written, so that it stays
// distinct.
func unquote(quoted string) string {
	text, err := jsontext.AppendUnquote(nil, quoted)
	if err != nil {
		return quoted
	}
	return string(text)
}
