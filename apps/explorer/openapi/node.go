package openapi

import (
	"bytes"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// A node is a value in a document, with its keys in order and its numbers as
// written. Its methods treat nil, or a value of the wrong kind, as empty,
// so an error in a document affects only the part that has it.
type node struct {
	text      string  // a scalar
	isLiteral bool    // text is a JSON number, boolean or null
	items     []*node // not nil in a list
	*members          // not nil in an object
}

type members struct {
	keys   []string
	values []*node
	index  map[string]int // only for many keys, as a map would treble a small object's size
}

func (m *members) find(key string) int {
	if m.index == nil {
		return slices.Index(m.keys, key)
	}
	if i, known := m.index[key]; known {
		return i
	}
	return -1
}

func (n *node) get(key string) *node {
	if n.size() > 0 {
		if i := n.find(key); i >= 0 {
			return n.values[i]
		}
	}
	return nil
}

// size counts an object's keys.
func (n *node) size() int {
	if n == nil || n.members == nil {
		return 0
	}
	return len(n.keys)
}

func (n *node) String() string {
	if n == nil || n.isLiteral && n.text == "null" {
		return ""
	}
	return n.text
}

func (n *node) getString(key string) string { return n.get(key).String() }

func (n *node) isTrue(key string) bool {
	return strings.EqualFold(n.getString(key), "true") || strings.EqualFold(n.getString(key), "yes")
}

func (n *node) list() []*node {
	if n == nil {
		return nil
	}
	return n.items
}

func (n *node) all() iter.Seq2[string, *node] {
	return func(yield func(string, *node) bool) {
		for i := 0; i < n.size(); i++ {
			if !yield(n.keys[i], n.values[i]) {
				return
			}
		}
	}
}

// first returns the first item of a list, or the first value of an object.
func (n *node) first() *node {
	for _, value := range n.all() {
		return value
	}
	if items := n.list(); len(items) > 0 {
		return items[0]
	}
	return nil
}

func newObject() *node { return &node{members: &members{}} }

func (n *node) set(key string, value *node) {
	if i := n.find(key); i >= 0 {
		n.values[i] = value
		return
	}
	n.keys, n.values = append(n.keys, key), append(n.values, value)
	if len(n.keys) > 16 {
		if n.index == nil {
			n.index = map[string]int{}
		}
		for i := len(n.index); i < len(n.keys); i++ {
			n.index[n.keys[i]] = i
		}
	}
}

// inherit adds the fields of from that n lacks.
func (n *node) inherit(from *node) {
	for key, value := range from.all() {
		if n.get(key) == nil {
			n.set(key, value)
		}
	}
}

func (d *parser) parse(document []byte) (*node, error) {
	text := bytes.TrimPrefix(document, []byte("\uFEFF"))
	if !utf8.Valid(text) { // decoding makes a copy, which is too much memory for the largest documents
		var err error
		if text, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), document); err != nil ||
			!utf8.Valid(text) {
			return nil, errors.New("it is not UTF-8 text: save it as UTF-8")
		}
	}
	start := bytes.TrimSpace(text)
	if bytes.HasPrefix(start, []byte("```")) || bytes.HasPrefix(start, []byte("//")) {
		return nil, errors.New("it starts with a Markdown fence or a // comment: remove that")
	}
	if !bytes.HasPrefix(start, []byte("{")) {
		if countYAMLIndicators(text) > maxYAMLIndicators {
			return nil, fmt.Errorf("it has too many values for YAML, of which the limit is about %d: convert it to JSON", maxYAMLIndicators)
		}
		var root yaml.Node
		if err := yaml.Unmarshal(text, &root); err != nil {
			return nil, fmt.Errorf("it is not valid YAML: %s", strings.TrimPrefix(err.Error(), "yaml: "))
		}
		return d.fromYAML(&root, map[*yaml.Node]*node{}).first(), nil
	}
	decoder := jsontext.NewDecoder(bytes.NewBuffer(text), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	root, err := d.fromJSON(decoder)
	if err == nil {
		if _, end := decoder.ReadToken(); !errors.Is(end, io.EOF) {
			return nil, errors.New("it is not valid JSON: more follows the closing brace")
		}
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return nil, fmt.Errorf("it is not valid JSON: line %d: %w", 1+bytes.Count(text[:syntax.ByteOffset], []byte("\n")), syntax.Err)
	}
	return root, err
}

func (d *parser) fromJSON(decoder *jsontext.Decoder) (*node, error) {
	token, err := decoder.ReadToken()
	if err != nil {
		return nil, err
	}
	if !d.chargeWork(valueCost) {
		return nil, errTooComplex
	}
	var n *node
	switch token.Kind() {
	case '{':
		n = newObject()
	case '[':
		n = &node{items: []*node{}}
	default:
		return &node{text: token.String(), isLiteral: token.Kind() != '"'}, nil
	}
	for decoder.PeekKind() != '}' && decoder.PeekKind() != ']' {
		var key string
		if n.members != nil {
			token, err = decoder.ReadToken()
			if err != nil {
				return nil, err
			}
			key = token.String()
		}
		value, err := d.fromJSON(decoder)
		if err != nil {
			return nil, err
		}
		if n.members != nil {
			n.set(key, value)
		} else {
			n.items = append(n.items, value)
		}
	}
	_, err = decoder.ReadToken()
	return n, err
}

// countYAMLIndicators counts the characters that can start a value. The YAML parser allocates hundreds of bytes for each value, and cannot be canceled.
func countYAMLIndicators(text []byte) (n int) {
	for _, mark := range []string{":", ",", "[", "{", "?", "- ", "-\t", "-\r", "-\n"} {
		n += bytes.Count(text, []byte(mark))
	}
	return n
}

// fromYAML converts y. An alias shares its anchor's node, so nested aliases do not expand exponentially.
func (d *parser) fromYAML(y *yaml.Node, anchors map[*yaml.Node]*node) *node {
	if y.Kind == yaml.AliasNode || !d.chargeWork(valueCost) {
		return anchors[y.Alias]
	}
	n := &node{}
	switch y.Kind {
	case yaml.ScalarNode:
		n = yamlScalar(y)
	case yaml.MappingNode:
		n = newObject()
		for i := 0; i+1 < len(y.Content); i += 2 {
			key, value := y.Content[i], d.fromYAML(y.Content[i+1], anchors)
			if key.Tag != "!!merge" {
				n.set(key.Value, value)
				continue
			}
			for _, from := range append([]*node{value}, value.list()...) {
				if d.chargeWork(keyCost * from.size()) {
					n.inherit(from)
				}
			}
		}
	default:
		n.items = []*node{}
		for _, item := range y.Content {
			n.items = append(n.items, d.fromYAML(item, anchors))
		}
	}
	y.Content = nil // frees the YAML tree as it is converted
	if y.Anchor != "" {
		anchors[y] = n
	}
	return n
}

// yamlScalar converts y. A scalar that is not a JSON literal, such as 007 or a date, becomes a string.
func yamlScalar(y *yaml.Node) *node {
	switch y.Tag {
	case "!!null":
		return &node{text: "null", isLiteral: true}
	case "!!bool":
		return &node{text: strings.ToLower(y.Value), isLiteral: true}
	case "!!int", "!!float":
		return &node{text: y.Value, isLiteral: jsontext.Value(y.Value).IsValid()}
	}
	return &node{text: y.Value}
}
