package chart

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/porthole-mcp/porthole/apps/chart/plot"
	"github.com/porthole-mcp/porthole/internal/app/apptest"
)

// dailySalesSQL has 120 rows: two plans on each day from 1 January to 1 March 2025.
const dailySalesSQL = `SELECT date '2025-01-01' + d AS day, plan, 10 AS revenue
	FROM generate_series(0, 59) d, unnest(array['free', 'pro']) plan`

var dailySales = visualizeInput{SQL: dailySalesSQL,
	Type: plot.Bar, X: "day", Y: []string{"revenue"}, Series: "plan", Aggregate: plot.Sum, Grain: plot.Week}

func execSQL(t *testing.T, s *apptest.Server, statement string, args ...any) {
	t.Helper()
	_, err := s.DB.Exec(t.Context(), statement, args...)
	if err != nil {
		t.Fatal(err)
	}
}

func rerunWithSQL(s *apptest.Server, card apptest.Reply, query string) apptest.Reply {
	return s.Call("rerun_chart", card.Press(apptest.Args{"sql": query}))
}

func checkSettings(t *testing.T, reply apptest.Reply, expected string) {
	t.Helper()
	c := apptest.As[chart](reply)
	actual := fmt.Sprintf("%s x=%s y=%v series=%s %s/%s hidden=%v from=%s",
		c.Type, c.X, c.Y, c.Series, c.Aggregate, c.Grain, c.Hidden, c.From)
	if actual != expected {
		t.Errorf("the settings are %q, expected %q:\n%s", actual, expected, reply.Text)
	}
}

func TestStoredStateIsVersionedPlainJSON(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, App)
	in := dailySales
	in.SQL = strings.Replace(in.SQL, "'free'", `'it''s "\u0000"'`, 1)
	created := s.Call("visualize_data", in)
	var actual string
	err := s.DB.QueryRow(t.Context(), `
		SELECT concat_ws(' ', state->'version', definition->'version', definition #>> '{spec,grain}',
			json_typeof(state #> '{keys,series,0}'), state #>> '{render_data,option,series,0,name}')
		FROM chart.charts`).Scan(&actual)
	expected := `1 1 week string it's "\u0000"`
	if err != nil || actual != expected {
		t.Errorf("the stored fields are %q, %v; expected %q", actual, err, expected)
	}
	loaded := s.Call("load_chart", apptest.Args{"id": created.ID()})
	if apptest.As[chart](loaded).RenderData.Option != apptest.As[chart](created).RenderData.Option {
		t.Error("the option changed in storage")
	}
}

func TestCardAndModelShareOneDescription(t *testing.T) {
	t.Parallel()
	s := apptest.StartTeam(t, App)
	card := createCard(s.Client, dailySales)
	checkDescription := func(description string) {
		t.Helper()
		text := s.Call("get_chart", apptest.Args{"id": card.ID()}).Text
		if !strings.HasPrefix(text, description+"\n\nSQL:") {
			t.Errorf("the card's description is\n%s\nbut get_chart returns\n%s", description, text)
		}
	}
	hidden := []string{"free", "no such series"}
	expectedByType := map[string][]string{"bar": {"free"}, "line": {"free"}, "heatmap": nil, "table": nil}
	for chartType, expected := range expectedByType {
		reply := s.Call("adjust_chart", card.Press(apptest.Args{"type": chartType, "hidden": hidden}))
		c := apptest.As[chart](reply)
		checkDescription(c.Description)
		reply.Says(c.Description)
		if !slices.Equal(c.Hidden, expected) || strings.Contains(c.Description, "hiding") != (expected != nil) {
			t.Errorf("a %s hides %q, expected %q:\n%s", chartType, c.Hidden, expected, c.Description)
		}
	}
	checkDescription(apptest.As[details](s.Call("fetch_details", card.Press(apptest.Args{"row": 3}))).Description)
	checkDescription(apptest.As[chart](s.Call("share_chart", card.Press(apptest.Args{"shared": true}))).Description)
}

func TestLiveRowIsSelectedByValues(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, App)
	card := createCard(s.Client, visualizeInput{Type: plot.Table,
		SQL: `SELECT n, NULL AS note
			FROM generate_series(1, 50000 + (SELECT count(*) FROM penguins)) n ORDER BY n DESC`})
	clicked := apptest.As[chart](card).RenderData.FirstPage.Records[2]
	const insert = "INSERT INTO chart_data.penguins (species, island) VALUES ('a', 'b'), ('c', 'd')"
	execSQL(t, s, insert)
	s.Call("fetch_details", card.Press(apptest.Args{"row": clicked.Row, "values": clicked.Values}))
	s.Call("get_chart", apptest.Args{"id": card.ID()}).Says("n = 50342, note = NULL")

	execSQL(t, s, insert)
	selected := apptest.As[page](s.Call("fetch_rows", rowsInput{ID: card.ID(), Selected: true}))
	if selected.Total != 1 || *selected.Records[0].Values[0] != "50342" {
		t.Errorf("the selection's page is %+v, expected the row 50342", selected)
	}
	s.Refuses("fetch_details", card.Press(apptest.Args{"row": 2}), "with its values")
	s.Refuses("fetch_details", card.Press(apptest.Args{"row": 2, "values": []string{"1"}}), "2 columns")
}

func TestRerunKeepsSettingsThroughEmptyResults(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, App)
	const emptySQL = dailySalesSQL + " WHERE false"
	card := createCard(s.Client, dailySales)
	s.Call("adjust_chart", card.Press(apptest.Args{
		"type": "area", "grain": "month", "hidden": []string{"free"}, "from": "2025-02-01",
	}))
	empty := s.Call("rerun_chart", rerunWithSQL(s, card, emptySQL).Press(nil)).Says("0 rows")
	checkSettings(t, rerunWithSQL(s, empty, dailySalesSQL),
		"area x=day y=[revenue] series=plan sum/month hidden=[free] from=2025-02-01")

	initiallyEmpty := createCard(s.Client, visualizeInput{SQL: emptySQL, Spec: dailySales.Spec})
	checkSettings(t, rerunWithSQL(s, initiallyEmpty, dailySalesSQL),
		"bar x=day y=[revenue] series=plan sum/week hidden=[] from=")

	tableCard := createCard(s.Client, visualizeInput{SQL: dailySalesSQL, Type: plot.Table})
	refreshed := apptest.As[chart](s.Call("rerun_chart", tableCard.Press(nil)))
	if refreshed.Type != plot.Table || len(refreshed.Notes) > 0 {
		t.Errorf("a table was refreshed as:\n%s", refreshed.Description)
	}
}

func TestRerunNamesWhatItCannotKeep(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, App)
	card := createCard(s.Client, dailySales)
	s.Call("adjust_chart", card.Press(apptest.Args{"grain": "month", "from": "2025-02-01"}))
	rerunReplacing := func(old, replacement string) apptest.Reply {
		return rerunWithSQL(s, card, strings.Replace(dailySalesSQL, old, replacement, 1))
	}

	checkSettings(t, rerunReplacing("AS revenue", "AS income").Says("used revenue, which the result no longer has"),
		"bar x=day y=[income] series=plan sum/month hidden=[] from=2025-02-01")
	checkSettings(t, rerunReplacing("AS day", "AS sold_on").Says("used day,"),
		"bar x=sold_on y=[revenue] series=plan sum/month hidden=[] from=2025-02-01")
	checkSettings(t, rerunReplacing("date '2025-01-01' + d", "md5((d % 3)::text)").
		Says("grain month", "the range from"),
		"bar x=day y=[revenue] series=plan sum/ hidden=[] from=")
	withoutSeries := rerunReplacing(" plan, 10", " 10").Says("used plan,")
	checkSettings(t, rerunWithSQL(s, withoutSeries, dailySalesSQL),
		"bar x=day y=[revenue] series=plan sum/month hidden=[] from=2025-02-01")
}

func TestTableFollowsTheRange(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, App)
	card := createCard(s.Client, visualizeInput{SQL: dailySalesSQL})
	for _, chartType := range []string{"line", "table"} {
		press := card.Press(apptest.Args{"type": chartType, "from": "2025-01-15", "to": "2025-01-21"})
		adjusted := s.Call("adjust_chart", press)
		reply := s.Call("fetch_rows", rowsInput{ID: card.ID()})
		reply.Says("14 in the chart's range from 2025-01-15 to 2025-01-21")
		pages := []page{apptest.As[page](reply)}
		if chartType == "table" {
			pages = append(pages, *apptest.As[chart](adjusted.Says("120 rows")).RenderData.FirstPage)
		}
		for _, p := range pages {
			if p.Total != 14 || p.From != "2025-01-15" || *p.Records[0].Values[0] != "2025-01-15" {
				t.Errorf("the page of a %s is %+v, expected 14 rows from 2025-01-15", chartType, p)
			}
		}
	}
}

func TestSeattleExampleOffersGrains(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, App)
	card := createCard(s.Client, examples[0].Arguments.(visualizeInput))
	expected := s.Call("query_data", newSQLArgs(
		"SELECT round(avg(temp_max), 4) FROM seattle_weather WHERE date < '2013-01-01'")).Text
	s.Call("adjust_chart", card.Press(apptest.Args{"grain": "year"})).Says(strings.Fields(expected)[1][:6])
}
