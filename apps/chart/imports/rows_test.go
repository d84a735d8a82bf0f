package imports_test

import (
	"testing"

	"github.com/porthole-mcp/porthole/apps/chart"
	"github.com/porthole-mcp/porthole/internal/app/apptest"
)

func TestRowQuestionsHaveArgumentsAndFlags(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, chart.App)
	const text = "region,rep,amount\n,,in " +
		"thousands\nNorth,Ann,10\nNorth,Bob,20\n,,30\nSouth,Cy,5\nSouth,Di,8\n,see below,too\n"

	s.Refuses("import_data", args{"text": text}, "first_row: 3", "last_row: 7", `subtotals: "omit"`)
	s.Call("import_data", args{"name": "by_tool", "text": text, "first_row": 3, "last_row": 7, "subtotals": "omit"})
	runQuery(s.Client, "SELECT sum(amount), count(*) FROM by_tool").Says("43,4")
	s.Call("describe_data", args{"table": "by_tool"}).Says("above line 3", "below line 7", "Left out 1 row of totals")

	_, err := s.Run(text, "import", "-", "--name", "by_flag")
	if err == nil {
		t.Fatal("expected questions")
	}
	assertContains(t, err.Error(), "--first-row 3", "--last-row 7", "--subtotals omit")
	_, err = s.Run(text, "import", "-", "--name", "by_flag",
		"--first-row", "3", "--last-row", "7", "--subtotals", "keep", "--hidden", "omit", "--merged", "once")
	requireNoError(t, err)
	runQuery(s.Client, "SELECT sum(amount), count(*) FROM by_flag").Says("73,5")
}
