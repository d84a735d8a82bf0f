package httpmsg

import (
	"errors"
	"net"
	"net/url"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/net/idna"

	"github.com/porthole-mcp/porthole/internal/outbound"
	"github.com/porthole-mcp/porthole/internal/usererr"
)

// MaxURLLength is the limit on a URL after escaping.
const MaxURLLength = 8000

var (
	urlParts = regexp.MustCompile(`(?is)^(https?://[^/?#]+)([^?#]*)([^#]*)`)

	// Characters that are invalid in a request line. Given such a path, net/url would
	// re-encode all of it, and turn %2F into a slash.
	invalidInPath  = regexp.MustCompile("[^!-~]|[\"<>\\\\^`{|}]")
	invalidInQuery = regexp.MustCompile(`[^!-~]`)

	escapedByte = regexp.MustCompile(`%[[:xdigit:]]{2}`)
)

// ParseURL returns raw as it is sent: without its fragment, and with invalid characters escaped. It returns a user error unless raw is an absolute HTTP URL without user information.
func ParseURL(raw string) (*url.URL, error) {
	parts := urlParts.FindStringSubmatch(strings.TrimSpace(raw))
	if parts == nil {
		return nil, usererr.Errorf("The URL must start with http:// or https://, and a host.")
	}
	if strings.Contains(parts[1], "@") {
		return nil, usererr.Errorf("The URL has a user name or password in it. Put them in an Authorization header.")
	}
	raw = parts[1] + invalidInPath.ReplaceAllStringFunc(parts[2], url.PathEscape) + invalidInQuery.ReplaceAllStringFunc(parts[3], url.PathEscape)
	if len(raw) > MaxURLLength {
		return nil, usererr.Errorf("The URL has %d characters; the limit is %d.", len(raw), MaxURLLength)
	}
	u, err := url.Parse(raw)
	if err != nil {
		return nil, usererr.Errorf("The URL is not valid: %.200v.", errors.Unwrap(err))
	}
	host, port := outbound.HostPort(u)
	portNumber, err := strconv.ParseUint(port, 10, 16)
	if err != nil || portNumber == 0 || host == "" || len(host) > 253 {
		return nil, usererr.Errorf("The URL needs a host, and a port, if any, from 1 to 65535.")
	}
	if invalidInQuery.MatchString(u.Host) { // Punycode exposes homoglyphs
		ascii, err := idna.Lookup.ToASCII(u.Hostname())
		if err != nil {
			return nil, usererr.Errorf("The URL's host is not a valid name.")
		}
		u.Host = strings.TrimSuffix(ascii+":"+u.Port(), ":")
	}
	return u, nil
}

// GetOrigin returns the scheme, host and port of u in canonical form.
func GetOrigin(u *url.URL) string {
	defaultPort := map[string]string{"http": ":80", "https": ":443"}[u.Scheme]
	return u.Scheme + "://" + strings.TrimSuffix(net.JoinHostPort(outbound.HostPort(u)), defaultPort)
}

// unescape undoes up to four layers of percent-encoding, as a chain of proxies might. It keeps malformed escapes.
func unescape(s string) string {
	for range 4 {
		s = escapedByte.ReplaceAllStringFunc(s, func(code string) string {
			plain, _ := url.PathUnescape(code)
			return plain
		})
	}
	return s
}

// NormalizePath returns path as the most lenient server would route it: decoded, in lower case, with backslashes as slashes and without ;parameters or empty segments. It keeps each "..".
func NormalizePath(path string) string {
	var b strings.Builder
	for segment := range strings.SplitSeq(strings.ReplaceAll(strings.ToLower(unescape(path)), `\`, "/"), "/") {
		segment, _, _ = strings.Cut(segment, ";")
		segment = strings.Trim(segment, " \t\r\n\x00")
		if segment != "" && segment != "." {
			b.WriteString("/" + segment)
		}
	}
	return b.String()
}

// HasParentSegment reports whether any server might find a ".." segment in path.
func HasParentSegment(path string) bool { return strings.Contains(NormalizePath(path)+"/", "/../") }

// IsUnderPath reports whether path is base or a descendant of it.
func IsUnderPath(path, base string) bool { return strings.HasPrefix(path+"/", base+"/") }
