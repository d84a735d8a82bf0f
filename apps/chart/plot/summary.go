package plot

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/porthole-mcp/porthole/internal/table"
	"github.com/porthole-mcp/porthole/internal/textutil"
)

// A summary lists every value of a chart that has at most maxListedMarks, if they take at most maxListChars.
const maxListedMarks, maxListChars = 60, 1500

// summarize describes each series that is drawn, and the omitted ones together.
// It is also the chart's text alternative.
func (p *plotter) summarize() {
	if p.Aggregate != "" && p.X != "" {
		groups := slices.DeleteFunc([]string{p.X, p.Series}, func(name string) bool { return name == "" })
		if p.Grain != "" {
			groups[0] = fmt.Sprintf("%s of %s", p.Grain, p.X)
		}
		p.addSummary("Each value is the %s of %s for one %s.",
			p.Aggregate, textutil.Truncate(strings.Join(p.listMeasures(), ", "), 100), strings.Join(groups, " and "))
	}
	if p.Type == Scatter && p.minX.text != nil {
		p.addSummary("%s runs from %s to %s.", p.X, p.minX.formatX(), p.maxX.formatX())
	}
	lists := p.listValues()
	if p.Type == Heatmap && lists == nil {
		p.summarizeTogether("Over", p.series)
	} else {
		for i, s := range p.series {
			p.summarizeSeries(s, lists, i)
		}
	}
	p.summarizeTogether("Not drawn are", p.omittedSeries)
	if p.isStacked && p.x.isCategory {
		p.summarizeStacks()
	}
}

// summarizeStacks gives the height of each stack, which no series shows.
func (p *plotter) summarizeStacks() {
	labels := p.listLabels()
	stacks := make([][]point, len(labels))
	for _, s := range p.series {
		for _, pt := range s.points {
			stacks[int(pt.position)] = append(stacks[int(pt.position)], pt)
		}
	}
	var totals []string
	for i, stack := range stacks {
		if sum := p.sumPoints(stack); sum != "" {
			totals = append(totals, fmt.Sprintf("%s (%s)", p.formatValue(p.series[0], sum), labels[i]))
		}
	}
	if list := strings.Join(totals, ", "); list != "" && len(list) <= maxListChars/2 {
		p.addSummary("The stacks add up to %s.", list)
	}
}

func (p *plotter) summarizeSeries(s *series, lists []string, index int) {
	if s.count == 0 {
		p.addSummary("%s: no values.", s.name)
		return
	}
	if p.Type == Figure {
		p.addSummary("%s: %s.", strings.TrimSpace(string(p.Aggregate)+" "+s.name),
			p.formatValue(s, string(s.low.value())))
		return
	}
	parts := []string{"lowest " + p.formatMark(s, &s.low), "highest " + p.formatMark(s, &s.high)}
	isSequence := p.x.role == periodRole || p.Type == Line || p.Type == Area
	if lists == nil && isSequence {
		parts = append(parts, "first "+p.formatMark(s, &s.first), "last "+p.formatMark(s, &s.last))
	}
	if p.Aggregate.isAdditive() && p.Type != Heatmap {
		parts = append(parts, "total "+p.formatValue(s, p.sumPoints(s.points)))
	} else if p.Type == Pie {
		parts = append(parts, "the slices add up to "+p.formatValue(s, p.sumPoints(s.points)))
	}
	text := strings.Join(parts, ", ")
	if lists != nil && s.omitted.count == 0 {
		text += "; in full " + lists[index]
	} else if lists != nil {
		text += "; as drawn " + lists[index]
	}
	p.addSummary("%s: %s; %s.", s.name, textutil.Pluralize(s.count, "value"), text)
	if s.omitted.count > 0 {
		p.addSummary("Not drawn are %s of %s, from %s to %s.",
			textutil.Pluralize(s.omitted.count, "more value"), s.name,
			p.formatMark(s, &s.omitted.low), p.formatMark(s, &s.omitted.high))
	}
}

func (p *plotter) summarizeTogether(opening string, group []*series) {
	group = slices.DeleteFunc(slices.Clone(group), func(s *series) bool { return s.count == 0 })
	if len(group) == 0 {
		return
	}
	low, high, markCount := group[0], group[0], 0
	for _, s := range group {
		markCount += s.count
		if s.low.isBelow(&low.low) {
			low = s
		}
		if high.high.isBelow(&s.high) {
			high = s
		}
	}
	p.addSummary("%[1]s %[2]s of %[3]s: %[4]s; lowest %[5]s where %[3]s is %[6]s, highest %[7]s where %[3]s is %[8]s.",
		opening, textutil.Pluralize(len(group), "value"), p.Series, textutil.Pluralize(markCount, "mark"),
		p.formatMark(low, &low.low), low.name, p.formatMark(high, &high.high), high.name)
}

// listValues returns the marks of each series in the order of the axis, which spares the model a query.
// It returns nil if they are too many.
func (p *plotter) listValues() (lists []string) {
	if p.Type == Scatter || p.isReducing || p.countMarks() > maxListedMarks {
		return nil
	}
	size := 0
	for _, s := range p.series {
		var marks []string
		for i := range s.points {
			if !s.points[i].isBlank() {
				marks = append(marks, p.formatMark(s, &s.points[i]))
			}
		}
		lists = append(lists, strings.Join(marks, ", "))
		size += len(lists[len(lists)-1]) + 80 // the rest of the series' line
	}
	if size > maxListChars {
		return nil
	}
	return lists
}

// formatMark writes a mark as "value (x)".
func (p *plotter) formatMark(s *series, pt *point) string {
	return fmt.Sprintf("%s (%s)", p.formatValue(s, string(pt.value())), p.formatX(pt))
}

func (p *plotter) formatValue(s *series, decimal string) string {
	if _, fraction, _ := strings.Cut(decimal, "."); len(fraction) > 6 && !strings.Contains(fraction, "e") {
		decimal = strings.TrimSuffix(strings.TrimRight(decimal, "0"), ".") // the padding of avg
	}
	return textutil.Truncate(p.formatDecimal(s.measure.Column, decimal), 60)
}

// formatDecimal writes a value of y, or an aggregate of such values, in the notation of its column.
func (s Spec) formatDecimal(measure table.Column, decimal string) string {
	if s.Aggregate == Count || !measure.Kind.IsQuantity() || decimal == "" {
		return decimal
	}
	return measure.FormatDecimal(decimal)
}

func (p *plotter) addSummary(format string, args ...any) {
	p.Summary = append(p.Summary, fmt.Sprintf(format, args...))
}

// fitLines shortens the longest lines until all fit in maxChars characters.
func fitLines(lines []string, maxChars int) []string {
	for limit := maxChars; utf8.RuneCountInString(strings.Join(lines, "\nNote: ")) > maxChars; limit = limit * 9 / 10 {
		for i, line := range lines {
			lines[i] = textutil.Truncate(line, limit)
		}
	}
	return lines
}
