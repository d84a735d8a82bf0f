package grid

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"github.com/porthole-mcp/porthole/internal/tabular/currency"
)

// A numberFormat is the meaning that a cell's format gives to its number.
type numberFormat struct {
	kind formatKind
	unit string // a currency, or literal text such as kg or a percent sign that does not scale the number
	mask string // of an identifier: its text, with maskDigit for each digit
}

type formatKind int

const (
	asNumber formatKind = iota
	asPercent
	asQuantity
	asIdentifier
	asDate
	asTimestamp
	asTime
	asDuration
)

const maskDigit = "\x00" // invalid in XML, so it cannot occur in a format

// readFormats returns the number format of each cell style.
func readFormats(a *archive, name string) ([]numberFormat, error) {
	var section string
	var ids []int
	custom := map[int]numberFormat{}
	err := a.scan(name, func(p *part) error {
		id, _ := strconv.Atoi(p.attr("numFmtId")) // the default, 0, is General
		switch {
		case p.depth == 2:
			section = p.name
		case section == "numFmts" && p.name == "numFmt":
			custom[id] = parseFormat(p.attr("formatCode"))
		case section == "cellXfs" && p.name == "xf":
			ids = append(ids, id)
		}
		if max(len(ids), len(custom)) > maxDefinitions {
			return newCorruptError("it has too many styles")
		}
		return nil
	})
	formats := make([]numberFormat, len(ids))
	for i, id := range ids {
		format, ok := custom[id]
		if !ok {
			format.kind = getBuiltInFormat(id)
		}
		formats[i] = format
	}
	return formats, err
}

// getBuiltInFormat follows ECMA-376 part 1, 18.8.30, including the East Asian (27 to 58) and Thai (59 to
// 81) formats. Some are a date in Japan and a time in China: they count as dates, and a value below one day
// is a time.
func getBuiltInFormat(id int) formatKind {
	switch id {
	case 9, 10, 67, 68:
		return asPercent
	case 14, 15, 16, 17, 27, 28, 29, 30, 31, 34, 35, 36, 50, 51, 52, 53, 54, 55, 56, 57, 58, 71, 72, 73, 74, 81:
		return asDate
	case 22, 77:
		return asTimestamp
	case 18, 19, 20, 21, 32, 33, 45, 47, 75, 76, 78, 80:
		return asTime
	case 46, 79:
		return asDuration
	}
	return asNumber
}

var (
	// A format's tokens: quoted text, an escaped character, padding, a colour,
	// locale or condition, a word, seconds with a fraction, or one character.
	formatToken        = regexp.MustCompile(`(?is)"[^"]*"|[\\_*].|\[[^\]]*\]|general|standard|am/pm|a/p|s[.,]0+|.`)
	elapsedTimePattern = regexp.MustCompile(`(?i)^\[(h+|m+|s+)\]$`)
)

// parseFormat reads a format's first section, which is for positive numbers.
func parseFormat(code string) numberFormat {
	var declaredSign string
	hasCondition := false
	var symbols, mask strings.Builder                            // symbols is all that is not literal text
	for _, token := range formatToken.FindAllString(code, 255) { // Excel's maximum length
		if token == ";" {
			break
		}
		switch first := token[0]; {
		case elapsedTimePattern.MatchString(token):
			return numberFormat{kind: asDuration}
		case first == '"':
			mask.WriteString(strings.Trim(token, `"`))
		case first == '\\':
			mask.WriteString(token[1:])
		case strings.HasPrefix(token, "[$"): // a currency and its locale: [$€-407]
			sign, locale, _ := strings.Cut(strings.TrimSuffix(token[len("[$"):], "]"), "-")
			declaredSign = cmp.Or(declaredSign, currency.Qualify(strings.TrimSpace(sign), locale))
		case strings.HasPrefix(token, "[") && strings.ContainsAny(token, "<=>"):
			hasCondition = true
		case strings.ContainsRune("-() ", rune(first)), currency.Is(token):
			mask.WriteString(token)
		case strings.EqualFold(token, "standard"):
		case first != '[' && first != '_' && first != '*':
			symbols.WriteString(strings.ToLower(token[:1]))
			mask.WriteString(maskDigit)
		}
	}
	has := func(chars string) bool { return strings.ContainsAny(symbols.String(), chars) }
	sign, suffix := findSign(mask.String(), declaredSign), ""
	// In 0.0,,"M" and [>999]0"+", the text describes the displayed number and not the stored one.
	if !hasCondition && !strings.HasSuffix(symbols.String(), ",") {
		suffix = findUnitSuffix(mask.String(), sign)
	}
	unit := strings.TrimSpace(sign + " " + suffix)
	isZeroPadded := symbols.Len() > 1 && strings.Trim(symbols.String(), "0") == ""
	switch {
	case has("%"):
		return numberFormat{kind: asPercent}
	case isZeroPadded && sign == "":
		return numberFormat{kind: asIdentifier, mask: mask.String()}
	case unit != "" && (has("0#?") || symbols.String() == "g"): // g alone is General; in a date it is the era
		return numberFormat{kind: asQuantity, unit: unit}
	case has("0#?"):
		return numberFormat{}
	case has("yd") && has("hs"):
		return numberFormat{kind: asTimestamp}
	case has("hs"):
		return numberFormat{kind: asTime}
	case has("ydm"):
		return numberFormat{kind: asDate}
	}
	return numberFormat{}
}

// findSign returns the currency or percent sign of a format, or "". An ISO 4217 code in mask has priority over
// declaredSign, which is from [$sign-locale], and that over any other sign in mask: "$"0.00" CAD" is in CAD.
func findSign(mask, declaredSign string) string {
	sign := declaredSign
	isBoundary := func(r rune) bool { return strings.ContainsRune(maskDigit+" \u00a0()", r) }
	for word := range strings.FieldsFuncSeq(mask, isBoundary) {
		code := strings.Trim(word, "$")
		if currency.IsCode(code) {
			return code
		}
		if word == "%" || currency.Is(word) || strings.HasSuffix(word, "$") && word == strings.ToUpper(word) {
			sign = cmp.Or(sign, word)
		}
	}
	return sign
}

// findUnitSuffix returns the words after the last digit of mask, such as kg, without sign or another currency.
func findUnitSuffix(mask, sign string) string {
	var words []string
	for word := range strings.FieldsSeq(mask[strings.LastIndex(mask, maskDigit)+1:]) {
		word = strings.Trim(word, "()")
		isUnit := strings.ContainsFunc(word, func(r rune) bool { return unicode.IsLetter(r) || r == '°' || r == '‰' })
		if isUnit && word != sign && findSign(word, "") == "" {
			words = append(words, word)
		}
	}
	return strings.Join(words, " ")
}
