package imports_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/porthole-mcp/porthole/apps/chart"
	"github.com/porthole-mcp/porthole/apps/chart/imports"
	"github.com/porthole-mcp/porthole/internal/app"
	"github.com/porthole-mcp/porthole/internal/app/apptest"
	"github.com/porthole-mcp/porthole/internal/identity"
)

func TestLocalTextIsImportedAtOnce(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, chart.App)
	in := args{"name": "Order", "text": "item;Unit price\ntea;1,50 €\ncake;2,25 €\n"}
	twin := callAsync(s.Client, "import_data", in)
	first := s.Call("import_data", in).Says(`the table "order"`, "2 rows, 2 columns", "item text",
		`"Unit price" numeric`, "/card/import/")
	assertEqual(t, "the id of a call dispatched twice", twin().ID(), first.ID())
	assertEqual(t, "the id of a retry", s.Call("import_data", in).Says("repeats an earlier call").ID(), first.ID())
	assertEqual(t, "audit entries", countRows(t, s, `core.audit WHERE action = 'chart.import' AND object = 'order'`),
		1)
	assertEqual(t, "chunks", countRows(t, s, "chart.chunks"), 0)
	runQuery(s.Client, `SELECT sum("Unit price") FROM "order"`).Says("3.75")
	s.Call("describe_data", args{"table": "order"}).Says("2 rows", "Imported in local mode at 20", "the model's text",
		"In €")

	other := args{"name": "order", "text": "n\n7\n"}
	s.Refuses("import_data", other, "already a table", "replace: true")
	other["replace"] = true
	s.Call("import_data", other).Says("may no longer refresh", "item is missing")
	runQuery(s.Client, `TABLE "order"`).Says("n\n7")
	s.Call("get_chart", args{"id": first.ID()}).Says("since been replaced")

	other["name"] = "penguins"
	s.Refuses("import_data", other, "sample")
	s.Call("import_data", args{"text": "n\n1\n"}).Says("table imported in")
	s.Call("import_data", args{"text": "n\n2\n"}).Says("table imported_2 in")
	s.Refuses("import_data", args{"name": strings.Repeat("ö", 32)}, "64 bytes")
	s.Refuses("import_data", args{"decimal": "comma"}, "Without text")
}

func TestWholePercentagesAndMoneyDivideExactly(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, chart.App)
	s.Call("import_data", args{"name": "sales", "text": "qty,price,off,Tax %\n2,$45,5%,20\n"}).
		Says("qty bigint", "price numeric, in $", "off numeric, in %")
	runQuery(s.Client, `SELECT trim_scale(price / qty), trim_scale(off / 100), `+
		`trim_scale("Tax %" / 100) FROM sales`).Says("22.5,0.05,0.2")
}

func TestQuestionsNameTheirArguments(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, chart.App)
	in := args{"name": "trips", "text": "left,back\n03/04/2026,05/04/2026\n"}
	s.Refuses("import_data", in, `columns: [{"column": "left", "date_order": "dmy"}]`,
		`{"column": "back", "date_order": "mdy"}`)
	in["columns"] = []args{{"column": "left", "date_order": "dmy", "name": "out"},
		{"column": "back", "date_order": "mdy"}}
	s.Call("import_data", in)
	runQuery(s.Client, "TABLE trips").Says("out,back\n2026-04-03,2026-05-04")
}

func TestTeamTextWaitsForTheButton(t *testing.T) {
	t.Parallel()
	s := apptest.StartTeam(t, chart.App)
	ann, bob := s.Person("ann@example.com", app.Member), s.Person("bob@example.com", app.Member)
	in := args{"name": "pay", "text": "who,amount\nann,10\n"}
	c := openCard(ann, in)
	ann.Call("get_chart", args{"id": c.ID()}).Says("Nothing is imported yet", "whole team")
	assertEqual(t, "the id of a repeat", ann.Call("import_data", in).ID(), c.ID())
	ann.Refuses("query_data", args{"sql": "TABLE pay"}, "does not exist")
	s.Refuses("get_chart", args{"id": c.ID()}, "There is no")
	ann.Refuses("finish_import", args{"id": c.ID(), "key": "k", "token": "1.2.3"}, "Only the person")

	c.press("finish_import", nil)
	ann.Call("get_chart", args{"id": c.ID()}).Says("Imported the text as the table pay", "1 row")
	runQuery(bob, "TABLE pay").Says("ann,10")
	bob.Call("describe_data", nil).Says("Imported by ann@example.com")

	bob.Refuses("import_data", args{"name": "pay", "text": "n\n1\n", "replace": true}, "ann@example.com",
		"Only its importer or an admin")
	bobs := openCard(bob, nil).upload("pay.csv", "n\n1\n")
	assertEqual(t, "bob may replace it", bobs.getImport().Existing.CanReplace, false)
	bob.Refuses("finish_import", bobs.Press(args{"replace": true}), "Only its importer or an admin")
	bob.Refuses("delete_import", bobs.Press(args{"table": "pay"}), "Only its importer or an admin")
	s.Refuses("delete_import", openCard(s.Client, nil).Press(args{"table": "penguins"}), "no imported table")

	deletion := c.Press(args{"table": "pay"})
	assertEqual(t, "tables left", apptest.As[imports.ImportList](ann.Call("delete_import", deletion)).Total, 0)
	ann.Call("get_chart", args{"id": c.ID()}).Says("since been deleted")
	openCard(ann, in).press("finish_import", nil)
	ann.Call("delete_import", deletion) // a duplicate delivery does not delete the new table

	// A table remains after its importer is removed from the team, and an admin can delete it.
	person, err := s.Auth.GetPerson(t.Context(), "ann@example.com")
	requireNoError(t, err)
	requireNoError(t, s.Auth.RemovePerson(t.Context(), identity.Operator, person))
	runQuery(bob, "TABLE pay").Says("ann,10")
	s.Call("delete_import", openCard(s.Client, nil).Press(args{"table": "pay"}))
	assertEqual(t, "audit entries", countRows(t, s, `core.audit WHERE action = 'chart.delete'`), 2)
}

func TestAThousandColumnsFitAResult(t *testing.T) {
	t.Parallel()
	s := apptest.StartTeam(t, chart.App)
	row := func(cell func(int) string) string {
		cells := make([]string, 1000)
		for i := range cells {
			cells[i] = cell(i)
		}
		return strings.Join(cells, ",") + "\n"
	}
	header := row(func(i int) string { return fmt.Sprintf("Column %056d", i) })
	c := openCard(s.Client, nil).upload("wide.csv", header+row(func(int) string { return "03/04/2026" }))
	if plan := c.getImport().Plan; len(plan.Questions) == 0 || plan.Total != 1000 {
		t.Errorf("got %d questions and %d columns", len(plan.Questions), plan.Total)
	}
	s.Refuses("finish_import", c.Press(nil), "Answer this first")
	c.press("preview_import", args{"answers": args{"date_order": "dmy"}})
	for offset := len(c.getImport().Plan.Columns); offset < 1000; {
		page := apptest.As[imports.ColumnPage](s.Call("fetch_columns", args{"id": c.ID(), "offset": offset}))
		assertEqual(t, "a page's first column", page.Columns[0].Name, fmt.Sprintf("Column %056d", offset))
		offset += len(page.Columns)
	}
	c.press("finish_import", nil).Says("1,000 columns", " more")

	c = openCard(s.Client, nil).upload("too wide.csv", header+row(func(int) string { return "twenty characters..." }))
	s.Refuses("finish_import", c.Press(nil), "too wide for Postgres")
	s.Call("get_chart", args{"id": c.ID()}).Says("The last try failed: A row is too wide")
}
