package cell

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/porthole-mcp/porthole/internal/tabular/grid"
)

func TestRedundantValuesChangeNoStatistics(t *testing.T) {
	shapes := []string{
		"#", "###", "#####", "2026#1#4", "############", "#.", "#.#", "##.##", "#.###", "4####.00", "#,#", "#,###",
		"$#", "#%", "#e#", "#.#.#", "####-0#-2#", "2026-1#-3#", "2026-03-14 2#:#0:#0", "2026-03-14 00:00:00",
		"2026-03-14 10:00:00Z", "0#/0#/2026",
	}
	random := rand.New(rand.NewPCG(1, 2))
	randomizeDigit := func(r rune) rune {
		if r == '#' {
			return '0' + random.Int32N(10)
		}
		return r
	}
	numberCount, dateCount := 0, 0
	for range 5000 {
		var numbers numberStats
		var dates dateStats
		for line := range 20 {
			c := grid.Cell{Text: strings.Map(randomizeDigit, shapes[random.IntN(len(shapes))])}
			c.Number = random.IntN(8) == 0
			numbersBefore, datesBefore := numbers, dates
			isNumber, isDate := numbers.add(c, line), dates.add(c, line)
			if numbersBefore.isRedundant(c) {
				numberCount++
				if !isNumber || numbers != numbersBefore {
					t.Fatalf("%+v changed %+v to %+v, or is not a number", c, numbersBefore, numbers)
				}
			}
			if datesBefore.isRedundant(c) {
				dateCount++
				if !isDate || dates != datesBefore {
					t.Fatalf("%+v changed %+v to %+v, or is not a date", c, datesBefore, dates)
				}
			}
		}
	}
	if numberCount == 0 || dateCount == 0 {
		t.Errorf("got %d redundant numbers and %d dates, expected some of each", numberCount, dateCount)
	}
}

func TestVerbatimValuesEqualTheirConversion(t *testing.T) {
	values := []string{
		"12", "12.50", "1.234", "12.", "0.5", "007", "1.2.3", "1e3", "1,5", "-1.5", "true", "True", "no",
	}
	readers := []Reader{{Type: Decimal, Mark: Point}, {Type: Decimal, Mark: Comma}, {Type: Boolean}}
	for _, r := range readers {
		for _, value := range values {
			converted, ok := r.Append(nil, grid.Cell{Text: value})
			if r.IsVerbatim(value) && (!ok || string(converted) != value) {
				t.Errorf("%+v: %q is verbatim, but converts to %q, %v", r, value, converted, ok)
			}
		}
	}
}
