package credential

import (
	"bytes"
	"encoding/base64"
	"encoding/json/v2"
	"regexp"
	"strings"
)

// compactJWS matches a header, a payload and a signature in base64url (RFC 7515, section 7.1).
var compactJWS = regexp.MustCompile(`^([\w-]+)\.[\w-]+={0,2}\.[\w-]+={0,2}$`)

// isSignedJWT reports whether all of text is a JSON Web Token whose header names a signature algorithm.
func isSignedJWT(text []byte) bool {
	if len(text) == 0 || text[0] != 'e' || bytes.Count(text, []byte(".")) != 2 { // "e" starts the base64 of "{"
		return false
	}
	match := compactJWS.FindSubmatch(text)
	if match == nil {
		return false
	}
	headerJSON, err := base64.RawURLEncoding.DecodeString(string(match[1]))
	if err != nil {
		return false
	}
	var header struct {
		Algorithm string `json:"alg"`
	}
	err = json.Unmarshal(headerJSON, &header)
	return err == nil && header.Algorithm != "" && !strings.EqualFold(header.Algorithm, "none")
}

// holdsJWT reports whether f is a header or a JSON string whose whole value is a signed JWT. In a request, the
// placeholder of one also counts: in any header, or in a member with the name that the JWT was found under.
func (m *Masker) holdsJWT(p *part, f field, isRequest bool) bool {
	isHeader := f.location == inHeader
	if !isHeader && (p.encoding != jsonString || f.isEmbedded) {
		return false
	}
	text := p.text[f.start:f.end]
	if isRequest && len(text) == placeholderLength {
		if c, isKnown := m.credentials[string(text)]; isKnown {
			return isSignedJWT([]byte(c.Value())) && (isHeader || c.Name == string(f.name))
		}
	}
	return isSignedJWT(text)
}
