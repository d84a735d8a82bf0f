package cell

import (
	"strings"
	"sync"
)

// monthNames has each month in English, German, French, Spanish, Italian,
// Portuguese and Dutch.
var monthNames = [12]string{
	"january januar jänner janvier enero gennaio janeiro januari",
	"february februar février fevrier febrero febbraio fevereiro februari",
	"march märz mrz mars marzo março maart mrt",
	"april avril abril aprile",
	"may mai mayo maggio maio mei",
	"june juni juin junio giugno junho",
	"july juli juillet julio luglio julho",
	"august août aout agosto augustus",
	"september septembre septiembre settembre setembro",
	"october oktober octobre octubre ottobre outubro",
	"november novembre noviembre novembro",
	"december dezember décembre decembre diciembre dicembre dezembro", //nolint:misspell // French
}

// months maps each name, and its first three or four letters, to its month. An ambiguous abbreviation, such
// as jui, maps to 0.
var months = sync.OnceValue(func() map[string]int {
	all := map[string]int{}
	for i, names := range monthNames {
		for name := range strings.FieldsSeq(names) {
			letters := []rune(name)
			for _, short := range []string{name, string(letters[:3]), string(letters[:min(4, len(letters))])} {
				if month, seen := all[short]; seen && month != i+1 {
					all[short] = 0
				} else {
					all[short] = i + 1
				}
			}
		}
	}
	return all
})

// ignoredDateWords are the words that the date parser skips.
var ignoredDateWords = newWordSet(`st nd rd th er of de at 年 月 日 년 월 일
	mon tue tues wed thu thur thurs fri sat sun monday tuesday wednesday thursday friday saturday sunday
	montag dienstag mittwoch donnerstag freitag samstag sonntag lundi mardi mercredi jeudi vendredi samedi dimanche`)
