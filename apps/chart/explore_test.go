package chart

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/porthole-mcp/porthole/apps/chart/plot"
	"github.com/porthole-mcp/porthole/internal/app"
	"github.com/porthole-mcp/porthole/internal/app/apptest"
)

// createCard creates a chart, and loads it as its card would.
func createCard(c *apptest.Client, in visualizeInput) apptest.Reply {
	return c.Call("load_chart", apptest.Args{"id": c.Call("visualize_data", in).ID()})
}

func assertOptionContains(t *testing.T, r apptest.Reply, expected ...string) {
	t.Helper()
	option := string(apptest.As[chart](r).RenderData.Option.JSON())
	for _, part := range expected {
		if !strings.Contains(option, part) {
			t.Errorf("the option lacks %s:\n%.600s", part, option)
		}
	}
}

func TestAggregatesAreExactAndFollowTheZone(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, App)
	card := createCard(s.Client, visualizeInput{
		SQL: `SELECT at::timestamptz, amount
			FROM (VALUES ('2026-03-01 07:30Z', 9007199254740993.10), ('2026-03-01 08:30Z', 0.10),
			('2026-03-09 06:59Z', 0.20), ('2026-03-09 07:00Z', 5)) t (at, amount)`,
		Aggregate: plot.Sum, Grain: plot.Month, TimeZone: "America/Los_Angeles",
	})
	assertOptionContains(t, card, `["Feb 2026","Mar 2026"]`, `[0,"9007199254740993.10"`, `[1,"5.30"`)

	// Summer time begins on the 8th, which has 23 hours.
	daily := s.Call("adjust_chart", card.Press(apptest.Args{"grain": "day", "type": "bar", "from": "2026-03-08"}))
	assertOptionContains(t, daily, `["8 Mar 2026","9 Mar 2026"]`, `[0,"0.20"`, `[1,"5"`)
	s.Call("fetch_details", card.Press(apptest.Args{"series": 0, "index": 0})).Says("0.20")
	s.Call("get_chart", apptest.Args{"id": card.ID()}).
		Says("type bar", "grain day", "zoomed from 2026-03-08", "selected")
}

func TestOtherNeedsAnAdditiveAggregate(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, App)
	const customers = "SELECT m AS month, 'c' || c AS customer, c AS v FROM generate_series(1, 3) m, " +
		"generate_series(1, 300) c"
	for aggregate, other := range map[plot.Aggregate]bool{plot.Sum: true, plot.Avg: false, "": false} {
		made := s.Call("visualize_data", visualizeInput{SQL: customers, Series: "customer", Aggregate: aggregate}).
			Says("largest of 300")
		if strings.Contains(string(apptest.As[chart](made).RenderData.Option.JSON()), `"Other"`) != other {
			t.Errorf("%q: expected Other to be %v", aggregate, other)
		}
	}

	averages := createCard(s.Client,
		visualizeInput{SQL: "SELECT date_trunc('week', date)::date, avg(wind) FROM seattle_weather GROUP BY 1"})
	s.Refuses("adjust_chart", averages.Press(apptest.Args{"grain": "month"}), "may be averages already")

	filled := s.Call("visualize_data", visualizeInput{
		SQL: "VALUES (date '2026-06-01', 5), ('2026-06-02', 6), ('2026-06-06', 7)", FillZero: true,
	}).Says("Drawn as zero, as asked: 3 points")
	assertOptionContains(t, filled, `"4 Jun 2026"`, `[3,"0"`)
}

func TestLargeResultIsCoveredWholeAndExploredLive(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, App)
	card := createCard(s.Client, visualizeInput{
		SQL: "SELECT n, CASE n WHEN 65432 THEN 999 ELSE n % 7 END AS v FROM generate_series(1, " +
			"70000) n ORDER BY n * 7919 % 70001", Type: plot.Line,
	}).Says("70,000 rows", "highest 999 (65432)")
	assertOptionContains(t, card, `["65432","999"`)
	if len(card.Text) >= 4000 {
		t.Errorf("the summary has %d characters", len(card.Text))
	}

	zoomed := s.Call("adjust_chart", card.Press(apptest.Args{"from": "65431", "to": "65433"})).Says("Live")
	assertOptionContains(t, zoomed, `["65431","2"`, `["65432","999"`, `["65433","4"`)

	s.Call("fetch_rows", rowsInput{ID: card.ID()}).Says("of the 3 in the chart's range")

	s.Call("adjust_chart", card.Press(nil))
	top := apptest.As[page](s.Call("fetch_rows", rowsInput{ID: card.ID(), Sort: "v", Descending: true}))
	if !top.Live || top.Total != 70000 || *top.Records[0].Values[0] != "65432" {
		t.Errorf("the sorted page is %+v", top)
	}
	if csv := s.Get("/chart/" + card.ID() + "/export.csv").Is(http.StatusOK).Body; strings.Count(csv, "\n") != 70001 {
		t.Errorf("the export has %d lines", strings.Count(csv, "\n"))
	}
}

func TestRefreshKeepsTheEarlierSnapshot(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, App)
	card := createCard(s.Client, visualizeInput{Title: "Birds", SQL: "SELECT count(*) FROM penguins"}).Says("344")
	if _, err := s.DB.Exec(t.Context(), "DELETE FROM chart_data.penguins WHERE species <> 'Gentoo'"); err != nil {
		t.Fatal(err)
	}
	press := card.Press(nil)
	fresh := s.Call("rerun_chart", press).Says("124")
	if again := s.Call("rerun_chart", press); again.ID() != fresh.ID() {
		t.Error("one press made two charts")
	}
	s.Call("get_chart", apptest.Args{"id": card.ID()}).Says("344", "newer snapshot", fresh.ID())
	s.Call("get_chart", apptest.Args{"search": "bird"}).Says(fresh.ID())
	s.Refuses("rerun_chart", card.Press(apptest.Args{"sql": "SELECT beak FROM penguins"}), "beak")
}

func TestTableCanBecomeAChartAndExportsText(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, App)
	card := createCard(s.Client, visualizeInput{SQL: "VALUES ('=1+1', -5), ('b', 9007199254740993)", Type: plot.Table})
	if types := apptest.As[chart](card).RenderData.Types; !slices.Contains(types, plot.Bar) {
		t.Errorf("it can be only %v", types)
	}
	assertOptionContains(t, s.Call("adjust_chart", card.Press(apptest.Args{"type": "bar"})), `"9007199254740993"`)
	s.Get("/chart/"+card.ID()+"/export.csv").Is(http.StatusOK, "'=1+1,-5", "b,9007199254740993")
}

func TestSharing(t *testing.T) {
	t.Parallel()
	s := apptest.StartTeam(t, App)
	sam := s.Browser("sam@example.com", app.Member)
	card := createCard(s.Client, visualizeInput{SQL: "SELECT species, count(*) FROM penguins GROUP BY 1"})
	id, export := apptest.Args{"id": card.ID()}, "/chart/"+card.ID()+"/export.csv"
	sam.Refuses("load_chart", id, "There is no chart")

	s.Call("share_chart", card.Press(apptest.Args{"shared": true}))
	visit := sam.Call("load_chart", id)
	sam.Call("adjust_chart", visit.Press(apptest.Args{"type": "pie"})).Says("(pie,")
	sam.Get(export).Is(http.StatusOK, "Gentoo")
	sam.Refuses("share_chart", visit.Press(nil), "owner")
	own := sam.Call("rerun_chart", visit.Press(nil))
	s.Call("get_chart", id).Says("(bar,")
	s.Refuses("get_chart", apptest.Args{"id": own.ID()}, "There is no chart")

	s.Call("share_chart", card.Press(nil))
	sam.Refuses("load_chart", id, "There is no chart")
	sam.Get(export).Is(http.StatusNotFound)
}
