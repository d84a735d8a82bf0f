package chart

import (
	"time"

	"github.com/porthole-mcp/porthole/internal/app"
)

// addModelTools adds the tools that the model calls. timeout covers one query; rendering may take two.
func addModelTools(h *app.Host, s *service, timeout time.Duration) {
	app.AddTool(h, app.Tool{
		Name: "describe_data", Title: "Describe the data", Timeout: timeout,
		Description: "Lists the Postgres sources and tables, or a table's columns and keys. " +
			"Call it before writing SQL.",
	}, s.describeData)
	app.AddTool(h, app.Tool{
		Name: "query_data", Title: "Query the data", Timeout: timeout,
		Description: "Runs one read-only Postgres query and returns CSV, in UTC. " +
			"To show the person data, use visualize_data.",
	}, s.queryData)
	app.AddTool(h, app.Tool{
		Name: "visualize_data", Title: "Chart the data", ShowsCard: true, Timeout: 2 * timeout,
		Description: "Shows the person a chart or table of one read-only Postgres query, of any size, " +
			"and returns a summary. Each row is one mark, unless aggregate is given. " +
			"Type and columns are picked if omitted.",
	}, s.visualizeData)
	app.AddTool(h, app.Tool{
		Name: "get_chart", Title: "Get a chart",
		Description: "Reports a chart's summary, SQL and what the person set or selected, or an import's outcome. " +
			"Without id, lists charts.",
	}, s.reportChart)
}

// addCardTools adds the tools that only the card calls.
func addCardTools(h *app.Host, s *service, timeout time.Duration) {
	app.AddTool(h, app.Tool{
		Name: "adjust_chart", Title: "Adjust a chart", AppOnly: true, Writes: true, Timeout: 2 * timeout,
		Description: "Records the person's type, grain, hidden series and range, and returns the chart.",
	}, s.adjustChart)
	app.AddTool(h, app.Tool{
		Name: "fetch_rows", Title: "Fetch rows", AppOnly: true, Timeout: timeout,
		Description: "Returns a page of the rows in a chart's range.",
	}, s.fetchRows)
	app.AddTool(h, app.Tool{
		Name: "fetch_details", Title: "Select a mark", AppOnly: true, Writes: true, Timeout: timeout,
		Description: "Records the mark or row that the person selected, or none, and returns the rows behind it.",
	}, s.fetchDetails)
	app.AddTool(h, app.Tool{
		Name: "rerun_chart", Title: "Rerun a chart", AppOnly: true, Writes: true, Timeout: 2 * timeout,
		Description: "Runs a chart's SQL again, or the person's edit of it, and returns a new chart.",
	}, s.rerunChart)
	app.AddTool(h, app.Tool{
		Name: "share_chart", Title: "Share a chart", AppOnly: true, Writes: true,
		Description: "Lets the team open a chart, or makes it private again.",
	}, s.shareChart)
	app.AddTool(h, app.Tool{
		Name: "export_chart", Title: "Export a chart", AppOnly: true,
		Description: "Returns a chart's whole result as CSV, or where to download it.",
	}, s.exportChart)
}
