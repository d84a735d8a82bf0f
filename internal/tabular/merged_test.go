package tabular

import "testing"

func formatMerges(references ...string) (xml string) {
	for _, reference := range references {
		xml += `<mergeCell ref="` + reference + `"/>`
	}
	return "</sheetData><mergeCells>" + xml + "</mergeCells>"
}

func TestMergedQuantityCountsOnce(t *testing.T) {
	const lines = "team,name,budget\nRed,Ann,100\n,Bob,\n,Cy,\nBlue,Di,50"
	const header = "team:text name:text budget:bigint \n"
	merges := formatMerges("A2:A4", "C2:C4")
	assertOutcome(t, newWorkbook(t, lines, "</sheetData>", merges), Options{},
		header+"Red|Ann|100\nRed|Bob|\\N\nRed|Cy|\\N\nBlue|Di|50\n$", `"budget" has merged numbers such as 100`)

	// A spreadsheet displays the value in the remaining rows.
	file := newWorkbook(t, lines, "</sheetData>", merges, `<row r="2">`, `<row r="2" hidden="1">`)
	assertOutcome(t, file, Options{Hidden: Omit}, header+"Red|Bob|100\nRed|Cy|\\N\nBlue|Di|50\n$", "counts once")
}

func TestMergedNumberMayBeALabel(t *testing.T) {
	const rows = ",item,fee\n1001,tea,7\n,bun,\n1002,jam,4"
	const repeated, once = "\n1001|tea|7\n1001|bun|\\N\n1002|jam|4\n$", "\n1001|tea|7\n\\N|bun|\\N\n1002|jam|4\n$"
	const types = ":bigint item:text fee:bigint "
	newFile := func(name string) string {
		return newWorkbook(t, name+rows, "</sheetData>", formatMerges("A2:A3", "C2:C3"))
	}

	assertOutcome(t, newFile("order_id"), Options{}, "order_id"+types+repeated, "as a label")
	assertOutcome(t, newFile("amount"), Options{}, "amount"+types+once, "counts once")
	assertOutcome(t, newFile("order"), Options{}, "merged? ", "")
	assertOutcome(t, newFile("order"), Options{Merged: MergeRepeat}, "order"+types+repeated, "as a label")
	assertOutcome(t, newFile("order"), Options{Merged: MergeOnce}, "order"+types+once, "counts once")
}
