// Package currency recognizes currency signs and codes.
package currency

import (
	"unicode"
	"unicode/utf8"
)

// Is reports whether s names a currency: €, US$, CHF or zł.
func Is(s string) bool {
	switch s {
	case "USD", "EUR", "GBP", "JPY", "CNY", "CHF", "CAD", "AUD", "NZD", "SEK", "NOK", "DKK", "PLN", "CZK",
		"HUF", "RON", "RUB", "UAH", "INR", "BRL", "MXN", "ZAR", "SGD", "HKD", "KRW", "ILS", "AED",
		"kr", "kr.", "zł", "Kč", "Ft", "Fr.", "Rs", "Rs.", "Rp", "lei", "руб.", "грн", "円", "元", "원":
		return true
	}
	sign, size := utf8.DecodeLastRuneInString(s)
	switch country := s[:len(s)-size]; country {
	case "", "US", "CA", "C", "AU", "A", "NZ", "HK", "S", "SG", "R", "MX", "NT", "CN", "JP":
		return unicode.Is(unicode.Sc, sign)
	}
	return false
}
