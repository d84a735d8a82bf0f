package cell

import (
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Clean normalizes the invisible differences that break comparisons: it trims spaces, replaces no-break
// spaces and CR line ends, composes accents, and removes BOMs and NUL, which Postgres cannot store.
func Clean(s string) string {
	if !isPrintableASCII(s) {
		s = invisibleReplacer.Replace(s)
		// NFC also changes some ideographs in names, so it runs only on text with combining characters.
		if strings.ContainsFunc(s, isCombining) {
			s = norm.NFC.String(s)
		}
	}
	return strings.TrimSpace(s)
}

// isPrintableASCII reports whether s is all printable ASCII.
func isPrintableASCII(s string) bool {
	for i := range len(s) {
		if s[i]-' ' > '~'-' ' {
			return false
		}
	}
	return true
}

var invisibleReplacer = strings.NewReplacer("\x00", "", "\ufeff", "", "\u00a0", " ", "\u202f", " ", "\r\n", "\n", "\r",
	"\n")

func isCombining(r rune) bool {
	const firstJamo, lastJamo = 0x1100, 0x11ff
	return r >= 0x300 && (unicode.Is(unicode.Mn, r) || firstJamo <= r && r <= lastJamo)
}

// IsPlaceholder reports whether the non-empty s denotes a missing value. That applies only to typed
// columns: NA is also Namibia.
func IsPlaceholder(s string) bool {
	switch s[0] {
	case '-', '.', ':', '?', 'n', 'N', '#', '\\', "—"[0]:
		return len(s) <= len("#GETTING_DATA") && !isDigit(s[len(s)-1]) && placeholders[strings.ToLower(s)]
	}
	return false
}

var placeholders = newWordSet(`- -- --- – — . .. ... : ? na n/a n.a. nan nat null none nil \n
	#n/a #nv #div/0! #value! #ref! #name? #num! #null! #spill! #calc! #error! #getting_data`)

// A booleanWord is a word for true or false.
type booleanWord struct {
	value         bool
	isUnambiguous bool // false for words such as F or NO, which have other meanings
}

var booleanWords = map[string]booleanWord{
	"true": {true, true}, "wahr": {true, true}, "vrai": {true, true}, "verdadero": {true, true},
	"истина": {true, true},
	"false":  {false, true}, "falsch": {false, true}, "faux": {false, true}, "falso": {false, true},
	"ложь": {false, true},
	"yes":  {true, true}, "ja": {value: true}, "oui": {value: true}, "sí": {value: true}, "y": {value: true},
	"t": {value: true}, "1": {value: true},
	"no": {}, "nein": {}, "non": {}, "n": {}, "f": {}, "0": {},
}

func parseBoolean(s string) (booleanWord, bool) {
	if len(s) > len("истина") {
		return booleanWord{}, false
	}
	t, ok := booleanWords[strings.ToLower(s)]
	return t, ok
}

func newWordSet(words string) map[string]bool {
	all := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		all[word] = true
	}
	return all
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// cutDigits splits s after its leading digits.
func cutDigits(s string) (digits, rest string) {
	i := 0
	for i < len(s) && isDigit(s[i]) {
		i++
	}
	return s[:i], s[i:]
}

// atoi converts a short string of digits, without validation.
func atoi(digits string) (n int) {
	for i := range len(digits) {
		n = n*10 + int(digits[i]-'0')
	}
	return n
}
