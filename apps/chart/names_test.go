package chart

import (
	"testing"

	"github.com/porthole-mcp/porthole/internal/app/apptest"
)

// spreadsheetSQL has column names that need quotes, as an imported spreadsheet does.
const spreadsheetSQL = ` FROM (VALUES (7, 'North', 5), (9, 'South', 6)) s ("Order ID", "Region", "Total Revenue")`

func TestHintsShowIdentifierQuoting(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, App)
	for query, expected := range map[string]string{
		"SELECT Region" + spreadsheetSQL:        `the column "s"."Region".`,
		"SELECT total_revenue" + spreadsheetSQL: `the column "s"."Total Revenue".`,
		"SELECT Region" + spreadsheetSQL +
			`, (SELECT 1 "Region") t`: `the column "s"."Region" or the column "t"."Region".`,
		"-- all\nSELECT sum(Total Revenue)" + spreadsheetSQL:      "needs double quotes",
		"SELECT 1" + spreadsheetSQL + ` WHERE "Region" = "North"`: "text needs single ones",
		"WITH one AS (SELECT 1) DELETE FROM penguins":             "Only one read-only query",
	} {
		s.Refuses("query_data", newSQLArgs(query), expected)
	}
}

func TestSpecAcceptsQuotedIdentifiers(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, App)
	for expected, in := range map[string]apptest.Args{
		"{bar Region [Total Revenue] }": {
			"sql": "SELECT *" + spreadsheetSQL, "x": `"Region"`, "y": []string{`"Total Revenue"`},
		},
		"{bar Region [revenue] }": {
			"sql": `SELECT "Region", "Total Revenue" AS Revenue` + spreadsheetSQL, "y": []string{"Revenue"},
		},
		"{bar Order ID [Total Revenue] }": {
			"sql": `SELECT "Order ID", "Total Revenue"` + spreadsheetSQL,
		},
	} {
		if got := formatSpec(apptest.As[chart](s.Call("visualize_data", in))); got != expected {
			t.Errorf("%v: got %s, expected %s", in, got, expected)
		}
	}
}
