package chart

import (
	"strings"
	"testing"

	"github.com/porthole-mcp/porthole/internal/app/apptest"
)

func assertTitle(t *testing.T, reply apptest.Reply, expected string) {
	t.Helper()
	if actual := apptest.As[chart](reply).Title; actual != expected {
		t.Errorf("the title is %q, expected %q", actual, expected)
	}
}

// rerunAndLoad reruns a card with query, or refreshes it if query is empty, and returns the new chart's card.
func rerunAndLoad(s *apptest.Server, card apptest.Reply, query string) apptest.Reply {
	return createCard(s.Client, visualizeInput{ID: rerunWithSQL(s, card, query).ID()})
}

func TestRevertedSQLIsNotMarkedEdited(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, App)
	in := dailySales
	in.Title = "Sales"
	original := createCard(s.Client, in)
	getOriginal := apptest.Args{"id": original.ID()}

	card := original
	for _, query := range []string{in.SQL + " WHERE d > 1", "", in.SQL + " WHERE d > 2"} {
		card = rerunAndLoad(s, card, query)
		assertTitle(t, card, "Sales (edited)")
		s.Call("get_chart", getOriginal).Says("newer snapshot, with edited SQL")
	}
	for _, query := range []string{in.SQL, ""} {
		card = rerunAndLoad(s, card, query)
		assertTitle(t, card, "Sales")
		s.Call("get_chart", getOriginal).Says("newer snapshot, refreshed")
	}
}

func TestGeneratedTitleFollowsTheColumns(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, App)
	const revenueSQL = "SELECT * FROM (VALUES ('free', 1), ('pro', 2)) t (plan, revenue)"
	costSQL := strings.Replace(revenueSQL, "revenue", "cost", 1)

	card := createCard(s.Client, visualizeInput{SQL: revenueSQL})
	assertTitle(t, card, "Revenue by plan")
	for _, step := range []struct{ query, expected string }{
		{revenueSQL + " WHERE false", "Revenue by plan (edited)"},
		{costSQL + " WHERE false", "Query result (edited)"},
		{costSQL, "Cost by plan (edited)"},
		{"", "Cost by plan (edited)"},
		{revenueSQL, "Revenue by plan"},
	} {
		card = rerunAndLoad(s, card, step.query)
		assertTitle(t, card, step.expected)
	}

	// A given title is kept, even if it equals the generated one.
	card = createCard(s.Client, visualizeInput{SQL: revenueSQL, Title: "Revenue by plan"})
	assertTitle(t, rerunAndLoad(s, card, costSQL), "Revenue by plan (edited)")
}

func TestGeneratedTitleFollowsARenamedColumnOnRefresh(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, App)
	execSQL(t, s, "CREATE TABLE chart_data.plans AS SELECT * FROM (VALUES ('free', 1), ('pro', 2)) t (plan, revenue)")
	card := createCard(s.Client, visualizeInput{SQL: "TABLE plans"})
	execSQL(t, s, "ALTER TABLE chart_data.plans RENAME revenue TO cost")
	assertTitle(t, rerunAndLoad(s, card, ""), "Cost by plan")
}
