package openapi

import (
	"fmt"
	"os"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func readTestdata(t *testing.T, name string) string {
	t.Helper()
	document, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(document)
}

func mustParse(t *testing.T, document string) []Operation {
	t.Helper()
	operations, err := Parse([]byte(document))
	if err != nil {
		t.Fatal(err)
	}
	return operations
}

func assertEqual[T any](t *testing.T, actual, expected T) {
	t.Helper()
	if !reflect.DeepEqual(actual, expected) {
		t.Errorf("got\n%v\nwant\n%v", actual, expected)
	}
}

func TestInvalidKeywordsAreIgnored(t *testing.T) {
	operations := mustParse(t, readTestdata(t, "shop.yaml"))
	assertEqual(t, operations[0].Server, "https://eu.shop.test/v1/")
	assertEqual(t, operations[0].Detail, `Parameters:
  query limit*: integer, default 25
Responses:
  200 OK: array of Order
    id*: integer
    total: number
    zip*: string
    made: string
    parent: Order (as above)
    tax: other.yaml#/Tax (not in the document)
  404 Missing
`)
	assertEqual(t, operations[1].Start, Start{"?limit=25", [][2]string{{"Content-Type", "application/json"}},
		"{\n  \"id\": 9007199254740993,\n  \"total\": 12.50,\n  \"zip\": \"01234\"\n}"})
}

func TestSwagger(t *testing.T) {
	operations := mustParse(t, readTestdata(t, "pets.json"))
	assertEqual(t, ResolvePaths(operations, "pets.test", ""), []string{"/api/pets/{id}", "/api/pets/{id}"})
	assertEqual(t, operations[0].Start, Start{"",
		[][2]string{{"X-Shop", "{X-Shop}"}, {"Content-Type", "application/json"}}, "{\n  \"weight\": 1.10\n}"})
	assertEqual(t, operations[1].Start, Start{"", [][2]string{{"Content-Type", formType}}, "name=a%26b"})
}

func TestUTF16AndBOMAreDecoded(t *testing.T) {
	for _, name := range []string{"shop.yaml", "pets.json"} {
		clean := readTestdata(t, name)
		wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
		for _, saved := range []string{"\uFEFF" + strings.ReplaceAll(clean, "\n", "\r\n"), wide} {
			assertEqual(t, mustParse(t, saved), mustParse(t, clean))
		}
	}
}

func TestInvalidDocumentsAreRejected(t *testing.T) {
	for _, c := range [][2]string{
		{"", `no "openapi"`},
		{"<html></html>", `no "openapi"`},
		{"swagger: 1.2", `"1.2"`},
		{"openapi: 3.1.0", "no operations"},
		{"openapi: caf\xe9", "UTF-8"},
		{"openapi: 3.1.0\npaths:\n\t/a: 1", "YAML: line"},
		{"{\n\"openapi\": 3,\n\"paths\": [}", "JSON: line 3"},
		{`{"a":` + strings.Repeat("[", 20_000), "depth"},
		{"openapi: 3.1.0\npaths: {/a: {$ref: a.yaml}}", "bundle it"},
		{strings.Repeat(" ", MaxSize+1), "32 MiB"},
	} {
		if _, err := Parse([]byte(c[0])); err == nil || !strings.Contains(err.Error(), c[1]) {
			t.Errorf("%.40q: got %v, expected %q", c[0], err, c[1])
		}
	}
}

func TestAliasesOfAliasesStaySmall(t *testing.T) {
	var b strings.Builder
	b.WriteString("openapi: 3.1.0\ns0: &s0 {type: string}\n")
	for i := range 40 {
		fmt.Fprintf(&b, "s%d: &s%[1]d {properties: {a: *s%d, b: *s%[2]d, c: *s%[2]d, d: *s%[2]d, e: *s%[2]d, f: "+
			"*s%[2]d}}\n", i+1, i)
	}
	b.WriteString("paths: {/a: {post: {requestBody: {content: {application/json: {schema: *s40, example: *s40}}}}}}")
	o := mustParse(t, b.String())[0]
	if len(o.Detail) > 3000 || !strings.Contains(o.Detail, "f: object") || o.Start.Body != "" {
		t.Errorf("got %.4000v", o)
	}
}

func TestMount(t *testing.T) {
	for _, c := range []struct{ server, path, base, expected string }{
		{"https://a.test/v1", "/orders", "", "/v1/orders"},
		{"https://a.test/v1/", "/orders", "/v1", "/v1/orders"},
		{"a.test/v1", "/orders", "", "/v1/orders"},
		{"/api/v1", "/orders", "/api", "/api/v1/orders"},
		{"./v1", "/orders", "/proxy/v1", "/proxy/v1/orders"},
		{"https://a.test/api/v1", "/orders", "/api/v2", "/api/v2/orders"},
		{"https://a.test/", "/v1/orders", "/v1", "/v1/orders"},
		{"https://a.test/v1", "/orders/{id}", "/v1/orders", "/v1/orders/{id}"},
		{"///", "/orders", "/v2", "/v2/orders"},
		{"{endpoint}/v1", "/orders", "", "/v1/orders"},
	} {
		assertEqual(t, ResolvePaths([]Operation{{Server: c.server, Path: c.path}}, "a.test", c.base)[0], c.expected)
	}
}
