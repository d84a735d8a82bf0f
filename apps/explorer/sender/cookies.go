package sender

import (
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/porthole-mcp/porthole/apps/explorer/httpmsg"
)

// redirectCookies holds the cookies that the redirects of one exchange have set, by origin and in order.
// Unlike in net/http/cookiejar, a cookie never reaches another port or subdomain, and can replace a typed one.
type redirectCookies map[string][]*http.Cookie

// store adds the cookies in the headers of a response from origin.
func (jar redirectCookies) store(origin string, headers []httpmsg.Header) {
	for _, h := range headers {
		if strings.EqualFold(h.Name, "Set-Cookie") {
			cookie, err := http.ParseSetCookie(h.Value)
			if err == nil {
				jar[origin] = append(jar[origin], cookie)
			}
		}
	}
}

// addTo returns r with one Cookie header: its own cookies, updated by those that apply to its URL.
func (jar redirectCookies) addTo(r httpmsg.Request) httpmsg.Request {
	cookies := jar[httpmsg.GetOrigin(r.URL)]
	if len(cookies) == 0 {
		return r
	}
	var pairs []string
	r.Headers = slices.DeleteFunc(slices.Clone(r.Headers), func(h httpmsg.Header) bool {
		isCookie := strings.EqualFold(h.Name, "Cookie")
		if isCookie {
			for pair := range strings.SplitSeq(h.Value, ";") {
				pairs = append(pairs, strings.TrimSpace(pair))
			}
		}
		return isCookie
	})
	for _, cookie := range cookies {
		if !httpmsg.IsUnderPath(r.URL.EscapedPath(), strings.TrimSuffix(cookie.Path, "/")) {
			continue
		}
		pairs = slices.DeleteFunc(pairs, func(pair string) bool { return strings.HasPrefix(pair, cookie.Name+"=") })
		isExpired := cookie.MaxAge < 0 ||
			cookie.MaxAge == 0 && !cookie.Expires.IsZero() && cookie.Expires.Before(time.Now())
		if !isExpired {
			pair, _, _ := strings.Cut(cookie.Raw, ";")
			pairs = append(pairs, strings.TrimSpace(pair))
		}
	}
	if len(pairs) > 0 {
		r.Headers = append(r.Headers, httpmsg.Header{Name: "Cookie", Value: strings.Join(pairs, "; ")})
	}
	return r
}
