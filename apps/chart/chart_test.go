package chart

import (
	"fmt"
	"strings"
	"testing"

	"github.com/porthole-mcp/porthole/apps/chart/plot"
	"github.com/porthole-mcp/porthole/internal/app"
	"github.com/porthole-mcp/porthole/internal/app/apptest"
)

func TestDescribe(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, App)
	all := s.Call("describe_data", nil).
		Says("Source builtin", "- seattle_weather (about 1461 rows): Sample", "penguins", "gapminder")
	found := s.Call("describe_data", describeInput{Search: "GRAMS"}).Says("penguins", "Matching columns: body_mass_g")
	if strings.Contains(all.Text, "charts") || strings.Contains(found.Text, "gapminder") {
		t.Errorf("too much is listed:\n%s\n%s", all.Text, found.Text)
	}
	s.Call("describe_data", describeInput{Table: "Gapminder"}).
		Says("- pop bigint not null: People", "PRIMARY KEY (country, year)")
	s.Refuses("describe_data", describeInput{Table: "pinguins"}, "no table", "penguins")
	s.Refuses("describe_data", describeInput{Source: "sales"}, "The choices are builtin")
}

func TestQueryReportsTruncation(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, App)
	if text := s.Call("query_data",
		queryInput{SQL: "SELECT generate_series(1, 100)", MaxRows: 100}).Text; !strings.HasSuffix(text, "\n100\n") {
		t.Errorf("a whole result ends in %q", text[len(text)-20:])
	}
	s.Call("query_data", queryInput{SQL: "SELECT generate_series(1, 101)", MaxRows: 100}).
		Says("\n100\n\n[Cut: these are the first 100 rows")
	s.Call("query_data", newSQLArgs("SELECT repeat('é', 40000) FROM generate_series(1, 9)")).Says("[Cut after 2 rows")
	s.Call("query_data", newSQLArgs("SELECT 1 WHERE false")).Says("[No rows.]")
}

func TestValuesAreExact(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, App)
	values := []struct{ kind, text string }{
		{"bigint", "9007199254740993"}, {"numeric", "123456789012345678901234567890.10"},
		{"float8", "0.30000000000000004"},
		{"jsonb", `{"n": 9007199254740993}`}, {"uuid", "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"},
		{"interval", "1 day 02:00:00"},
		{"int4range", "[1,5)"}, {"bytea", `\x00ff`}, {"int[]", "{{1,2},{3,4}}"}, {"numeric", "NaN"},
		{"date", "2026-03-01"}, {"timestamp", "2026-03-01 00:30:00"}, {"text", "=1+1"},
	}
	var list []string
	for _, v := range values {
		list = append(list, fmt.Sprintf("'%s'::%s", v.text, v.kind))
	}
	query := "SELECT " + strings.Join(list, ", ") + ", NULL, ''"
	csv := s.Call("query_data", newSQLArgs(query)).Says(`=1+1,,""`)
	row := apptest.As[chart](s.Call("visualize_data",
		visualizeInput{SQL: query, TimeZone: "America/Los_Angeles"})).RenderData.FirstPage.Records[0].Values
	for i, v := range values {
		csv.Says(strings.ReplaceAll(v.text, `"`, `""`))
		if *row[i] != v.text {
			t.Errorf("%s: got %s, expected %s", v.kind, *row[i], v.text)
		}
	}
}

func TestSummaryListsAFewBarsInFull(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, App)
	s.Call("visualize_data", visualizeInput{SQL: "SELECT species, count(*) FROM penguins GROUP BY 1 ORDER BY 1"}).
		Says("in full 152 (Adelie), 68 (Chinstrap), 124 (Gentoo).")
	for _, many := range []string{
		"SELECT chr(64 + n), n FROM generate_series(1, 31) n",
		"SELECT md5(n::text) || md5(n::text), n FROM generate_series(1, 30) n",
	} {
		if text := s.Call("visualize_data", visualizeInput{SQL: many}).Text; strings.Contains(text, "in full") {
			t.Errorf("%s is listed:\n%s", many, text)
		}
	}
}

func formatSpec(c chart) string { return fmt.Sprintf("{%s %s %v %s}", c.Type, c.X, c.Y, c.Series) }

func TestSpecIsInferredFromTheResult(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, App)
	for _, test := range []struct{ query, expected string }{
		{"SELECT date, temp_max, temp_min FROM seattle_weather", "{line date [temp_max temp_min] }"},
		{"SELECT species, count(*) FROM penguins GROUP BY 1", "{bar species [count] }"},
		{"SELECT species, sex, count(*) FROM penguins GROUP BY 1, 2", "{bar species [count] sex}"},
		{"SELECT country, year, pop FROM gapminder", "{line year [pop] country}"},
		{"SELECT country, year, pop FROM gapminder WHERE year = 2005", "{bar country [pop] }"},
		{"SELECT * FROM penguins", "{scatter beak_length_mm [beak_depth_mm] species}"},
		{"SELECT date_trunc('year', date), wind, temp_max FROM seattle_weather", "{table  [] }"},
		{"SELECT sex, count(*), sum(body_mass_g) FROM penguins GROUP BY 1", "{bar sex [sum] }"},
		{"SELECT species, island FROM penguins", "{table  [] }"},
		{"SELECT count(*) FROM penguins", "{figure  [count] }"},
		{"SELECT body_mass_g FROM penguins", "{histogram body_mass_g [] }"},
		{"SELECT date, wind FROM seattle_weather WHERE false", "{table  [] }"},
		{"SELECT species, count(*), count(sex) FROM penguins GROUP BY 1;", "{bar species [count count_2] }"},

		{"SELECT * FROM (VALUES (2024, 11, 5), (2024, 12, 6), (2025, 1, 7)) t (year, month, orders)",
			"{line month [orders] year}"},
		{"SELECT * FROM (VALUES ('a', 2019, 5), ('b', 2021, 6)) t (name, joined_year, sales)",
			"{bar name [sales] }"},
		{"SELECT * FROM (VALUES ('a', 2019, 2021), ('b', 1990, 2050)) t (name, last_year, this_year)",
			"{bar name [last_year this_year] }"},
		{"SELECT round(wind), count(*) FROM seattle_weather GROUP BY 1", "{bar round [count] }"},
	} {
		if got := formatSpec(apptest.As[chart](s.Call("visualize_data",
			newSQLArgs(test.query)))); got != test.expected {
			t.Errorf("%s: got %s, expected %s", test.query, got, test.expected)
		}
	}
	for _, e := range examples {
		s.Call(e.Tool, e.Arguments).Says("/card/chart/")
	}
	const penguins = "SELECT species, body_mass_g FROM penguins"
	s.Refuses("visualize_data", apptest.Args{"sql": penguins, "x": "kind"}, "species (text), body_mass_g (number)")
	s.Refuses("visualize_data", apptest.Args{"sql": penguins, "y": []string{"species"}}, "not a number")
	s.Refuses("visualize_data", apptest.Args{"sql": penguins, "type": "bar"},
		"Several rows have species = Adelie", "GROUP BY")
	s.Refuses("visualize_data", apptest.Args{"sql": penguins, "type": "radar"}, "line, area, bar")
	s.Refuses("visualize_data", apptest.Args{"sql": penguins, "time_zone": "UTC+3"}, "IANA")
	s.Refuses("visualize_data", nil, "either sql")
}

func TestNotesReportOmittedData(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, App)
	for _, c := range []struct{ sql, says, draws string }{
		{"VALUES (1, 1.0), (2, 'NaN'), (3, 3), (4, NULL)", "2 values of NULL, NaN", `["2",null,1]`},
		{"VALUES (date '2026-06-01', 5), ('2026-06-06', 7), ('2026-06-02', 6)", "1 gap in column1",
			`[2,null,-1],[5,"7",1]`},
		{"VALUES (date '2026-06-01', 5), ('infinity', 7), (NULL, 6)", "Not drawn: 2 rows",
			`"data":[["2026-06-01","5",0]]`},
		{"VALUES ('a', 9007199254740992), ('b', 9007199254740993)", "highest 9007199254740993 (b)",
			`[1,"9007199254740993",1]`},
		{"SELECT m AS month, 'c' || c AS customer, c FROM generate_series(1, 12) m, generate_series(1, 300) c",
			"8 largest of 300", `"name":"c300"`},
		{"SELECT date_trunc('month', now()) - n * interval '1 month' AS m, n FROM generate_series(0, 5) n",
			"is unfinished", `"category"`},
		{"SELECT country, pop FROM gapminder WHERE year = 2005", "largest 30 of 62", `"category"`},
		{"SELECT n, (n = 31234)::int * 999 AS v FROM generate_series(1, 50000) n",
			"of 50,000, keeping the highest", `["31234","999",31233]`},
		{"SELECT n % 977 AS a, n AS b FROM generate_series(1, 50001) n", "random sample", `"scatter"`},
		{"SELECT n, repeat('9', 300)::numeric AS v FROM generate_series(1, 2000) n", "Drawn with", `"line"`},
	} {
		made := apptest.As[chart](s.Call("visualize_data", newSQLArgs(c.sql)).Says(c.says))
		if option := string(made.RenderData.Option.JSON()); !strings.Contains(option, c.draws) {
			t.Errorf("%s: the option lacks %s:\n%.500s", c.sql, c.draws, option)
		}
		if notes := strings.Join(made.Notes, ""); strings.Contains(notes,
			"too many to keep") != strings.Contains(c.sql, "50001") {
			t.Errorf("%s: %s", c.sql, notes)
		}
	}
	wide := apptest.As[chart](s.Call("visualize_data",
		newSQLArgs("SELECT repeat('<', 200000) FROM generate_series(1, 20)")))
	if !wide.RenderData.FirstPage.Shortened {
		t.Error("long values were not flagged as shortened")
	}
}

func TestChartIsStoredForItsOwner(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, App)
	made := s.Call("visualize_data", visualizeInput{Title: "Big",
		SQL: "VALUES ('a', 9007199254740993), ('b', NULL), ('c', 9007199254740992), ('d', 10)"})
	id := apptest.Args{"id": made.ID()}
	if again := s.Call("visualize_data", id); again.Text != made.Text {
		t.Errorf("shown again as:\n%s", again.Text)
	}
	s.Call("get_chart", nil).Says(made.ID() + ": Big")

	for descending, expected := range map[bool]string{false: "dcab", true: "acdb"} {
		var got strings.Builder
		for _, r := range apptest.As[page](s.Call("fetch_rows",
			rowsInput{ID: made.ID(), Sort: "column2", Descending: descending})).Records {
			got.WriteString(*r.Values[0])
		}
		if got.String() != expected {
			t.Errorf("sorted as %s, expected %s", &got, expected)
		}
	}

	card := s.Call("load_chart", id)
	s.Call("fetch_details", card.Press(apptest.Args{"row": 0})).Says("9007199254740993")
	s.Call("get_chart", id).Says(`selected row 1 of 4: column1 = "a"`, "VALUES")
	s.Refuses("fetch_details", card.Press(apptest.Args{"row": 4}), "no row 4")
	s.Call("fetch_details", card.Press(nil))
	s.Call("get_chart", id).Says("selected nothing")

	sam := s.Person("sam@example.com", app.Member)
	for _, tool := range []string{"visualize_data", "get_chart", "load_chart", "fetch_rows"} {
		sam.Refuses(tool, id, "There is no chart")
	}
	sam.Call("get_chart", nil).Says("no charts")
}

func TestToolListIsSmall(t *testing.T) {
	t.Parallel()
	list, err := apptest.Start(t, App).Session.ListTools(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	size := 0
	for _, tool := range list.Tools {
		if ui, _ := tool.Meta["ui"].(map[string]any); ui["visibility"] == nil {
			size += plot.MeasureJSON(tool)
		}
	}
	if t.Logf("the model's tools take %d characters", size); size > 5000 {
		t.Error("that is over the app's share of 5,000")
	}
}
