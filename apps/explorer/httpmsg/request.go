package httpmsg

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/json"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/porthole-mcp/porthole/apps/explorer/credential"
	"github.com/porthole-mcp/porthole/internal/usererr"
)

// MaxHeaderBytes limits a request's headers, so that one tool result can hold them all.
const MaxHeaderBytes = 12 << 10

// ReadMethods are the methods that do not make a request a write.
var ReadMethods = []string{http.MethodGet, http.MethodHead, http.MethodOptions}

// A Request is an HTTP request as its author wrote it. Create one with [NewRequest].
type Request struct {
	Method  string
	URL     *url.URL
	Headers []Header
	Body    []byte
}

// ToMessage returns r in the form that package credential masks.
func (r Request) ToMessage() credential.Message {
	return credential.Message{URL: r.URL.String(), Headers: r.Headers, Body: r.Body}
}

// NewRequest returns a validated request, or a user error if it could not be sent as written. No error quotes a
// header's value, which may be a credential.
func NewRequest(method, rawURL string, headers []Header, body string) (r Request, err error) {
	r = Request{Method: strings.ToUpper(strings.TrimSpace(method)), Body: []byte(body)}
	if !httpguts.ValidHeaderFieldName(r.Method) || r.Method == http.MethodConnect {
		return r, usererr.Errorf("%q is not a method that Porthole can send. Use one such as GET or POST.", method)
	}
	rawURL, headers = moveUserInfoToHeader(rawURL, headers)
	err = checkTemplateVariables(rawURL, headers)
	if err != nil {
		return r, err
	}
	r.URL, err = ParseURL(rawURL)
	if err != nil {
		return r, err
	}
	size := 0
	for i, h := range headers {
		h = Header{Name: strings.TrimSpace(h.Name), Value: strings.Trim(h.Value, " \t\r\n")}
		switch name := strings.ToLower(h.Name); {
		case !httpguts.ValidHeaderFieldName(name):
			return r, usererr.Errorf("The name of header %d is not valid. "+
				"A name has no spaces or colons, as in Content-Type.", i+1)
		case !httpguts.ValidHeaderFieldValue(h.Value):
			return r, usererr.Errorf("The value of the header %s has a line break or a control character.", h.Name)
		case name == "host":
			return r, usererr.Errorf("Remove the Host header: it could reach another site than the URL names.")
		case name == "transfer-encoding", name == "upgrade", name == "trailer":
			return r, usererr.Errorf("Remove the header %s: Porthole sends one whole request, and frames it "+
				"itself.", h.Name)
		case name == "content-length" && h.Value != strconv.Itoa(len(body)):
			return r, usererr.Errorf("Content-Length does not match the body's %d bytes. "+
				"Remove it, and Porthole sets it.", len(body))
		}
		size += len(h.Name) + len(h.Value)
		r.Headers = append(r.Headers, h)
	}
	if size > MaxHeaderBytes {
		return r, usererr.Errorf("The headers have %d bytes; the limit is %d.", size, MaxHeaderBytes)
	}
	return r, nil
}

// IsWrite reports whether r may have side effects: it has a body, a method override or a method outside [ReadMethods].
func (r Request) IsWrite() bool {
	return !slices.Contains(ReadMethods, r.Method) || len(r.Body) > 0 || len(r.listOverrides()) > 0
}

// listOverrides returns the headers and parameters that name another method.
func (r Request) listOverrides() []Header {
	return slices.DeleteFunc(append(r.listParameters(), r.Headers...), func(h Header) bool {
		return !IsMethodOverride(h)
	})
}

func (r Request) listParameters() (all []Header) {
	for pair := range strings.FieldsFuncSeq(r.URL.RawQuery, func(c rune) bool { return c == '&' || c == ';' }) {
		name, value, _ := strings.Cut(pair, "=")
		all = append(all, Header{Name: unescape(name), Value: unescape(value)})
	}
	return all
}

var (
	// overrideName matches _method, X-HTTP-Method-Override, $httpMethod and
	// their variants, with any punctuation: frameworks normalize it.
	overrideName = regexp.MustCompile(`(?i)^(?:[\W_]+method|` +
		`[\W_]*(?:x[\W_]*)?(?:http[\W_]*method|(?:http[\W_]*)?method[\W_]*override)|x[\W_]method)(?:\[.*)?$`)
	writeMethod = regexp.MustCompile(`(?i)^(?:post|put|patch|delete)$`)
)

// IsMethodOverride reports whether a header or query parameter replaces the method. A plain "method" counts only
// with a write method as its value, since many APIs use it as an ordinary parameter.
func IsMethodOverride(h Header) bool {
	return overrideName.MatchString(h.Name) || strings.EqualFold(h.Name, "method") && writeMethod.MatchString(h.Value)
}

// ListChanges returns the names of the parts of r that differ from earlier.
func (r Request) ListChanges(earlier Request) (parts []string) {
	compare := func(part string, isEqual bool) {
		if !isEqual {
			parts = append(parts, part)
		}
	}
	compare("method", r.Method == earlier.Method)
	compare("URL", r.URL.String() == earlier.URL.String())
	compare("headers", slices.Equal(r.Headers, earlier.Headers))
	compare("body", bytes.Equal(r.Body, earlier.Body))
	return parts
}

// FormatAuditDetail returns the method, URL and any method override of r for the audit log. It omits headers and
// query values, which may be credentials.
func (r Request) FormatAuditDetail() string {
	line, separator := r.Method+" "+GetOrigin(r.URL)+r.URL.EscapedPath(), "?"
	var query strings.Builder
	for _, p := range r.listParameters() {
		if strings.Trim(p.Value, "=") != "" { // a name alone may itself be a key
			query.WriteString(separator + url.QueryEscape(p.Name) + "=…")
			separator = "&"
		}
	}
	line += query.String()
	if overrides := r.listOverrides(); len(overrides) > 0 {
		line += ", overridden to " +
			cmp.Or(strings.ToUpper(writeMethod.FindString(overrides[0].Value)), "another method")
	}
	return line
}

var userAndPassword = regexp.MustCompile(`(?i)^(\s*https?://)([^/?#:\\]*:[^/?#\\]*)@`)

// moveUserInfoToHeader moves a URL's user:password to the header that curl would send.
func moveUserInfoToHeader(rawURL string, headers []Header) (string, []Header) {
	found := userAndPassword.FindStringSubmatch(rawURL)
	if found == nil {
		return rawURL, headers
	}
	if !HasHeader(headers, "Authorization") {
		pair := escapedByte.ReplaceAllStringFunc(found[2], unescape)
		token := base64.StdEncoding.EncodeToString([]byte(pair))
		headers = append(slices.Clip(headers), Header{Name: "Authorization", Value: "Basic " + token})
	}
	return found[1] + rawURL[len(found[0]):], headers
}

var (
	jsonMediaType      = regexp.MustCompile(`(?i)^[^;]*[/+]json\s*(;|$)`)
	jsonContainerStart = regexp.MustCompile(`^\s*[{\[]`)
)

// HasJSONBody reports whether r has a body that is declared as JSON, or that is a JSON object or array.
func (r Request) HasJSONBody() bool {
	isDeclared := slices.ContainsFunc(r.Headers, func(h Header) bool {
		return strings.EqualFold(h.Name, "Content-Type") && jsonMediaType.MatchString(h.Value)
	})
	return len(r.Body) > 0 && isDeclared || jsonContainerStart.Match(r.Body) && json.Valid(r.Body)
}
