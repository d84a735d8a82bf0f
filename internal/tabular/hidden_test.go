package tabular

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestHiddenCellsAreAQuestion(t *testing.T) {
	const lines = "name,salary,age,team\nAnn,91000,30,Red\nSecret,92000,40,Red\nCy,93000,50,Blue"
	const withoutColumn = "name:text age:bigint team:text \nAnn|30|Red\nSecret|40|Red\nCy|50|Blue\n$"
	const withoutRow = "name:text salary:bigint age:bigint team:text \nAnn|91000|30|Red\nCy|93000|50|Blue\n$"
	const column, row = "1 hidden column (B)", "1 hidden or filtered-out row (from line 3)"
	complete, _ := getOutcome(t, lines, Options{})
	for xml, c := range map[string]struct{ summary, visible, hiddenText string }{
		`<cols><col min="2" max="2" width="9" hidden="1"/></cols>`:                 {column, withoutColumn, "salary"},
		`<cols><col min="2" max="2" width="0"/></cols>`:                            {column, withoutColumn, "91000"},
		`<cols><col min="2" max="2" hidden="true" outlineLevel="1"/></cols>`:       {column, withoutColumn, "91000"},
		`<row r="3" hidden="1">`:                                                   {row, withoutRow, "Secret"},
		`<row r="3" ht="0" customHeight="1">`:                                      {row, withoutRow, "92000"},
		`<sheetFormatPr defaultColWidth="0"/><col min="1"/><col min="3" max="4"/>`: {column, withoutColumn, "salary"},
	} {
		file := newWorkbook(t, lines, "<sheetData>", xml+"<sheetData>")
		if strings.HasPrefix(xml, "<row") {
			file = newWorkbook(t, lines, `<row r="3">`, xml)
		}
		assertOutcome(t, file, Options{}, "hidden? The sheet has "+c.summary+".", "")
		assertOutcome(t, file, Options{Hidden: Omit}, c.visible, "Left out "+c.summary)
		assertOutcome(t, file, Options{Hidden: Keep}, complete, "Kept "+c.summary)
		for _, inclusion := range []Inclusion{"", Omit} {
			plan, err := InferSchema(t.Context(), newFile(file), Options{Hidden: inclusion})
			if err != nil {
				t.Fatal(err)
			}
			stored, err := json.Marshal([]any{plan, plan.GetCopyState()})
			if err != nil || strings.Contains(string(stored), c.hiddenText) {
				t.Errorf("%s with hidden=%q: the plan has %q, or %v", xml, inclusion, c.hiddenText, err)
			}
		}
	}
}

func TestEmptyHiddenColumnsAreNoQuestion(t *testing.T) {
	file := newWorkbook(t, "a,n\nx,1", "<sheetData>", `<cols><col min="3" max="16384" hidden="1"/></cols><sheetData>`)
	assertOutcome(t, file, Options{}, "a:text n:bigint \nx|1\n$", "")
}

func TestAllRowsHidden(t *testing.T) {
	file := newWorkbook(t, "a,n\nx,1", `<row r="2">`, `<row r="2" hidden="1">`)
	assertOutcome(t, file, Options{}, "hidden? ", "")
	assertOutcome(t, file, Options{Hidden: Keep}, "a:text n:bigint \nx|1\n$", "")
	assertOutcome(t, file, Options{Hidden: Omit}, "error: The file has no rows below its header", "")
}

func TestHiddenNoteIsKeptAmongManyNotes(t *testing.T) {
	const columnCount = maxNotes + 3
	lines := strings.Repeat("n,", columnCount) + "name\n" + strings.Repeat("1,", columnCount) + "Ann\n" +
		strings.Repeat("2,", columnCount) + "Bob\n" + strings.Repeat("n/a,", columnCount) + "Cy\n" +
		strings.Repeat("7,", columnCount) + "Di"
	file := newWorkbook(t, lines, `<row r="3">`, `<row r="3" hidden="1">`)
	assertOutcome(t, file, Options{Hidden: Omit}, "n:bigint", "more notes like these. Left out 1 hidden")
}
