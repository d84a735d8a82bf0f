package tabular

import (
	"archive/zip"
	"fmt"
	"io"
	"strconv"
	"strings"
	"testing"

	"github.com/porthole-mcp/porthole/internal/tabular/cell"
)

// newWorkbook returns comma-separated lines as an xlsx file. Like a spreadsheet, it stores nothing for an
// empty row. replacements are pairs of old and new text in the sheet's XML.
func newWorkbook(t testing.TB, lines string, replacements ...string) string {
	t.Helper()
	var rows strings.Builder
	for i, line := range strings.Split(lines, "\n") {
		if line == "" {
			continue
		}
		fmt.Fprintf(&rows, `<row r="%d">`, i+1)
		for value := range strings.SplitSeq(line, ",") {
			rows.WriteString(formatSheetCell(value))
		}
		rows.WriteString("</row>")
	}
	link := func(kind, target string) string {
		return fmt.Sprintf(`<Relationship Id="%s" `+
			`Type="http://purl.oclc.org/ooxml/officeDocument/relationships/%[1]s" Target="%s"/>`, kind, target)
	}
	var file strings.Builder
	z := zip.NewWriter(&file)
	for name, text := range map[string]string{
		"_rels/.rels": "<Relationships>" + link("officeDocument", "book.xml") + "</Relationships>",
		"_rels/book.xml.rels": "<Relationships>" + link("worksheet", "sheet.xml") + link("styles", "styles.xml") +
			"</Relationships>",
		"book.xml": `<workbook><sheets><sheet name="Data" r:id="worksheet"/></sheets></workbook>`,
		"styles.xml": `<styleSheet><numFmts>
			<numFmt numFmtId="164" formatCode="0.00\ [$€-407]"/><numFmt numFmtId="165" formatCode="\£0.00"/>
			<numFmt numFmtId="166" formatCode='0 "kg"'/><numFmt numFmtId="167" formatCode='0 "lb"'/></numFmts>
			<cellXfs><xf/><xf numFmtId="164"/><xf numFmtId="165"/><xf numFmtId="166"/>
			<xf numFmtId="167"/></cellXfs></styleSheet>`,
		"sheet.xml": strings.NewReplacer(replacements...).Replace("<worksheet><sheetData>" + rows.String() +
			"</sheetData></worksheet>"),
	} {
		w, err := z.Create(name)
		if err == nil {
			_, err = io.WriteString(w, text)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := z.Close(); err != nil {
		t.Fatal(err)
	}
	return file.String()
}

// formatSheetCell returns a cell's XML. A leading €, £, kg or lb becomes the number's format.
func formatSheetCell(value string) string {
	for style, sign := range []string{"", "€", "£", "kg", "lb"} {
		number := strings.TrimPrefix(value, sign)
		if _, err := strconv.ParseFloat(number, 64); err == nil {
			return fmt.Sprintf(`<c s="%d"><v>%s</v></c>`, style, number)
		}
	}
	return `<c t="str"><v>` + value + "</v></c>"
}

func TestEmptyRowsOfASheet(t *testing.T) {
	for lines, expected := range map[string]string{
		"item,n\n" + strings.Repeat("tea,1\n", 120) +
			"\nstaff,age\nAnn,30": `footer? "staff, age" (line 123) may begin another table`,
		"item,n\ntea,1\nbun,2\n\nSource: the till": "item:text n:bigint \ntea|1\nbun|2\n.",
	} {
		if actual, _ := getOutcome(t, newWorkbook(t, lines), Options{}); !strings.HasPrefix(actual+".", expected) {
			t.Errorf("%.80q\n got %.300q\nwant %q", lines, actual, expected)
		}
	}
}

func TestCurrencyFormats(t *testing.T) {
	file := newWorkbook(t, "trip,fare,hotel\nRome,€120,€80\nYork,€-1.234,£95\nBonn,7,€60")
	p, err := InferSchema(t.Context(), newFile(file), Options{})
	if err != nil {
		t.Fatal(err)
	}
	if unit := p.Columns[1].Unit; unit != "€" {
		t.Errorf("the fare is in %q, expected €", unit)
	}
	const expected = "trip:text fare:numeric hotel:text \nRome|120|80 €\nYork|-1.234|95 £\nBonn|7|60 €\n"
	if actual, notes := getOutcome(t, file, Options{}); actual != expected ||
		!strings.Contains(strings.Join(notes, " "), `"95 £" (line 3) is not in €`) {
		t.Errorf("got %q %q", actual, notes)
	}

	asked := Options{Columns: []ColumnOptions{{Column: "hotel", Type: cell.Decimal}}}
	if actual, notes := getOutcome(t, file, asked); !strings.Contains(actual,
		"hotel:numeric \nRome|120|80\nYork|-1.234|95\n") ||
		!strings.Contains(strings.Join(notes, " "), "several currencies") {
		t.Errorf("as decimal: got %q %q", actual, notes)
	}
	if p, err := InferSchema(t.Context(), newFile(file), asked); err != nil || p.Columns[2].Unit != "" {
		t.Errorf("amounts in several currencies have a unit, or %v", err)
	}
	for text, expected := range map[string]string{
		"n;hotel\n1;5 €\n2;7%":        "cannot be read as decimal",
		"n;hotel\n1;5,5 €\n2;7.5 £":   "different decimal marks",
		"n;hotel\n1;5.125 €\n2;700 £": "decimal? ",
	} {
		if actual, _ := getOutcome(t, text, asked); !strings.Contains(actual, expected) {
			t.Errorf("%q: got %q, expected %q", text, actual, expected)
		}
	}
}

func TestMixedUnitFormatsAreText(t *testing.T) {
	file := newWorkbook(t, "item,net,gross\ntea,kg1,kg2\njam,kg3,lb9")
	const expected = "item:text net:numeric gross:text \ntea|1|2 kg\njam|3|9 lb\n$"
	assertOutcome(t, file, Options{}, expected, `"9 lb" (line 3) is not in kg`)
}
