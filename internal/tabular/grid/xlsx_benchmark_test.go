package grid

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
)

// BenchmarkScanner compares scanner with RawToken, the fastest API of encoding/xml, on a sheet of 100,000 rows.
func BenchmarkScanner(b *testing.B) {
	sheet := newSheetXML(100_000)

	b.Run("scanner", func(b *testing.B) {
		b.SetBytes(int64(len(sheet)))
		for b.Loop() {
			s := scanner{r: strings.NewReader(sheet)}
			readAllTokens(b, s.next)
		}
	})
	b.Run("encoding_xml", func(b *testing.B) {
		b.SetBytes(int64(len(sheet)))
		for b.Loop() {
			readAllTokens(b, xml.NewDecoder(strings.NewReader(sheet)).RawToken)
		}
	})
}

func readAllTokens[Token any](b *testing.B, next func() (Token, error)) {
	b.Helper()
	var err error
	for err == nil {
		_, err = next()
	}
	if !errors.Is(err, io.EOF) {
		b.Fatal(err)
	}
}

// newSheetXML returns a worksheet as Excel writes it, with numbers, shared strings, dates and formulas.
func newSheetXML(rowCount int) string {
	const rowFormat = `<row r="%[1]d" spans="1:6" x14ac:dyDescent="0.25"><c r="A%[1]d"><v>%[1]d</v></c>` +
		`<c r="B%[1]d" t="s"><v>%[2]d</v></c><c r="C%[1]d" s="1"><v>%[2]d.25</v></c>` +
		`<c r="D%[1]d" s="2"><v>46095</v></c><c r="E%[1]d" t="b"><v>1</v></c>` +
		`<c r="F%[1]d"><f>A%[1]d*1</f><v>%[1]d</v></c></row>`
	var sheet strings.Builder
	sheet.WriteString(`<?xml version="1.0" encoding="UTF-8"?><worksheet><sheetData>`)
	for i := range rowCount {
		fmt.Fprintf(&sheet, rowFormat, i+1, i%977)
	}
	sheet.WriteString(`</sheetData></worksheet>`)
	return sheet.String()
}
