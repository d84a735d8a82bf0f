package plot

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/porthole-mcp/porthole/internal/textutil"
)

// An Aggregate combines the rows that share an x and a series.
type Aggregate string

// The aggregates.
const (
	Sum   Aggregate = "sum"
	Avg   Aggregate = "avg"
	Count Aggregate = "count"
	Min   Aggregate = "min"
	Max   Aggregate = "max"
)

// Values lists the aggregates.
func (Aggregate) Values() []string { return toStrings(Sum, Avg, Count, Min, Max) }

func (a Aggregate) isAdditive() bool { return a == Sum || a == Count }

func toStrings[T ~string](values ...T) (list []string) {
	for _, v := range values {
		list = append(list, string(v))
	}
	return list
}

// A Spec says what to draw. [Profile.Complete] picks what it omits.
type Spec struct {
	Type      ChartType `json:"type,omitzero"`
	X         string    `json:"x,omitzero" max:"100"`
	Y         []string  `json:"y,omitzero" max:"8" doc:"Numeric columns."`
	Series    string    `json:"series,omitzero" max:"100" doc:"Column that splits one y; a heatmap's rows."`
	Size      string    `json:"size,omitzero" max:"100" doc:"Column, for scatter."`
	Aggregate Aggregate `json:"aggregate,omitzero" doc:"Combines rows with one x. Lets the person change grain."`
	Grain     Grain     `json:"grain,omitzero"`
	FillZero  bool      `json:"fill_zero,omitzero" doc:"Draw missing periods as 0."`
}

func (s Spec) usesColumn(name string) bool {
	return name == s.X || name == s.Series || name == s.Size || slices.Contains(s.Y, name)
}

// GenerateTitle names the chart of a complete spec.
func (s Spec) GenerateTitle() string {
	title := strings.Join(s.listMeasures(), ", ")
	if s.Aggregate != "" {
		title = string(s.Aggregate) + " of " + title
	}
	switch {
	case s.Type == Table:
		title = "query result"
	case s.Type == Histogram:
		title = "distribution of " + s.X
	case s.X != "":
		title += " by " + s.X
	}
	title = textutil.Truncate(strings.ReplaceAll(title, "_", " "), 180)
	first, size := utf8.DecodeRuneInString(title)
	return strings.ToUpper(string(first)) + title[size:]
}

// listMeasures returns the names of what is drawn: the columns of y or, for a count, the rows.
func (s Spec) listMeasures() []string {
	if len(s.Y) == 0 {
		return []string{"rows"}
	}
	return s.Y
}
