package jq

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"
)

func TestFilters(t *testing.T) {
	t.Setenv("PORTHOLE_SECRET_KEY", "sesame")
	const input = `{"a":9007199254740993,"b":2.50}`
	for filter, expected := range map[string]string{
		".":                             input + "\n",
		".b, .a + 1":                    "2.50\n9007199254740994\n",
		"env, $ENV":                     "{}\n{}\n",
		"1, halt, 2":                    "1\n",
		"empty":                         "",
		".[":                            "error: unexpected EOF",
		".a.b":                          "error: expected an object",
		"input":                         "error: input(s)/0 is not allowed",
		`import "a" as a; .`:            "error: cannot load module",
		"[range(1e9) | tostring * 1e4]": "error: " + string(errMemory),
		`repeat("x" * 1000000)`:         "error: " + string(errOutput),
	} {
		output, err := Run(t.Context(), filter, []byte(input))
		fault, failed := errors.AsType[Error](err)
		if failed && !strings.HasPrefix("error: "+string(fault), expected) || !failed &&
			(err != nil || string(output) != expected) {
			t.Errorf("%s: got %.100q and %v, expected %q", filter, output, err, expected)
		}
	}
}

func TestInfiniteFilterIsStopped(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	if _, err := Run(ctx, "until(false; .)", []byte("1")); !errors.Is(err, errTime) {
		t.Errorf("got %v", err)
	}
}
