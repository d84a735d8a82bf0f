package tabular

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/porthole-mcp/porthole/internal/tabular/cell"
	"github.com/porthole-mcp/porthole/internal/usererr"
)

func newFile(text string) File {
	return File{ReaderAt: strings.NewReader(text), Size: int64(len(text))}
}

// getOutcome returns a file's table, its questions or its error.
func getOutcome(t *testing.T, text string, a Options) (result string, notes []string) {
	t.Helper()
	p, err := InferSchema(t.Context(), newFile(text), a)
	if _, public := errors.AsType[*usererr.Error](err); public {
		return "error: " + err.Error(), nil
	} else if err != nil {
		t.Fatalf("%q: %v", text, err)
	}
	var out bytes.Buffer
	if len(p.Questions) > 0 {
		for _, q := range p.Questions {
			fmt.Fprintf(&out, "%s? %s %v", q.Argument, q.Text, q.Choices)
		}
		return out.String(), p.Notes
	}
	for _, c := range p.Columns {
		fmt.Fprintf(&out, "%s:%s ", c.Name, c.SQL)
	}
	out.WriteString("\n")
	if err := roundTripJSON(t, p.GetCopyState()).Restore(roundTripJSON(t, *p), newFile(text), a).Copy(t.Context(),
		&out); err != nil {
		t.Fatalf("%q: %v", text, err)
	}
	if rows := strings.Count(out.String(), "\n") - 1; rows != p.Rows {
		t.Fatalf("%q: the plan has %d rows, and the copy %d", text, p.Rows, rows)
	}
	return strings.ReplaceAll(out.String(), "\t", "|"), p.Notes
}

// roundTripJSON returns v after encoding and decoding.
func roundTripJSON[T any](t *testing.T, v T) (back T) {
	t.Helper()
	stored, err := json.Marshal(v)
	if err := errors.Join(err, json.Unmarshal(stored, &back)); err != nil {
		t.Fatal(err)
	}
	return back
}

const clean = "item,größe,day\ntea,1.50,2026-03-14\ncake,1200.00,2026-04-02\nbun,-3.25,2026-12-25\n"

func TestEquivalentSerializations(t *testing.T) {
	utf16, _ := unicode.UTF16(unicode.LittleEndian,
		unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(clean, ",", "\t"))
	header, body, _ := strings.Cut(clean, "\n")
	expected := "item:text größe:numeric day:date " +
		"\ntea|1.50|2026-03-14\ncake|1200.00|2026-04-02\nbun|-3.25|2026-12-25\n"
	for name, text := range map[string]string{
		"clean": clean,
		"German": "\ufeffitem;größe;day\r\ntea;1,50 €;14.03.2026\r\ncake;1.200,00 " +
			"€;02.04.2026\r\nbun;-3,25 €;25.12.2026\r\n;;\r\n",
		"American":           "item,größe,day\ntea,$1.50,3/14/26\ncake,\"$1,200.00\",4/2/26\nbun,($3.25),12/25/26",
		"UTF-16":             utf16,
		"old Mac":            strings.ReplaceAll(clean, "\n", "\r"),
		"spaces":             strings.ReplaceAll(clean, ",", " , "),
		"trailing separator": strings.ReplaceAll(clean, "\n", ",\n"),
		"only rows trail":    header + "\n" + strings.ReplaceAll(body, "\n", ",\n"),
		"indented":           ",,,\n," + strings.ReplaceAll(clean, "\n", "\n,"),
		"sep line":           "sep=^\n" + strings.ReplaceAll(clean, ",", "^"),
		"title":              "Sales, by item\n" + clean,
		"padded title":       "Sales,,\n,,\n" + clean,
		"details":            "Report,Sales\nExported,2026-05-01\nRows,3\n\n" + clean,
		"comments":           "# made by a, b, c, d\n" + clean,
		"two-row header":     "What,,When\n" + clean,
		"units":              header + "\n,EUR,-\n" + body,
		"no units":           header + "\n,-,\n" + body,
		"empty rows":         strings.ReplaceAll(clean, "\n", "\n  \n"),
		"joined":             strings.Replace(clean, "bun", header+"\nbun", 1),
		"total":              clean + "Total,1198.25,\n\nSource: the till\n",
		"row count":          clean + "(3 rows)\n",
		"closing balance":    clean + "\nClosing balance,1198.25,\n",
		"Qualtrics":          header + "\nWhat?,How big?,When?\n\"{\"\"ImportId\"\":1}\",b,c\n" + body,
		"MySQL": "+---+---+\n|item|größe|day|\n+---+---+\n|" + strings.NewReplacer(",", "|", "\n",
			"|\n|").Replace(body) + "\n+---+---+\n3 rows in set (0.00 sec)\n",
		"code fence": "```csv\n" + clean + "```\n",
		"Markdown": "| item | größe | day |\n|---|---:|---|\n| " + strings.NewReplacer(",", " | ", "\n",
			" |\n| ").Replace(body),
		"JSON": `[{"item":"tea","größe":1.50,"day":"2026-03-14"},{"größe":"1200.00","item":"cake","day":"2026-04-02"},{"item":"bun","größe":-3.25,"day":"2026-12-25"}]`,
	} {
		if actual, _ := getOutcome(t, text, Options{}); actual != expected {
			t.Errorf("%s:\n%s", name, actual)
		}
	}
}

func TestOutcomes(t *testing.T) {
	western, _ := charmap.Windows1252.NewEncoder().String(clean)
	staff := "name,city\n" + strings.Repeat("Ann,Rome\nBob,Oslo\n", 60)
	columnOptions := func(c ColumnOptions) Options { return Options{Columns: []ColumnOptions{c}} }
	for _, c := range []struct {
		text     string
		options  Options
		expected string
		note     string
	}{
		{text: "größe,価格,,a,a,a_2,xmin\nS,1,x,2,3,4,5",
			expected: "größe:text 価格:bigint column_3:text a:bigint a_3:bigint a_2:bigint xmin_2:bigint"},
		{text: strings.Repeat("é", 40) + "1," + strings.Repeat("é", 40) + "2\n1,2",
			expected: strings.Repeat("é", 31) + ":bigint " + strings.Repeat("é", 30) + "_2:bigint"},
		{text: "item;price\ntea;1,50", expected: "item:text price:numeric \ntea|1.50\n"},
		{text: ",a,b\n0,x,y\n1,z,w", expected: "column_1:bigint a:text b:text"},
		{text: "country,2019,2020\nChad,5,6\nPeru,7,8", expected: "country:text 2019:bigint 2020:bigint"},
		{text: "country,2019,2020\nChad,x,x\nPeru,7,8\nMali,1,2",
			expected: "country:text 2019:text 2020:text \nChad|"},
		{text: "name\nAnn\nBob\nLee, Cy", expected: "name:text \nAnn\nBob\nLee, Cy\n"},
		{text: "a,b\n\"x\\y\tz\nw\",\\N", expected: "a:text b:text \nx\\\\y\\tz\\nw|\\\\N\n"},
		{text: "at\n2026-03-01T10:00Z", expected: "at:timestamptz"},
		{text: "a,b\n" + strings.Repeat("1,2\n", 5000) + "1,2.5\nx,2", expected: "a:text b:numeric",
			note: `"a" is text, as "x" (line 5003) is not a number`},
		{text: "a,b\nx,1\ny,n/a", expected: "a:text b:bigint \nx|1\ny|\\N\n", note: `"n/a" (line 3)`},
		{text: "a,b,c\nx,1,2\ny,3", expected: "a:text b:bigint c:bigint \nx|1|2\ny|3|\\N\n",
			note: "1 row with fewer values"},
		{text: "a,n\npay,3\nTotal income,4\nrent,2\nHome Total,8\nfood,1",
			expected: "a:text n:bigint \npay|3\nTotal income|4\n",
			note:     "Kept 2 rows with the label of a total, from line 3."},
		{text: "a,b,c\nx,1,2\nDan,,", expected: "a:text b:bigint c:bigint \nx|1|2\nDan|"},
		{text: "a,b\nx,1.234\ny,2.345", expected: "a:text b:numeric \nx|1.234\n"},
		{text: "a;b\n1,5;1.234", expected: `decimal? In the column "b"`},

		{text: "score,max\nTBD,TBD\n1,2\n3,4", expected: "score:text max:text \nTBD|TBD\n"},
		{text: "id,note\nA1,\n2,x\n3,y\n4,z", expected: "id:text note:text \nA1|"},
		{text: ",score\nAnn,absent\nBob,2\nCy,3\nDi,ill\nEd,4", expected: "column_1:text score:text \nAnn|"},
		{text: "name,city,,\nAnn,Rome,,\nBob,Oslo,a,b\nCy,Bern,,",
			expected: "name:text city:text column_3:text column_4:text \nAnn|"},
		{text: ",0,1\n0,0.5,0.25\n1,0.4,0.3", expected: "column_1:bigint 0:numeric 1:numeric"},
		{text: "id,Fruit,,Age\n,Apple,Pear,Years\n1,x,,33\n2,,x,41",
			expected: "id:bigint Fruit Apple:text Fruit Pear:text Age Years:bigint \n1|"},
		{text: "Area,Q1,,Q2,\nArea,Plan,Cost,Plan,Cost\nNorth,1,2,3,4\nSouth,5,6,7,8",
			expected: "Area:text Q1 Plan:bigint Q1 Cost:bigint Q2 Plan:bigint Q2 Cost:bigint \nNorth|",
			note:     "lines 1 and 2 together"},
		{text: "Budget\n,Sales,,Costs,,\nArea,2025,2026,2025,2026,Note\nNorth,1,2,3,4,a\nSouth,5,6,7,8,b",
			expected: "Area:text Sales 2025:bigint Sales 2026:bigint Costs 2025:bigint Costs 2026:bigint Note:text " +
				"\nNorth|", note: `1 row above the header, from "Budget"`},
		{text: "Report,Sales,\nArea,n,n\nNorth,1,2\nSouth,5,6", expected: "Area:text n:bigint n_2:bigint \nNorth|"},
		{text: "| a | b |\n|:-:|--|\n| x | y |", expected: "a:text b:text \nx|y\n"},
		{text: " n \n---\n 1\n 2\n(2 rows)", expected: "n:bigint \n1\n2\n"},
		{text: "Saldo;1,00\n\nTag;Text;Betrag\n14.03.2026;a;-8,00\n15.03.2026;b;2,00",
			expected: "Tag:date Text:text Betrag:numeric"},
		{text: "a;ip\nCHF 12.–;10.100.100.100\nCHF-5.20;192.168.100.200\n:;",
			expected: "a:numeric ip:text \n12|10.100.100.100\n-5.20|"},

		{text: "name,,\nAnn,x,\nBob,y,z\nCy,u,v", expected: "header_row?"},
		{text: "Report,Staff\n\nname,team\nAnn,A\nBob,B", expected: "header_row?"},
		{text: "Ann,1990,2020\nBob,1985,\nCy,1970,2001", expected: "header_row?"},
		{text: "Details,Values\nk,v\na,1\nb,2", expected: "header_row?"},
		{text: "x,NA\ny,2\nz,3", expected: "header_row?"},
		{text: "a,n\nx,1\ny,2\nz,3\n\nb,c,d\n" + strings.Repeat("u,1,2\n", 9), expected: "header_row?"},
		{text: "a,n\nx,1\n\nb,m\n" + strings.Repeat("y,2\n", 20), options: Options{HeaderRow: new(1)},
			expected: `footer? "b, m" (line 4) may begin another table`},
		{text: "a,n\nx,1\n\nb,m\n" + strings.Repeat("y,2\n", 20), options: Options{HeaderRow: new(1), Footer: Omit},
			expected: "a:text n:bigint \nx|1\n", note: "another table"},
		{text: "a,n\nx,1\ny,2\n\nb,c,d\n" + strings.Repeat("u,1,2\n", 9), expected: "header_row?"},
		{text: "a,n,m\nx,1,2\n\nb,c,d,e\n" + strings.Repeat("u,1,2,3\n", 9), expected: "header_row?"},
		{text: staff + "\nName,team\nAnn,Red\nBob,Blue",
			expected: `footer? "Name, team" (line 123) may begin another table`},
		{text: staff + "\nteam,size\n" + strings.Repeat("Red,3\n", 20), expected: "footer?"},
		{text: staff + "\nteam,lead,room\nRed,Ann,East", expected: "footer?"},
		{text: "a,b,c\nx,y,z\nu,v,w\n\nteam,lead,\nRed,Ann,", expected: "footer?"},
		{text: staff + "\nCy,Bern\nDi,Rome", expected: "name:text city:text",
			note: "Kept the rows after an empty one, from line 123."},
		{text: "name,city\n\nAnn,Rome\n\nBob,Oslo\n\nCy,Bern",
			expected: "name:text city:text \nAnn|Rome\nBob|Oslo\nCy|Bern\n"},
		{text: "a,b\n" + `"say \"hi\", then go","5\""` + "\n" + `"C:\\",x`,
			expected: "a:text b:text \n" + `say "hi", then go|5"` + "\n" + `C:\\|x`},
		{text: "Title\na,b\n" + `"{\"k\":1}",2`, expected: "a:text b:bigint \n" + `{"k":1}|2`},
		{text: "a,b\n" + `"C:\",1` + "\n" + `"\\host\",2`,
			expected: "a:text b:bigint \n" + `C:\\|1` + "\n" + `\\\\host\\|2`},
		{text: "a,b\n" + `"say "hi"",1`, expected: "error: A quoted value at line 2 goes on"},
		{text: "mpg\tcyl\nMazda\t21\t6\nFiat\t32\t4",
			expected: "error: Line 2 has 3 values, but the table has 2 columns. " +
				"A value that holds the separator (tab) must be in double quotes. If each row begins with a name"},
		{text: "id,note\n1,x\n2,y\n3b,", expected: "footer?"},
		{text: "name,note\nAnn,x\nBob,y\n\nAcme Inc.,", expected: "footer?"},
		{text: "firm,n,k\nShell,1,1\nBP,2,0\nTotal,9,1", expected: "footer?"},
		{text: "day,n\n03/04/2026,1", expected: `date_order? In the column "day", ` +
			`which day is "03/04/2026" (line 2)? [{dmy 3 April 2026} {mdy 4 March 2026}]`},
		{text: "day,n\n03/04/2026,1", options: Options{DateOrder: cell.MDY},
			expected: "day:date n:bigint \n2026-03-04|1"},
		{text: "day,n\n01/01/2026,1", expected: "day:date"},
		{text: "a;b\nx;1.234", expected: `decimal? In the column "b", ` +
			`which number is "1.234" (line 2)? [{point 1 and a fraction (decimal point)} {comma 1234 exactly ` +
			`(decimal comma)}]`},
		{text: "a,b\nx,1.234\ny,950", expected: "decimal?"},
		{text: "a,b\nx,\"1,234\"", expected: "decimal?"},
		{text: "a;b\nx;1.234", options: columnOptions(ColumnOptions{Column: "B", Decimal: cell.Comma, Name: "c"}),
			expected: "a:text c:bigint \nx|1234"},
		{text: "date,n\n46095,1", expected: `type? In the column "date", ` +
			`is "46095" (line 2) a date or a number? [{date 14 March 2026} {integer A number}]`},
		{text: "date,n\n46095.4375,1", options: columnOptions(ColumnOptions{Column: "date", Type: cell.Timestamp}),
			expected: "date:timestamp n:bigint \n2026-03-14 10:30:00|1"},
		{text: western, expected: "encoding? The file is not Unicode, at line 1. " +
			"In which encoding does that line read right? [{windows-1252 item,größe,day (Western)}"},
		{text: western, options: Options{Encoding: "latin1"}, expected: "item:text größe:numeric"},
		{text: "a\x00,\x00b\x00\n\x00", expected: "encoding?"},
		{text: "tea,1\nbun,2", expected: "header_row?"},
		{text: "tea,1\nbun,2", options: Options{HeaderRow: new(0)},
			expected: "column_1:text column_2:bigint \ntea|1\n"},
		{text: "price\n1,50\n2,25", expected: "separator?"},
		{text: "price\n1,50\n2,25", options: Options{Separator: "none"}, expected: "price:numeric \n1.50\n"},
		{text: "firm,n\nShell,1\nBP,2\nTotal,9", expected: "footer?"},
		{text: "firm,n\nShell,1\nBP,2\nTotal,9",
			options: Options{Footer: Keep}, expected: "firm:text n:bigint \nShell|1\nBP|2\nTotal|9\n"},
		{text: "firm,n\nShell,1\nBP,2\n,3", expected: "footer?"},

		{text: "", expected: "error: The file is empty."},
		{text: "a,b\n", expected: "error: The file has no rows below its header"},
		{text: "a,b\nx,1\nParis, FR,2\ny,3", expected: "error: Line 3 has 3 values, but the table has 2 columns."},
		{text: "\xd0\xcf\x11\xe0", expected: "error: This file is an Excel 97–2003 workbook"},
		{text: strings.Repeat("a,", 1001) + "\n1", expected: "error: Line 1 has more than 1,000 columns."},
		{text: clean, options: columnOptions(ColumnOptions{Column: "item", Type: cell.Date}),
			expected: `error: The column "item" cannot be read as date, as "tea" (line 2) is not a date.`},
		{text: clean, options: columnOptions(ColumnOptions{Column: "item", Name: "day"}),
			expected: `error: Two columns would be named "day".`},
		{text: clean, options: columnOptions(ColumnOptions{Column: "cost"}),
			expected: `error: The file has no column "cost".`},
	} {
		actual, notes := getOutcome(t, c.text, c.options)
		if !strings.HasPrefix(actual, c.expected) || !strings.Contains(strings.Join(notes, " "), c.note) {
			t.Errorf("%.80q\n got %.300q %q\nwant %q %q", c.text, actual, notes, c.expected, c.note)
		}
	}
}

func TestInfinityIsNoUnit(t *testing.T) {
	p, err := InferSchema(t.Context(), newFile("item,ratio\ntea,inf\ncake,-inf\nbun,2.5"), Options{})
	if err != nil {
		t.Fatal(err)
	}
	if c := p.Columns[1]; c.Type != cell.Decimal || c.Unit != "" {
		t.Errorf("the column is %s in %q, expected decimal without a unit", c.Type, c.Unit)
	}
}

func TestCopyRejectsChangedFile(t *testing.T) {
	text := []byte("a\n1\n2\n")
	p, err := InferSchema(t.Context(), File{ReaderAt: bytes.NewReader(text), Size: int64(len(text))}, Options{})
	if err != nil {
		t.Fatal(err)
	}
	text[2] = 'x'
	if err := p.Copy(t.Context(), new(bytes.Buffer)); !errors.Is(err, errFileChanged) {
		t.Fatal(err)
	}
}

// FuzzInferSchema checks that any input gives a table whose rows all copy, a question or a user error.
func FuzzInferSchema(f *testing.F) {
	for _, seed := range []string{clean, ",Q,,R,\nk,a,b,a,b\nx,1,2,3,4\n\nT\nk,2025,2026\ny,1,2\n\nMean,1",
		"T\n\na;b\n1,5;\"x\"\nTotal;1", "a\tb\n1/2/26\t$3\n", "{\"a\":1}\n{\"b\":[2]}", "\xff\xfea\x00\n\x001\x00"} {
		f.Add(seed, false)
		f.Add(seed, true)
	}
	f.Fuzz(func(t *testing.T, text string, answered bool) {
		var a Options
		if answered {
			a = Options{Encoding: "latin1", Decimal: cell.Comma, DateOrder: cell.DMY, Footer: Omit, HeaderRow: new(0)}
		}
		actual, _ := getOutcome(t, text, a)
		if !utf8.ValidString(actual) || strings.Contains(actual, " \n") && strings.Contains(actual, "\x00") {
			t.Fatalf("%q gives %q, which Postgres would reject", text, actual)
		}
	})
}
