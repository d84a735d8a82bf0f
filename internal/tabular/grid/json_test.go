package grid

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"encoding/json/jsontext"

	"github.com/porthole-mcp/porthole/internal/usererr"
)

// formatRows returns r as "line:cell|cell" for each row, with = before a number. It fails the test on an
// error that is not a user error.
func formatRows(t *testing.T, r Reader) (string, error) {
	t.Helper()
	defer func() { _ = r.Close() }()
	var rows []string
	for {
		row, err := r.Next()
		if errors.Is(err, io.EOF) {
			return strings.Join(rows, " / "), nil
		}
		if err != nil {
			return "", requireUserError(t, err)
		}
		if len(row.Cells) > MaxColumns {
			t.Fatalf("a row has %d cells", len(row.Cells))
		}
		cells := make([]string, len(row.Cells))
		for i, cell := range row.Cells {
			cells[i] = cell.Text
			if cell.Number {
				cells[i] = "=" + cell.Text
			}
		}
		rows = append(rows, fmt.Sprintf("%d:%s", row.Line, strings.Join(cells, "|")))
	}
}

func requireUserError(t *testing.T, err error) error {
	t.Helper()
	if _, ok := errors.AsType[*usererr.Error](err); !ok {
		t.Fatalf("not a user error: %v", err)
	}
	return err
}

var jsonFiles = []struct {
	text, keys, rows string
	lines            bool
}{
	{`[]`, "", "", false},
	{"", "", "", true},
	{"[\n{\"a\":1.10,\"b\":\"x\\n\\u00e9\"},\n{\"b\":null,\"c\":true},\n{\"\\u0061\":9007199254740993}]", "a b c",
		"2:=1.10|x\né / 3:||true / 4:=9007199254740993||", false},
	{`[{"a": { "b" : [1.50, "x y"] }, "c": []}]`, "a c", `1:{"b":[1.50,"x y"]}|[]`, false},
	{"[{\"a\":1}]\n[]\n[{\"a\":2}]", "a", "1:=1 / 3:=2", false},
	{"{\"a\":1}\r\n\r\n{\n \"a\": \"2\"\n}{\"a\":3}\r\n", "a", "1:=1 / 3:2 / 5:=3", true},
	{`{"a":1}`, "a", "1:=1", true},
	{"{\"data\":[{\"a\":1}]}\n{\"data\":[{\"a\":2}]}", "data", `1:[{"a":1}] / 2:[{"a":2}]`, true},
	{"{\"shop\":\"x\",\"data\":[\n{\"a\":1},\n{\"a\":2}],\"count\":2}", "a", "2:=1 / 3:=2", false},
	{`{"meta":{"tags":[{"x":1}]},"users":[{"a":1}],"total":1,"next_page":null,"errors":[]}`, "a", "1:=1", false},
	{`{"data":{"users":[{"a":1}]}}`, "a", "1:=1", false},
}

func TestJSON(t *testing.T) {
	for _, file := range jsonFiles {
		j := NewJSON(iotest.OneByteReader(strings.NewReader(file.text)))
		rows, err := formatRows(t, j)
		if keys := strings.Join(j.Keys(), " "); err != nil || rows != file.rows || keys != file.keys ||
			j.IsLines() != file.lines {
			t.Errorf("%s\ngot keys %q, rows %q, lines %v, %v", file.text, keys, rows, j.IsLines(), err)
		}
	}
}

var invalidJSONFiles = map[string]string{
	"[{\"a\":1,\n\"\\u0061\":2}]":       `Line 2 repeats the key "a"`,
	"[{\"a\":1},\n{\"a\":2},\n]":        "Line 2 has a comma too many",
	"[\n{\"a\":1,}]":                    "Line 2 has a comma too many",
	"{\"a\":1},\n{\"a\":2}":             "Line 1 has a comma too many",
	"[{\"a\":1},\n{\"a\":2}":            "breaks off at line 2",
	"{\"a\":1}\n{\"a\":\"x":             "breaks off at line 2",
	`{"data":[{"a":1}]`:                 "breaks off at line 1",
	"[\n1]":                             "Line 2 has a number where a row",
	"// exported\n[]":                   "Line 1 has a comment",
	"[[1]]":                             "Line 1 has an array where a row",
	"{\"a\":1}\nnull":                   "Line 2 has null where a row",
	"[{\"a\":1}]\n{\"a\":2}":            "Line 2 has an object after the end",
	"[\n{\"a\":NaN}]":                   "Line 2 has NaN",
	"[\n{'a':1}]":                       "Line 2 is not valid JSON",
	`{"a":[{"x":1}],"b":[{"x":2}]}`:     `more than one list of objects: "a", and "b"`,
	`{"order":7,"items":[{"sku":"x"}]}`: `"items" beside "order"`,
	`{"a":[1,2],"b":[3,4]}`:             "no list of objects",
	`{"a":{"0":1,"1":2}}`:               "no list of objects",
}

func TestJSONErrors(t *testing.T) {
	check := func(text, expected string) {
		t.Helper()
		if _, err := formatRows(t, NewJSON(strings.NewReader(text))); err == nil ||
			!strings.Contains(err.Error(), expected) {
			t.Errorf("%.60s\ngot %v, expected %q", text, err, expected)
		}
	}
	for text, expected := range invalidJSONFiles {
		check(text, expected)
	}
	var wide strings.Builder
	for i := range MaxColumns + 1 {
		fmt.Fprintf(&wide, "{\"k%d\":null}\n", i)
	}
	check(wide.String(), "By line 1001 the objects have more than 1000 different keys")
	check("[\n{\"a\":\""+strings.Repeat("x", MaxRowBytes+1<<20), "line 2 has a row of more than 2 MiB")
	check("[\n{\"a\":"+strings.Repeat("[", 20_000), "line 2 is nested more than 10,000 levels")
}

func TestJSONWrapperLongerThanARow(t *testing.T) {
	row := `{"a":"` + strings.Repeat("x", 1<<20) + `"},`
	j := NewJSON(strings.NewReader(`{"data":[` + strings.Repeat(row, 17) + "\n" + `{"a":1}]}`))
	if rows, err := formatRows(t, j); err != nil || !strings.HasSuffix(rows, "x / 2:=1") ||
		strings.Count(rows, ":") != 18 {
		t.Errorf("got %d rows, %v", strings.Count(rows, ":"), err)
	}
}

func FuzzJSON(f *testing.F) {
	for _, file := range jsonFiles {
		f.Add(file.text)
	}
	for text := range invalidJSONFiles {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		rows, err := formatRows(t, NewJSON(strings.NewReader(text)))
		slowRows, slowErr := formatRows(t, NewJSON(iotest.OneByteReader(strings.NewReader(text))))
		if rows != slowRows || (err == nil) != (slowErr == nil) {
			t.Fatalf("read whole: %q, %v; by bytes: %q, %v", rows, err, slowRows, slowErr)
		}
		dec := jsontext.NewDecoder(strings.NewReader(text), jsontext.AllowDuplicateNames(true))
		for err == nil {
			err = dec.SkipValue()
			if err != nil && !errors.Is(err, io.EOF) {
				t.Fatalf("took what is not JSON: %v", err)
			}
		}
	})
}
