package grid

import (
	"archive/zip"
	"bytes"
	"fmt"
	"html"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"
)

// bookParts is a workbook's files, by name.
type bookParts map[string]string

const relationshipsXML = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"

// newSheetParts is a workbook whose one sheet, Data, has these rows.
func newSheetParts(rows string) bookParts {
	return bookParts{
		"_rels/.rels": `<Relationships><Relationship Id="a" Type="` + relationshipsXML +
			`/officeDocument" Target="xl/workbook.xml"/></Relationships>`,
		"xl/workbook.xml": `<workbook><sheets><sheet name="Data" r:id="a"/></sheets></workbook>`,
		"xl/_rels/workbook.xml.rels": `<Relationships>
			<Relationship Id="a" Type="` + relationshipsXML + `/worksheet" Target="a.xml"/>
			<Relationship Id="b" Type="http://purl.oclc.org/ooxml/officeDocument/relationships/worksheet" Target="/xl/B.xml"/>
			<Relationship Id="c" Type="` + relationshipsXML + `/chartsheet" Target="c.xml"/>
			<Relationship Id="d" Type="` + relationshipsXML + `/worksheet" Target="d.xml"/>
			<Relationship Id="s" Type="` + relationshipsXML + `/sharedStrings" Target="strings.xml"/>
			<Relationship Id="t" Type="` + relationshipsXML + `/styles" Target="styles.xml"/></Relationships>`,
		"xl/a.xml":       `<worksheet><sheetData>` + rows + `</sheetData></worksheet>`,
		"xl/strings.xml": `<sst><si><t>tea</t></si><si><r><t>東</t></r><r><rPr><b/></rPr><t>京</t></r><rPh><t>トウキョウ</t></rPh></si><si><t>a_x000D_b _x005F_x000D_ _xD83D__xDE00_</t></si></sst>`,
		"xl/styles.xml":  `<styleSheet/>`,
	}
}

func (p bookParts) with(name, text string) bookParts {
	p[name] = text
	return p
}

func (p bookParts) replace(name, old, text string) bookParts {
	return p.with(name, strings.Replace(p[name], old, text, 1))
}

func (p bookParts) pack(t testing.TB, method uint16) []byte {
	t.Helper()
	var file bytes.Buffer
	z := zip.NewWriter(&file)
	for _, name := range slices.Sorted(maps.Keys(p)) {
		w, err := z.CreateHeader(&zip.FileHeader{Name: name, Method: method})
		if err == nil {
			_, err = w.Write([]byte(p[name]))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := z.Close(); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

// formatWorkbook returns the rows of all sheets, as formatRows does.
func formatWorkbook(t *testing.T, file []byte) (string, error) {
	t.Helper()
	book, err := OpenWorkbook(bytes.NewReader(file), int64(len(file)))
	if err != nil {
		return "", requireUserError(t, err)
	}
	defer func() { _ = book.Close() }()
	var all strings.Builder
	for _, sheet := range book.Sheets() {
		r, err := book.Read(sheet.Name)
		if err != nil {
			return "", requireUserError(t, err)
		}
		rows, err := formatRows(t, r)
		if err != nil {
			return "", err
		}
		all.WriteString(rows)
	}
	return all.String(), nil
}

func checkBook(t *testing.T, parts bookParts, expected string) {
	t.Helper()
	if actual, err := formatWorkbook(t, parts.pack(t, zip.Store)); actual != expected || err != nil {
		t.Errorf("%.300s\n%.300s\ngot %.200q, %v, expected %.200q",
			parts["xl/a.xml"], parts["xl/styles.xml"], actual, err, expected)
	}
}

var sheetRows = map[string]string{
	`<row><c t="s"><v>0</v></c><c t="s"><v>1</v></c><c t="s"><v>2</v></c></row>`: "1:tea|東京|a\rb " +
		"_x000D_ 😀",
	`<row><c t="inlineStr"><is><r><t>a </t></r><r><t>&amp; b</t></r></is></c></row>`:        "1:a & b",
	`<row><c t="b"><v>1</v></c><c t="b"><v>0</v></c><c t="e"><v>#N/A</v></c></row>`:         "1:true|false|#N/A",
	`<row><c t="str"><f>x</f><v></v></c><c><f>1+1</f><v>2</v></c><c><f/><v>0</v></c></row>`: "1:|=2|=0",
	`<row/><row r="5"><c r="C5"><v>1</v></c><c><v>2</v></c><c r="XFD5" s="1"/></row>`:       "5:||=1|=2",
	`<row><c t="d"><v>2026-03-01T00:00:00Z</v></c><c t="d"><v>14:29:59.9999</v></c></row>`:  "1:2026-03-01|14:30:00",
	`<row><c t="d"><v>2026-03-01T14:30:00.500</v></c><c t="d"><v>2026-03-01</v></c></row>`: "1:2026-03-01 " +
		"14:30:00.5|2026-03-01",
	`<row><c t="str"><v>mergeCells</v></c></row><row><c t="str"><v>007</v></c><c/></row>   `: "1:mergeCells / 2:007",
}

func TestWorkbookCells(t *testing.T) {
	for rows, expected := range sheetRows {
		checkBook(t, newSheetParts(rows), expected)
	}
}

// newFormattedBook returns a workbook of one number, whose format is a code or a built-in id such as "id
// 14".
func newFormattedBook(format, stored string) bookParts {
	id, builtIn := strings.CutPrefix(format, "id ")
	if !builtIn {
		id = "164"
	}
	return newSheetParts(`<row><c s="1"><v>`+stored+`</v></c></row>`).with("xl/styles.xml", `<styleSheet>
		<numFmts><numFmt numFmtId="164" formatCode="`+html.EscapeString(format)+`"/></numFmts>
		<cellStyleXfs><xf numFmtId="9"/></cellStyleXfs><cellXfs><xf/><xf numFmtId="`+id+`"/></cellXfs>
		<dxfs><dxf><numFmt numFmtId="164" formatCode="0%"/></dxf></dxfs></styleSheet>`)
}

var formattedNumbers = [][3]string{
	{"General", "0.30000000000000004", "=0.3"},
	{"General", "-1.1000000000000001E-7", "=-0.00000011"},
	{"General", "12.0", "=12"},
	{"General", "1234567890123456789", "=1234567890123456789"},
	{"General", "1.234567890123456E+15", "=1234567890123456"},
	{`#,##0.00\ "days";[Red]-0`, "1234.567", "=1234.567 days"},
	{"0.00E+00", "1500", "=1500"},
	{"[$-409]0.00 USD", "3", "=3"},
	{`#,##0.00\ [$€-407];[Red]\-#,##0.00\ [$€-407]`, "-45.2", "=-45.2 €"},
	{`_("$"* #,##0.00_);_("$"* \(#,##0.00\);_("$"* "-"??_);_(@_)`, "900", "=900 $"},
	{`\£#,###`, "5", "=5 £"},
	{"#,##0.00 €", "5", "=5 €"},
	{`"R$"\ 00`, "5", "=5 R$"},
	{"[$CHF] #,##0", "5", "=5 CHF"},
	{`General\ "zł"`, "5", "=5 zł"},
	{`"$"0.0,,"M"`, "2500000", "=2500000 $"},
	{`#,##0.00\ _€`, "5", "=5"},
	{`0\ "k€"`, "5", "=5 k€"},
	{`0.00\ "€/kg"`, "5", "=5 €/kg"},
	{`"EUR-"0000`, "42", "EUR-0042"},
	{"[$-F800]dddd, mmmm dd, yyyy", "46082", "2026-03-01"},
	{"id 10", "0.125", "=12.5%"},
	{"0.0%", "-7.0000000000000007E-2", "=-7%"},
	{"0%", "10", "=1000%"},
	{"0%", "0.0005", "=0.05%"},
	{`0"%"`, "12", "=12 %"},
	{"00000", "501", "00501"},
	{"00000", "1234567", "1234567"},
	{"00000", "1.5", "=1.5"},
	{`000\-00\-0000`, "12345678", "012-34-5678"},
	{"id 14", "46082", "2026-03-01"},
	{"id 31", "46082", "2026-03-01"},
	{"id 14", "46082.5", "2026-03-01 12:00:00"},
	{"id 22", "46082", "2026-03-01 00:00:00"},
	{`[$-411]ggge"年"m"月"d"日";@`, "46082", "2026-03-01"},
	{"DD.MM.YYYY hh:mm:ss.000", "46082.604172453706", "2026-03-01 14:30:00.5"},
	{"id 14", "59", "1900-02-28"},
	{"id 14", "60", "1900-02-29"},
	{"id 14", "61", "1900-03-01"},
	{"id 14", "-1", "1899-12-29"},
	{"id 14", "20260301", "=20260301"},
	{"h:mm AM/PM", "0.60416666666666663", "14:30:00"},
	{"id 55", "0.5", "12:00:00"},
	{"id 20", "46082.5", "2026-03-01 12:00:00"},
	{"[h]:mm", "1.5", "36:00:00"},
	{"id 46", "-0.25", "-06:00:00"},
}

func TestWorkbookNumbers(t *testing.T) {
	for _, n := range formattedNumbers {
		checkBook(t, newFormattedBook(n[0], n[1]), "1:"+n[2])
	}
	checkBook(t, newFormattedBook("id 14", "44620").replace("xl/workbook.xml", "<sheets>",
		`<workbookPr date1904="true"/><sheets>`), "1:2026-03-01")
}

func TestWorkbookMerges(t *testing.T) {
	checkBook(t, newSheetParts(`<row><c><v>9</v></c></row><row/>
		<row><c t="s"><v>0</v></c><c><v>1</v></c></row><row><c/><c><v>2</v></c></row><row><c/><c><v>3</v></c></row>`).
		replace("xl/a.xml", "</sheetData>",
			`</sheetData><mergeCells><mergeCell ref="A3:A4"/><mergeCell ref="A1:B2"/></mergeCells>`),
		"1:=9 / 3:tea|=1 / 4:tea|=2 / 5:|=3")
}

func TestWorkbookSheets(t *testing.T) {
	file := newSheetParts(`<row><c><f>1+1</f></c></row>`).
		replace("xl/workbook.xml", "</sheets>",
			`<sheet name="Old" state="hidden" r:id="b"/><sheet name="Chart" r:id="c"/><sheet name="Empty" `+
				`r:id="d"/></sheets>`).
		with("xl/b.xml", `<x:worksheet `+
			`xmlns:x="strict"><x:sheetData><x:row><x:c><x:v>1</x:v></x:c></x:row></x:sheetData></x:worksheet>`).
		with("xl/d.xml", `<worksheet><sheetData><row><c s="1"/></row></sheetData></worksheet>`).pack(t, zip.Deflate)
	book, err := OpenWorkbook(bytes.NewReader(file), int64(len(file)))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = book.Close() }()
	if expected := []Sheet{{"Data", false}, {"Old", true}}; !slices.Equal(book.Sheets(), expected) {
		t.Errorf("sheets are %v, expected %v", book.Sheets(), expected)
	}
	r, err := book.Read("Old")
	if err != nil {
		t.Fatal(err)
	}
	if rows, err := formatRows(t, r); rows != "1:=1" {
		t.Errorf("got %q, %v", rows, err)
	}
}

func TestWorkbookStringsPastMemory(t *testing.T) {
	var table, rows strings.Builder
	var expected []string
	for i := range spoolMemory/30_000 + 3 {
		text := fmt.Sprintf("%-29999d.", i)
		fmt.Fprintf(&table, "<si><t>%s</t></si>", text)
		fmt.Fprintf(&rows, `<row><c t="s"><v>%d</v></c></row>`, i)
		expected = append(expected, fmt.Sprintf("%d:%s", i+1, text))
	}
	checkBook(t, newSheetParts(rows.String()).with("xl/strings.xml", "<sst>"+table.String()+"</sst>"),
		strings.Join(expected, " / "))
}

func TestWorkbookErrors(t *testing.T) {
	long := "<sst><si><t>" + strings.Repeat("x", maxTokenBytes/2) + "</t></si></sst>"
	for expected, parts := range map[string]bookParts{
		`Cell AB2 of sheet "Data" has a formula that was saved without`: newSheetParts(`<row r="2"><c ` +
			`r="AB2"><f>1+1</f><v/></c></row>`),
		"saved with 0 in place": newSheetParts(`<row><c><f>1+1</f><v>0</v></c></row>`).
			replace("xl/workbook.xml", "</sheets>", `</sheets><calcPr fullCalcOnLoad="1"/>`),
		"beyond column 1000":                newSheetParts(`<row><c r="ALM1"><v>1</v></c></row>`),
		"two cells have the same reference": newSheetParts(`<row><c><v>1</v></c><c r="A1"><v>2</v></c></row>`),
		"text is missing":                   newSheetParts(`<row><c t="s"><v>3</v></c></row>`),
		"XML is not valid": newSheetParts(`<row><c><v>1</v></c></row>`).replace("xl/a.xml",
			"</sheetData></worksheet>", ""),
		"value of more than 1 MiB": newSheetParts(`<row><c><v>` + strings.Repeat("1", 2*maxTokenBytes) +
			`</v></c></row>`),
		"Row 1 of sheet": newSheetParts("<row>"+strings.Repeat(`<c t="s"><v>0</v></c>`,
			40)+"</row>").with("xl/strings.xml", long),
		"unpacks to more than": newSheetParts(strings.Repeat(`<row><c t="s"><v>0</v></c></row>`,
			250)).with("xl/strings.xml", long),
		"xlsb":         newSheetParts("").replace("_rels/.rels", "workbook.xml", "workbook.bin"),
		"Word":         newSheetParts("").replace("_rels/.rels", "xl/workbook", "word/document"),
		"OpenDocument": {"content.xml": ""},
		"Numbers":      {"Index/Document.iwa": ""},
		"Unpack it":    {"sales.csv": "a,b"},
	} {
		if _, err := formatWorkbook(t, parts.pack(t, zip.Store)); err == nil ||
			!strings.Contains(err.Error(), expected) {
			t.Errorf("got %v, expected %q", err, expected)
		}
	}
}

func TestWorkbookLimits(t *testing.T) {
	for _, c := range []struct {
		packed, unpacked uint64
		limit            int64
		expected         string
	}{
		{100 << 10, 100 << 20, math.MaxInt64, "unpacks to more than 64 MiB"},
		{6 << 20, MaxUncompressedBytes + 1, MaxUncompressedBytes, "unpacks to more than 1024 MiB"},
		{6 << 20, MaxUncompressedBytes + 1, math.MaxInt64, "not a workbook"}, // over the limits
	} {
		var file bytes.Buffer
		z := zip.NewWriter(&file)
		w, _ := z.CreateRaw(&zip.FileHeader{Name: "a",
			Method: zip.Deflate, CompressedSize64: c.packed, UncompressedSize64: c.unpacked})
		_, _ = w.Write(make([]byte, c.packed))
		_ = z.Close()
		if _, err := OpenWorkbookWithLimit(bytes.NewReader(file.Bytes()), int64(file.Len()), c.limit); err == nil ||
			!strings.Contains(err.Error(), c.expected) {
			t.Errorf("got %v, expected %q", err, c.expected)
		}
	}
}
