package plot

import (
	"encoding/json"

	"github.com/porthole-mcp/porthole/internal/table"
)

// An Option is ECharts' option as JSON text. A browser takes ten times as long
// to pass thousands of small arrays into a frame as to parse them there.
type Option string

func encodeOption(v any) (Option, error) {
	text, err := json.Marshal(v)
	return Option(text), err
}

// JSON returns the option as bytes.
func (o Option) JSON() []byte { return []byte(o) }

// SeriesNames returns the name of each series in the option.
func (o Option) SeriesNames() (names []string, err error) {
	var option struct{ Series []struct{ Name string } }
	err = json.Unmarshal(o.JSON(), &option)
	for _, s := range option.Series {
		names = append(names, s.Name)
	}
	return names, err
}

// Keys say what a rendering's series and categories stand for, as their labels
// may be shortened. One past the end of either list is Other.
type Keys struct {
	Series     []table.Key `json:"series,omitzero"`
	Categories []table.Key `json:"categories,omitzero"`
	Edges      []float64   `json:"edges,omitzero"` // of a histogram's bins

	PeriodFormat string      `json:"period_format,omitzero"` // how x writes a period, if it is not a date or a time
	TotalRows    []table.Key `json:"total_rows,omitzero"`    // the hashes of the rows that were omitted as totals
}
