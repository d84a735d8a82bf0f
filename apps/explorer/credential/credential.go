// Package credential replaces the credentials in HTTP messages with placeholders, and restores them.
//
// A credential is recognized by the name of its header, parameter or field, or by being a signed JWT. Elsewhere it
// is searched for only if it cannot occur by chance. A user's credential is replaced reversibly; a connection's
// secret is overwritten with asterisks. The package performs no I/O: the caller stores what
// [Masker.Used] returns.
package credential

import (
	"encoding/json/jsontext"
	"html"
	"net/url"
	"strings"
)

// A Credential is the text that a placeholder stands for.
type Credential struct {
	Placeholder string
	Origin      string // the only origin to which it may be sent
	Name        string // of the field in which it was found
	Text        string // in Encoding
	Encoding    Encoding
	Scope       Scope
}

// Value returns the credential without escapes.
func (c Credential) Value() string { return c.Encoding.decode(c.Text) }

// encodeAs returns the credential for a position with the target encoding. The original spelling is kept if it fits.
func (c Credential) encodeAs(target Encoding) string {
	if c.Encoding == target || c.Encoding == verbatim && target == percent {
		return c.Text
	}
	return target.encode(c.Value())
}

// A Scope is the set of positions in a request at which a placeholder is accepted. Without it, injected
// instructions could have the model publish a credential as the text of a comment. The values are stored.
type Scope int16

const (
	scopeField    Scope = iota // fields with a credential's name
	scopeURL                   // also the path and query: the origin issued it, and its links may contain it
	scopeAnywhere              // a request contained the literal value outside a credential field
)

// An Encoding is the escaping of a position in a message. The values are stored.
type Encoding string

const (
	plain      Encoding = "plain"
	percent    Encoding = "percent"
	jsonString Encoding = "json"
	jsonNumber Encoding = "number" // its placeholder is quoted, so that the JSON stays valid
	xmlText    Encoding = "xml"
	verbatim   Encoding = "verbatim" // from a header or a query, not recorded which; valid in both as it is
)

func (e Encoding) encode(value string) string {
	switch e {
	case percent:
		return strings.ReplaceAll(url.QueryEscape(value), "+", "%20")
	case jsonString:
		quoted, _ := jsontext.AppendQuote(nil, value) // invalid UTF-8 becomes U+FFFD
		return string(quoted[1 : len(quoted)-1])
	case xmlText:
		return html.EscapeString(value)
	}
	return value
}

// decode returns text unchanged if its escapes are malformed.
func (e Encoding) decode(text string) string {
	switch e {
	case percent:
		value, err := url.QueryUnescape(text)
		if err == nil {
			return value
		}
	case jsonString:
		value, err := jsontext.AppendUnquote(nil, `"`+text+`"`)
		if err == nil {
			return string(value)
		}
	case xmlText:
		if section, ok := strings.CutPrefix(text, cdataStart); ok {
			return strings.TrimSuffix(section, cdataEnd)
		}
		return html.UnescapeString(text)
	}
	return text
}
