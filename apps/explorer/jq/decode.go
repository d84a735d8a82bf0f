package jq

import (
	"encoding/json"
	"io"

	"encoding/json/jsontext"
)

// A decoder reads JSON values for gojq, with numbers as written. Unlike encoding/json's, it does not buffer a
// value's text, and it interns member names.
type decoder struct {
	*jsontext.Decoder
	names map[string]string
}

const maxNames = 1000

func newDecoder(r io.Reader) decoder {
	return decoder{jsontext.NewDecoder(r, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)),
		map[string]string{}}
}

// readValue returns the next value, or io.EOF after the last.
func (d decoder) readValue() (any, error) {
	token, err := d.ReadToken()
	if err != nil {
		return nil, err
	}
	switch token.Kind() {
	case '{':
		return d.readObject()
	case '[':
		return d.readArray()
	case '"':
		return token.String(), nil
	case '0':
		return json.Number(token.String()), nil
	case 'n':
		return nil, nil //nolint:nilnil // JSON's null
	}
	return token.Bool(), nil
}

func (d decoder) readObject() (any, error) {
	members := map[string]any{}
	for {
		token, err := d.ReadToken()
		if err != nil || token.Kind() == '}' {
			return members, err
		}
		name := d.internName(token.String())
		members[name], err = d.readValue()
		if err != nil {
			return nil, err
		}
	}
}

func (d decoder) internName(name string) string {
	if known, ok := d.names[name]; ok {
		return known
	}
	if len(d.names) < maxNames {
		d.names[name] = name
	}
	return name
}

func (d decoder) readArray() (any, error) {
	items := []any{}
	for d.PeekKind() != ']' {
		item, err := d.readValue()
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	_, err := d.ReadToken()
	return items, err
}
