package tabular

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/porthole-mcp/porthole/internal/tabular/cell"
	"github.com/porthole-mcp/porthole/internal/tabular/grid"
)

// A MergePolicy says how to import a number that is merged over several rows.
type MergePolicy string

// The policies.
const (
	MergeOnce   MergePolicy = "once"   // a quantity: in the first row, and NULL in the others
	MergeRepeat MergePolicy = "repeat" // a label: in every row
)

// Values lists the policies.
func (MergePolicy) Values() []string { return []string{string(MergeOnce), string(MergeRepeat)} }

var (
	// labelName matches column names that end in a word for an identifier or a period.
	labelName = regexp.MustCompile(`(?i:(^|[^\pL])(id|key|code|zip|sku|year|quarter|jahr|année|año))$|\p{Ll}I[dD]$`)

	quantityName = regexp.MustCompile(`(?i)amount|total|price|cost|budget|revenue|sales|salary|qty|quantity|[%\p{Sc}]`)
)

// A mergedColumn is a column with a number that is merged over several rows.
type mergedColumn struct {
	policy      MergePolicy
	isAmbiguous bool // the number may be a label, such as an order number or a year
	example     string
	line        int
}

// classifyMerged chooses a policy for each column of r that has its first merged number.
func (s *schemaScanner) classifyMerged(r row) {
	for i, c := range r.Cells {
		if !c.Repeated || s.merged[i] != nil || !isQuantity(c) {
			continue
		}
		name := s.layout.getName(i)
		column := &mergedColumn{policy: MergeOnce, example: strings.Clone(c.Text), line: r.Line}
		mayBeLabel := parseYear(c) != 0 || i == r.firstColumn() && strings.Trim(c.Text, "0123456789") == ""
		switch {
		case labelName.MatchString(name):
			column.policy = MergeRepeat
		case mayBeLabel && !quantityName.MatchString(name):
			column.policy, column.isAmbiguous = cmp.Or(s.options.Merged, MergeOnce), true
		}
		s.merged[i] = column
		if column.policy == MergeOnce {
			s.layout.onceColumns = append(s.layout.onceColumns, i)
		}
	}
}

// isQuantity reports whether c is a number, other than a code with a leading zero.
func isQuantity(c grid.Cell) bool {
	if c.Number {
		return true
	}
	var profile cell.Profile
	profile.Add(c, 0)
	return profile.IsNumeric() && profile.Infer(cell.Point) != cell.Text
}

// clearRepeatedQuantities empties the cells of r that repeat a merged quantity.
func (l *layout) clearRepeatedQuantities(r row) {
	for _, i := range l.onceColumns {
		if c := r.at(i); c.Repeated && isQuantity(c) {
			r.Cells[i] = grid.Cell{}
		}
	}
}

// reportMerged adds a note for each column with merged numbers, or one question for the ambiguous columns
// if Options.Merged is empty.
func (s *schemaScanner) reportMerged() {
	var ambiguous []string
	for _, i := range slices.Sorted(maps.Keys(s.merged)) {
		column := s.merged[i]
		name := cmp.Or(truncateName(normalizeName(s.layout.getName(i)), ""), fmt.Sprint("column_", i+1))
		example := fmt.Sprintf("%s (line %d)", column.example, column.line)
		switch {
		case column.isAmbiguous && s.options.Merged == "":
			ambiguous = append(ambiguous, fmt.Sprintf("%s in the column %q", example, name))
		case column.policy == MergeOnce:
			s.addNote("The column %q has merged numbers such as %s. Each counts once, and its other rows are NULL.",
				name, example)
		default:
			s.addNote("The column %q has merged numbers such as %s. Each is repeated in its rows, as a label.",
				name, example)
		}
	}
	if len(ambiguous) == 0 {
		return
	}
	s.Questions = append(s.Questions, Question{
		Argument: "merged",
		Text: fmt.Sprintf("A number is merged over several rows: %s. Is it a label or a quantity?",
			strings.Join(ambiguous[:min(len(ambiguous), 3)], ", ")),
		Choices: []Choice{
			{string(MergeRepeat), "A label: repeat it in each row"},
			{string(MergeOnce), "A quantity: count it once"},
		},
	})
}
