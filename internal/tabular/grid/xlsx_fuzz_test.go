package grid

import (
	"archive/zip"
	"regexp"
	"testing"
)

// FuzzWorkbookParts mutates the XML, as a mutation of the zip's bytes rarely passes the checksum.
func FuzzWorkbookParts(f *testing.F) {
	for rows := range sheetRows {
		for name, text := range newSheetParts(rows) {
			f.Add(name, text)
		}
	}
	f.Fuzz(func(t *testing.T, name, text string) {
		parts := newSheetParts(`<row><c t="s"><v>0</v></c><c s="0"><v>1.5</v></c></row>`)
		if _, ok := parts[name]; ok {
			_, _ = formatWorkbook(t, parts.with(name, text).pack(t, zip.Store)) // which checks the error
		}
	})
}

func FuzzWorkbookFile(f *testing.F) {
	f.Add(newFormattedBook("0%", "1").pack(f, zip.Deflate))
	f.Fuzz(func(t *testing.T, file []byte) {
		_, _ = formatWorkbook(t, file) // which checks the error
	})
}

func FuzzWorkbookNumber(f *testing.F) {
	for _, n := range formattedNumbers {
		f.Add(n[0], n[1], false)
	}
	plain := regexp.MustCompile(`^-?(0|[1-9]\d*)(\.\d*[1-9])?(%| \S+)?$`)
	f.Fuzz(func(t *testing.T, code, stored string, date1904 bool) {
		cell := parseFormat(code).toCell(stored, date1904)
		if cell.Number && !plain.MatchString(cell.Text) || cell.Text == "" && stored != "" {
			t.Fatalf("got %+v", cell)
		}
	})
}
