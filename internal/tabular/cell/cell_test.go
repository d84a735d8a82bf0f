package cell

import (
	"math/big"
	"strings"
	"testing"
	"time"

	"github.com/porthole-mcp/porthole/internal/tabular/grid"
)

// convertValues infers the type of values, and converts them with the first possible mark and order.
func convertValues(t *testing.T, values ...string) string {
	t.Helper()
	var p Profile
	for i, v := range values {
		p.Add(grid.Cell{Text: Clean(v)}, i+1)
	}
	marks, _ := p.Marks()
	orders, _ := p.Orders()
	r := Reader{Mark: append(marks, Point)[0], Order: append(orders, YMD)[0]}
	r.Type = p.Infer(r.Mark)
	out := []string{string(r.Type)}
	for _, v := range values {
		c, text, ok := grid.Cell{Text: Clean(v)}, []byte("NULL"), true
		if !r.IsNull(c) {
			text, ok = r.Append(nil, c)
		}
		if !ok {
			t.Fatalf("%q is inferred as %s, but %q cannot be read as that", values, r.Type, v)
		}
		out = append(out, string(text))
	}
	return strings.Join(out, "|")
}

func TestValueFormats(t *testing.T) {
	for values, expected := range map[string]string{
		"1|-2|+3|0":                       "integer|1|-2|3|0",
		"9223372036854775807|1":           "integer|9223372036854775807|1",
		"9223372036854775808|1":           "decimal|9223372036854775808|1",
		"1.50|.5|-.25|7":                  "decimal|1.50|0.5|-0.25|7",
		"1,50|1.234,5|1.000":              "decimal|1.50|1234.5|1000",
		"1,234,567|12,34,567|5":           "integer|1234567|1234567|5",
		"1\u202f234,5|2\u00a0000":         "decimal|1234.5|2000",
		"1'234.50|1’000":                  "decimal|1234.50|1000",
		"$1,200.00|$ -|($2)":              "decimal|1200.00|0|-2",
		"$1,200.00|-$5|$-6|($7.10)|$ (8)": "decimal|1200.00|-5|-6|-7.10|-8",
		"1,5 €|−2 €|3-":                   "decimal|1.5|-2|-3",
		"R$ 1,50|R$ 2":                    "decimal|1.50|2",
		"12.5%|-3 %|0":                    "decimal|12.5|-3|0",
		"1.2345E+03|5e-3|-1.775e1":        "decimal|1234.5|0.005|-17.75",
		"１２３４．５":                          "decimal|1234.5",
		"1|---|2":                         "integer|1|NULL|2",
		"1|n/a|#DIV/0!||NaN":              "integer|1|NULL|NULL|NULL|NULL",
		"1|-inf":                          "decimal|1|-Infinity",

		"TRUE|false": "boolean|true|false",
		"Y|N":        "boolean|true|false",
		"WAHR":       "boolean|true",

		"2026-03-01|2026/3/2|2026.03.03|2026年3月4日|2026. 3. " +
			"5.": "date|2026-03-01|2026-03-02|2026-03-03|2026-03-04|2026-03-05",
		"14 Mar 2026|March 15th, 2026|16-Mar-26|Tue, 17 Mar 2026": "date|2026-03-14|2026-03-15|2026-03-16|2026-03-17",
		"1. März 2026|2 de enero de 2026|1er août 2026|14MAR2026": "date|2026-03-01|2026-01-02|2026-08-01|2026-03-14",
		"03/04/2026|25/12/2026": "date|2026-04-03|2026-12-25",
		"3/4/2026 12:05 AM|12/25/2026 1:05:09 p.m.|1/2/55": "timestamp|2026-03-04 00:05:00|2026-12-25 " +
			"13:05:09|1955-01-02 00:00:00",
		"2026-03-01T10:00:00.25Z|2026-03-01 10:00+05:30": "timestamp|2026-03-01 " +
			"10:00:00.25Z|2026-03-01 10:00:00+0530",
		"Sun, 01 Mar 2026 10:00:00 GMT|2026-03-01 10:00:00 -0800": "timestamp|2026-03-01 " +
			"10:00:00Z|2026-03-01 10:00:00-0800",
		"2026-03-01 10:00:00 +0000 UTC|March 1, 2026 at 9:00 AM GMT+01": "timestamp|2026-03-01 " +
			"10:00:00+0000|2026-03-01 09:00:00+01",
	} {
		if actual := convertValues(t, strings.Split(values, "|")...); actual != expected {
			t.Errorf("%s\n got %s\nwant %s", values, actual, expected)
		}
	}
}

func TestAmbiguousValuesStayText(t *testing.T) {
	for _, values := range []string{
		"00123|45678", "+4930123456|+4930123457", "12E3|45", "123 456 789|987 654 321", "EUR-1042", "555-0100",
		"(555) 010-0100",
		"1.2.10|1.3.11", "10.0.0.1", "2011-12", "Mar 2026", "10:30", "5m|6m", "F|F", "NA|NO", "1,2,3",
		"$5|€6", "12%|0.12", "1.5|2,5", "13/01/2026|01/13/2026", "2026-02-30", "2026-03-01 10:00Z|2026-03-01 10:00",
		"2026-03-01 10:00 CST",
	} {
		if actual := convertValues(t, strings.Split(values, "|")...); actual != "text|"+values {
			t.Errorf("%s gives %s", values, actual)
		}
	}
}

func TestClean(t *testing.T) {
	for in, expected := range map[string]string{
		"\u00a0a\u00a0b\t": "a b", "e\u0301": "é", "a\x00": "a", "a\r\nb": "a\nb", "\ufa19田": "\ufa19田",
		"👨\u200d💻": "👨\u200d💻",
	} {
		if actual := Clean(in); actual != expected {
			t.Errorf("Clean(%q) = %q, expected %q", in, actual, expected)
		}
	}
}

// FuzzProfile checks that every value converts to each fitting type, in a form that Go's parsers accept.
func FuzzProfile(f *testing.F) {
	for _, seed := range [][2]string{{"1,5", "2"}, {"($1.5e3)", "$3"}, {"3/4/26 1:05 pm", "4 Mar 2026"},
		{"46095.5", "20260314"}, {"1", "0"}, {"2026-03-01", "2026-03-01 10:00:00"}, {"2026-03-01T10:00+01", "n/a"}} {
		f.Add(seed[0], seed[1])
	}
	f.Fuzz(func(t *testing.T, a, b string) {
		cells := []grid.Cell{{Text: Clean(a)}, {Text: Clean(b)}}
		var p Profile
		for _, c := range cells {
			p.Add(c, 1)
		}
		for _, mark := range marks {
			for _, order := range orders {
				for _, name := range Text.Values() {
					r := Reader{Type: Type(name), Mark: mark, Order: order}
					if p.DescribeMismatch(r) != "" {
						continue
					}
					for _, c := range cells {
						if r.IsNull(c) {
							continue
						}
						if text, ok := r.Append(nil, c); !ok || !isValidValue(r.Type, string(text)) ||
							r.IsVerbatim(c.Text) && string(text) != c.Text {
							t.Fatalf("%+v reads %q as %q, %v", r, c.Text, text, ok)
						}
					}
				}
			}
		}
	})
}

func isValidValue(t Type, s string) bool {
	var err error
	switch t {
	case Integer:
		n, ok := new(big.Int).SetString(s, 10)
		return ok && n.IsInt64()
	case Decimal:
		_, ok := new(big.Rat).SetString(s)
		return ok || strings.HasSuffix(s, "Infinity")
	case Date:
		_, err = time.Parse(time.DateOnly, s)
	case Timestamp:
		_, err = time.Parse(time.DateTime, s[:len(time.DateTime)])
	}
	return err == nil
}
