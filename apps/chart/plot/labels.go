package plot

import (
	"slices"

	"github.com/porthole-mcp/porthole/internal/textutil"
)

// distinguishCategories relabels the categories whose labels were cut to the same text.
func (p *plotter) distinguishCategories() {
	values, labels := make([][]byte, len(p.categories)), p.listLabels()
	for i, c := range p.categories {
		values[i] = c.value
	}
	distinguishLabels(labels, values)
	for i := range p.categories {
		p.categories[i].label = labels[i]
	}
	for _, s := range p.series {
		for i, pt := range s.points {
			s.points[i].setText([]byte(labels[int(pt.position)]), slices.Clone(pt.value()), slices.Clone(pt.size()))
		}
		s.setPoints(s.points)
	}
}

// distinguishLabels replaces each label that occurs twice with the start of its value and the part where
// the values differ.
func distinguishLabels(labels []string, values [][]byte) {
	const contextLength = 20
	original := slices.Clone(labels)
	for i, value := range values {
		text, commonLength := []rune(string(value)), 0
		for j, other := range values {
			if j != i && original[j] == original[i] {
				commonLength = max(commonLength, countCommonRunes(text, []rune(string(other))))
			}
		}
		if commonLength > 2*contextLength {
			difference := textutil.Truncate(string(text[commonLength-contextLength:]), 2*contextLength)
			labels[i] = string(text[:contextLength]) + "…" + difference
		}
	}
}

func countCommonRunes(a, b []rune) (count int) {
	for count < min(len(a), len(b)) && a[count] == b[count] {
		count++
	}
	return count
}

// listLabels returns the labels of a category axis.
func (p *plotter) listLabels() []string {
	labels := []string{}
	for _, c := range p.categories {
		labels = append(labels, c.label)
	}
	if p.otherCategory != "" {
		labels = append(labels, p.otherCategory)
	}
	return labels
}
