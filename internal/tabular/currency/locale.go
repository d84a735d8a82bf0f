package currency

import (
	"strconv"
	"strings"

	"golang.org/x/text/currency"
	"golang.org/x/text/language"
)

// localeRegions has the region of the common Windows locale identifiers (MS-LCID) that use a shared sign.
var localeRegions = map[uint64]string{
	0x0409: "US", 0x540A: "US", 0x1009: "CA", 0x0C0C: "CA", 0x0C09: "AU", 0x1409: "NZ", 0x080A: "MX", 0x2C0A: "AR",
	0x340A: "CL", 0x240A: "CO", 0x0C04: "HK", 0x3C09: "HK", 0x1004: "SG", 0x4809: "SG", 0x0404: "TW",
	0x0411: "JP", 0x0804: "CN", 0x041D: "SE", 0x0414: "NO", 0x0814: "NO", 0x0406: "DK", 0x040F: "IS",
}

// Qualify names the currency of a number format's [$sign-locale]. For a sign that several currencies share, it
// returns the ISO 4217 code of the locale's currency, or the sign with the locale if that is unknown. locale is a
// hexadecimal identifier (1009), a language tag (en-CA) or empty.
func Qualify(sign, locale string) string {
	switch strings.TrimSuffix(sign, ".") {
	case "$", "¥", "￥", "kr", "Rs":
	default:
		return sign
	}
	if locale == "" {
		return sign
	}
	tag := locale
	id, err := strconv.ParseUint(locale, 16, 32)
	if err == nil {
		tag = "und-" + localeRegions[id&0xFFFF] // the upper bytes select a calendar and numerals
	}
	region, confidence := language.Make(tag).Region()
	unit, ok := currency.FromRegion(region)
	if !ok || confidence != language.Exact {
		return sign + " (locale " + locale + ")"
	}
	return unit.String()
}

// IsCode reports whether s is an ISO 4217 code. [Is] accepts fewer, as TOP 10 and CUP 3 are not amounts.
func IsCode(s string) bool {
	unit, err := currency.ParseISO(s)
	return err == nil && unit.String() == s
}
