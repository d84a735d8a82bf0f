package auth

import "testing"

func TestDescribeBrowser(t *testing.T) {
	t.Parallel()
	const (
		blink  = " AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0.0.0 Safari/537.36"
		webKit = " AppleWebKit/605.1.15 (KHTML, like Gecko) "
		iPhone = "Mozilla/5.0 (iPhone; CPU iPhone OS 18_6 like Mac OS X)" + webKit
		mac    = "Mozilla/5.0 (Macintosh; Intel Mac OS X 10_15_7)"
	)
	for expected, userAgent := range map[string]string{
		"Chrome on macOS":   mac + blink,
		"Safari on macOS":   mac + webKit + "Version/26.0 Safari/605.1.15",
		"Edge on Windows":   "Mozilla/5.0 (Windows NT 10.0; Win64; x64)" + blink + " Edg/140.0.0.0",
		"Chrome on Android": "Mozilla/5.0 (Linux; Android 10; K)" + blink,
		"Firefox on Linux":  "Mozilla/5.0 (X11; Linux x86_64; rv:142.0) Gecko/20100101 Firefox/142.0",
		"Chrome on iPhone":  iPhone + "CriOS/140.0.7339.39 Mobile/15E148 Safari/604.1",
		"Browser on iPhone": iPhone + "Mobile/15E148",
		"":                  "curl/8.5.0",
	} {
		actual := describeBrowser(userAgent)
		if actual != expected {
			t.Errorf("describeBrowser(%q) = %q, expected %q", userAgent, actual, expected)
		}
	}
}
