package plot

import (
	"cmp"
	"math"
	"math/bits"
	"regexp"
	"slices"

	"github.com/porthole-mcp/porthole/internal/table"
)

// isTotalLabel matches what a query writes in place of a group's name, such as "Total" or "All regions".
var isTotalLabel = regexp.MustCompile(`(?i)^\W*(all|overall)(\W|$)|(^|\W|sub)totals?(\W|$)`).Match

// mayHaveTotals reports whether the query can return totals among its rows.
func (s queryShape) mayHaveTotals() bool { return s.hasRollup || s.hasUnion }

// A groupRow is a row as the search for totals sees it.
type groupRow struct {
	hash       table.Key
	keys       []table.Key // of its dimensions
	measures   []float64
	wildcards  uint64 // a bit for each dimension whose value may stand for all values
	isExplicit bool   // each wildcard is NULL or a total's label, not another label for NULL
}

// A groupSum adds up the rows that agree outside some wildcards.
type groupSum struct {
	rowCount int
	measures []float64
}

// findTotalRows returns the hashes of the rows that are totals of other rows.
//
// NULL may be a rollup's wildcard or a group of its own, so a total must equal the sum of the rows that it
// covers. If none does, a rollup's measures do not add up, and its largest row of each pattern is the total.
func (p *Profile) findTotalRows() []table.Key {
	if !p.query.mayHaveTotals() || p.head.Partial {
		return nil
	}
	rows := p.readGroupRows()
	totals, hasEvidence := findTotals(rows, func(row groupRow, sum groupSum, _ bool) bool {
		return (sum.rowCount > 1 || p.query.hasRollup && row.isExplicit) && matchesSum(row, sum)
	})
	if p.query.hasRollup && !hasEvidence {
		totals, _ = findTotals(rows, func(row groupRow, _ groupSum, isLargest bool) bool {
			return row.isExplicit && isLargest
		})
	}
	return totals
}

// readGroupRows returns the rows ordered so that each total follows the rows that it covers.
func (p *Profile) readGroupRows() (groups []groupRow) {
	hasDimension := slices.ContainsFunc(p.columns, func(c profiledColumn) bool { return c.role != measureRole })
	for rows := p.head.Rows(); rows.Next(); {
		row := groupRow{hash: hashRow(rows.Values()), isExplicit: true}
		for i, value := range rows.Values() {
			column := p.columns[i]
			if column.role == measureRole && (hasDimension || i > 0) {
				position, _ := column.parsePosition(value)
				row.measures = append(row.measures, position)
				continue
			}
			isExplicit := value == nil && p.query.hasRollup || isTotalLabel(value)
			if isExplicit || value != nil && p.query.hasRollup && slices.Contains(p.query.nullLabels, string(value)) {
				row.wildcards |= 1 << len(row.keys)
				row.isExplicit = row.isExplicit && isExplicit
			}
			row.keys = append(row.keys, column.Key(value))
		}
		groups = append(groups, row)
	}
	slices.SortStableFunc(groups, func(a, b groupRow) int {
		return cmp.Or(bits.OnesCount64(a.wildcards)-bits.OnesCount64(b.wildcards),
			slices.Compare(a.measures, b.measures))
	})
	return groups
}

// findTotals applies isTotal to each row that has wildcards and covers other rows.
// hasEvidence reports whether some total covers more than one row.
func findTotals(
	rows []groupRow, isTotal func(row groupRow, sum groupSum, isLargest bool) bool,
) (totals []table.Key, hasEvidence bool) {
	var masks []uint64
	lastIndex := map[table.Key]int{}
	for i, row := range rows {
		if row.wildcards != 0 && !slices.Contains(masks, row.wildcards) {
			masks = append(masks, row.wildcards)
		}
		lastIndex[row.hashGroup(0)] = i
	}
	sums := map[table.Key]groupSum{}
	for i, row := range rows {
		sum := sums[row.hashGroup(row.wildcards)]
		if row.wildcards != 0 && sum.rowCount > 0 && isTotal(row, sum, lastIndex[row.hashGroup(0)] == i) {
			totals = append(totals, row.hash)
			hasEvidence = hasEvidence || sum.rowCount > 1
			continue
		}
		for _, mask := range masks {
			group := row.hashGroup(mask)
			sums[group] = sums[group].add(row)
		}
	}
	return totals, hasEvidence
}

func (s groupSum) add(row groupRow) groupSum {
	if s.measures == nil {
		s.measures = make([]float64, len(row.measures))
	}
	for i, value := range row.measures {
		s.measures[i] += value
	}
	s.rowCount++
	return s
}

// matchesSum reports whether some measure of row is the sum, or all are zero.
func matchesSum(row groupRow, sum groupSum) bool {
	allZero := true
	for i, value := range row.measures {
		if value != 0 && math.Abs(value-sum.measures[i]) <= 1e-9*math.Abs(value) {
			return true
		}
		allZero = allZero && value == 0 && sum.measures[i] == 0
	}
	return allZero
}

// hashGroup hashes mask and the dimensions outside it.
func (r groupRow) hashGroup(mask uint64) table.Key {
	hash := table.Key(mask)
	for i, key := range r.keys {
		if mask&(1<<i) == 0 {
			hash = mixKey(hash, key)
		}
	}
	return hash
}

func hashRow(values [][]byte) (hash table.Key) {
	for _, value := range values {
		hash = mixKey(hash, table.KeyOf(value))
	}
	return hash
}

func mixKey(hash, key table.Key) table.Key { return (hash+1)*0x9E3779B97F4A7C15 ^ key }

// newTotalRowTest returns a predicate for the rows whose hashes are among totals.
func newTotalRowTest(totals []table.Key) func(values [][]byte) bool {
	sorted := slices.Sorted(slices.Values(totals))
	return func(values [][]byte) bool {
		if len(sorted) == 0 {
			return false
		}
		_, found := slices.BinarySearch(sorted, hashRow(values))
		return found
	}
}

// filteredRows skips the rows for which isOmitted is true.
type filteredRows struct {
	table.Rows
	isOmitted func(values [][]byte) bool
}

func (r *filteredRows) Next() bool {
	for r.Rows.Next() {
		if !r.isOmitted(r.Values()) {
			return true
		}
	}
	return false
}
