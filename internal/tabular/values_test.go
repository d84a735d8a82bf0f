package tabular

import (
	"strings"
	"testing"

	"github.com/porthole-mcp/porthole/internal/tabular/cell"
)

// A valueCase is a file and its options, with substrings of the expected outcome and notes.
type valueCase struct {
	text     string
	options  Options
	expected string
	note     string
}

func checkValueCases(t *testing.T, cases []valueCase) {
	t.Helper()
	for _, c := range cases {
		actual, notes := getOutcome(t, c.text, c.options)
		if !strings.Contains(actual, c.expected) || !strings.Contains(strings.Join(notes, " "), c.note) {
			t.Errorf("%.100q\n  actual %.400q %q\nexpected %q %q", c.text, actual, notes, c.expected, c.note)
		}
	}
}

func newColumnOptions(columnOptions ColumnOptions) Options {
	return Options{Columns: []ColumnOptions{columnOptions}}
}

func TestColumnsDoNotDecideEachOthersNotation(t *testing.T) {
	const orders = "order,amount,sizes\nA,\"1,234\",\"8,10\"\nB,\"12,345\",\"10,12\"\nC,987,8"
	checkValueCases(t, []valueCase{
		{text: orders, expected: `decimal? In the column "amount"`},
		{text: orders, options: newColumnOptions(ColumnOptions{Column: "amount", Decimal: cell.Point}),
			expected: "B|12345|"},
		{text: "version;amount\n1.5;1.234\n2.10;950", expected: `decimal? In the column "amount"`},
		{text: "rate,amount\n\"1,5\",1.234\n\"2,5\",2.345", expected: `decimal? In the column "amount"`},
		{text: "sold,paid\n25/03/2026,03/04/2026", expected: `date_order? In the column "paid"`},
	})
}

func TestRoundedIdentifiers(t *testing.T) {
	const note = "digits were lost"
	checkValueCases(t, []valueCase{
		{text: "order_id,n\n1.23457E+15,1\n1.23457E+15,2", expected: "order_id:text n:bigint \n1.23457E+15|1",
			note: note},
		{text: "EAN;n\n4,00638E+12;1\n12345;2", expected: "EAN:text", note: note},
		{text: "mass,n\n1.98847E+12,1", expected: "1988470000000|1", note: note},
		{text: newWorkbook(t, "orderId,n\n1.23456789012345E+17,1"), expected: "orderId:text", note: note},
		{text: "id,n\n1234567890123450,1\n1.5e3,2", expected: "1234567890123450|1\n1500|2"},
	})
}

func TestMixedUnitsAreText(t *testing.T) {
	checkValueCases(t, []valueCase{
		{text: "k,rate\na,12.5%\nb,0.5", expected: "rate:text", note: "no percent sign"},
		{text: "k,rate\na,0.5\nb,12.5%", expected: "rate:text", note: "no percent sign"},
		{text: `[{"rate":"12.5%"},{"rate":0.5}]`, expected: "rate:text", note: "no percent sign"},
		{text: "k,price\na,CA$5\nb,US$6", expected: "price:text", note: "is not in CA$"},
		{text: "k,rate\na,12.5%\nb,0.5\nc,tbd",
			options:  newColumnOptions(ColumnOptions{Column: "rate", Type: cell.Decimal}),
			expected: `error: The column "rate" cannot be read as decimal, as "0.5" (line 3) has no percent sign`},
	})
}

func TestExportForms(t *testing.T) {
	const quotedLines = "\"id,name,n\"\n\"1,\"\"Lee, Cy\"\",5\"\n\"2,Ann,6\"\n"
	const table = "id:bigint name:text n:bigint \n1|Lee, Cy|5\n2|Ann|6\n"
	const protected = "zip:text n:bigint \n007|1\n012|2\n"
	checkValueCases(t, []valueCase{
		{text: "id;note;n\n1;\"A\" shares are priced daily;5", expected: "1|\"A\" shares are priced daily|5\n"},
		{text: "id;note\n1;\"A\", or \"B\"", expected: "1|\"A\", or \"B\"\n"},
		{text: "\"a\";\"b\"\n\"x\";1,5\n\"y\";2,5", expected: "a:text b:numeric \nx|1.5\n"},
		{text: quotedLines, expected: "separator? Each line is one value in quotes"},
		{text: quotedLines, options: Options{Separator: ","}, expected: table},
		{text: quotedLines, options: Options{Separator: "none"}, expected: "id,name,n:text"},
		{text: "id,name,n\n\"1,\"\"Lee, Cy\"\",5\"\n2,Ann,6\n", expected: table},
		{text: "name\n\"Lee, Cy\"\n\"Doe, Jo\"\n\"Roe, Al\"", expected: "name:text \nLee, Cy\n"},
		{text: "town,rain\nAyr,1.5\nEly,'-\nRye,2", expected: "town:text rain:numeric \nAyr|1.5\nEly|\\N\nRye|2\n"},
		{text: "zip,n\n'007,1\n'012,2", expected: protected},
		{text: "zip,n\n\"=\"\"007\"\"\",1\n=T(\"012\"),2", expected: protected},
		{text: "\tzip,\tn\n\t007,\t1\n\t\"012\",\t2", expected: protected},
		{text: "zip\t,n\n007\t,1\n\"012\"\t,2", expected: protected},
		{text: "zip\n\t007\n\t012\n\t013", expected: "zip:text \n007\n012\n"},
		{text: "k,n\n'90s,1\n'a',2\n'=1+1,3\n=A1,4", expected: "'90s|1\n'a'|2\n=1+1|3\n=A1|4\n"},
	})
}

func TestTotalLabelInExtraCell(t *testing.T) {
	const text = "Country,Users\n,600,Grand total\nSpain,300\nPeru,300"
	checkValueCases(t, []valueCase{
		{text: text, expected: "subtotals? "},
		{text: text, options: Options{Subtotals: Omit}, expected: "Users:bigint \nSpain|300\nPeru|300\n"},
		{text: text, options: Options{Subtotals: Keep}, expected: "Users:bigint \nGrand total|600\nSpain|300\n"},
	})
}

func TestNestedJSON(t *testing.T) {
	checkValueCases(t, []valueCase{
		{text: `[{"a":{"n":9007199254740993,"x":1.10}}]`, expected: "a:jsonb \n" + `{"n":9007199254740993,"x":1.10}`},
		{text: `[{"a":["x"]},{"a":"12"},{"a":2.50},{"a":true},{"a":null}]`,
			expected: "[\"x\"]\n\"12\"\n2.50\ntrue\n\\N\n"},
		{text: `[{"a":["\u0000\\u0000\n"]}]`, expected: `["\\\\u0000\\n"]`},
		{text: `[{"a":"[1]"}]`, expected: "a:text"},
		{text: `[{"a":[1]}]`, options: newColumnOptions(ColumnOptions{Column: "a", Type: cell.Text}),
			expected: "a:text \n[1]"},
		{text: "k;a\nx;{\"n\":1}", options: newColumnOptions(ColumnOptions{Column: "a", Type: cell.JSON}),
			expected: "a:jsonb"},
	})
}

func TestChosenType(t *testing.T) {
	const prices = "k;v\na;1.200,50\nb;300,25\nc;tbd"
	const mixedMarks = "k;v\na;1.5\nb;2,5\nc;3,5"
	choose := func(chosen cell.Type, policy InvalidPolicy) Options {
		return newColumnOptions(ColumnOptions{Column: "v", Type: chosen, Invalid: policy})
	}
	checkValueCases(t, []valueCase{
		{text: prices, options: choose(cell.Decimal, ""),
			expected: `invalid? The column "v" has 1 value of 3 that cannot be read as decimal: "tbd" (line 4).`},
		{text: prices, options: choose(cell.Decimal, InvalidAsNull),
			expected: "v:numeric \na|1200.50\nb|300.25\nc|\\N\n", note: "has NULL for 1 value of 3"},
		{text: prices, options: choose(cell.Decimal, InvalidAsText), expected: "v:text \na|1.200,50\n"},
		{text: prices, options: choose("", InvalidAsNull),
			expected: "error: The column \"v\" has a value for invalid"},
		{text: prices, options: choose(cell.Date, InvalidAsNull), expected: "error: The column \"v\" cannot be read"},
		{text: "k;v\n" + strings.Repeat("a;tbd\n", 200) + "b;1.234", options: choose(cell.Decimal, InvalidAsNull),
			expected: `decimal? In the column "v", which number is "1.234"`},
		{text: mixedMarks, options: choose(cell.Decimal, InvalidAsNull), expected: "decimal? "},
		{text: mixedMarks, expected: "a|\\N\nb|2.5\n",
			options: newColumnOptions(ColumnOptions{Column: "v",
				Type: cell.Decimal, Decimal: cell.Comma, Invalid: InvalidAsNull})},
		{text: "k,v\na,1\nb,2\nc,2.5\nd,99999999999999999999", options: choose(cell.Integer, InvalidAsNull),
			expected: "b|2\nc|\\N\nd|\\N\n"},
		{text: "k,v\na,2026-02-28\nb,2026-03-01\nc,2026-02-30", options: choose(cell.Date, InvalidAsNull),
			expected: "b|2026-03-01\nc|\\N\n"},
		{text: "k,v\na,03/04/2026\nb,04/05/2026\nc,soon", options: choose(cell.Date, InvalidAsNull),
			expected: "date_order? "},
		{text: "v,n\nJan-24,1\nFeb-24,2", expected: "v:text"},
		{text: "v,n\nJan-24,1\nDec 99,2\n03/2026,3", options: choose(cell.Date, ""),
			expected: "2024-01-01|1\n1999-12-01|2\n2026-03-01|3\n", note: "stored as their first day"},
	})
}
