package credential

import (
	"bytes"
	"regexp"
)

// A location is the kind of position that a field has. The same name can be a credential in one and data in another.
type location int

const (
	inBody location = iota
	inQuery
	inHeader
	inCookie
)

// A field is a named value at text[start:end].
type field struct {
	name        []byte
	nameStart   int // text[nameStart:start] is the name and its separator
	start, end  int
	location    location
	isNumber    bool // in JSON
	isMessage   bool // under a JSON member named "errors", which maps field names to messages
	isIndirect  bool // name is inferred: from a sibling or parent member, or from the text of a string
	isEmbedded  bool // within a JSON string, which may be free text
	isDataField bool // a request has a literal JWT here, under an ordinary name
}

// A scanner visits the fields of text in order. Scanners accept malformed and truncated text.
type scanner func(text []byte, visit func(field))

func scanNothing([]byte, func(field)) {}

// indexFrom returns the index of the first separator in text at or after start, or len(text).
func indexFrom(text []byte, start int, separator string) int {
	i := bytes.Index(text[start:], []byte(separator))
	if i < 0 {
		return len(text)
	}
	return start + i
}

// scanPairs visits each name=value in text[start:end].
func scanPairs(text []byte, start, end int, separator string, where location, visit func(field)) {
	for start < end {
		pairEnd := indexFrom(text[:end], start, separator)
		equals := indexFrom(text[:pairEnd], start, "=")
		if equals < pairEnd {
			name := bytes.TrimLeft(text[start:equals], " ")
			visit(field{name: name, nameStart: equals - len(name), start: equals + 1, end: pairEnd, location: where})
		}
		start = pairEnd + 1
	}
}

func scanParameters(text []byte, start, end int, where location, visit func(field)) {
	scanPairs(text, start, end, "&", where, func(f field) {
		// Some servers split at ";". A placeholder must not hide "; _method=DELETE" from the rules for writes.
		semicolon := indexFrom(text[:f.end], f.start, ";")
		if bytes.Contains(fold(text[semicolon:f.end]), []byte("method")) {
			f.end = semicolon
		}
		f.name = []byte(percent.decode(string(f.name)))
		visit(f)
	})
}

func scanURL(text []byte, visit func(field)) {
	fragment := indexFrom(text, 0, "#")
	scanParameters(text, indexFrom(text[:fragment], 0, "?")+1, fragment, inQuery, visit)
	scanParameters(text, fragment+1, len(text), inQuery, visit)
}

func scanForm(text []byte, visit func(field)) {
	scanParameters(text, 0, len(bytes.TrimRight(text, "\r\n")), inBody, visit)
}

// findStringEnd returns the index of the quote that closes the JSON string whose content is at start, or len(text).
func findStringEnd(text []byte, start int) int {
	for i := start; i < len(text); i++ {
		switch text[i] {
		case '"':
			return i
		case '\\':
			i++
		}
	}
	return len(text)
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isNumberByte(c byte) bool {
	return isDigit(c) || c == '-' || c == '+' || c == '.' || c == 'e' || c == 'E'
}

// skipWhile returns the first index at or after i whose byte does not match.
func skipWhile(text []byte, i int, matches func(byte) bool) int {
	for i < len(text) && matches(text[i]) {
		i++
	}
	return i
}

func isSpace(c byte) bool { return c <= ' ' }

// scanJSON visits strings and numbers. An array's elements have the array's name.
// A member named "value" takes its object's name if that is a credential's, or else the text of a preceding
// sibling "name" or "key".
func scanJSON(text []byte, visit func(field)) {
	var member, parent, label field
	depth, errorsDepth := 0, 0
	visitValue := func(start, end int, isNumber bool) {
		member.start, member.end, member.isNumber, member.isMessage = start, end, isNumber, errorsDepth > 0
		visit(member)
	}
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '"':
			start := i + 1
			i = findStringEnd(text, start)
			following := skipWhile(text, i+1, isSpace)
			if following >= len(text) || text[following] != ':' {
				visitValue(start, i, false)
				scanEmbedded(text[:i], start, visit)
				if bytes.EqualFold(member.name, []byte("name")) || bytes.EqualFold(member.name, []byte("key")) {
					label = field{name: text[start:i], nameStart: start}
				}
				continue
			}
			member = field{name: text[start:i], nameStart: start}
			if bytes.EqualFold(member.name, []byte("value")) {
				member = nameValueMember(member, parent, label)
			}
			if bytes.IndexByte(member.name, '\\') >= 0 {
				member.name = []byte(jsonString.decode(string(member.name)))
			}
		case c == '{':
			depth++
			if errorsDepth == 0 && bytes.EqualFold(member.name, []byte("errors")) {
				errorsDepth = depth
			}
			member, parent, label = field{}, member, field{}
		case c == '}':
			if depth == errorsDepth {
				errorsDepth = 0
			}
			depth--
			member, parent, label = field{}, field{}, field{}
		case c == '-' || isDigit(c):
			end := skipWhile(text, i, isNumberByte)
			visitValue(i, end, true)
			i = end - 1
		}
	}
}

// nameValueMember returns member with the name of parent or label, either of which may be zero.
func nameValueMember(member, parent, label field) field {
	source := label
	if classifyName(string(parent.name)) != ordinaryName {
		source = parent
	}
	if source.name == nil {
		return member
	}
	return field{name: source.name, nameStart: source.nameStart, isIndirect: true}
}

const cdataStart, cdataEnd = "<![CDATA[", "]]>"

func isXMLNameByte(c byte) bool { return c > ' ' && c != '>' && c != '/' && c != '=' && c != '<' }

// scanXML visits attributes, and the text that follows a start tag.
func scanXML(text []byte, visit func(field)) {
	for i := indexFrom(text, 0, "<"); i < len(text); i = indexFrom(text, i, "<") {
		nameStart := i + 1
		nameEnd := skipWhile(text, nameStart, isXMLNameByte)
		tagEnd := indexFrom(text, nameEnd, ">")
		scanAttributes(text[:tagEnd], nameEnd, visit)
		i = min(tagEnd+1, len(text))
		if nameEnd == nameStart || text[tagEnd-1] == '/' {
			continue
		}
		start := skipWhile(text, i, isSpace)
		i = indexFrom(text, start, "<")
		if bytes.HasPrefix(text[start:], []byte(cdataStart)) {
			i = min(indexFrom(text, start, cdataEnd)+len(cdataEnd), len(text))
		}
		end := start + len(bytes.TrimRight(text[start:i], " \t\r\n"))
		visit(field{name: text[nameStart:nameEnd], nameStart: nameStart, start: start, end: end})
	}
}

func scanAttributes(tag []byte, i int, visit func(field)) {
	for i < len(tag) {
		nameStart := skipWhile(tag, i, isSpace)
		i = skipWhile(tag, nameStart, isXMLNameByte)
		if i+1 >= len(tag) || tag[i] != '=' || tag[i+1] != '"' && tag[i+1] != '\'' {
			i++
			continue
		}
		end := indexFrom(tag, i+2, string(tag[i+1]))
		visit(field{name: tag[nameStart:i], nameStart: nameStart, start: i + 2, end: end})
		i = end + 1
	}
}

var formDataHeaders = regexp.MustCompile(`(?i)^\r?\n(?:.+\n)*?content-disposition:.*?[ ;]name="?([^"\r\n;]*).*\n` +
	`(?:[^\r\n].*\n)*\r?\n`)

func scanMultipart(text []byte, visit func(field)) {
	const maxHeaderBytes = 1024
	first := indexFrom(text, 0, "--")
	delimiter := "\n" + string(bytes.TrimSpace(text[first:indexFrom(text, first, "\n")]))
	for start := first + len(delimiter) - 1; start < len(text); {
		end := indexFrom(text, start, delimiter)
		match := formDataHeaders.FindSubmatchIndex(text[start:min(end, start+maxHeaderBytes)])
		if match != nil {
			valueStart := start + match[1]
			value := bytes.TrimSuffix(text[valueStart:end], []byte("\r"))
			visit(field{name: text[start+match[2] : start+match[3]], nameStart: start + match[2],
				start: valueStart, end: valueStart + len(value)})
		}
		start = end + len(delimiter)
	}
}
