package auth

import (
	"cmp"
	"strings"
)

// A userAgentProduct is a display name and a substring of User-Agent that identifies it.
type userAgentProduct struct{ substring, name string }

// The first match wins: Edge's User-Agent also names Chrome and Safari, and Android's names Linux.
var (
	browserProducts = []userAgentProduct{
		{"Edg", "Edge"},
		{"OPR/", "Opera"},
		{"SamsungBrowser/", "Samsung Internet"},
		{"Firefox/", "Firefox"},
		{"FxiOS/", "Firefox"},
		{"Chrome/", "Chrome"},
		{"CriOS/", "Chrome"},
		{"Safari/", "Safari"},
	}
	platformProducts = []userAgentProduct{
		{"iPhone", "iPhone"},
		{"iPad", "iPad"},
		{"Android", "Android"},
		{"Windows", "Windows"},
		{"Macintosh", "macOS"},
		{"CrOS", "ChromeOS"},
		{"Linux", "Linux"},
	}
)

// describeBrowser returns a name such as "Firefox on Linux" for a User-Agent
// header, or "" if it recognises neither the browser nor the platform.
func describeBrowser(userAgent string) string {
	browser := findProduct(browserProducts, userAgent)
	platform := findProduct(platformProducts, userAgent)
	if platform == "" {
		return browser
	}
	return cmp.Or(browser, "Browser") + " on " + platform
}

func findProduct(products []userAgentProduct, userAgent string) string {
	for _, product := range products {
		if strings.Contains(userAgent, product.substring) {
			return product.name
		}
	}
	return ""
}
