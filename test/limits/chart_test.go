package limits

import (
	"fmt"
	"net/http"

	"github.com/porthole-mcp/porthole/internal/app/apptest"
	"github.com/porthole-mcp/porthole/internal/textutil"
)

func makeQueryArgs(format string, values ...any) args {
	return args{"sql": fmt.Sprintf(format, values...)}
}

var chartTrials = map[string]func(*trial){
	"query-timeout": func(r *trial) {
		inside := make(chan apptest.Reply)
		go func() { inside <- r.Try("query_data", makeQueryArgs("SELECT 'awake' FROM pg_sleep(%d)", r.limit-2)) }()
		r.Refuses("query_data", makeQueryArgs("SELECT pg_sleep(%d)", farFactor*r.limit), fmt.Sprint(r.limit))
		(<-inside).Says("awake")
	},
	"query-row-size": func(r *trial) {
		const rows = "SELECT n, repeat(chr(%d + n), %d) AS wide FROM generate_series(1, 31) n"
		for _, first := range []int{64, 0} { // letters, then control characters, which JSON escapes to six bytes
			query := fmt.Sprintf(rows, first, r.limit-100)
			r.Call("query_data", args{"sql": query})
			r.Call("visualize_data", args{"sql": query, "type": "bar", "x": "wide", "y": []string{"n"}})
			r.Call("visualize_data",
				args{"sql": query, "type": "line", "x": "n", "series": "wide", "aggregate": "count"})
			id := r.Call("visualize_data", args{"sql": query, "type": "table"}).ID()
			r.Call("fetch_rows", args{"id": id, "limit": 50})
			r.Call("fetch_rows", args{"id": id, "sort": "wide", "limit": 1, "descending": true})
			r.Call("export_chart", args{"id": id})
		}
		r.Refuses("query_data", makeQueryArgs("SELECT repeat('x', %d)", farFactor*r.limit), "8 MiB")
		r.Refuses("visualize_data", makeQueryArgs("SELECT repeat('x', %d)", farFactor*r.limit), "8 MiB")
	},
	"chart-columns": func(r *trial) {
		query := func(n int) args {
			return makeQueryArgs("SELECT %s FROM generate_series(1, 20000) n", joinFormatted(n, "n AS c%d", ","))
		}
		r.Call("fetch_rows", args{"id": r.Call("visualize_data", query(r.limit)).ID(), "limit": 50, "sort": "c9"})
		r.Refuses("visualize_data", query(farFactor*r.limit), "columns", fmt.Sprint(r.limit))
	},
	"chart-series": func(r *trial) {
		chart := func(n int) args {
			in := makeQueryArgs("SELECT x, 's' || s AS s, x * s AS y "+
				"FROM generate_series(1, 100) x, generate_series(1, %d) s", n)
			in["type"], in["x"], in["series"] = "line", "x", "s"
			return in
		}
		r.Call("visualize_data", chart(r.limit))
		r.Refuses("visualize_data", chart(farFactor*r.limit), textutil.FormatInt(r.limit))
	},
	"chart-marks": func(r *trial) {
		chart := func(n int) args {
			in := makeQueryArgs("SELECT repeat('x', 5000) || n AS x, n AS y FROM generate_series(1, %d) n", n)
			in["type"], in["aggregate"] = "bar", "sum"
			return in
		}
		r.Call("visualize_data", chart(r.limit))
		r.Refuses("visualize_data", chart(farFactor*r.limit), textutil.FormatInt(r.limit))
	},
	"chart-digits": func(r *trial) {
		chart := func(digits int) args {
			return makeQueryArgs("SELECT date '1900-01-01' + n AS x, round(n / 7.0, %d) AS y "+
				"FROM generate_series(1, 60000) n", digits)
		}
		r.Call("visualize_data", chart(r.limit-20))
		r.Refuses("visualize_data", chart(farFactor*r.limit), textutil.FormatInt(r.limit)+" digits")
	},
	"table-sort-buffer": func(r *trial) {
		const rowSize = 10_000
		in := makeQueryArgs("SELECT n, repeat('x', %d) AS note FROM generate_series(1, %d) n", rowSize,
			4*r.limit/rowSize)
		in["type"] = "table"
		id := r.Call("visualize_data", in).ID()
		r.Call("fetch_rows", args{"id": id, "sort": "n", "offset": r.limit / rowSize * 9 / 10})
		r.Refuses("fetch_rows", args{"id": id, "sort": "n", "offset": farFactor * r.limit / rowSize},
			"too far into a sorted result")
	},
	"chart-snapshot": func(r *trial) {
		for rows, live := range map[int]bool{r.limit: false, farFactor * r.limit: true} {
			id := r.Call("visualize_data",
				makeQueryArgs("SELECT n, n %% 97 AS y, repeat('x', 140) AS note FROM generate_series(1, %d) n", rows)).
				ID()
			page := r.Call("fetch_rows", args{"id": id, "offset": 40_000, "sort": "y"})
			if fmt.Sprint(getField(page, "total")) != fmt.Sprint(rows) || (getField(page, "live") == true) != live {
				r.Errorf("of %d rows: %.300v", rows, page.StructuredContent)
			}
			download, _ := getField(r.Call("export_chart", args{"id": id}), "download_url").(string)
			r.Get(download).Is(http.StatusOK, fmt.Sprintf("\n%d,", rows))
		}
	},
}
