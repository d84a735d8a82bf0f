package grid

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
)

func readDelimited(text string, separator byte) (rows [][]string, lines []int, err error) {
	for r := NewDelimited(strings.NewReader(text), separator); ; {
		row, err := r.Next()
		if errors.Is(err, io.EOF) {
			return rows, lines, nil
		} else if err != nil {
			return nil, nil, err
		}
		var values []string
		for _, c := range row.Cells {
			values = append(values, c.Text)
		}
		rows, lines = append(rows, values), append(lines, row.Line)
	}
}

func TestDelimited(t *testing.T) {
	for text, expected := range map[string]string{
		"a,b\r1,2\r\n3,4\n":                          `[["a" "b"] ["1" "2"] ["3" "4"]] [1 2 3]`,
		"\"a\r\nb\",c\nd,":                           `[["a\r\nb" "c"] ["d" ""]] [1 3]`,
		`5" disk, "x, ""y""" ,="007"`:                `[["5\" disk" "x, \"y\"" "007"]] [1]`,
		"a\n\"b\nc\n":                                "A quote that opens at line 2 is never closed.",
		"a\n\"b\nc\n\"d\",e\n":                       "A quoted value at line 2 goes on after its closing quote",
		strings.Repeat("a,", MaxColumns+1):           "Line 1 has more than 1,000 columns.",
		"a\n\"" + strings.Repeat("b", MaxRowBytes+9): "The row at line 2 is longer than 2 MiB.",
	} {
		rows, lines, err := readDelimited(text, ',')
		actual := fmt.Sprintf("%q %v", rows, lines)
		if err != nil {
			actual = err.Error()
		}
		if !strings.HasPrefix(actual, expected) {
			t.Errorf("%.40q\n got %.200s\nwant %s", text, actual, expected)
		}
	}
}

// FuzzDelimited checks that the output of encoding/csv round-trips, wherever a block ends.
func FuzzDelimited(f *testing.F) {
	for shift := range 24 {
		f.Add("a\"b", "c,\nd", uint8(shift))
	}
	f.Fuzz(func(t *testing.T, a, b string, shift uint8) {
		_, _, _ = readDelimited(a, '\t') // any input may be rejected, but none may panic
		expected := [][]string{{strings.Repeat("x", 64<<10-int(shift)-1), "y"}, {a, b}, {b, a}}
		var text strings.Builder
		w := csv.NewWriter(&text)
		w.UseCRLF = !strings.ContainsAny(a+b, "\r\n")
		if err := w.WriteAll(expected); err != nil {
			t.Fatal(err)
		}
		actual, _, err := readDelimited(text.String(), ',')
		if err != nil || !slices.EqualFunc(actual, expected, slices.Equal) {
			t.Fatalf("%q, %q came back as %.40q, %v", a, b, actual, err)
		}
	})
}
