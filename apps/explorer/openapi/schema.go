package openapi

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
)

// The size of an operation's detail: the levels of a schema, and the bytes of
// each part. A part that is too long loses its descriptions, then levels.
const (
	maxDepth          = 3
	maxParameterBytes = 2500
	maxBodyBytes      = 2500
	maxResponseBytes  = 2000
)

// mergeSchema returns n with its reference followed and its allOf merged in, and
// with "required" as an object, whose keys are the required properties.
func (d *parser) mergeSchema(n *node) *node {
	if merged, known := d.schemas[n]; known || n == nil {
		return merged
	}
	merged, properties, required := newObject(), newObject(), newObject()
	d.schemas[n] = merged // first, as n may be among its own parts
	merged.inherit(n)
	properties.inherit(n.get("properties"))
	for _, name := range n.get("required").list() {
		required.set(name.String(), name)
	}
	for name, property := range properties.all() {
		if property.isTrue("required") { // as in 2.0's form fields, and many invalid schemas
			required.set(name, property)
		}
	}
	for _, part := range append([]*node{d.resolve(n)}, n.get("allOf").list()...) {
		if part != n && d.chargeWork(1+len(merged.keys)+len(properties.keys)+len(required.keys)) {
			part = d.mergeSchema(part)
			merged.inherit(part)
			properties.inherit(part.get("properties"))
			required.inherit(part.get("required"))
		}
	}
	d.chargeWork(3*valueCost + keyCost*(merged.size()+properties.size()+required.size()))
	merged.set("properties", properties)
	merged.set("required", required)
	return merged
}

func listAlternatives(schema *node) []*node {
	return cmp.Or(schema.get("oneOf"), schema.get("anyOf")).list()
}

// joinScalars joins the first few of a list of scalars.
func joinScalars(list []*node, separator string) string {
	var texts []string
	for i, n := range list {
		if i == 10 {
			texts = append(texts, "…")
			break
		}
		texts = append(texts, cmp.Or(truncateLine(n.String(), 60), "null"))
	}
	return strings.Join(texts, separator)
}

type labelKey struct {
	schema *node
	depth  int
}

type typeLabel struct {
	label string
	inner *node
}

// getLabel names a schema's type, and returns the schema whose properties belong
// beneath that name: its own, its items' or those of its first choice with any.
func (d *parser) getLabel(n *node, depth int) (string, *node) {
	l, known := d.labels[labelKey{n, depth}]
	if !known {
		l.label, l.inner = d.newLabel(n, depth)
		d.labels[labelKey{n, depth}] = l
	}
	return l.label, l.inner
}

func (d *parser) newLabel(n *node, depth int) (label string, inner *node) {
	s := d.mergeSchema(n)
	if !d.chargeWork(1) || depth == 0 {
		return "…", nil
	}
	if ref := d.resolve(n).getString("$ref"); ref != "" {
		return truncateLine(ref, 100) + " (not in the document)", nil
	}
	label = cmp.Or(truncateLine(s.getString("type"), 30), joinScalars(s.get("type").list(), " or "))
	switch {
	case s.get("items") != nil:
		label, inner = d.getLabel(s.get("items"), depth-1)
		return "array of " + label, inner
	case s.get("enum") != nil:
		return strings.TrimSpace(label + " (" + joinScalars(s.get("enum").list(), "|") + ")"), nil
	case s.get("properties").first() != nil:
		return cmp.Or(truncateLine(strings.TrimPrefix(path.Base("/"+s.getString("$ref")), "/"), 60), "object"), s
	case len(listAlternatives(s)) > 0:
		var labels []*node
		for _, choice := range listAlternatives(s)[:min(len(listAlternatives(s)), 11)] {
			text, fields := d.getLabel(choice, depth-1)
			labels, inner = append(labels, &node{text: text}), cmp.Or(inner, fields)
		}
		return joinScalars(labels, " or "), inner
	}
	for _, key := range []string{"format", "const", "default", "minimum", "maximum"} {
		if value := truncateLine(s.getString(key), 40); value != "" {
			label += ", " + key + " " + value
		}
	}
	return cmp.Or(strings.TrimPrefix(label, ", "), "any"), nil
}

// An outline is indented text that stops at maxBytes.
type outline struct {
	*parser
	strings.Builder
	maxBytes, depth int
	described       bool
	omit            string // "readOnly" in a request, "writeOnly" in a response
}

// fitOutline returns the most detailed outline that write produces within maxBytes.
func (d *parser) fitOutline(maxBytes int, omit string, write func(*outline)) string {
	var o *outline
	for depth := maxDepth + 1; depth > 0; depth-- {
		o = &outline{parser: d, maxBytes: maxBytes, depth: min(depth, maxDepth), described: depth > maxDepth,
			omit: omit}
		write(o)
		if !o.isFull() {
			return o.String()
		}
	}
	return o.String() + "  … and more\n"
}

func (o *outline) isFull() bool { return !o.chargeWork(1) || o.Len() > o.maxBytes }

// writeEntry writes a line for n, and its properties beneath. ancestors holds the
// schemas that n is inside of.
func (o *outline) writeEntry(name string, required bool, n *node, description string, ancestors []*node) {
	if o.isFull() {
		return
	}
	label, inner := o.getLabel(n, maxDepth)
	if required {
		name += "*"
	}
	properties := inner.get("properties")
	isRecursive := inner != nil && slices.ContainsFunc(ancestors, func(s *node) bool {
		return s.first() == properties.first()
	})
	if isRecursive {
		label += " (as above)"
	}
	if o.described && description != "" {
		label += " - " + truncateLine(description, 120)
	}
	fmt.Fprintf(o, "%*s%s: %s\n", 2+2*len(ancestors), "", name, label)
	if isRecursive || len(ancestors) == o.depth {
		return
	}
	for name, property := range properties.all() {
		if o.isFull() {
			return
		}
		if s := o.mergeSchema(property); !s.isTrue(o.omit) {
			o.writeEntry(truncateLine(name, 100), inner.get("required").get(name) != nil, property,
				s.getString("description"),
				append(ancestors, properties))
		}
	}
}

func (d *parser) formatDetail(op *node, parameters []*node, body payload) string {
	var b strings.Builder
	section := func(title, text string) {
		if text != "" {
			b.WriteString(title + text)
		}
	}
	if description := truncateLine(op.getString("description"), 600); description != "" {
		b.WriteString(description + "\n")
	}
	section("Parameters:\n", d.fitOutline(maxParameterBytes, "readOnly", func(o *outline) {
		for _, required := range []bool{true, false} {
			for _, p := range parameters {
				if !o.isFull() && required == (p.isTrue("required") || getLocation(p) == "path") {
					o.writeEntry(truncateLine(getLocation(p)+" "+p.getString("name"), 100), required,
						getParameterSchema(p), p.getString("description"),
						nil)
				}
			}
		}
	}))
	if body.mediaType != "" || body.schema != nil {
		section("Body:\n", d.fitOutline(maxBodyBytes, "readOnly", func(o *outline) {
			o.writeEntry(body.mediaType, false, body.schema, "", nil)
		}))
	}
	// Only the first success is expanded, so that every status fits.
	hasExpanded, count := false, 0
	for status, response := range op.get("responses").all() {
		count++
		if count == 1 {
			b.WriteString("Responses:\n")
		} else if count > 20 {
			break
		}
		response = d.resolve(response)
		name, schema := truncateLine(truncateLine(status, 10)+" "+response.getString("description"), 100),
			d.getPayload(response).schema
		switch label, _ := d.getLabel(schema, maxDepth); {
		case schema == nil:
			fmt.Fprintf(&b, "  %s\n", name)
		case hasExpanded || !strings.HasPrefix(status, "2") && op.get("responses").size() > 1:
			fmt.Fprintf(&b, "  %s: %s\n", name, truncateLine(label, 100))
		default:
			hasExpanded = true
			b.WriteString(d.fitOutline(maxResponseBytes, "writeOnly", func(o *outline) {
				o.writeEntry(name, false, schema, "", nil)
			}))
		}
	}
	d.chargeWork(b.Len() / 16)
	return b.String()
}
