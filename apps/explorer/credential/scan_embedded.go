package credential

import (
	"bytes"
	"regexp"
	"strings"
)

// urlPassword matches a URL up to the end of its user information. JSON encoders may escape the slashes.
var urlPassword = regexp.MustCompile(`^[\w+:.-]+:(?:\\?/){2}[^\s:/@\\]*:([^\s/@\\]+)@`)

// linkParameter matches a query or fragment parameter. JSON encoders may escape the ampersand.
var linkParameter = regexp.MustCompile(`(?:[?&#]|\\u0026)([\w-]+)=((?:[^\s&#\\]|\\/)+)`)

// isLinkCredential reports whether a link's parameter is masked. The parameters of a pre-signed URL are not:
// it is for another origin, at which a placeholder would be rejected.
func isLinkCredential(name string) bool {
	class := classifyName(name)
	return (class == passwordName || class == secretName) && !strings.HasPrefix(strings.ToLower(name), "x-amz-")
}

// scanEmbedded visits the fields within text[start:], the content of a JSON string: the credentials of a URL,
// and each `name: "value"` of serialized JSON or a GraphQL query.
func scanEmbedded(text []byte, start int, visit func(field)) {
	visitEmbedded := func(name []byte, nameStart, valueStart, valueEnd int) {
		visit(field{name: name, nameStart: nameStart, start: valueStart, end: valueEnd,
			isIndirect: true, isEmbedded: true})
	}
	if bytes.IndexByte(text[start:], '@') >= 0 {
		match := urlPassword.FindSubmatchIndex(text[start:])
		if match != nil {
			visitEmbedded([]byte("password"), start, start+match[2], start+match[3])
		}
	}
	if bytes.HasPrefix(text[start:], []byte("http")) && bytes.IndexByte(text[start:], '=') >= 0 {
		for _, match := range linkParameter.FindAllSubmatchIndex(text[start:], -1) {
			name := text[start+match[2] : start+match[3]]
			if isLinkCredential(string(name)) {
				visitEmbedded(name, start+match[2], start+match[4], start+match[5])
			}
		}
	}
	for {
		quote := indexFrom(text, start, `\"`)
		if quote == len(text) {
			return
		}
		valueStart := quote + len(`\"`)
		prefix, hasColon := bytes.CutSuffix(bytes.TrimRight(text[:quote], " "), []byte(":"))
		if !hasColon {
			start = valueStart
			continue
		}
		prefix = bytes.TrimSuffix(prefix, []byte(`\"`))
		nameStart := len(prefix)
		for nameStart > 0 && isIdentifierByte(prefix[nameStart-1]) {
			nameStart--
		}
		valueEnd := findEmbeddedStringEnd(text, valueStart)
		if valueEnd == len(text) {
			return
		}
		visitEmbedded(prefix[nameStart:], nameStart, valueStart, valueEnd)
		start = valueEnd + len(`\"`)
	}
}

func isIdentifierByte(c byte) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || isDigit(c) || c == '_' || c == '-'
}

// findEmbeddedStringEnd returns the index of the `\"` that closes the twice-escaped string at start, or len(text).
func findEmbeddedStringEnd(text []byte, start int) int {
	isEscaped := false
	for i := start; i < len(text); i += measureCharacter(text[i:]) {
		if !isEscaped && bytes.HasPrefix(text[i:], []byte(`\"`)) {
			return i
		}
		isEscaped = !isEscaped && bytes.HasPrefix(text[i:], []byte(`\\`))
	}
	return len(text)
}
