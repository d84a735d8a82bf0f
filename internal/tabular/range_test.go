package tabular

import (
	"strings"
	"testing"
)

func TestNotesAroundTheDataAreAQuestion(t *testing.T) {
	const header, data = "site,day,low,high\n", "A,2026-03-01,1.5,7\nB,2026-03-02,2.5,8\nC,2026-03-03,3.5,9\n"
	body := strings.Repeat(data, 20)
	expected, _ := getOutcome(t, header+body, Options{})
	for name, c := range map[string]struct {
		above, below, question string
		options                Options
	}{
		"units": {",,degC,degC\n", "", `first_row? "degC, degC" (line 2)`, Options{FirstRow: 3}},
		"descriptions": {"Site,Day,Lowest,Highest seen\n,,degC,knots\n", "", "first_row?",
			Options{HeaderRow: new(1), FirstRow: 4}},
		"a note above": {"(all figures are provisional),,,\n", "", "first_row?", Options{FirstRow: 3}},
		"scattered": {"", "Some,,,\n,more text,,\n,,at the,end\n",
			`last_row? "Some" (line 62)`, Options{LastRow: 61}},
		"many notes":   {"", strings.Repeat("A note on the method used,,,\n", 15), "last_row?", Options{LastRow: 61}},
		"footer: omit": {"", strings.Repeat(",see the notes,,\n", 15), "last_row?", Options{Footer: Omit}},
	} {
		t.Run(name, func(t *testing.T) {
			forEachFormat(t, header+c.above+body+c.below, func(t *testing.T, file string) {
				assertOutcome(t, file, Options{HeaderRow: c.options.HeaderRow}, c.question, "")
				assertOutcome(t, file, c.options, expected+"$", "Left out")
			})
		})
	}
}

func TestRowRange(t *testing.T) {
	const file = "a,n\nw,1\nx,2\ny,4\nTotal,9\n\"never closed"
	assertOutcome(t, file, Options{Separator: ",", FirstRow: 3, LastRow: 4}, "a:text n:bigint \nx|2\ny|4\n$",
		"above line 3")
	assertOutcome(t, file, Options{FirstRow: 1, LastRow: 5}, "a:text n:bigint \nw|1\nx|2\ny|4\nTotal|9\n$",
		"below line 5")
	assertOutcome(t, file, Options{FirstRow: 4, LastRow: 3}, "error: The first row, line 4, is after", "")
	assertOutcome(t, file, Options{LastRow: -1}, "error: The first and last row must be", "")
	assertOutcome(t, "a,n\nx,1", Options{FirstRow: 9}, "error: The file has no rows of data from line 9.", "")
	assertOutcome(t, `[{"a":1}]`, Options{LastRow: 1}, "error: A first or last row applies to", "")

	twoTables := "a,n\n" + strings.Repeat("x,1\n", 300) + "\nb,c,m\ny,z,2\nu,v,5\n"
	assertOutcome(t, twoTables, Options{HeaderRow: new(303)}, "b:text c:text m:bigint \ny|z|2\nu|v|5\n$",
		"301 rows above")
}

func TestFirstRowMayBeData(t *testing.T) {
	const file = "Ann,Berlin\nBob,Paris\nCy,Rome\n"
	assertOutcome(t, file, Options{}, "Ann:text Berlin:text", `Took "Ann, Berlin" (line 1) for the column names`)
	assertOutcome(t, file+"Di,Berlin\n", Options{}, `header_row? "Ann, Berlin" (line 1) looks like data`, "")
	assertOutcome(t, file, Options{HeaderRow: new(0)}, "column_1:text column_2:text \nAnn|Berlin\n", "")
}
