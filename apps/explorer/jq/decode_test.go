package jq

import (
	"encoding/json"
	"errors"
	"io"
	"reflect"
	"strings"
	"testing"
)

func TestValuesAreReadAsTheStandardLibraryReadsThem(t *testing.T) {
	for _, text := range []string{
		``, `null true false -0.10e+400 "a\u00e9\n"`, `[] {} [[],{"":[null]}]`, "{\"a\":1}\n{\"a\":2,\"\\u0061\":3}\n",
		"{\"\xff\":\"\xc3 \\ud800\"}", `[1,`, `[1`, `[`, `{"a":`, `{"a"`, `{"a":1`, `{`, `1 "a`, `tru`,
	} {
		ours, theirs := newDecoder(strings.NewReader(text)), json.NewDecoder(strings.NewReader(text))
		theirs.UseNumber()
		for {
			var expected any
			wantErr := theirs.Decode(&expected)
			actual, err := ours.readValue()
			if (err == nil) != (wantErr == nil) || errors.Is(err, io.EOF) != errors.Is(wantErr, io.EOF) ||
				err == nil && !reflect.DeepEqual(actual, expected) {
				t.Errorf("%q: got %v and %v, expected %v and %v", text, actual, err, expected, wantErr)
			}
			if err != nil {
				break
			}
		}
	}
}
