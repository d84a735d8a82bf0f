package imports_test

import (
	"strings"
	"testing"

	"github.com/porthole-mcp/porthole/apps/chart"
	"github.com/porthole-mcp/porthole/apps/chart/imports"
	"github.com/porthole-mcp/porthole/internal/app/apptest"
)

func TestChosenTypeAndStoredNotes(t *testing.T) {
	t.Parallel()
	s := apptest.StartTeam(t, chart.App)
	const text = "Price list\n\nitem;price\ntea;1.200,50 €\nbun;300,25 €\njam;tbd\n"
	command := []string{"import", "-", "--name", "prices", "--type", "price=decimal"}

	_, err := s.Run(text, command...)
	if err == nil {
		t.Fatal("the import did not ask about the invalid value")
	}
	assertContains(t, err.Error(), `1 value of 3`, `"tbd" (line 6)`, "--invalid 'price=null'")
	s.Refuses("query_data", args{"sql": "TABLE prices"}, "does not exist")
	columns := []args{{"column": "price", "type": "decimal"}}
	s.Refuses("import_data", args{"text": text, "columns": columns}, `"invalid": "null"`)

	_, err = s.Run(text, append(command, "--invalid", "price=null")...)
	requireNoError(t, err)
	runQuery(s.Client, "SELECT sum(price), count(price) FROM prices").Says("1500.75,2")
	s.Call("describe_data", args{"table": "prices"}).Says(`"Price list"`, "In €. ", `"tbd" (line 6)`)

	report, err := s.Run("item\ntea\n", "import", "-", "--name", "prices", "--replace")
	requireNoError(t, err)
	assertContains(t, report, "price is missing")
	var comment string
	const commentSQL = "SELECT obj_description(oid) FROM pg_class WHERE relname = 'prices'"
	requireNoError(t, s.DB.QueryRow(t.Context(), commentSQL).Scan(&comment))
	assertEqual(t, "the comment has the replacement warning", strings.Contains(comment, "price is missing"), false)
}

func TestNestedJSONIsQueryable(t *testing.T) {
	t.Parallel()
	s := apptest.StartTeam(t, chart.App)
	const text = `[{"billing":{"country":"US","id":9007199254740993,"rate":1.10,"note":"a\\b\u0000\tc"}}]`
	_, err := s.Run(text, "import", "-", "--name", "orders")
	requireNoError(t, err)
	runQuery(s.Client, `SELECT billing->>'country', billing->>'id', billing->>'rate', `+
		`length(billing->>'note') FROM orders`).
		Says("US,9007199254740993,1.10,5")
}

func TestDescribeDataShowsALongTableComment(t *testing.T) {
	t.Parallel()
	s := apptest.StartTeam(t, chart.App)
	_, err := s.Run("item,n\ntea,1\n", "import", "-", "--name", "items")
	requireNoError(t, err)
	comment := strings.Repeat("An earlier note. ", 200) + "The last note."
	_, err = s.DB.Exec(t.Context(), "COMMENT ON TABLE "+imports.Schema+".items IS '"+comment+"'")
	requireNoError(t, err)
	s.Call("describe_data", args{"table": "items"}).Says("The last note.")
}
