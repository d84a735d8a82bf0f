package tabular

import (
	"strings"
	"testing"
)

// forEachFormat runs check on a table as text and as a workbook.
func forEachFormat(t *testing.T, lines string, check func(t *testing.T, file string)) {
	t.Helper()
	t.Run("CSV", func(t *testing.T) { check(t, lines) })
	t.Run("xlsx", func(t *testing.T) { check(t, newWorkbook(t, lines)) })
}

// assertFooterQuestion checks that the rest of a file gets a question, and can be omitted.
func assertFooterQuestion(t *testing.T, table, rest string) {
	t.Helper()
	expected, _ := getOutcome(t, table, Options{})
	first, _, _ := strings.Cut(strings.TrimSpace(rest), "\n")
	forEachFormat(t, table+rest, func(t *testing.T, file string) {
		if actual, _ := getOutcome(t, file, Options{}); !strings.HasPrefix(actual,
			`footer? "`+strings.ReplaceAll(first, ",", ", ")) {
			t.Errorf("got %.300q, expected a question about %q", actual, first)
		}
		if actual, _ := getOutcome(t, file, Options{Footer: Omit}); actual != expected {
			t.Errorf("got %.300q, expected %.300q", actual, expected)
		}
	})
}

const sales = "region,2023,2024\nNorth,10,12\nSouth,20,22\nEast,5,6\n"

func TestSecondTableIsAQuestion(t *testing.T) {
	const people = "name,city,team\nAnn,Rome,Red\nBob,Oslo,Blue\nCy,Bern,Red\n"
	for name, c := range map[string]struct{ table, rest string }{
		"other years":         {sales, "region,2025,2026\nNorth,15,18\nSouth,20,22"},
		"the same years":      {sales, "product,2023,2024\ntea,15,18\nbun,20,22"},
		"dates":               {sales + strings.Repeat("West,1,2\n", 100), "staff,2026-01-01,2026-02-01\nAnn,1,1"},
		"a title":             {sales, "Expenses\nitem,plan,cost\nrent,900,900\nfood,400,450"},
		"a title, then many":  {sales, "Expenses\nitem,plan,cost\n" + strings.Repeat("rent,900,900\n", 20)},
		"comments":            {sales, "# Days\n# From: 20260301\nday,views,users\n2026-03-01,15,3"},
		"a title, same names": {sales, "Costs\nregion,2023,2024\nNorth,15,18\nSouth,20,22"},
		"a pivot of it":       {"shop,item,n\nA,tea,1\nA,bun,2\nB,tea,3\n", "shop,tea,bun\nA,1,2\nB,3,0"},
		"statistics":          {sales, "Average,11,13\nMin,5,6\nMax,20,22"},
		"an invoice's end":    {"item,amount\ntea,3\nbun,7\nbus,20\n", "Subtotal,30\nVAT,5.7\nTotal,35.7"},
		"a statement's end": {"day,amount\n2026-03-01,-45\n2026-03-02,-800\n2026-03-15,2500\n",
			"Money in,2500\nMoney out,-845"},
		"a list of numbers":   {"price\n" + strings.Repeat("3\n", 100), "stock\n40\n12"},
		"numbers below words": {"name\n" + strings.Repeat("Ann\n", 100), "age\n40\n12"},
		"a title over text":   {people, "Teams\nteam,lead\nRed,Ann\nBlue,Bob"},
	} {
		t.Run(name, func(t *testing.T) { assertFooterQuestion(t, c.table, "\n"+c.rest) })
	}
}

func TestSecondTableWithoutGap(t *testing.T) {
	const orders = "day,shop,n\n2026-03-01,A,1\n2026-03-02,B,2\n2026-03-03,A,3\n"
	for name, c := range map[string]struct{ table, rest string }{
		"other names":         {sales, "item,plan,cost\nrent,900,900\nfood,400,450"},
		"other years":         {sales, "region,2025,2026\nNorth,15,18\nSouth,20,22"},
		"the same years":      {sales, "product,2023,2024\ntea,15,18\nbun,20,22"},
		"a title":             {orders, "Returns\nsent,reason,cost\n2026-03-04,late,9"},
		"a title, same names": {sales, "Costs\nregion,2023,2024\nNorth,15,18\nSouth,20,22"},
		"one new name":        {"item,price\ntea,3\nbun,7\n", "item,stock\ntea,40\nbun,12"},
		"far from the end": {orders + strings.Repeat("2026-03-04,B,4\n", 200),
			"sent,reason,cost\n" + strings.Repeat("2026-03-04,late,9\n", 20)},
	} {
		t.Run(name, func(t *testing.T) { assertFooterQuestion(t, c.table, c.rest) })
	}
}

func TestIrregularRowIsNotAHeader(t *testing.T) {
	for _, odd := range []string{"West,pending,pending", "West,pending,", "West,pending,4", "West,n/a,-", "West,,",
		"West,1999,2000", "West,2024,2025"} {
		if actual, _ := getOutcome(t, sales+odd+"\n"+strings.Repeat("Isles,1,2\n", 12),
			Options{HeaderRow: new(1)}); !strings.Contains(actual, "West") || !strings.Contains(actual, "Isles") {
			t.Errorf("with %q, got %q", odd, actual)
		}
	}
}

func TestJSONObjectIsNotAHeader(t *testing.T) {
	if actual, _ := getOutcome(t, `[{"a":1,"b":2},{"a":"some","b":"few"},{"a":3,"b":4}]`,
		Options{}); !strings.HasPrefix(actual, "a:text b:text") {
		t.Errorf("got %q", actual)
	}
}

func TestSecondSingleColumnTable(t *testing.T) {
	const expected = "Kept the rows after an empty one, from line 6. If they are another table, import it by itself."
	if _, notes := getOutcome(t, "name\nAnn\nBob\nCy\n\ncity\nRome\nOslo",
		Options{HeaderRow: new(1)}); strings.Join(notes, " ") != expected {
		t.Errorf("got the notes %q, expected %q", notes, expected)
	}
}

func TestEmptyRowInsideTable(t *testing.T) {
	for name, lines := range map[string]string{
		"a sparse column": "name,team,note\nAnn,Red,lead\nBob,Red,new\n\nCy,Blue,\nDi,Green,\nEd,Pink,away",
		"a word among " +
			"dates": "task,owner,due\nPlan,Ann,2026-03-01\nDraft,Bob,2026-03-02\n\nReview,Ann,TBD\nShip,Di,2026-03-14\nRest,Ed,2026-03-15",
		"a number in codes": "part,bin\nBolt,A1\nNut,B2\n\nGear,C3\nCog,12\nPin,D4",
		"a column's name":   "name,manager,role\nAnn,Zoe,Clerk\nBob,Zoe,Clerk\n\nCy,Zoe,Manager\nDi,Cy,Clerk",
		"years as values":   "name,from,to\nAnn,2001,2010\nBob,2005,2020\n\nCy,2019,2020\nDi,2011,2015",
		"sections":          "item,plan,cost\nrent,900,900\npower,60,55\n\nFood,,\nlunch,40,45\ndinner,50,52",
		"sections of text":  "name,city\nAnn,Rome\nBob,Oslo\n\nGuests,\nCy,Bern\nDi,Graz",
	} {
		t.Run(name, func(t *testing.T) {
			expected, _ := getOutcome(t, strings.ReplaceAll(lines, "\n\n", "\n"), Options{HeaderRow: new(1)})
			forEachFormat(t, lines, func(t *testing.T, file string) {
				if actual, _ := getOutcome(t, file, Options{}); actual != expected {
					t.Errorf("got %q, expected %q", actual, expected)
				}
			})
		})
	}
}

func TestAdjacentTable(t *testing.T) {
	const note = `Kept the columns after an empty one, from "kind". If they are another table, import it by itself.`
	for lines, expected := range map[string]string{
		"item,n,,kind,sum\ntea,3,,food,10\nbun,7,,travel,22\nbus,20,,,\ntram,2,,,": note,
		"item,n,,kind,sum\ntea,3,,food,10\nbus,7,,travel,22":                       note,
		"item,n,,sum\ntea,3,,10\nbus,7,,22":                                        "",
	} {
		if _, notes := getOutcome(t, lines, Options{}); strings.Join(notes, " ") != expected {
			t.Errorf("%q has the notes %q, expected %q", lines, notes, expected)
		}
	}
}
