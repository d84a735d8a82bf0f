package tabular

// An outlineDetector finds the subtotals of a pivot table in compact form, where
// a group's row looks like any other: North 30, Ann 10, Bob 20, South 70. Without
// a label as evidence, the whole table must consist of such groups, with an
// optional grand total as its last row. It compares the last column of numbers.
type outlineDetector struct {
	column int
	totals subtotals

	// Each has one amount: the open group's total (nil between groups), its rows' sum, and the closed groups' sum.
	total, groupSum, grandSum amounts

	sums variationTracker // of the closed groups with several non-zero rows
}

func (d *outlineDetector) addRow(r *summedRow) {
	if len(d.totals.rows) == 0 {
		for i, value := range r.amounts {
			if value.isNumber {
				d.column = i
			}
		}
	}
	value := r.amounts.at(d.column)
	if d.total == nil {
		d.totals.addRow(r.row)
		d.total, d.groupSum = amounts{value}, d.groupSum[:0]
		return
	}
	d.groupSum = d.groupSum.add(amounts{value}, 1)
	isZeroGroup := d.total[0].addendCount+d.groupSum[0].addendCount == 0
	if !isZeroGroup && !d.total[0].equalsDifference(d.groupSum[0], amount{}, exactTolerance) {
		return
	}
	if d.groupSum[0].addendCount > 1 {
		d.sums.addValue(d.total[0])
	}
	d.grandSum, d.total = d.grandSum.add(d.total, 1), nil
}

// finish returns the groups' rows and any grand total, or nothing if the table is not an outline.
func (d *outlineDetector) finish() subtotals {
	isComplete := d.total == nil ||
		len(d.groupSum) == 0 && d.total[0].equalsDifference(d.grandSum.at(0), amount{}, exactTolerance)
	if !d.sums.isVaried || !isComplete {
		return subtotals{}
	}
	return d.totals
}

// A variationTracker records whether non-zero amounts differ. Groups that all have one sum are
// a repeating sequence, such as 3, 2, 1, 3, 2, 1, and are no evidence of totals.
type variationTracker struct {
	last     amount
	isVaried bool
}

func (t *variationTracker) addValue(value amount) {
	t.isVaried = t.isVaried || t.last.addendCount > 0 && t.last.byMark != value.byMark
	t.last = value
}
