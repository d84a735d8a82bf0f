//go:build upgrade

package upgrade

import (
	"encoding/csv"
	"encoding/json/v2"
	"fmt"
	"math/big"
	"slices"
	"strings"
	"testing"
	"time"
)

// A recordedChart is a chart as the release showed it to one user. Its call is load_chart.
type recordedChart struct {
	Call         recordedCall `json:"call"`
	SQL          string       `json:"sql"`
	Unfinished   string       `json:"unfinished,omitzero"` // the x of the period that had not ended
	Marks        []mark       `json:"marks,omitempty"`
	Rows         []string     `json:"rows,omitempty"`          // the export; empty for a result too large to store
	FirstPage    []string     `json:"first_page,omitempty"`    // of a table
	SelectedRows []string     `json:"selected_rows,omitempty"` // behind the stored selection
}

// A mark is one point, bar, slice or cell.
type mark struct {
	Series   string   `json:"series"` // in a heatmap, the row's label
	X        string   `json:"x"`
	Y        string   `json:"y"`
	RowCount int      `json:"row_count"`
	Rows     []string `json:"rows"` // the first page of its drill-down

	seriesIndex, dataIndex int
}

// A drawing is the part of a chart that only the card receives.
type drawing struct {
	SQL        string   `json:"sql"`
	Option     any      `json:"option"`
	FirstPage  rowsPage `json:"first_page"`
	Unfinished string   `json:"unfinished"` // the release's field; Partial replaces it
	Partial    []struct {
		X string `json:"x"`
	} `json:"partial"`
	Periods struct {
		Starts []string `json:"starts"`
	} `json:"periods"`
}

type rowsPage struct {
	Total   int `json:"total"`
	Records []struct {
		Values []string `json:"values"`
	} `json:"records"`
}

func (p rowsPage) formatRows() (rows []string) {
	for _, record := range p.Records {
		rows = append(rows, strings.Join(record.Values, " | "))
	}
	return rows
}

// An option is the part of an ECharts option that has labels and data.
type option struct {
	XAxis, YAxis []struct{ Data []string }
	Series       []struct {
		Name, Type string
		Data       []any
	}
}

// decodeOption accepts an object, JSON text, or the release's JSON text with apostrophes for quotes.
func (d drawing) decodeOption(t *testing.T) (o option) {
	t.Helper()
	encoded, err := json.Marshal(d.Option)
	requireNoError(t, err)
	text, isText := d.Option.(string)
	if strings.HasPrefix(text, "{'") {
		text = strings.ReplaceAll(text, `'`, `"`)
	}
	if isText {
		encoded = []byte(text)
	}
	requireNoError(t, json.Unmarshal(encoded, &o, json.MatchCaseInsensitiveNames(true)))
	return o
}

// resolveLabel returns the start of the period with that label, or label itself on any other axis.
func (d drawing) resolveLabel(o option, label string) string {
	if len(d.Periods.Starts) == 0 || !slices.Contains(o.XAxis[0].Data, label) {
		return label
	}
	return d.Periods.Starts[slices.Index(o.XAxis[0].Data, label)]
}

// listMarks returns the marks that have a value. A datum is [x or its category index, y, row, heatmap row].
func (d drawing) listMarks(t *testing.T) (marks []mark) {
	t.Helper()
	o := d.decodeOption(t)
	for seriesIndex, series := range o.Series {
		for dataIndex, item := range series.Data {
			if series.Type == "pie" {
				item = item.(object)["value"]
			}
			datum := item.([]any)
			if datum[1] == nil {
				continue
			}
			m := mark{Series: series.Name, X: fmt.Sprint(datum[0]), Y: fmt.Sprint(datum[1])}
			m.seriesIndex, m.dataIndex = seriesIndex, dataIndex
			category, isCategory := datum[0].(float64)
			if isCategory && len(d.Periods.Starts) > 0 {
				m.X = d.Periods.Starts[int(category)]
			} else if isCategory {
				m.X = o.XAxis[0].Data[int(category)]
			}
			if series.Type == "heatmap" {
				m.Series = o.YAxis[0].Data[int(datum[3].(float64))]
			}
			marks = append(marks, m)
		}
	}
	return marks
}

// normalizeValue gives equal numbers, such as 19 and 19.00, and equal times the same text.
func normalizeValue(text string) string {
	number, isNumber := new(big.Rat).SetString(text)
	if isNumber {
		return number.RatString()
	}
	for _, layout := range []string{time.DateOnly, time.DateTime, "2006-01-02T15:04:05", time.RFC3339} {
		parsed, err := time.Parse(layout, text)
		if err == nil {
			return parsed.Format(time.DateTime)
		}
	}
	return text
}

// inspectChart reads the chart that card shows, and drills down on each mark. That replaces c's stored selection.
func inspectChart(t *testing.T, c *client, card toolResult) recordedChart {
	t.Helper()
	id, d := card.getID(), convertJSON[drawing](t, card.view["drawing"])
	chart := recordedChart{SQL: d.SQL, Unfinished: d.Unfinished, FirstPage: d.FirstPage.formatRows()}
	chart.Marks = d.listMarks(t)
	if len(d.Partial) > 0 {
		chart.Unfinished = d.resolveLabel(d.decodeOption(t), d.Partial[len(d.Partial)-1].X)
	}
	if card.fields["selection"] != nil {
		selected := c.callTool("fetch_rows", object{"id": id, "selected": true})
		chart.SelectedRows = convertJSON[rowsPage](t, selected.fields).formatRows()
	}
	if card.fields["large"] != true {
		export, _ := c.callTool("export_chart", object{"id": id}).fields["csv"].(string)
		records, err := csv.NewReader(strings.NewReader(strings.TrimPrefix(export, "\ufeff"))).ReadAll()
		requireNoError(t, err)
		for _, record := range records {
			chart.Rows = append(chart.Rows, strings.Join(record, " | "))
		}
	}
	for i, m := range chart.Marks {
		details := c.pressButton("chart", id, "fetch_details", object{"series": m.seriesIndex, "index": m.dataIndex})
		page := convertJSON[rowsPage](t, details.view["page"])
		chart.Marks[i].RowCount, chart.Marks[i].Rows = page.Total, page.formatRows()
	}
	return chart
}

// check loads the chart as c and compares it with what the release showed.
func (expected recordedChart) check(t *testing.T, c *client) {
	t.Helper()
	card := expected.Call.check(t, c)
	for _, setting := range []string{"hidden", "from", "to", "selection", "shared", "visitor", "previous", "newer"} {
		if card.fields[setting] != nil && expected.Call.Fields.(object)[setting] == nil {
			t.Errorf("%s is %v, expected none", setting, card.fields[setting])
		}
	}
	actual := inspectChart(t, c, card)
	checkEqual(t, "the SQL", actual.SQL, expected.SQL)
	checkEqual(t, "the export", actual.Rows, expected.Rows)
	checkEqual(t, "the first page", actual.FirstPage, expected.FirstPage)
	checkEqual(t, "the selection", actual.SelectedRows, expected.SelectedRows)
	if expected.Unfinished != "" {
		checkEqual(t, "the unfinished period", normalizeValue(actual.Unfinished), normalizeValue(expected.Unfinished))
	}
	hidden := convertJSON[[]string](t, card.fields["hidden"])
	checkEqual(t, "the list of marks", describeMarks(actual.Marks, hidden), describeMarks(expected.Marks, hidden))
}

// describeMarks returns one normalized line for each mark outside the hidden series, in drawing order.
func describeMarks(marks []mark, hidden []string) (lines []string) {
	for _, m := range marks {
		if !slices.Contains(hidden, m.Series) {
			lines = append(lines, fmt.Sprintf("%s at %s is %s, from %d rows: %s", normalizeValue(m.Series),
				normalizeValue(m.X), normalizeValue(m.Y), m.RowCount, strings.Join(m.Rows, "; ")))
		}
	}
	return lines
}
