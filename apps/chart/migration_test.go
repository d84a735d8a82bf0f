package chart

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/klauspost/compress/snappy"

	"github.com/porthole-mcp/porthole"
	"github.com/porthole-mcp/porthole/internal/app/apptest"
	"github.com/porthole-mcp/porthole/internal/datasource"
	"github.com/porthole-mcp/porthole/internal/identity"
	"github.com/porthole-mcp/porthole/internal/postgres"
	"github.com/porthole-mcp/porthole/internal/postgres/pgtest"
	"github.com/porthole-mcp/porthole/internal/table"
)

// A releasedChart is a chart in the format before migration 004. test/upgrade covers the usual ones.
type releasedChart struct {
	facts, drawing, keys apptest.Args
	values               []string // of the snapshot's rows, in order; nil for a large result
	viewFacts            apptest.Args
	selection            apptest.Args
}

func (c releasedChart) buildReleasedState(changedFacts apptest.Args) apptest.Args {
	facts := apptest.Args{"title": "Old", "source": datasource.BuiltinName, "time_zone": "UTC",
		"ran_at": "2026-01-01T00:00:00Z"}
	maps.Copy(facts, c.facts)
	maps.Copy(facts, changedFacts)
	return apptest.Args{"Facts": facts, "Drawing": c.drawing, "Keys": c.keys}
}

// migrateChart stores old under the released schema, starts a server, and returns the chart's card.
func migrateChart(t *testing.T, old releasedChart) (*apptest.Server, apptest.Reply) {
	t.Helper()
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	url, ctx := pgtest.URL(t), t.Context()
	pool, err := pgxpool.New(ctx, url)
	check(err)
	defer pool.Close()
	released := fstest.MapFS{}
	for _, pattern := range []string{"migrations/core/*", "migrations/chart/00[123]_*"} {
		paths, err := fs.Glob(porthole.Files, pattern)
		check(err)
		for _, path := range paths {
			data, err := porthole.Files.ReadFile(path)
			check(err)
			released[strings.TrimPrefix(path, "migrations/")] = &fstest.MapFile{Data: data}
		}
	}
	check(postgres.Migrate(ctx, pool, released, "core", "chart"))

	var data, packed []byte
	for _, value := range old.values {
		data = append(append(data, byte(len(value)+1)), value...)
	}
	if data != nil {
		packed = snappy.Encode(nil, data)
	}
	owner := identity.NewLocalCaller("test").ID
	_, err = pool.Exec(ctx, `INSERT INTO chart.charts (id, owner, title, scene, rows, lineage)
		VALUES ('old', $1, 'Old', $2, $3, 'old')`, owner, old.buildReleasedState(nil), packed)
	check(err)
	var viewScene apptest.Args
	if old.viewFacts != nil {
		viewScene = old.buildReleasedState(old.viewFacts)
	}
	_, err = pool.Exec(ctx, `INSERT INTO chart.views VALUES ('old', $1, $2, $3)`, owner, viewScene, old.selection)
	check(err)

	s := apptest.StartWith(t, map[string]string{"DATABASE_URL": url}, App)
	return s, s.Call("load_chart", apptest.Args{"id": "old"})
}

func TestMigrationKeepsDecimalKeysAndEscapes(t *testing.T) {
	t.Parallel()
	s, card := migrateChart(t, releasedChart{
		facts: apptest.Args{"type": "bar", "x": "price", "y": []string{"n"}, "aggregate": "sum", "rows": 2,
			"notes": []string{"NUL \x00\x00 and text \\u0000"}},
		drawing: apptest.Args{
			"sql":     "SELECT * FROM (VALUES (19.00, 1), (19.00, 2)) t (price, n)",
			"columns": json.RawMessage(`[{"name":"price","kind":"number"},{"name":"n","kind":"number"}]`),
			"option": `{'xAxis':[{'type':'category','data':['19.00']}],'yAxis':[{}],` +
				`'series':[{'name':'n','data':[[0,'3',-2]]}]}`,
		},
		keys:      apptest.Args{"Series": nil, "Categories": []table.Key{table.KeyOf([]byte("19.00"))}, "Edges": nil},
		values:    []string{"19.00", "1", "19.00", "2"},
		viewFacts: apptest.Args{"hidden": []string{"n"}}, // the only series cannot be hidden
	})
	card.Says("NUL \ufffd\ufffd and text \\u0000")
	s.Call("fetch_details", card.Press(apptest.Args{"series": 0, "index": 0})).Says("2 rows")
	const expected = "bar x=price y=[n] series= sum/ hidden=[] from="
	checkSettings(t, card, expected)
	checkSettings(t, s.Call("rerun_chart", card.Press(nil)), expected)
}

func TestMigratedLargeChartReadsUntypedColumns(t *testing.T) {
	t.Parallel()
	s, card := migrateChart(t, releasedChart{
		facts: apptest.Args{"type": "table", "x": "price", "y": []string{"n"}, "rows": 50001, "large": true},
		drawing: apptest.Args{
			"sql": "SELECT n::money AS price, n * interval '1 s' AS wait, n FROM generate_series(1, 50001) n",
			"columns": json.RawMessage(
				`[{"name":"price","kind":"text"},{"name":"wait","kind":"text"},{"name":"n","kind":"number"}]`),
		},
		selection: apptest.Args{"row": 4, "rows": 1, "text": "The person selected row 5."},
	})
	selected := apptest.As[chart](card.Says("selected row 5")).Selection
	if selected.RowCount != 0 {
		t.Errorf("a selection by index has %d rows to fetch, expected 0", selected.RowCount)
	}
	s.Call("fetch_rows", rowsInput{ID: "old", Offset: 50000}).Says("1 row")
	s.Call("rerun_chart", card.Press(nil)).Says("(table,")
}

// The released limit counted an apostrophe as one character, and an escaped quote is two.
func TestMigratedOptionOverTheResultLimitIsRedrawn(t *testing.T) {
	t.Parallel()
	var values, points []string
	for row := range 5000 {
		x, y := fmt.Sprint(row%97), fmt.Sprint(row%7)
		values = append(values, x, y)
		points = append(points, fmt.Sprintf("['%s','%s',%d]", x, y, row))
	}
	s, card := migrateChart(t, releasedChart{
		facts: apptest.Args{"type": "scatter", "x": "a", "y": []string{"b"}, "rows": len(points)},
		drawing: apptest.Args{
			"sql":     "SELECT n % 97 AS a, n % 7 AS b FROM generate_series(0, 4999) n",
			"columns": json.RawMessage(`[{"name":"a","kind":"number"},{"name":"b","kind":"number"}]`),
			"option":  "{'xAxis':[{}],'yAxis':[{}],'series':[{'name':'b','data':[" + strings.Join(points, ",") + "]}]}",
		},
		values: values,
	})
	card.Says("5,000 rows", "random sample")
	s.Call("fetch_details", card.Press(apptest.Args{"series": 0, "index": 0})).Says("selected row")
}
