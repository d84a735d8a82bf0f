package tabular

// A trailingTotalDetector finds subtotals that follow their groups and look like any other row:
// Jan 10, Feb 20, Mar 30, Q1 60. Without a label as evidence, the whole table must consist of such
// groups. After them may come a grand total, or an incomplete group.
type trailingTotalDetector struct {
	totals subtotals
	sums   variationTracker // of the totals that are too large to be chance

	groupSum, grandSum          amounts // of the open group's rows, and of the closed groups' totals
	groupLength, maxGroupLength int     // in rows: of the open group, and of the longest closed one
}

func (d *trailingTotalDetector) addRow(r *summedRow) {
	const maxOpenLength = 1000
	if d.groupLength > max(maxOpenLength, d.maxGroupLength) { // finish will reject the table
		return
	}
	if d.groupLength == 0 && findSumColumn(r, d.grandSum) >= 0 {
		d.totals.addRow(r.row)
		return
	}
	column := findSumColumn(r, d.groupSum)
	if column < 0 {
		d.groupSum = d.groupSum.add(r.amounts, 1)
		d.groupLength++
		return
	}
	d.totals.addRow(r.row)
	value := r.amounts[column]
	if value.getMagnitude() >= minSignificantSum {
		d.sums.addValue(value)
	}
	d.grandSum, d.groupSum = d.grandSum.add(r.amounts, 1), d.groupSum[:0]
	d.maxGroupLength, d.groupLength = max(d.maxGroupLength, d.groupLength), 0
}

// finish returns the groups' totals and any grand total, or nothing if the table has other rows.
func (d *trailingTotalDetector) finish() subtotals {
	if !d.sums.isVaried || d.groupLength > d.maxGroupLength {
		return subtotals{}
	}
	return d.totals
}

// findSumColumn returns the last column in which r equals a sum of several addends. It returns -1
// if r does so in fewer than half of such columns.
func findSumColumn(r *summedRow, sum amounts) int {
	column, matchExcess := -1, 0
	for i := range min(len(r.amounts), len(sum)) {
		switch {
		case sum[i].addendCount < 2 || !r.amounts[i].isNumber:
		case r.amounts[i].equalsDifference(sum[i], amount{}, exactTolerance):
			column = i
			matchExcess++
		default:
			matchExcess--
		}
	}
	if matchExcess < 0 {
		return -1
	}
	return column
}
