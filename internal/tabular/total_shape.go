package tabular

import (
	"slices"
	"strings"
)

// totalWords holds the words that label a total, indexed by hashWord.
var totalWords = func() (buckets [256][]string) {
	const words = `total totals subtotal subtotals sub-total sum all overall totale subtotale totaal subtotaal
		sous-total
		summe zwischensumme gesamt gesamtsumme gesamtergebnis ergebnis insgesamt suma summa razem
		итого всего итог 合計 小計 総計 集計 合计 小计 总计 합계 소계`
	for word := range strings.FieldsSeq(words) {
		buckets[hashWord(word)] = append(buckets[hashWord(word)], word)
	}
	return buckets
}()

// hashWord hashes a non-empty word's length and first byte, ignoring case.
func hashWord(word string) byte { return byte(len(word)<<5) + word[0]&0x1f }

func isTotalWord(word string) bool {
	if word == "" {
		return false
	}
	for _, totalWord := range totalWords[hashWord(word)] {
		if strings.EqualFold(totalWord, word) {
			return true
		}
	}
	return false
}

// isTotalLabel reports whether the first or last word of text names a total. It
// runs on every cell, so it uses no regular expression.
func isTotalLabel(text string) bool {
	if text == "" || isDigit(text[0]) && isDigit(text[len(text)-1]) {
		return false
	}
	text = strings.TrimSuffix(strings.TrimSuffix(text, ":"), ")")
	firstWord, rest, hasSpace := strings.Cut(text, " ")
	if isTotalWord(strings.TrimSuffix(firstWord, ":")) {
		return true
	}
	return hasSpace && isTotalWord(strings.TrimPrefix(rest[strings.LastIndexByte(rest, ' ')+1:], "("))
}

// A summedRow is a row with its numbers parsed.
type summedRow struct {
	row
	amounts    amounts
	hasNumber  bool
	isComplete bool // every cell has a value
}

func (r *summedRow) clone() summedRow {
	return summedRow{r.row.clone(), slices.Clone(r.amounts), r.hasNumber, r.isComplete}
}

// isOnlyNumbers reports whether r has no label, and an empty first cell.
func (r *summedRow) isOnlyNumbers() bool {
	for i, c := range r.Cells {
		if hasValue(c) && (i == 0 || !r.amounts[i].isNumber) {
			return false
		}
	}
	return true
}

func (r *summedRow) hasTotalLabel() bool {
	for i, c := range r.Cells {
		if !r.amounts[i].isNumber && isTotalLabel(c.Text) {
			return true
		}
	}
	return false
}

// mayAggregate reports whether r has the shape of an unlabelled total of a group
// that contains detail: it lacks one of detail's labels, and has no label of its
// own, except to the left of the missing one where detail has none.
func (r *summedRow) mayAggregate(detail *summedRow) bool {
	if r.isComplete && len(r.Cells) >= len(detail.Cells) {
		return false
	}
	lacksLabel := false
	for i := range max(len(r.Cells), len(detail.Cells)) {
		own, other := r.at(i), detail.at(i)
		switch {
		case !hasValue(own):
			isLabel := hasValue(other) && (!detail.amounts[i].isNumber || i == 0)
			lacksLabel = lacksLabel || isLabel
		case own.Text == other.Text, r.amounts[i].isNumber && i > 0: // a first number is an identifier or a year
		case other.Text != "" || lacksLabel:
			return false
		}
	}
	return lacksLabel
}
