package tabular

import (
	"math"
	"slices"
)

// maxNesting is the most levels of groups that a subtotalDetector tracks.
const maxNesting = 6

// exactTolerance is the relative tolerance of a sum where nothing else suggests a total.
const exactTolerance = 1e-9

// minSignificantSum is the magnitude below which numbers often add up by chance.
const minSignificantSum = 10

// A subtotalDetector finds the rows that are the sum of the rows above or below them, in one pass. It keeps
// a running sum of the data rows, and copies of it at the indexes where a group may start; a group's sum is
// a difference of the two.
//
// A sum alone is no evidence (1, 2, 3), so a row must also have a total's label, or lack a label that its
// neighbour has. See [subtotalDetector.finish] for the exceptions.
type subtotalDetector struct {
	parser                  amountParser
	previous, current, next *summedRow // current is classified once next is known
	outline                 outlineDetector
	trailingTotals          trailingTotalDetector
	rowCount                int

	sum         amounts
	groupStarts []groupStart   // sum after each earlier total, outermost first
	labelStart  amounts        // sum where the first cell last changed
	pending     []pendingTotal // the rows that may be the sum of the rows below, outermost first
	first, last summedRow      // the first and last rows with a number

	labelled, unlabelled subtotals
	hasLabelledSum       bool // a labelled total is not zero
	// Of the unlabelled rows with a total's shape: all, and those that sum one row or several.
	shapeCount, copyCount, sumCount int
}

// A groupStart is the running sum after the row at index.
type groupStart struct {
	index int
	sum   amounts
}

// A pendingTotal is a row with a total's shape, whose group may follow it.
type pendingTotal struct {
	summedRow
	start      amounts // the running sum, including this row
	isLabelled bool
}

func newSubtotalDetector() *subtotalDetector {
	return &subtotalDetector{previous: &summedRow{}, current: &summedRow{}, next: &summedRow{}}
}

// addRow takes the next row of the table. It does not retain r.Cells.
func (d *subtotalDetector) addRow(r row) {
	d.previous, d.current, d.next = d.current, d.next, d.previous
	r.Cells = append(d.next.Cells[:0], r.Cells...)
	d.next.row = r
	d.parser.parseRow(d.next)
	if d.rowCount > 0 {
		d.classifyCurrent()
	}
	d.rowCount++
}

func (d *subtotalDetector) classifyCurrent() {
	r := d.current
	if r.AfterGap || !r.hasNumber {
		d.closeGroups()
	}
	if !r.hasNumber {
		d.labelStart = append(d.labelStart[:0], d.sum...)
		return
	}
	d.outline.addRow(r)
	d.trailingTotals.addRow(r)
	if d.first.Cells == nil {
		d.first = r.clone()
	}
	if !d.next.hasNumber {
		d.last = r.clone()
	}
	isLabelled := r.hasTotalLabel()
	mayFollowGroup := isLabelled || r.mayAggregate(d.previous)
	mayPrecedeGroup := isLabelled || r.mayAggregate(d.next)
	if mayFollowGroup || mayPrecedeGroup {
		d.closeGroups()
		if !isLabelled {
			d.shapeCount++
		}
	}
	// Two totals in a row have the same shape, so the second is tried whenever the first matched.
	followsTotal := d.labelled.rows.contains(d.previous.index) || d.unlabelled.rows.contains(d.previous.index)
	if (mayFollowGroup || followsTotal && r.isOnlyNumbers()) && d.matchRowsAbove(r, isLabelled) {
		return
	}
	if label := r.at(0).Text; r.AfterGap || label != "" && label != d.previous.at(0).Text {
		d.labelStart = append(d.labelStart[:0], d.sum...)
	}
	d.sum = d.sum.add(r.amounts, 1)
	if isLabelled {
		d.pushGroupStart()
	}
	if mayPrecedeGroup {
		d.pending = appendBounded(d.pending, pendingTotal{r.clone(), slices.Clone(d.sum), isLabelled})
	}
}

// matchRowsAbove records r if it is the sum of a group that ends above it.
func (d *subtotalDetector) matchRowsAbove(r *summedRow, isLabelled bool) bool {
	depth, addendCount := len(d.groupStarts), -1
	for ; depth >= 0; depth-- {
		var start amounts // index depth 0, the table's start
		if depth > 0 {
			start = d.groupStarts[depth-1].sum
		}
		addendCount = d.countAddends(r, start, isLabelled)
		if addendCount >= 0 {
			break
		}
	}
	if depth < 0 {
		depth, addendCount = len(d.groupStarts), d.countAddends(r, d.labelStart, isLabelled)
		if addendCount < 0 || addendCount < 2 && !isLabelled {
			return false
		}
	}
	d.recordTotal(r, isLabelled, addendCount)
	d.groupStarts = d.groupStarts[:depth]
	d.pushGroupStart()
	return true
}

// closeGroups records the pending rows that are the sum of the rows since.
func (d *subtotalDetector) closeGroups() {
	for i := len(d.pending) - 1; i >= 0; i-- {
		total := &d.pending[i]
		addendCount := d.countAddends(&total.summedRow, total.start, total.isLabelled)
		if addendCount < 1 {
			continue
		}
		d.recordTotal(&total.summedRow, total.isLabelled, addendCount)
		d.sum = d.sum.add(total.amounts, -1)
		for _, start := range d.groupStarts {
			if start.index >= total.index { // its sum includes the total
				start.sum.add(total.amounts, -1)
			}
		}
		d.pending, d.labelStart = d.pending[:i], d.labelStart[:0]
	}
}

func (d *subtotalDetector) pushGroupStart() {
	d.groupStarts = appendBounded(d.groupStarts, groupStart{d.current.index, slices.Clone(d.sum)})
}

// appendBounded appends item. At maxNesting items it drops the second, as the first may be a grand total's.
func appendBounded[T any](stack []T, item T) []T {
	if len(stack) == maxNesting {
		stack = slices.Delete(stack, 1, 2)
	}
	return append(stack, item)
}

// countAddends returns how many non-zero numbers since start add up to r, or -1
// if r is not their sum. Some of r's numbers may be averages or labels.
func (d *subtotalDetector) countAddends(r *summedRow, start amounts, isLabelled bool) int {
	addendCount, matchCount, mismatchCount, maxMatch := 0, 0, 0, 0.0
	for i, value := range r.amounts {
		end := d.sum.at(i)
		count := end.addendCount - start.at(i).addendCount
		tolerance := 1e-6
		if isLabelled && count > 1 {
			tolerance = 1e-3 // an export may round each addend
		}
		switch {
		case !value.isNumber, value.addendCount == 0 && count == 0, i == 0 && !isLabelled:
		case value.equalsDifference(end, start.at(i), tolerance):
			matchCount++
			addendCount = max(addendCount, count)
			if count > 1 {
				maxMatch = max(maxMatch, value.getMagnitude())
			}
		default:
			mismatchCount++
		}
	}
	if addendCount == 1 && mismatchCount > 0 { // r only shares some values, such as a year, with one row
		return -1
	}
	// A minority of sums may be chance if they are small, or if r starts with an identifier as data rows do.
	hasTotalShape := isLabelled && !r.amounts.at(0).isNumber || r.isOnlyNumbers()
	if matchCount >= mismatchCount || hasTotalShape && maxMatch >= minSignificantSum {
		return addendCount
	}
	return -1
}

func (d *subtotalDetector) recordTotal(r *summedRow, isLabelled bool, addendCount int) {
	if isLabelled {
		d.labelled.addRow(r.row)
		d.hasLabelledSum = d.hasLabelledSum || addendCount > 0
		return
	}
	if addendCount > 1 {
		d.sumCount++
	} else {
		d.copyCount++
	}
	d.unlabelled.addRow(r.row)
}

// finish returns the totals among the rows that were added.
func (d *subtotalDetector) finish() subtotals {
	d.addRow(row{})
	d.closeGroups()
	var found subtotals
	if d.hasLabelledSum {
		found = d.labelled
	}
	// Where many rows lack a label, a few of them are sums by chance.
	if d.sumCount > 0 && d.sumCount*3 >= d.shapeCount-d.copyCount {
		found.merge(d.unlabelled)
	}
	for _, groupTotals := range []subtotals{d.outline.finish(), d.trailingTotals.finish()} {
		if len(groupTotals.rows) > 0 {
			found.merge(groupTotals)
			return found
		}
	}
	// A first or last row may have any label, such as World, if it is the sum of all the others.
	for _, r := range []*summedRow{&d.first, &d.last} {
		if !found.rows.contains(r.index) && d.isGrandTotal(r) {
			found.addRow(r.row)
		}
	}
	return found
}

// isGrandTotal reports whether r is the sum of all other rows, with too many
// addends or digits for that to be chance.
func (d *subtotalDetector) isGrandTotal(r *summedRow) bool {
	const minAddendCount, minEvidence = 3, 6
	evidence := 0.0
	for i, value := range r.amounts {
		addendCount := d.sum.at(i).addendCount - 1
		if addendCount >= minAddendCount && value.equalsDifference(d.sum.at(i), value, exactTolerance) {
			magnitude := max(value.getMagnitude(), 1)
			evidence += float64(addendCount) + math.Floor(math.Log10(magnitude)) + 1
		}
	}
	return evidence >= minEvidence
}
