package curl

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// build sets the request from the options, or returns an error if they conflict.
func (o *options) build() error {
	var contentType string
	o.Method = http.MethodGet
	switch {
	case o.isSet("form") || o.isSet("form-string"):
		if o.data != nil {
			return errors.New("curl takes -d or -F, not both")
		}
		o.Method = http.MethodPost
		contentType, o.Body = encodeMultipart(o.parts)
	case o.data != nil && o.isSet("get"):
		o.query = []string{o.data.String()}
	case o.data != nil:
		o.Method, contentType, o.Body = http.MethodPost, "application/x-www-form-urlencoded", o.data.String()
	}
	if o.isSet("head") {
		if o.Method == http.MethodPost {
			return errors.New("curl takes -I or a body, not both")
		}
		o.Method = http.MethodHead
	}
	o.Method = cmp.Or(o.lastValues["request"], o.Method)
	host, userInfo, err := o.buildURL()
	if err != nil {
		return err
	}
	o.buildHeaders(contentType, cmp.Or(o.lastValues["user"], userInfo))
	// These follow from the URL and the body, and an edit would invalidate them.
	o.Headers = slices.DeleteFunc(o.Headers, func(h Header) bool {
		return strings.EqualFold(h.Name, "Host") && strings.EqualFold(h.Value, host) ||
			strings.EqualFold(h.Name, "Content-Length") && h.Value == strconv.Itoa(len(o.Body))
	})
	return nil
}

var (
	urlParts    = regexp.MustCompile(`^(?:([A-Za-z][\w+.-]*)://)?(?:([^/?#]*)@)?([^/?#]*)([^?#]*)(\?[^#]*)?`)
	glob        = regexp.MustCompile(`(?:^|[^\\])(?:\{[^{}]*[^\\]\}|\[\w+-\w+(?::\d+)?\])`)
	escapedGlob = regexp.MustCompile(`\\([][{}])`)
)

// buildURL sets o.URL, and returns its host and any user:password that it had.
func (o *options) buildURL() (host, userInfo string, err error) {
	switch {
	case slices.ContainsFunc(o.urls, func(u string) bool { return strings.IndexAny(u, "‘’“”–—\u00a0") == 0 }):
		return "", "", errors.New("it has typographic quotes, dashes or spaces, where a shell needs plain ones")
	case len(o.urls) == 0 && len(o.Missing) > 0:
		return "", "", fmt.Errorf("it has no URL without %s", strings.Join(o.Missing, ", "))
	case len(o.urls) != 1:
		return "", "", fmt.Errorf("it needs one URL and has %d (a value with spaces needs quotes)", len(o.urls))
	}
	raw := o.urls[0]
	if !o.isSet("globoff") {
		if len(o.Missing) == 0 && glob.MatchString(raw) { // ${NAME} is noted already
			addNote(&o.Missing, "the expansion of {…} or […] in the URL (-g keeps them as text)")
		}
		raw = escapedGlob.ReplaceAllString(raw, "$1")
	}
	m := urlParts.FindStringSubmatch(raw)
	scheme, host, path, query := cmp.Or(m[1], "http"), m[3], m[4], m[5]
	userInfo, err = url.PathUnescape(m[2])
	if err != nil {
		return "", "", errors.New("the user or password in the URL has a stray %")
	}
	if userInfo != "" && !strings.Contains(userInfo, ":") {
		userInfo += ":"
	}
	if !o.isSet("path-as-is") {
		path = removeDotSegments(path)
	}
	if more := strings.Join(o.query, "&"); more != "" {
		query = cmp.Or(query, "?")
		if query != "?" && !strings.HasSuffix(query, "&") {
			query += "&"
		}
		query += more
	}
	o.URL = scheme + "://" + host + path + query
	return host, userInfo, nil
}

// removeDotSegments resolves . and .. (RFC 3986, section 5.2.4). Unlike path.Clean,
// it keeps empty segments.
func removeDotSegments(path string) string {
	var kept []string
	segments := strings.Split(path, "/")
	for i, segment := range segments {
		if segment == ".." && len(kept) > 1 {
			kept = kept[:len(kept)-1]
		}
		if segment != "." && segment != ".." {
			kept = append(kept, segment)
		} else if i == len(segments)-1 {
			kept = append(kept, "")
		}
	}
	return strings.Join(kept, "/")
}

// buildHeaders sets the headers of -H, then curl's defaults that -H does not replace or remove. It adds no default
// User-Agent.
func (o *options) buildHeaders(contentType, userInfo string) {
	written := map[string]bool{}
	for _, line := range o.headerLines {
		name, value, colon := strings.Cut(line, ":")
		empty := false
		if !colon {
			name, empty = strings.CutSuffix(line, ";")
			if !empty {
				addNote(&o.Ignored, "a header without a colon")
				continue
			}
		}
		written[strings.ToLower(name)] = true
		value = strings.Trim(value, " \t")
		if value != "" || empty {
			if _, boundary, ok := strings.Cut(contentType, ";"); ok && strings.EqualFold(name, "Content-Type") {
				value += ";" + boundary
			}
			o.Headers = append(o.Headers, Header{name, value})
		}
	}
	add := func(name, prefix, value string) {
		if key := strings.ToLower(name); value != "" && !written[key] {
			written[key] = true
			o.Headers = append(o.Headers, Header{name, prefix + value})
		}
	}
	if userInfo != "" && !strings.Contains(userInfo, ":") {
		addNote(&o.Missing, "the password that -u would ask for")
		userInfo += ":"
	}
	add("Authorization", "Bearer ", o.lastValues["oauth2-bearer"])
	add("Authorization", "Basic ", base64.StdEncoding.EncodeToString([]byte(userInfo)))
	add("Cookie", "", strings.Join(o.cookies, ";"))
	add("User-Agent", "", o.lastValues["user-agent"])
	add("Referer", "", strings.TrimSuffix(o.lastValues["referer"], ";auto"))
	add("Range", "bytes=", o.lastValues["range"])
	if o.isSet("json") {
		add("Content-Type", "", "application/json")
		add("Accept", "", "application/json")
	}
	add("Content-Type", "", contentType)
	add("Accept", "", "*/*")
	if o.isSet("compressed") {
		add("Accept-Encoding", "", "deflate, gzip, br, zstd")
	}
}
