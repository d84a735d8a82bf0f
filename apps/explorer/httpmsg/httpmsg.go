// Package httpmsg validates and describes the explorer's HTTP requests, responses and URLs. It performs no I/O.
package httpmsg

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/porthole-mcp/porthole/apps/explorer/credential"
	"github.com/porthole-mcp/porthole/internal/textutil"
)

// Limits on a response's decoded body.
const (
	MaxBodyBytes   = 10 << 20
	LargeBodyBytes = 256 << 10 // a larger body needs a permit for heavy work
)

// A Header is one header line.
type Header = credential.Header

// HasHeader reports whether headers has one with that name, in any letter case.
func HasHeader(headers []Header, name string) bool {
	return slices.ContainsFunc(headers, func(h Header) bool { return strings.EqualFold(h.Name, name) })
}

// RemoveHeader returns a copy of headers without those with that name, in any letter case.
func RemoveHeader(headers []Header, name string) []Header {
	return slices.DeleteFunc(slices.Clone(headers), func(h Header) bool { return strings.EqualFold(h.Name, name) })
}

// TruncateHeaders returns about maxBytes of headers. A final header counts those that it omitted.
func TruncateHeaders(headers []Header, maxBytes int) (kept []Header) {
	const overheadBytes = 12
	remaining := maxBytes
	for i, h := range headers {
		h = Header{Name: Abbreviate(h.Name, 100), Value: Abbreviate(h.Value, maxBytes/3)}
		remaining -= len(h.Name) + len(h.Value) + overheadBytes
		if remaining < 0 {
			return append(kept, Header{Name: "…", Value: fmt.Sprintf("%d more", len(headers)-i)})
		}
		kept = append(kept, h)
	}
	return kept
}

// GetPrefix returns the first maxBytes of body, or all of it.
func GetPrefix(body []byte, maxBytes int) []byte { return body[:min(len(body), maxBytes)] }

// Abbreviate returns up to maxChars characters of s, as text that Postgres can store.
func Abbreviate(s string, maxChars int) string {
	return ReplaceControls(textutil.Truncate(s, maxChars))
}

// ReplaceControls replaces invalid UTF-8 and control characters, other than tabs and line breaks, with U+FFFD.
func ReplaceControls(s string) string {
	return strings.Map(func(c rune) rune {
		if unicode.IsControl(c) && c != '\n' && c != '\r' && c != '\t' {
			return unicode.ReplacementChar
		}
		return c
	}, s)
}
