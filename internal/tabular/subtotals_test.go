package tabular

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
)

// assertOutcome checks the start of a file's outcome, and a part of its notes.
func assertOutcome(t *testing.T, file string, options Options, expectedPrefix, expectedNote string) {
	t.Helper()
	actual, notes := getOutcome(t, file, options)
	if !strings.HasPrefix(actual+"$", expectedPrefix) || !strings.Contains(strings.Join(notes, " "), expectedNote) {
		t.Errorf("got %.400q with notes %q\nexpected %.400q with note %q", actual, notes, expectedPrefix, expectedNote)
	}
}

// assertSubtotals checks that exactly the lines that start with "=" are subtotals.
func assertSubtotals(t *testing.T, marked string) {
	t.Helper()
	dataOnly := regexp.MustCompile(`(?m)^=.*\n`).ReplaceAllString(marked, "")
	forEachFormat(t, strings.ReplaceAll(marked, "\n=", "\n"), func(t *testing.T, file string) {
		expected, _ := getOutcome(t, dataOnly, Options{})
		header, _, _ := strings.Cut(expected, "\n")
		assertOutcome(t, file, Options{}, "subtotals? ", "")
		assertOutcome(t, file, Options{Subtotals: Omit}, expected+"$", "of totals or subtotals")
		assertOutcome(t, file, Options{Subtotals: Keep}, header, "A sum counts values twice")
	})
}

func TestSubtotalsAreAQuestion(t *testing.T) {
	const header, north, south = "region,rep,amount\n", "North,Ann,10\nNorth,Bob,20\n", "South,Cy,5\nSouth,Di,65\n"
	for name, marked := range map[string]string{
		"labelled":               header + north + "=North Total,,30\n" + south + "=South Total,,70\n",
		"unlabelled":             header + north + "=,,30\n" + south + "=,,70\n",
		"only one":               header + north + "=,,30\n" + south,
		"only the second group":  header + north + south + "=,,70\n" + north,
		"group name":             header + north + "=North,,30\n" + south + "=South,,70\n=,,100\n",
		"label in second column": header + north + "=North,Summe,30\n" + south + "=South,Summe,70\n",
		"with a grand total":     header + north + "=Subtotal,,30\n" + south + "=Subtotal,,70\n=Grand Total,,100\n",
		"unlabelled grand total": header + north + "=,,30\n" + south + "=,,70\n=,,100\n",
		"group of one":           header + north + "=,,30\nWest,Ed,4\n=,,4\n" + south + "=,,70\n",
		"zero total":             header + north + "=Total,,30\nWest,Ed,0\n=Total,,0\n" + south,
		"first":                  header + "=Total,,100\n" + north + south,
		"first, unlabelled":      header + "=,,100\n" + north + south,
		"first, any label":       header + "=World,Everyone,100\n" + north + south,
		"last, any label":        header + north + south + "=World,Everyone,100\n",
		"above each group":       header + "=North,,30\n" + north + "=South,,70\n" + south,
		"above, nested":          header + "=All,,100\n=North,,30\n" + north + "=South,,70\n" + south,
		"first and below groups": header + "=Total,,100\n" + north + "=,,30\n" + south + "=,,70\n",
		"outline":                header + "=North,,30\n,Ann,10\n,Bob,20\n=South,,70\n,Cy,5\n,Di,65\n=Total,,100\n",
		"compact " +
			"pivot": "label,n\n=North,30\nAnn,10\nBob,20\n=West,4\nEd,4\n=South,70\nCy,5\nDi,65\n=Grand " +
			"Total,104\n",
		"with an average":       "item,sold,share\na,1,0.5\nb,2,0.7\n=Total,3,0.6\nc,9,0.1\n",
		"years":                 "year,rep,n\n2024,Ann,1\n2024,Bob,2\n=2024,,3\n2025,Ann,4\n2025,Bob,5\n=2025,,9\n",
		"quarters":              "month,n\nJan,11\nFeb,12\nMar,13\n=Q1,36\nApr,14\nMay,15\nJun,17\n=Q2,46\nJul,9\n",
		"name below each group": "label,n\nAnn,10\nBob,20\n=North,30\nCy,5\nDi,65\n=South,70\n=World,100\n",
		"mostly averages":       "item,sold,price,share\na,10,4,0.5\nb,20,6,0.7\n=Total,30,5,0.6\nc,9,3,0.1\n",
		"long groups":           header + strings.Repeat(strings.Repeat(north, 100)+"=,,3000\n", 3),
	} {
		t.Run(name, func(t *testing.T) { assertSubtotals(t, marked) })
	}
}

func TestSubtotalsInOtherFormats(t *testing.T) {
	for file, expected := range map[string]string{
		"a;n\nx;1.200,50 €\ny;(0,25 €)\n;1.200,25 €\nz;1 €\n": "a:text n:numeric " +
			"\nx|1200.50\ny|-0.25\nz|1\n$",
		"a;n\nx;1.200\ny;950\nSumme;2.150\nz;1,5\n": "a:text n:numeric " +
			"\nx|1200\ny|950\nz|1.5\n$",
		`[{"a":"x","n":1},{"a":"y","n":2},{"a":null,"n":3},{"a":"z"},{}]`: "a:text n:bigint " +
			"\nx|1\ny|2\nz|\\N\n\\N|\\N\n$",
	} {
		assertOutcome(t, file, Options{}, "subtotals? ", "")
		assertOutcome(t, file, Options{Subtotals: Omit}, expected, "Left out 1 row")
	}
}

func TestTotalLabelInAnExtraCell(t *testing.T) {
	const file = "Country,Users\n,600,Grand total\nSpain,300\nPeru,300\n"
	assertOutcome(t, file, Options{}, "subtotals? ", "")
	assertOutcome(t, file, Options{Subtotals: Omit}, "Country:text Users:bigint \nSpain|300\nPeru|300\n$",
		"Left out 1 row")
}

func TestOrdinaryDataHasNoSubtotals(t *testing.T) {
	files := []string{
		"n\n1\n2\n3\n", "a,n\nx,1\ny,2\nz,3\n", "a,n\nx,3\ny,2\nz,1\n", "a,n,m\nx,10,1\ny,20,2\nz,30,3\nw,40,4\n",
		"n\n1\n1\n2\n3\n5\n8\n13\n", "a,n\nw,1\nx,2\ny,3\nz,6\n", "id,name\n1,a\n2,b\n3,\n", "x,y\n1,5\n2,6\n3,\n",
		"id,name,n\n1,a,1\n2,b,2\n3,,3\n4,d,9\n", "name,note,n\na,x,1\nb,y,2\nc,,3\nd,z,1\n",
		"shop,n\nAldi,4\nTotal Wine,7\nLidl,5\n", "a,n\nx,0\nAll Saints,0\ny,0\n", "a,n\nx,5\n,5\ny,1\n",
		"group,year,n\nAll ages,2010,22.6\nAll ages,2011,27.1\nAll ages,2012,31.7\n",
		"group,year,n\nMen,2010,22\nAll ages,2010,57\nMen,2011,31\n",
		"song,disc,genre,seconds\nRain,4,7,210\nAll Night,4,7,185\nSun,4,7,240\n",
		"song,disc,genre,seconds\nRain,4,1,210\nWind,4,1,190\nAll Night,5,2,185\nSun,5,2,240\n",
		"a,n\nv,0.9\nw,1\nx,0.8\ny,1.2\nu,0.4\nt,0.7\nz,1\n",
		"a,rank\n" + strings.Repeat("x,3\ny,2\nz,1\n", 3), "a,dose\n" + strings.Repeat("x,10\ny,20\nz,30\n", 3),
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 100 {
		var file strings.Builder
		file.WriteString("region,item,quantity\n")
		for range 500 {
			item := []string{"tea", "bun", "cake", "jam", ""}[random.IntN(5)]
			fmt.Fprintf(&file, "%s,%s,%d\n", []string{"North", "South"}[random.IntN(2)], item, random.IntN(5))
		}
		files = append(files, file.String())
	}
	for _, file := range files {
		actual, _ := getOutcome(t, file, Options{Subtotals: Omit, HeaderRow: new(1)})
		if strings.Count(actual, "\n") != strings.Count(file, "\n") {
			t.Errorf("%.80q gave %.200q, expected every row", file, actual)
		}
	}
}
