package credential

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"unicode"
)

// A Masker masks one exchange of one user: a request and the responses to it. It is not safe for concurrent use.
type Masker struct {
	sign     func(origin, text string) []byte
	originOf func(*url.URL) string

	credentials map[string]Credential // by placeholder
	used        map[string]Credential // the subset that this exchange contains
	values      map[string]bool       // of the credentials, decoded
	secrets     map[string]bool       // of connections
	secretNames [][]byte              // of their headers, folded
	classes     map[string]nameClass  // caches classifyName
	searcher    searcher
	hasEchoed   bool
}

// NewMasker returns a Masker that knows the user's stored credentials. sign is a keyed hash of at least 8 bytes,
// which is private to the user: placeholders derive from it, so equal credentials have equal placeholders.
// originOf returns a URL's origin in canonical form.
func NewMasker(sign func(origin, text string) []byte, originOf func(*url.URL) string, stored []Credential) *Masker {
	m := &Masker{sign: sign, originOf: originOf, credentials: map[string]Credential{}, used: map[string]Credential{},
		values: map[string]bool{}, secrets: map[string]bool{}, classes: map[string]nameClass{}}
	for _, c := range stored {
		m.credentials[c.Placeholder] = c
		m.addValue(c.Name, c.Value())
	}
	return m
}

// AddSecret adds a connection's secret header. Its value is irreversibly overwritten in responses.
func (m *Masker) AddSecret(header Header) {
	m.secretNames = append(m.secretNames, fold([]byte(strings.ReplaceAll(header.Name, "_", "-"))))
	clear(m.classes)
	m.searcher.addText(header.Name+": ", header.Value, pattern{isSecret: true})
	for _, component := range listComponents(header.Value) {
		m.secrets[component] = true
		isWordOrNumber := isAll(component, unicode.IsLetter) || isAll(component, unicode.IsDigit)
		if len(component) >= 12 || len(component) >= 7 && !isWordOrNumber {
			m.searcher.addValue(component, pattern{isSecret: true})
		}
	}
}

// HasSecrets reports whether a response could contain a value that must be found.
func (m *Masker) HasSecrets() bool { return len(m.secrets) > 0 || !m.searcher.isEmpty() }

// HasEchoed reports whether a response contained a connection's secret.
func (m *Masker) HasEchoed() bool { return m.hasEchoed }

// Contains reports whether text contains a known credential or secret.
func (m *Masker) Contains(text string) bool { return len(m.searcher.find([]byte(text), false)) > 0 }

// Used returns the credentials that were masked or referred to since the last call, sorted by placeholder.
// The caller must store them for the placeholders to work.
func (m *Masker) Used() []Credential {
	used := slices.SortedFunc(maps.Values(m.used), func(a, b Credential) int {
		return strings.Compare(a.Placeholder, b.Placeholder)
	})
	clear(m.used)
	return used
}

// MaskRequest masks a request to origin. It returns a [PlaceholderError] if the request has a placeholder
// that is unknown, belongs to another origin, or is outside its scope.
func (m *Masker) MaskRequest(origin string, request Message) (Masked, error) {
	for _, placeholder := range ListPlaceholders(request) {
		c := m.credentials[placeholder]
		if c.Origin != origin {
			return Masked{}, &PlaceholderError{Placeholder: placeholder, Origin: origin}
		}
		m.used[placeholder] = c
	}
	parts := splitMessage(&request)
	for _, p := range parts {
		m.findFields(p, true)
		err := m.checkScopes(p)
		if err != nil {
			return Masked{}, err
		}
	}
	m.maskRequestParts(origin, &request, parts)
	return Masked{request}, nil
}

// MaskStoredRequest is [Masker.MaskRequest] for a request that was already accepted. It checks no placeholder.
func (m *Masker) MaskStoredRequest(origin string, request Message) Masked {
	parts := splitMessage(&request)
	for _, p := range parts {
		m.findFields(p, true)
	}
	m.maskRequestParts(origin, &request, parts)
	return Masked{request}
}

func (m *Masker) maskRequestParts(origin string, request *Message, parts []*part) {
	for _, p := range parts {
		m.replaceSpans(p, origin, true)
	}
	if placeholderPattern.Match(request.Body) { // the sender computes the length of the restored body
		request.Headers = slices.DeleteFunc(request.Headers, func(h Header) bool {
			return strings.EqualFold(h.Name, "Content-Length")
		})
	}
	// An API may quote the request as text. There, even a short credential is recognizable by the name before it.
	sent := Restore(*request, m.credentials)
	for _, p := range splitMessage(&sent) {
		m.visitCredentials(p, true, func(f field, value string) {
			const maxContext = 100
			context := p.text[max(f.nameStart, f.start-maxContext):f.start]
			if len(context) > 0 && classifyName(string(f.name)) != ordinaryName {
				m.searcher.addText(string(context), value, pattern{name: string(f.name)})
			}
		})
	}
}

// Unmask returns request as it is to be sent.
func (m *Masker) Unmask(request Masked) Message { return Restore(request.message, m.credentials) }

// MaskResponse masks a response from origin.
func (m *Masker) MaskResponse(origin string, response Message) Masked {
	parts := splitMessage(&response)
	for _, p := range parts {
		m.findFields(p, false)
	}
	for _, p := range parts {
		owner := origin
		if target, err := url.Parse(p.origin); err == nil && p.origin != "" {
			owner = m.originOf(target)
		}
		// A link to another origin may carry that origin's credentials, but must not transfer those of this one.
		if owner != origin && slices.ContainsFunc(p.spans, func(s span) bool { return m.belongsTo(origin, p, s) }) {
			owner = origin
		}
		m.replaceSpans(p, owner, false)
	}
	for i := range response.Headers {
		header := &response.Headers[i]
		header.Name, header.Value = m.MaskText(header.Name), m.MaskText(header.Value) // a URL's host is in no part
	}
	response.URL = m.MaskText(response.URL)
	return Masked{response}
}

// belongsTo reports whether s contains a credential that is already stored for origin.
func (m *Masker) belongsTo(origin string, p *part, s span) bool {
	value := p.encoding.decode(string(p.text[s.start:s.end]))
	for _, c := range m.credentials {
		if c.Origin == origin && strings.Contains(value, c.Value()) {
			return true
		}
	}
	return false
}

// MaskText irreversibly overwrites the known credentials and secrets in text, such as an error message.
// A final "…" marks text as truncated.
func (m *Masker) MaskText(text string) string {
	body, truncated := strings.CutSuffix(text, "…")
	masked := []byte(text)
	for _, s := range m.searcher.find([]byte(body), truncated) {
		copy(masked[s.start:], strings.Repeat("*", s.end-s.start))
	}
	return string(masked)
}

func (m *Masker) addValue(name, value string) {
	if m.values[value] || name != "" && isData(name, value) {
		return
	}
	// A list of thousands of tokens is searched for as written, but not also in base64 and hex.
	const maxEncodedValues = 200
	for _, component := range listComponents(value) {
		m.values[component] = true
		switch {
		case !isRandom(component):
		case len(m.values) > maxEncodedValues:
			m.searcher.addText("", component, pattern{name: name})
		default:
			m.searcher.addValue(component, pattern{name: name})
		}
	}
}

func (m *Masker) classify(name []byte) nameClass {
	const maxCachedNames = 4096
	class, found := m.classes[string(name)]
	if !found {
		class = classifyName(string(name))
		if (class == ordinaryName || class == keyName) && m.isSecretName(name) {
			class = tokenName
		}
		if len(m.classes) < maxCachedNames {
			m.classes[string(name)] = class
		}
	}
	return class
}

// isSecretName reports whether name is that of a connection's secret header, in any case or as a CGI variable.
func (m *Masker) isSecretName(name []byte) bool {
	folded := bytes.TrimPrefix(fold(bytes.ReplaceAll(name, []byte("_"), []byte("-"))), fold([]byte("http-")))
	return slices.ContainsFunc(m.secretNames, func(secretName []byte) bool { return bytes.Equal(folded, secretName) })
}

// visitCredentials calls visit with each field of p that holds a credential or a placeholder, and its decoded value.
// The field excludes an authentication scheme.
func (m *Masker) visitCredentials(p *part, isRequest bool, visit func(f field, value string)) {
	var visitField func(f field)
	visitField = func(f field) {
		class := m.classify(f.name)
		isShortKey := class == keyName && f.location == inBody && f.end-f.start < minKeyLength
		isJWT := m.holdsJWT(p, f, isRequest)
		if !isJWT && (class == ordinaryName && f.location != inCookie || isShortKey) {
			return
		}
		if class == cookieName && f.location != inCookie && !isJWT {
			if len(f.name) > len("cookie") { // the rest of Set-Cookie is attributes
				f.end = indexFrom(p.text[:f.end], f.start, ";")
			}
			scanPairs(p.text, f.start, f.end, ";", inCookie, func(cookie field) {
				cookie.isEmbedded = f.isEmbedded
				visitField(cookie)
			})
			return
		}
		judged := f
		if token, found := cutScheme(string(p.text[f.start:f.end])); found && class == tokenName {
			f.start = f.end - len(token)
			if f.location == inHeader || !strings.Contains(token, " ") {
				judged.location = inHeader
			}
		}
		value := p.encoding.decode(string(p.text[f.start:f.end]))
		isKnown := class != ordinaryName && class != keyName && class != ambiguousName && !f.isEmbedded &&
			(m.values[value] && !f.isNumber || m.secrets[value] && !isRequest)
		isReference := isRequest && HasPlaceholder(value)
		if value != "" && (isKnown || isReference || isCredential(judged, class, value, isRequest)) {
			visit(f, value)
		} else if isJWT {
			f.isDataField = isRequest && f.location == inBody
			visit(f, value)
		}
	}
	p.scan(p.text, visitField)
}

// findFields sets p.spans to the credential fields of p, and adds their values to the search.
func (m *Masker) findFields(p *part, isRequest bool) {
	m.visitCredentials(p, isRequest, func(f field, value string) {
		s := span{start: f.start, end: f.end, name: string(f.name), isNumber: f.isNumber}
		s.isField = !f.isEmbedded && !f.isDataField
		s.isSecret = !isRequest && m.secrets[value]
		p.spans = append(p.spans, s)
		if !HasPlaceholder(value) {
			m.addValue(s.name, value)
		}
	})
}

// checkScopes requires each placeholder in p to be in a credential field, unless its scope is wider.
func (m *Masker) checkScopes(p *part) error {
	required := scopeAnywhere
	if p.isURL {
		required = scopeURL
	}
	fields := slices.DeleteFunc(slices.Clone(p.spans), func(s span) bool { return !s.isField })
	for _, match := range placeholderPattern.FindAllIndex(p.text, -1) {
		for len(fields) > 0 && fields[0].end < match[1] {
			fields = fields[1:]
		}
		c := m.credentials[string(p.text[match[0]:match[1]])]
		if c.Scope < required && (len(fields) == 0 || fields[0].start > match[0]) {
			return &PlaceholderError{Placeholder: c.Placeholder, Origin: c.Origin, IsMisplaced: true}
		}
	}
	return nil
}

// replaceSpans replaces the credential fields of p, and the known values elsewhere in it.
func (m *Masker) replaceSpans(p *part, origin string, isRequest bool) {
	matches := m.searcher.find(p.text, p.truncated)
	if isRequest { // a request is sent as written, even if its author knows a connection's secret
		matches = slices.DeleteFunc(matches, func(s span) bool { return s.isSecret })
	}
	spans := mergeSpans(append(p.spans, matches...))
	if p.encoding == jsonString && len(matches) > 0 {
		spans = alignToJSON(p.text, spans)
	}
	if len(spans) == 0 {
		return
	}
	masked := make([]byte, 0, len(p.text)+len(spans)*placeholderLength)
	offset := 0
	for _, s := range spans {
		replacement := m.replaceSpan(p, s, origin, isRequest)
		if s.isNumber {
			replacement = `"` + replacement + `"`
		}
		masked = append(append(masked, p.text[offset:s.start]...), replacement...)
		offset = s.end
	}
	p.write(append(masked, p.text[offset:]...))
}

// replaceSpan returns the placeholder or the asterisks for s.
func (m *Masker) replaceSpan(p *part, s span, origin string, isRequest bool) string {
	text := p.text[s.start:s.end]
	if s.isSecret {
		m.hasEchoed = true
		return strings.Repeat("*", len(text))
	}
	if len(text) == placeholderLength && placeholderPattern.Match(text) {
		return string(text)
	}
	c := Credential{Origin: origin, Name: s.name, Text: string(text), Encoding: p.encoding}
	switch {
	case isRequest && s.isField:
		c.Text = m.resolveNested(text, p.encoding)
	case isRequest: // checkScopes does not decode a Basic token, so its placeholders must stay unresolved
		c.Text = string(restoreText(text, p.encoding, m.credentials))
	}
	value := c.Value()
	switch {
	case s.isNumber:
		c.Encoding = jsonNumber
	case p.encoding.encode(value) == c.Text:
		c.Text, c.Encoding = value, plain
	}
	signed := c.Text
	if c.Encoding != plain {
		signed = string(c.Encoding) + "\x00" + c.Text
	}
	c.Placeholder = fmt.Sprintf("__secret_%x__", m.sign(origin, signed)[:8])
	known, isKnown := m.credentials[c.Placeholder]
	c.Name, c.Scope = cmp.Or(known.Name, c.Name), known.Scope
	switch {
	case isRequest && !s.isField:
		c.Scope = scopeAnywhere
	case !isRequest && !isKnown && s.isField && isRandom(value):
		c.Scope = scopeURL
	}
	m.credentials[c.Placeholder], m.used[c.Placeholder] = c, c
	return c.Placeholder
}

// resolveNested restores the placeholders within a credential, such as the password of a Basic token.
func (m *Masker) resolveNested(text []byte, encoding Encoding) string {
	user, password, _ := decodeBasic(string(text))
	if HasPlaceholder(user + password) {
		return base64.StdEncoding.EncodeToString(restoreText([]byte(user+":"+password), plain, m.credentials))
	}
	return string(restoreText(text, encoding, m.credentials))
}
