//go:build upgrade

package upgrade

const salesCSV = `day,region,amount
2024-01-15,O'Fallon,120.50
2024-02-10,"The ""North""",80.00
2024-02-20,O'Fallon,30.25
2024-03-05,Köln,45.00
2024-04-12,O'Fallon,200.00
2024-05-03,"The ""North""",95.75
2024-05-28,O'Fallon,10.00
2024-06-18,Köln,60.00
2024-07-09,O'Fallon,150.00
2024-08-21,"The ""North""",110.00
2024-09-02,Köln,75.50
2024-11-11,O'Fallon,310.00
`

func (r *recorder) createImports() {
	c := r.clients[member]
	r.IDs["uploaded import"] = r.uploadFile("sales", salesCSV)
	c.pressButton("import", r.IDs["uploaded import"], "finish_import", nil)
	r.IDs["previewed import"] = r.uploadFile("stock", "item;price\nbolt;1,50\nnut;1.200,25\n")
	text := `[{"team":"red","goal":12,"active":true},{"team":"blue","goal":null,"active":false}]`
	r.IDs["text import"] = c.callTool("import_data", object{"name": "goals", "text": text}).getID()
	c.pressButton("import", r.IDs["text import"], "finish_import", nil)

	for _, name := range []string{"uploaded import", "previewed import", "text import"} {
		r.addCall(name, member, "load_import", object{"id": r.IDs[name]})
	}
	r.addCall("imported tables", member, "list_imports", nil)
	r.addCall("imported columns", approver, "describe_data", object{"table": "sales"},
		"day", "date", "amount", "numeric")
	r.addCall("imported rows", approver, "query_data",
		object{"sql": "SELECT region, count(*), sum(amount) FROM sales GROUP BY 1"},
		"O'Fallon,6,820.75", `"The ""North""",3,285.75`, "Köln,3,180.50")
	r.addCall("imported JSON rows", approver, "query_data",
		object{"sql": "SELECT team, goal FROM goals WHERE active"}, "red,12")
	r.addCall("sample rows", member, "query_data", object{"sql": "SELECT count(*) FROM penguins"}, "344")
}

// uploadFile uploads and previews content for a table, and returns the import's id.
func (r *recorder) uploadFile(table, content string) string {
	c := r.clients[member]
	id := c.callTool("import_data", object{"name": table}).getID()
	started := c.pressButton("import", id, "start_upload", object{"file_name": table + ".csv", "size": len(content)})
	upload := started.view["file"].(object)["upload"]
	c.pressButton("import", id, "upload_chunk", object{"upload": upload, "index": 0, "data": []byte(content)})
	c.pressButton("import", id, "preview_import", nil)
	return id
}

// createChart makes a chart whose title is name, and returns its id. Its summary must have each of contains.
func (r *recorder) createChart(name string, args object, contains ...string) string {
	args["title"] = name
	r.IDs[name] = r.clients[member].callTool("visualize_data", args).getID()
	r.addChart(name, member, r.IDs[name], contains...)
	return r.IDs[name]
}

func (r *recorder) addChart(name, user, id string, contains ...string) {
	call := recordedCall{Name: name, User: user, Tool: "load_chart", Args: object{"id": id}, Contains: contains}
	r.Charts = append(r.Charts, recordedChart{Call: call})
}

func (r *recorder) createCharts() {
	r.createAdjustedCharts()
	r.createChart("unfinished period", object{"type": "line", "x": "day", "y": []string{"orders"},
		"aggregate": "sum", "grain": "month", "time_zone": "Europe/Berlin",
		"sql": `SELECT (date_trunc('month', now()) - n * interval '1 month')::date AS day, 40 + n * 7 AS orders
			FROM unnest('{4,3,1,0}'::int[]) n`}, "68")
	r.createChart("numeric bars", object{"type": "bar", "x": "price", "y": []string{"units"}, "series": "size",
		"aggregate": "sum", "sql": `SELECT * FROM (VALUES (5.50, 1.0, 3), (19.00, 1.0, 4), (19.00, 1.0, 5),
			(19.00, 2.5, 6), (120.00, 2.5, 17)) v (price, size, units)`}, "17")
	r.createChart("pie with Other", object{"type": "pie", "x": "product", "y": []string{"units"}, "aggregate": "sum",
		"sql": `SELECT 'product ' || chr(64 + n) AS product, n * 11 AS units FROM generate_series(1, 11) n`},
		"Other", "121")
	r.createChart("heatmap", object{"type": "heatmap", "x": "island", "y": []string{"birds"}, "series": "species",
		"sql": `SELECT island, species, count(*) AS birds FROM penguins GROUP BY 1, 2 ORDER BY 1, 2`}, "124")
	r.createChart("histogram", object{"type": "histogram", "x": "amount",
		"sql": `SELECT amount FROM sales ORDER BY day`})
	r.createChart("scatter", object{"type": "scatter", "x": "width", "y": []string{"height"}, "size": "weight",
		"sql": `SELECT * FROM (VALUES (1.5, 20, 3), (2.5, 35, 9), (4.0, 28, 1)) v (width, height, weight)`}, "35")
	r.createChart("figure", object{"type": "figure", "sql": `SELECT sum(amount) AS revenue FROM sales`}, "287")
	r.createChart(`labels with ' and "`, object{"type": "horizontal_bar", "x": "owner's label",
		"y": []string{`"net" total`},
		"sql": `SELECT * FROM (VALUES ('O''Neil''s', 30), ('5" pipe', 20), ('back\slash <b> \u0027', 10), (NULL, 5))
			v ("owner's label", """net"" total")`}, "O'Neil's")
	r.createChart("large result", object{"type": "bar", "x": "parity", "y": []string{"n"}, "aggregate": "max",
		"sql": `SELECT CASE n % 2 WHEN 0 THEN 'even' ELSE 'odd' END AS parity, n FROM generate_series(1, 50002) n`},
		"even")

	table := r.createChart("table with money", object{"type": "table", "sql": "SELECT day, region, " +
		"(amount * 10)::money AS price, nullif(amount, 80) AS amount FROM sales ORDER BY day"})
	r.clients[member].pressButton("chart", table, "fetch_details", object{"row": 1})
	r.addCall("chart list", member, "get_chart", nil, table, "table with money", r.IDs["adjusted"], r.IDs["rerun"])
	r.addRefusedCall("private chart", approver, "load_chart", object{"id": table})
}

func (r *recorder) createAdjustedCharts() {
	owner, visitor := r.clients[member], r.clients[approver]
	createSalesChart := func(name string, contains ...string) string {
		return r.createChart(name, object{"sql": "SELECT day, region, amount FROM sales ORDER BY day", "type": "line",
			"x": "day", "y": []string{"amount"}, "series": "region", "aggregate": "sum", "grain": "month"}, contains...)
	}

	adjusted := createSalesChart("adjusted", "O'Fallon", "210")
	owner.pressButton("chart", adjusted, "adjust_chart", object{
		"type": "bar", "grain": "quarter", "hidden": []string{`The "North"`}, "from": "2024-04-01", "to": "2024-09-30"})
	owner.pressButton("chart", adjusted, "fetch_details", object{"series": 0, "index": 0})

	shared := createSalesChart("shared", "310")
	owner.pressButton("chart", shared, "share_chart", object{"shared": true})
	visitor.pressButton("chart", shared, "adjust_chart",
		object{"type": "stacked_bar", "grain": "year", "hidden": []string{"Köln"}})
	visitor.pressButton("chart", shared, "fetch_details", object{"series": 0, "index": 0})
	r.addChart("shared, as the visitor adjusted it", approver, shared, "820.75")

	original := r.createChart("original", object{"type": "bar",
		"sql": "SELECT region, sum(amount) AS total FROM sales GROUP BY 1 ORDER BY 2 DESC"}, "820.75")
	refreshed := owner.pressButton("chart", original, "rerun_chart", nil).getID()
	r.IDs["rerun"] = owner.pressButton("chart", refreshed, "rerun_chart", object{
		"sql": "SELECT region, max(amount) AS total FROM sales GROUP BY 1 ORDER BY 2 DESC"}).getID()
	r.addChart("refreshed", member, refreshed, "820.75")
	r.addChart("rerun", member, r.IDs["rerun"], "310")
}
