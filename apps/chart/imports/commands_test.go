package imports_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/porthole-mcp/porthole/apps/chart"
	"github.com/porthole-mcp/porthole/internal/app/apptest"
)

func TestCommandLine(t *testing.T) {
	t.Parallel()
	s := apptest.StartTeam(t, chart.App)
	const text = "sold on,zip,a=b\n03/04/2026,12345,1\n"
	file := filepath.Join(t.TempDir(), "Sales 2026.csv")
	requireNoError(t, os.WriteFile(file, []byte(text), 0o600))
	run := func(words ...string) string {
		out, err := s.Run(text, words...)
		if err != nil {
			return fmt.Sprint("failed: ", err)
		}
		return out
	}
	assertContains(t, run("import", file), "failed", "--date-order 'sold on=dmy'", "--date-order 'sold on=mdy'")
	assertContains(t, run("import", file, "--type", "zip=money", "--rename", "zip"), `--type cannot be "money"`,
		"--rename takes COLUMN=VALUE")
	assertContains(t, run("import", filepath.Dir(file)), "is a directory")
	assertContains(t, run("import", file, "--date-order", "sold on=dmy", "--type", "zip=text", "--rename", "a=b=n"),
		"as the table sales_2026", "1 row, 3 columns", `"sold on" date`, "zip text", "- n ")
	runQuery(s.Client, "TABLE sales_2026").Says("2026-04-03,12345,1")
	s.Call("describe_data", args{"table": "sales_2026"}).Says("Imported on the command line", "from Sales 2026.csv")

	assertContains(t, run("import", "-"), "Give --name")
	assertContains(t, run("import", "-", "--name", "sales_2026"), "failed", "--replace")
	assertContains(t, run("import", "-", "--name", "sales_2026", "--replace", "--date-order", "mdy"),
		"Imported standard input",
		"charts of the earlier sales_2026 may no longer refresh", "zip becomes bigint, n is missing")
	runQuery(s.Client, "TABLE sales_2026").Says("2026-03-04")

	assertContains(t, run("table", "list"), "sales_2026", "the command line")
	assertContains(t, run("table", "remove", "penguins"), "failed", "no imported table")
	assertContains(t, run("table", "remove", "sales_2026"), "Removed")
	s.Refuses("query_data", args{"sql": "TABLE sales_2026"}, "does not exist")
}
