package oauth

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"github.com/porthole-mcp/porthole/internal/outbound"
)

// maxURLLength bounds a redirect URI or a client id.
const maxURLLength = 1000

// reservedSchemes are handled by the browser or the system, so they cannot be a client's
// private-use scheme.
var reservedSchemes = strings.Fields(`
	about blob chrome chrome-extension content data file filesystem ftp ftps gopher intent jar javascript
	ldap mailto nfs sftp smb ssh telnet vbscript view-source ws wss`)

// parseRedirect parses uri, and reports whether it is an allowed redirect URI: https, http on
// loopback, or a private-use scheme such as cursor:// (RFC 8252, section 7).
func parseRedirect(uri string) (u *url.URL, ok bool) {
	u, err := url.Parse(uri)
	if err != nil || !isVisibleASCII(uri) || strings.ContainsAny(uri, `#\`) || u.User != nil || u.Opaque != "" {
		return nil, false
	}
	switch u.Scheme {
	case "https":
		return u, isVisibleASCII(u.Hostname()) // parsing has undone any escapes in it
	case "http":
		return u, outbound.IsLoopback(u)
	}
	return u, u.Scheme != "" && !slices.Contains(reservedSchemes, u.Scheme)
}

// matchRedirect parses uri, and reports whether c has registered it. The match is exact, except for
// the port on loopback, where an app uses any free one (RFC 8252, section 7.3).
func (c client) matchRedirect(uri string) (*url.URL, bool) {
	u, ok := parseRedirect(uri)
	return u, ok && slices.ContainsFunc(c.RedirectURIs, func(registered string) bool {
		r, ok := parseRedirect(registered)
		return uri == registered || ok && u.Scheme == "http" && stripPort(*u) == stripPort(*r)
	})
}

func stripPort(u url.URL) string {
	u.Host = u.Hostname()
	u.Path = cmp.Or(u.Path, "/")
	return u.String()
}

func isWebURL(u *url.URL) bool { return u.Scheme == "https" && !outbound.IsLoopback(u) }

// describeDestination returns the host of u or, for a private-use scheme, the scheme, which alone
// selects the receiving app.
func describeDestination(u *url.URL) string {
	if u.Scheme != "http" && u.Scheme != "https" {
		return u.Scheme + "://"
	}
	return strings.ToLower(u.Hostname())
}
