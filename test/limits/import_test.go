package limits

import (
	"archive/zip"
	"bytes"
	"compress/flate"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/porthole-mcp/porthole/apps/chart/imports"
	"github.com/porthole-mcp/porthole/internal/app"
	"github.com/porthole-mcp/porthole/internal/app/apptest"
	"github.com/porthole-mcp/porthole/internal/textutil"
)

const largestFile = 100 * mib

var importTrials = map[string]func(*trial){
	"import-file-size": func(r *trial) {
		const header, row = "id,day,price,note\n", "1234567,2026-03-14,1234.50,a few words about this order\n"
		rows := (r.limit - len(header)) / len(row)
		r.assertImports(header+strings.Repeat(row, rows), rows)
		r.Refuses("start_upload", r.openImportCard().Press(args{"file_name": "f", "size": farFactor * r.limit}),
			"takes up to 100 MiB")
	},
	"import-row-size": func(r *trial) {
		rows, limit := largestFile/r.limit, fmt.Sprint(r.limit/mib, " MiB")
		r.assertImports("id,note\n"+joinFormatted(rows, "%d,"+makeFiller(r.limit-100), "\n"), rows)
		r.assertImports("id,note\n"+joinFormatted(rows/2, `%d,"`+strings.Repeat("\"\"é\r\n", r.limit/6-100)+`"`, "\n"),
			rows/2)
		r.assertImports(joinFormatted(rows, `{"id":%d,"note":"`+makeFiller(r.limit-100)+`"}`, "\n"), rows)
		r.assertRejectsFile("id,note\n1,"+makeFiller(farFactor*r.limit), "line 2", limit)
		r.assertRejectsFile(`[{"note":"`+makeFiller(farFactor*r.limit)+`"}]`, "line 1", limit)
	},
	"import-columns": func(r *trial) {
		file := func(columns, rows int) string {
			return joinFormatted(columns, "c%d", ",") + strings.Repeat("\n"+strings.Repeat("7,", columns-1)+"7", rows)
		}
		r.assertImports(file(r.limit, 5000), 5000)
		r.assertImports(joinFormatted(r.limit, `{"c%d":1}`, "\n"), r.limit)
		r.assertRejectsFile(file(farFactor*r.limit, 10), "1,000 columns")
		r.assertRejectsFile(joinFormatted(farFactor*r.limit, `{"c%d":1}`, "\n"), "1000 different keys")
	},
	"import-stored-row-size": func(r *trial) {
		file := func(columns int) string {
			return joinFormatted(columns, "c%d", ",") + strings.Repeat("\n"+joinFormatted(columns, "1%07d.25", ","), 3)
		}
		r.assertImports(file(r.limit/10), 3)
		r.Refuses("finish_import", r.Call("preview_import", r.uploadFile(file(1000)).Press(nil)).Press(nil),
			"row", "columns")
	},
	"import-json-depth": func(r *trial) {
		r.assertImports(`[{"a":`+makeNestedJSON(r.limit-2)+`}]`, 1)
		r.assertRejectsFile(`[{"a":`+makeNestedJSON(farFactor*r.limit)+`}]`, "nested", "line 1")
	},
	"workbook-size": func(r *trial) {
		// Half is cells, and half the shared strings that they name.
		const each = 2000
		rows := r.limit / (2*each + 150)
		r.assertImports(r.makeWorkbook(func(w io.Writer) {
			for i := range rows {
				fmt.Fprintf(w, `<row><c t="s"><v>%d</v></c><c t="inlineStr"><is><t>%s</t></is></c></row>`,
					i, makeVariedText(i, each))
			}
		}, func(w io.Writer) {
			for i := range rows {
				fmt.Fprintf(w, `<si><t>%s</t></si>`, makeVariedText(i, each))
			}
		}), rows, "header_row", 0)
		for _, size := range []int{4 * r.figures[1], 4 * r.limit} { // past the ratio alone, and past both
			r.assertRejectsFile(r.makeWorkbook(makeRepeatingWriter(makeFiller(mib), size), makeRepeatingWriter("", 0)),
				"unpacks to more than")
		}
	},
	"workbook-value-size": func(r *trial) {
		book := func(size int) string {
			return r.makeWorkbook(makeRepeatingWriter(`<row><c t="inlineStr"><is><t>`+makeFiller(size)+
				`</t></is></c></row>`, 1), makeRepeatingWriter("", 0))
		}
		r.assertImports(book(r.limit-100), 1, "header_row", 0)
		r.assertRejectsFile(book(farFactor*r.limit), "value of more than 1 MiB")
	},
	"import-quota": func(r *trial) {
		announce := func(size int) args { return r.openImportCard().Press(args{"file_name": "f", "size": size}) }
		for left := r.limit; left > 0; left -= largestFile {
			r.Call("start_upload", announce(min(left, largestFile)))
		}
		r.Refuses("start_upload", announce(largestFile), "quota of "+textutil.FormatInt(r.limit/mib)+" MiB")
	},
}

func (r *trial) openImportCard() apptest.Reply {
	return r.Call("load_import", args{"id": r.Call("import_data", args{"name": "t" + app.NewID()}).ID()})
}

// uploadFile sends a file as the card does.
func (r *trial) uploadFile(file string) apptest.Reply {
	card := r.Call("start_upload", r.openImportCard().Press(args{"file_name": "f", "size": len(file)}))
	now := apptest.As[imports.Import](card)
	for i, data := range slices.Collect(slices.Chunk([]byte(file), int(now.Limits.Chunk))) {
		r.Call("upload_chunk", card.Press(args{"upload": now.File.Upload, "index": i, "data": data}))
	}
	return card
}

// assertImports checks that file becomes a table of that many rows. option is an optional name and value.
func (r *trial) assertImports(file string, rows int, option ...any) {
	r.Helper()
	options := args{"footer": "keep", "subtotals": "keep"}
	if option != nil {
		options[option[0].(string)] = option[1]
	}
	preview := r.Call("preview_import", r.uploadFile(file).Press(args{"answers": options}))
	table := getField(r.Call("finish_import", preview.Press(nil)), "table")
	r.Call("query_data", makeQueryArgs("SELECT count(*) FROM %s", table)).Says(fmt.Sprintf("\n%d\n", rows))
}

func (r *trial) assertRejectsFile(file string, expected ...string) {
	r.Helper()
	r.Refuses("preview_import", r.uploadFile(file).Press(nil), expected...)
}

// makeVariedText returns text that compresses well, but within the limit on the compression ratio.
func makeVariedText(i, size int) string {
	return fmt.Sprintf("order %x %s", i*i*i, makeFiller(size))[:size]
}

// makeRepeatingWriter returns a function that repeats text until it has written at least size bytes.
func makeRepeatingWriter(text string, size int) func(io.Writer) {
	return func(w io.Writer) {
		for written := 0; written < size; written += len(text) {
			fmt.Fprint(w, text)
		}
	}
}

func (r *trial) makeWorkbook(rows, sharedStrings func(io.Writer)) string {
	var file bytes.Buffer
	z := zip.NewWriter(&file)
	z.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) {
		return flate.NewWriter(w, flate.BestSpeed)
	})
	part := func(name, text string) io.Writer {
		w, err := z.Create(name)
		requireNoError(r, err)
		fmt.Fprint(w, text)
		return w
	}
	const link = `<Relationship Id="%s" ` +
		`Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/%[1]s" Target="%s"/>`
	part("_rels/.rels", fmt.Sprintf("<Relationships>"+link+"</Relationships>", "officeDocument", "xl/workbook.xml"))
	part("xl/workbook.xml", `<workbook><sheets><sheet name="Data" r:id="worksheet"/></sheets></workbook>`)
	part("xl/_rels/workbook.xml.rels", "<Relationships>"+fmt.Sprintf(link, "worksheet", "a.xml")+fmt.Sprintf(link,
		"sharedStrings", "s.xml")+"</Relationships>")
	w := part("xl/a.xml", "<worksheet><sheetData>")
	rows(w)
	fmt.Fprint(w, "</sheetData></worksheet>")
	w = part("xl/s.xml", "<sst>")
	sharedStrings(w)
	fmt.Fprint(w, "</sst>")
	requireNoError(r, z.Close())
	return file.String()
}
