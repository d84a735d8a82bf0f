package chart

import (
	"encoding/json/v2"
	"fmt"
	"strings"
	"testing"

	"github.com/porthole-mcp/porthole/apps/chart/plot"
	"github.com/porthole-mcp/porthole/internal/app/apptest"
)

// formatMarks writes a chart's category axis as "label=value" pairs, with one line for each series.
// A label without a value is a gap, and an asterisk marks a partial period.
func formatMarks(t *testing.T, reply apptest.Reply) string {
	t.Helper()
	drawing := apptest.As[chart](reply).RenderData
	var option struct {
		XAxis []struct {
			Data []string `json:"data"`
		} `json:"xAxis"`
		Series []struct {
			Name string `json:"name"`
			Data []any  `json:"data"`
		} `json:"series"`
	}
	if err := json.Unmarshal(drawing.Option.JSON(), &option); err != nil {
		t.Fatalf("%v in the option of:\n%s", err, reply.Text)
	}
	var lines []string
	for _, series := range option.Series {
		marks := append([]string{}, option.XAxis[0].Data...)
		if len(marks) == 0 {
			t.Fatalf("x is not a category axis:\n%s", reply.Text)
		}
		for i, label := range marks {
			for _, partial := range drawing.Partial {
				if partial.X == label {
					marks[i] += "*"
				}
			}
		}
		for _, item := range series.Data {
			if slice, ok := item.(map[string]any); ok {
				item = slice["value"]
			}
			if datum := item.([]any); datum[1] != nil {
				marks[int(datum[0].(float64))] += "=" + datum[1].(string)
			}
		}
		line := strings.Join(marks, " | ")
		if len(option.Series) > 1 {
			line = series.Name + ": " + line
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}

type markCase struct {
	name, sql string
	spec      plot.Spec
	expected  string
	says      []string
}

func runMarkCases(t *testing.T, cases []markCase) {
	t.Helper()
	s := apptest.Start(t, App)
	for _, c := range cases {
		reply := s.Call("visualize_data", visualizeInput{SQL: c.sql, Spec: c.spec})
		if actual := formatMarks(t, reply); actual != c.expected {
			t.Errorf("%s:\nactual:   %s\nexpected: %s\n%s", c.name, actual, c.expected, reply.Text)
		}
		reply.Says(c.says...)
	}
}

// dailyAmountsSQL has a row of amount 1 for each day from October 2024 to March 2025, except in January.
const dailyAmountsSQL = ` FROM (SELECT d::date, 1 AS amount
	FROM generate_series(date '2024-10-01', '2025-03-31', '1 day') d
	WHERE extract(month FROM d) <> 1) t `

var (
	bar       = plot.Spec{Type: plot.Bar}
	summedBar = plot.Spec{Type: plot.Bar, Aggregate: plot.Sum}
)

func TestPeriodsHaveTheirNamesInCalendarOrder(t *testing.T) {
	t.Parallel()
	const months = "Oct 2024=31 | Nov 2024=30 | Dec 2024=31 | Jan 2025 | Feb 2025=28 | Mar 2025=31"
	byGrain := func(grain plot.Grain) plot.Spec { return plot.Spec{Type: plot.Bar, Aggregate: plot.Sum, Grain: grain} }
	byText := func(template string) string {
		return "SELECT to_char(d, '" + template + "') AS period, sum(amount)" + dailyAmountsSQL + "GROUP BY 1 "
	}
	runMarkCases(t, []markCase{
		{"month", "SELECT *" + dailyAmountsSQL, byGrain(plot.Month), months,
			[]string{"1 gap in d with no rows, the first at Jan 2025"}},
		{"quarter", "SELECT *" + dailyAmountsSQL, byGrain(plot.Quarter), "Q4 2024=92 | Q1 2025=59",
			[]string{"92 (Q4 2024)"}},
		{"year", "SELECT *" + dailyAmountsSQL, byGrain(plot.Year), "2024*=92 | 2025*=59",
			[]string{"rows end 31 Mar 2025"}},
		{"date_trunc", "SELECT date_trunc('month', d), sum(amount)" + dailyAmountsSQL + "GROUP BY 1", bar, months, nil},
		{"months a quarter apart", "SELECT date_trunc('month', d), count(*) FROM (VALUES (date '2025-01-09'), " +
			"('2025-04-09')) t (d) GROUP BY 1",
			bar, "Jan 2025=1 | Feb 2025 | Mar 2025 | Apr 2025=1", nil},
		{"quarter ends", "VALUES (date '2025-03-31', 1), ('2025-06-30', 2)", bar, "Q1 2025=1 | Q2 2025=2", nil},
		{"month ends", "VALUES (date '2025-03-31', 1), ('2025-04-30', 2), ('2025-07-31', 3)", plot.Spec{},
			"Mar 2025=1 | Apr 2025=2 | May 2025 | Jun 2025 | Jul 2025=3", nil},
		{"YYYY-MM", byText("YYYY-MM"), plot.Spec{}, months, nil},
		{"YYYY-MM sorted by value", byText("YYYY-MM") + "ORDER BY 2 DESC", plot.Spec{Type: plot.Line}, months, nil},
		{"YYYY-MM summed", "SELECT to_char(d, 'YYYY-MM'), amount" + dailyAmountsSQL, summedBar, months, nil},
		{"Mon-YY", byText("Mon-YY") + "ORDER BY 1", bar, months, nil},
		{"FMMonth YYYY", byText("FMMonth YYYY"), bar, months, nil},
		{"a quarter as text", byText(`YYYY-"Q"Q`), bar, "Q4 2024=92 | Q1 2025=59", nil},
		{"text by a grain", "SELECT to_char(d, 'DD/MM/YYYY'), amount" + dailyAmountsSQL, byGrain(plot.Month),
			months, nil},
		{"ISO weeks", "SELECT to_char(d, 'IYYY-\"W\"IW'), 1 FROM (VALUES (date '2021-01-12'), ('2020-12-22'), " +
			"('2021-01-02')) t (d)",
			bar, "2020-W52=1 | 2020-W53=1 | 2021-W01 | 2021-W02=1", nil},
		{"Mon", "SELECT to_char(make_date(2025, m, 1), 'Mon'), m FROM unnest('{4,1,2}'::int[]) m", summedBar,
			"Jan=1 | Feb=2 | Mar | Apr=4", nil},
		{"Mon across the new year", byText("Mon") + "ORDER BY min(d)", bar,
			"Oct=31 | Nov=30 | Dec=31 | Jan | Feb=28 | Mar=31", nil},
		{"days around a new year",
			"SELECT to_char(d, 'Mon DD'), 1 FROM unnest('{2025-01-02,2024-12-31}'::date[]) d", bar,
			"Dec 31=1 | Jan 01 | Jan 02=1", nil},
		{"months around a new year",
			"SELECT to_char(make_date(2025, m, 1), 'Mon'), m FROM unnest('{1,11,12}'::int[]) m", summedBar,
			"Nov=11 | Dec=12 | Jan=1", nil},
		{"days without a leap day",
			"SELECT to_char(d, 'Mon DD'), 1 FROM unnest('{2025-03-01,2025-02-28}'::date[]) d", bar,
			"Feb 28=1 | Mar 01=1", nil},
		{"days with a leap day", "SELECT to_char(d, 'DD Mon'), 1 FROM unnest('{2024-03-02,2024-02-29}'::date[]) d", bar,
			"29 Feb=1 | 01 Mar | 02 Mar=1", nil},
		{"a 12-hour clock", "SELECT to_char(make_time(h, 0, 0), 'HH12 AM'), h FROM unnest('{13,11}'::int[]) h", bar,
			"11 AM=11 | 12 PM | 01 PM=13", nil},
		{"numbered weeks", "VALUES ('Week 11', 1), ('Week 9', 2)", summedBar, "Week 9=2 | Week 10 | Week 11=1", nil},
		{"half years", "VALUES ('H1 2025', 3), ('H2 2024', 1), ('H1 2024', 2)", summedBar,
			"H1 2024=2 | H2 2024=1 | H1 2025=3", nil},
		{"YYYYMM as a number",
			"SELECT to_char(d, 'YYYYMM')::int AS ym, sum(amount)" + dailyAmountsSQL + "GROUP BY 1", bar, months, nil},
		{"a year under another name",
			"SELECT extract(year FROM d)::int AS hired, count(*)" + dailyAmountsSQL + "GROUP BY 1", plot.Spec{},
			"2024=92 | 2025=59", []string{"(line,"}},
		{"padded weekdays",
			"SELECT to_char(date '2025-03-02' + n, 'Day'), n FROM generate_series(1, 3) n ORDER BY 1", plot.Spec{},
			"Monday=1 | Tuesday=2 | Wednesday=3", nil},
		{"series with gaps", "VALUES ('a', 'Mar', 1), ('b', 'Jan', 2), ('b', 'Feb', 3), ('b', 'Mar', 4) ORDER BY 1",
			plot.Spec{Type: plot.Line}, "a: Jan | Feb | Mar=1\nb: Jan=2 | Feb=3 | Mar=4", nil},
		{"integer years", "SELECT * FROM (VALUES (2014, 5), (2011, 7), (2012, 1)) t (year, n)", bar,
			"2011=7 | 2012=1 | 2013 | 2014=5", nil},
		{"a census", "SELECT year, 1 FROM generate_series(2000, 2010, 5) year", bar, "2000=1 | 2005=1 | 2010=1", nil},
		{"seasons", "VALUES ('2010-11', 1), ('2011-12', 2)", bar, "2010-11=1 | 2011-12=2", nil},
		{"the best months", byText("YYYY-MM") + "ORDER BY 2, 1 LIMIT 3", plot.Spec{},
			"Feb 2025=28 | Nov 2024=30 | Oct 2024=31", nil},
		{"zeros", byText("YYYY-MM"), plot.Spec{FillZero: true},
			strings.Replace(months, "Jan 2025", "Jan 2025=0", 1), nil},
	})
}

func TestCategoriesAreOrderedByType(t *testing.T) {
	t.Parallel()
	const sales = " FROM (VALUES ('b', 'x', 5), ('a', 'x', 1), ('c', 'y', 9), ('a', 'y', 2)) t (region, kind, amount) "
	const regions = "c=9 | b=5 | a=3"
	total := []string{"nothing is counted twice"}
	runMarkCases(t, []markCase{
		{"no order", "SELECT region, sum(amount)" + sales + "GROUP BY 1", plot.Spec{}, regions, nil},
		{"a window's order", "SELECT region, max(sum(amount)) OVER (PARTITION BY region ORDER BY region)" +
			sales + "GROUP BY 1 -- order by",
			plot.Spec{}, regions, nil},
		{"ORDER BY", "SELECT region, sum(amount)" + sales + "GROUP BY 1 ORDER BY 1", plot.Spec{},
			"a=3 | b=5 | c=9", nil},
		{"UNION ALL", "SELECT 'new', 1 UNION ALL SELECT 'paid', 7 UNION ALL SELECT 'lost', 2", plot.Spec{},
			"new=1 | paid=7 | lost=2", nil},
		{"CASE", "SELECT CASE WHEN amount > 6 THEN 'large' WHEN amount > 3 THEN 'medium' ELSE 'small' END, count(*)" +
			sales + "GROUP BY 1",
			plot.Spec{}, "large=1 | medium=1 | small=2", nil},
		{"stacks", "SELECT *" + sales, plot.Spec{Type: plot.StackedBar, Series: "kind", Aggregate: plot.Sum},
			"x: c | b=5 | a=1\ny: c=9 | b | a=2", []string{"The stacks add up to 9 (c), 5 (b), 3 (a)."}},
		{"a line", "SELECT region, amount" + sales, plot.Spec{Type: plot.Line, Aggregate: plot.Sum},
			"a=3 | b=5 | c=9", nil},
		{"sorted by series",
			"VALUES ('s', 'low', 1), ('s', 'high', 2), ('t', 'low', 3), ('t', 'mid', 4), ('t', 'high', 5)",
			plot.Spec{X: "column2"}, "s: low=1 | mid | high=2\nt: low=3 | mid=4 | high=5", nil},
		{"equal numbers", "VALUES (19, 1), (19.0, 2), (19.00, 4), (2, 8)", summedBar, "2=8 | 19=7", nil},
		{"money", "VALUES ('a', 900::money), ('b', 85::money), ('a', 12000::money)", summedBar,
			"a=12900.00 | b=85.00", nil},
		{"intervals", "VALUES ('a', interval '1 day 2 hours'), ('b', '90 minutes')", bar, "a=93600 | b=5400",
			[]string{"1 day 02:00:00 (a)"}},
		{"a histogram of intervals", "SELECT n * interval '1 hour' FROM unnest('{2,4,4}'::int[]) n",
			plot.Spec{Type: plot.Histogram},
			"7200 to 10800=1 | 10800 to 14400=0 | 14400 to 18000=2", nil},
		{"one row", "SELECT 5 AS opened, 7 AS closed, 2 AS late", bar, "opened=5 | closed=7 | late=2", nil},
		{"ROLLUP", "SELECT region, sum(amount)" + sales + "GROUP BY ROLLUP (1)", plot.Spec{Type: plot.Pie},
			regions, total},
		{"a labelled ROLLUP", "SELECT coalesce(region, 'Everywhere'), sum(amount)" + sales + "GROUP BY ROLLUP (region)",
			bar, regions, total},
		{"ROLLUP with a NULL group", "SELECT nullif(region, 'b'), sum(amount)" + sales + "GROUP BY ROLLUP (1)",
			bar, "c=9 | NULL=5 | a=3", total},
		{"ROLLUP of averages", "SELECT kind, round(avg(amount), 1)" + sales + "GROUP BY ROLLUP (1)", bar,
			"y=5.5 | x=3.0", total},
		{"CUBE", "SELECT region, kind, sum(amount)" + sales + "GROUP BY CUBE (1, 2) ORDER BY 2, 1", plot.Spec{},
			"x: a=1 | b=5 | c\ny: a=2 | b | c=9", total},
		{"a total by UNION", "SELECT region, sum(amount)" + sales +
			"GROUP BY 1 UNION SELECT 'Total', sum(amount)" + sales, bar, regions, total},
		{"labels with a long common start", "SELECT repeat('x', 70) || n, n FROM generate_series(1, 2) n", bar,
			fmt.Sprintf("%[1]s…%[1]s1=1 | %[1]s…%[1]s2=2", strings.Repeat("x", 20)), nil},
	})
}

func TestTruncationKeepsTheLargest(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, App)
	for _, count := range []int{108, 150_000} {
		query := fmt.Sprintf("SELECT 'c' || n AS country, sum(n) FROM generate_series(1, %d) n GROUP BY 1", count)
		reply := s.Call("visualize_data", newSQLArgs(query)).Says("largest 30 of", "Not drawn are", "from 1 (c1) to")
		var expected []string
		for n := count; n > count-maxTestBars; n-- {
			expected = append(expected, fmt.Sprintf("c%d=%d", n, n))
		}
		if actual := formatMarks(t, reply); actual != strings.Join(expected, " | ") {
			t.Errorf("%d rows: %s", count, actual)
		}
	}
	s.Call("visualize_data", newSQLArgs("SELECT 'c' || n, n FROM generate_series(1, 108) n ORDER BY 2")).
		Says("first 30 of 108", "highest 30 (c30)", "to 108 (c108)")
}

const maxTestBars = 30

func TestStacksKeepTheirHeightWhenSeriesAreCut(t *testing.T) {
	t.Parallel()
	const query = "SELECT year, 'c' || n AS country, sum(n) FROM generate_series(2024, 2025) year, " +
		"generate_series(1, 20) n GROUP BY 1, 2"
	apptest.Start(t, App).Call("visualize_data", apptest.Args{"sql": query, "type": "stacked_bar"}).
		Says("added up as Other", "The stacks add up to 210 (2024), 210 (2025).")
}

func TestRangeOfWholePeriodsStatesWhatIsDrawn(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, App)
	card := createCard(s.Client,
		visualizeInput{SQL: "SELECT date_trunc('month', d)::date, sum(amount)" + dailyAmountsSQL + "GROUP BY 1"})
	reply := s.Call("adjust_chart", card.Press(apptest.Args{"from": "2024-10-15", "to": "2024-12-10"}))
	if actual := formatMarks(t, reply.Says("from 2024-11-01 to 2024-12-31")); actual != "Nov 2024=30 | Dec 2024=31" {
		t.Errorf("the marks are %s", actual)
	}
}

func TestRangeSumsItsOwnDays(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, App)
	card := createCard(s.Client, visualizeInput{
		SQL:       "SELECT d, 1 AS n FROM generate_series(timestamptz '2025-01-01 12:00Z', '2025-12-31', '1 day') d",
		Aggregate: plot.Sum, Grain: plot.Month, TimeZone: "Europe/Berlin",
	})
	for _, c := range []struct{ from, to, expected, says string }{
		{"2025-03-01", "2025-04-30", "Mar 2025=31 | Apr 2025=30", "61 of 364 rows"},
		{"2025-03-15", "2025-04-10", "Mar 2025*=17 | Apr 2025*=10", "Apr 2025 is partial: to 10 Apr 2025."},
	} {
		reply := s.Call("adjust_chart", card.Press(apptest.Args{"from": c.from, "to": c.to})).Says(c.says)
		if actual := formatMarks(t, reply); actual != c.expected {
			t.Errorf("from %s to %s: %s", c.from, c.to, actual)
		}
	}
	s.Call("fetch_details", card.Press(apptest.Args{"series": 0, "index": 0})).Says("Mar 2025", "17 rows")
}

func TestGapsAndUnfinishedPeriodsAreMarkedInEveryChart(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, App)
	const recent = " FROM generate_series(0, %d) n WHERE n <> 2"
	for _, c := range []struct {
		sql  string
		spec plot.Spec
	}{
		{"SELECT to_char(date_trunc('month', now()) - n * interval '1 month', 'YYYY-MM'), n" + fmt.Sprintf(recent, 5),
			bar},
		{"SELECT date_trunc('year', now()) - n * interval '1 year', 'a' AS team, n" + fmt.Sprintf(recent, 5),
			plot.Spec{Type: plot.Heatmap}},
		{"SELECT date_trunc('year', now()) - n * interval '1 year', n" + fmt.Sprintf(recent, 500), plot.Spec{}},
		{"SELECT date_trunc('week', now())::date - 7 * n, n" + fmt.Sprintf(recent, 70_001), plot.Spec{}},
	} {
		reply := s.Call("visualize_data", visualizeInput{SQL: c.sql, Spec: c.spec}).
			Says("is unfinished", "with no rows")
		if partial := apptest.As[chart](reply).RenderData.Partial; len(partial) != 1 {
			t.Errorf("%s: the partial periods are %v", c.sql, partial)
		}
	}
}

func TestEachMarkFindsItsRows(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, App)
	for query, expected := range map[string]string{
		"SELECT to_char(d, 'YYYY-MM'), amount" + dailyAmountsSQL:                         "Oct 2024, with 31 rows",
		"SELECT to_char(d, 'Mon'), amount" + dailyAmountsSQL:                             "Feb, with 28 rows",
		"SELECT date_trunc('quarter', d)::date, amount" + dailyAmountsSQL:                "Q4 2024, with 92 rows",
		"SELECT extract(year FROM d), amount" + dailyAmountsSQL:                          "2024, with 92 rows",
		"VALUES (19, 1), (19.0, 2), (19.00, 4)":                                          "with 3 rows",
		"SELECT NULL::text, d, sum(amount)" + dailyAmountsSQL + "GROUP BY ROLLUP (1, 2)": "with 1 row",
	} {
		card := createCard(s.Client, visualizeInput{SQL: query, Spec: summedBar})
		s.Call("fetch_details", card.Press(apptest.Args{"series": 0, "index": 0})).Says(expected)
	}
}

func TestUnusedArgumentsAreRejected(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, App)
	const query = "SELECT species, sex, body_mass_g, flipper_length_mm FROM penguins"
	for expected, spec := range map[string]plot.Spec{
		"table does not use x or series": {Type: plot.Table, X: "species", Series: "sex"},
		"figure does not use x":          {Type: plot.Figure, X: "species", Aggregate: plot.Sum},
		"pie does not use fill_zero":     {Type: plot.Pie, Aggregate: plot.Sum, FillZero: true},
		"the values of one column":       {Type: plot.Histogram, X: "body_mass_g", Y: []string{"flipper_length_mm"}},
	} {
		s.Refuses("visualize_data", visualizeInput{SQL: query, Spec: spec}, expected)
	}
	const averages = "SELECT country, round(avg(pop)) FROM gapminder GROUP BY 1"
	s.Refuses("visualize_data", apptest.Args{"sql": averages, "type": "pie"}, "do not add up")
	s.Refuses("visualize_data", apptest.Args{"sql": averages, "fill_zero": true}, "Drop fill_zero")
}
