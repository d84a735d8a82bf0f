package schema

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
	"time"
)

type colour string

func (colour) Values() []string { return []string{"red", "green"} }

type pair struct {
	Name  string `json:"name" max:"5"`
	Value string `json:"value,omitzero"`
}

type base struct {
	ID string `json:"id" doc:"Which one."`
}

type input struct {
	base
	Count  int       `json:"count,omitzero" max:"10"`
	Colour colour    `json:"colour,omitzero"`
	Pairs  []pair    `json:"pairs,omitzero" max:"2"`
	Bytes  []byte    `json:"bytes,omitzero"`
	At     time.Time `json:"at,omitzero"`
	Big    int64     `json:"big,omitzero"`
	Hidden int       `json:"-"`
}

type output struct {
	base
	Next   *output         `json:"next"`
	Raw    json.RawMessage `json:"raw,omitzero"`
	Counts map[string]int  `json:"counts"`
	Rows   [][]*string     `json:"-" view:"rows"`
}

func TestDecode(t *testing.T) {
	var got input
	err := Decode([]byte(`{"id":"a","count":null,"colour":"red","pairs":[{"name":"größe"}],
		"bytes":"AP8=","big":9007199254740993}`), &got)
	expected := input{
		base: base{"a"}, Colour: "red", Pairs: []pair{{Name: "größe"}}, Bytes: []byte{0, 255}, Big: 9007199254740993,
	}
	if err != nil || !reflect.DeepEqual(got, expected) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestDecodeErrorNamesTheArgument(t *testing.T) {
	for arguments, expected := range map[string]string{
		``:                                       `id is required`,
		`null`:                                   `id is required`,
		`[]`:                                     `must be a JSON object`,
		`{"id":1}`:                               `id must be of type string`,
		`{"id":"a","id":"b"}`:                    `duplicate`,
		`{"id":"a","Hidden":1}`:                  `there is no argument "Hidden"; the choices are ["id" "count"`,
		`{"id":"a\u0000"}`:                       `id contains a NUL`,
		`{"id":"a","count":11}`:                  `count is 11; it must be from 0 to 10`,
		`{"id":"a","count":-1}`:                  `count is -1`,
		`{"id":"a","count":"x"}`:                 `count must be of type integer`,
		`{"id":"a","colour":"blue"}`:             `colour cannot be "blue"; the choices are red, green`,
		`{"id":"a","at":"noon"}`:                 `at is not in the right format`,
		`{"id":"a","pairs":[{},{},{}]}`:          `pairs has 3 items; the limit is 2`,
		`{"id":"a","pairs":[{}]}`:                `pairs.0.name is required`,
		`{"id":"a","pairs":[{"name":"sixsix"}]}`: `pairs.0.name has 6 characters; the limit is 5`,

		`{"id":"a","pairs":[{"key":"k"}]}`: `there is no argument "pairs.0.key"; the choices are ["name" "value"]`,
	} {
		err := Decode([]byte(arguments), new(input))
		if err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%s: got %v, expected %q", arguments, err, expected)
		}
	}
}

func TestSchemas(t *testing.T) {
	in, _ := json.Marshal(InputSchema(reflect.TypeFor[input]()))
	for _, expected := range []string{
		`"id":{"type":"string","description":"Which one."}`,
		`"count":{"type":"integer","maximum":10}`,
		`"colour":{"type":"string","enum":["red","green"]}`,
		`"pairs":{"type":"array","items":{"type":"object"`,
		`"required":["id"]`,
	} {
		if !strings.Contains(string(in), expected) {
			t.Errorf("the input schema lacks %s:\n%s", expected, in)
		}
	}
	out, _ := json.Marshal(OutputSchema(reflect.TypeFor[output]()))
	expected := `{"type":"object","properties":{"id":{"type":"string"},"counts":{"type":"object"}}}`
	if string(out) != expected {
		t.Errorf("output schema: got %s", out)
	}
}

func TestTypeScript(t *testing.T) {
	var ts TypeScript
	ts.Type(reflect.TypeFor[output]())
	ts.Type(reflect.TypeFor[colour]())
	expected := `export type Colour = "red" | "green";

export type Output = {
  /** Which one. */
  id: string;
  next: Output | null;
  raw?: unknown;
  counts: { [key: string]: number };
  rows: Array<Array<string | null>>;
};

`
	if got := ts.Declarations(); got != expected {
		t.Errorf("got:\n%s", got)
	}
}

type editInput struct {
	ID      string          `json:"id,omitzero" nonempty:"true"`
	Value   string          `json:"value"`
	Colour  colour          `json:"colour"`
	Count   int             `json:"count,omitzero" max:"10"`
	Ratio   *float64        `json:"ratio,omitzero"`
	Enabled *bool           `json:"enabled,omitzero"`
	Pairs   []pair          `json:"pairs,omitzero" max:"2"`
	Pair    *pair           `json:"pair,omitzero"`
	Flags   map[string]bool `json:"flags,omitzero"`
}

func TestDecodeAcceptsEmptyStringsAndStringifiedJSON(t *testing.T) {
	for arguments, expected := range map[string]editInput{
		`"value":""`:                              {},
		`"value":"[1]"`:                           {Value: "[1]"},
		`"value":"null"`:                          {Value: "null"},
		`"value":"","count":" 7 "`:                {Count: 7},
		`"value":"","ratio":"0.5"`:                {Ratio: new(0.5)},
		`"value":"","enabled":"false"`:            {Enabled: new(false)},
		`"value":"","enabled":"null"`:             {},
		`"value":"","pairs":[{"name":""}]`:        {Pairs: []pair{{}}},
		`"value":"","pairs":"[]"`:                 {Pairs: []pair{}},
		`"value":"","pairs":"[{\"name\":\"\"}]"`:  {Pairs: []pair{{}}},
		`"value":"","pairs":["{\"name\":\"a\"}"]`: {Pairs: []pair{{Name: "a"}}},
		`"value":"","pair":"{\"name\":\"a\"}"`:    {Pair: &pair{Name: "a"}},
		`"value":"","flags":"{\"a\":\"true\"}"`:   {Flags: map[string]bool{"a": true}},
	} {
		expected.Colour = "red"
		var actual editInput
		err := Decode([]byte(`{"colour":"red",`+arguments+`}`), &actual)
		if err != nil || !reflect.DeepEqual(actual, expected) {
			t.Errorf("%s: got %+v, %v; expected %+v", arguments, actual, err, expected)
		}
	}
}

func TestDecodeValidatesEmptyStringsAndStringifiedJSON(t *testing.T) {
	longList := `{"pairs":"[` + strings.Repeat(`{\"name\":\"\"},`, maxTokens) + `{}]"}`
	for arguments, expected := range map[string]string{
		`{"value":null}`:           `value is required`,
		`{"id":""}`:                `id must not be empty`,
		`{"value":"","colour":""}`: `colour cannot be ""; the choices are red, green`,
		`{"value":"","colour":"red","count":"11"}`: `count is 11`,
		`{"count":""}`:              `count must be of type integer`,
		`{"count":"1 2"}`:           `count must be of type integer`,
		`{"count":"1.5"}`:           `count must be of type integer`,
		`{"count":"\"1\""}`:         `count must be of type integer`,
		`{"enabled":"yes"}`:         `enabled must be of type boolean`,
		`{"pairs":"[{"}`:            `pairs must be of type array`,
		`{"pairs":"{}"}`:            `pairs must be of type array`,
		`{"pairs":"[{}]"}`:          `pairs.0.name is required`,
		`{"pairs":[null]}`:          `pairs.0 must be of type object`,
		`{"pairs":[`:                `not valid JSON`,
		`{"pair":"{\"key\":1}"}`:    `there is no argument "pair.key"`,
		`{"flags":{"\u0000":true}}`: `flags contains a NUL`,
		longList:                    `more than the limit of 20000 names and values`,
	} {
		err := Decode([]byte(arguments), new(editInput))
		if err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%.80s: got %v, expected %q", arguments, err, expected)
		}
	}
}
