package openapi

import (
	"cmp"
	"mime/multipart"
	"net/url"
	"slices"
	"strings"

	"encoding/json/jsontext"
)

const (
	maxExampleBytes    = 16 << 10 // bytes
	maxGeneratedValues = 100      // values in an example that is made from a schema
)

// findExample returns the example of a parameter or media type, or nil.
func (d *parser) findExample(n *node) *node {
	return cmp.Or(n.get("example"), n.get("x-example"), d.resolve(n.get("examples").first()).get("value"))
}

// findSchemaValue returns a schema's example, constant, default or first enum value, or nil.
func (d *parser) findSchemaValue(s *node) *node {
	example := s.get("examples").first()
	return cmp.Or(s.get("example"), d.resolve(example).get("value"), example, s.get("const"), s.get("default"),
		s.get("enum").first())
}

// generateExample returns an example for a schema, or nil if it is in ancestors. An object gets its required
// properties and those with an example, or else all.
func (d *parser) generateExample(n *node, ancestors []*node, remaining *int) *node {
	s := d.mergeSchema(n)
	*remaining--
	if *remaining < 0 || len(ancestors) > 2*maxDepth || slices.Contains(ancestors, d.resolve(n)) {
		return nil
	}
	ancestors = append(ancestors, d.resolve(n))
	kind := cmp.Or(s.get("type").first(), s.get("type")).String()
	switch value := d.findSchemaValue(s); {
	case value != nil && kind == "string" && value.String() != "":
		return &node{text: value.text} // YAML reads an unquoted 10115 as a number
	case (kind == "integer" || kind == "number") && jsontext.Value(value.String()).IsValid():
		return &node{text: value.text, isLiteral: true} // even if it was quoted
	case value != nil:
		return value
	case kind == "array" || s.get("items") != nil:
		list := &node{items: []*node{}}
		if item := d.generateExample(s.get("items"), ancestors, remaining); item != nil {
			list.items = append(list.items, item)
		}
		return list
	case s.get("properties").first() == nil && len(listAlternatives(s)) > 0:
		return d.generateExample(listAlternatives(s)[0], ancestors, remaining)
	case kind == "integer" || kind == "number":
		return cmp.Or(s.get("minimum"), &node{text: "0", isLiteral: true})
	case kind == "boolean":
		return &node{text: "false", isLiteral: true}
	case kind == "string" || kind == "file":
		return &node{}
	}
	value, required := newObject(), s.get("required")
	for name, property := range s.get("properties").all() {
		p := d.mergeSchema(property)
		isIncluded := required.get(name) != nil || p.get("example") != nil || required.first() == nil &&
			len(value.keys) < 12
		if d.chargeWork(1) && isIncluded && !p.isTrue("readOnly") {
			if field := d.generateExample(property, ancestors, remaining); field != nil {
				value.set(name, field)
			}
		}
	}
	return value
}

// buildExampleBody returns a Content-Type and an example body. The body is empty if it exceeds maxExampleBytes or
// cannot be generated for that type.
func (d *parser) buildExampleBody(p payload) (mediaType, body string) {
	value := p.example
	if value == nil {
		value = d.generateExample(p.schema, nil, new(maxGeneratedValues))
	}
	var b strings.Builder
	switch text := value.String(); {
	case value == nil:
	case strings.Contains(p.mediaType, "json") && (p.example == nil || !jsontext.Value(text).IsValid()):
		writeJSON(&b, value, "\n")
	case text != "":
		b.WriteString(text)
	case strings.HasPrefix(p.mediaType, formType):
		var pairs []string
		visitFormFields("", value, new(maxGeneratedValues), func(name, text string) {
			pairs = append(pairs, url.QueryEscape(name)+"="+url.QueryEscape(text))
		})
		b.WriteString(strings.Join(pairs, "&"))
	case p.mediaType == "multipart/form-data":
		form := multipart.NewWriter(&b) // neither a valid boundary nor a Builder fails
		_ = form.SetBoundary("porthole-boundary")
		visitFormFields("", value, new(maxGeneratedValues), func(name, text string) {
			_ = form.WriteField(name, text)
		})
		_ = form.Close()
		p.mediaType = form.FormDataContentType()
	}
	if b.Len() > maxExampleBytes {
		return p.mediaType, ""
	}
	return p.mediaType, b.String()
}

// visitFormFields flattens a value: a list repeats its name, and an object's fields become name[key].
func visitFormFields(name string, n *node, remaining *int, add func(name, text string)) {
	*remaining--
	if n != nil && n.members == nil && n.items == nil && len(name)+len(n.text) < maxExampleBytes {
		add(name, n.String())
	}
	for i := 0; i < len(n.list()) && *remaining > 0; i++ {
		visitFormFields(name, n.items[i], remaining, add)
	}
	for key, value := range n.all() {
		if *remaining <= 0 {
			return
		}
		if name != "" {
			key = name + "[" + key + "]"
		}
		visitFormFields(key, value, remaining, add)
	}
}

// writeJSON writes n as indented JSON, and stops soon after maxExampleBytes bytes.
func writeJSON(b *strings.Builder, n *node, newline string) {
	quote := func(s string) {
		quoted, _ := jsontext.AppendQuote(nil, s[:min(len(s), maxExampleBytes)]) // only a cut string is invalid
		b.Write(quoted)
	}
	members := func(open, end string, count int, write func(i int)) {
		b.WriteString(open)
		for i := 0; i < count && b.Len() <= maxExampleBytes; i++ {
			b.WriteString(strings.Repeat(",", min(i, 1)) + newline + "  ")
			write(i)
		}
		b.WriteString(strings.Repeat(newline, min(count, 1)) + end)
	}
	switch {
	case n == nil:
		b.WriteString("null")
	case n.members != nil:
		members("{", "}", len(n.keys), func(i int) {
			quote(n.keys[i])
			b.WriteString(": ")
			writeJSON(b, n.values[i], newline+"  ")
		})
	case n.items != nil:
		members("[", "]", len(n.items), func(i int) { writeJSON(b, n.items[i], newline+"  ") })
	case n.isLiteral:
		b.WriteString(n.text)
	default:
		quote(n.text)
	}
}
