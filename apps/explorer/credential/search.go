package credential

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/binary"
	"encoding/hex"
	"net/url"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A span is a range of a part's text that is to be replaced.
type span struct {
	start, end int
	name       string // of the field in which the credential was found
	isField    bool   // recognized by its position, not found by a search
	isSecret   bool   // a connection's
	isNumber   bool   // in JSON, outside a string
}

// A pattern describes a byte string in a [patternSet].
type pattern struct {
	name     string
	isSecret bool
	context  int // the length of a prefix that must match but is not replaced, such as "password="
}

// suffixLength is the number of final bytes by which patterns are indexed, and so their minimum length.
// Prefixes would collide: all JWTs start alike.
const suffixLength = 6

// A patternSet finds any number of byte strings in one pass.
type patternSet struct {
	patterns map[string]pattern
	lengths  map[uint64][]int // of the patterns, by suffix
	filter   [1 << 10]uint64  // a bit for each suffix's hash
}

func hashSuffix(suffix uint64) (word int, bit uint64) {
	hash := suffix * 0x9E3779B97F4A7C15 >> 48
	return int(hash >> 6), 1 << (hash & 63)
}

func (s *patternSet) add(text []byte, p pattern) {
	if len(text) < suffixLength || s.patterns[string(text)].isSecret {
		return
	}
	if s.patterns == nil {
		s.patterns, s.lengths = map[string]pattern{}, map[uint64][]int{}
	}
	s.patterns[string(text)] = p
	var padded [8]byte
	copy(padded[8-suffixLength:], text[len(text)-suffixLength:])
	suffix := binary.BigEndian.Uint64(padded[:])
	if !slices.Contains(s.lengths[suffix], len(text)) {
		s.lengths[suffix] = append(s.lengths[suffix], len(text))
	}
	word, bit := hashSuffix(suffix)
	s.filter[word] |= bit
}

func (s *patternSet) find(text []byte, truncated bool) (spans []span) {
	var suffix uint64
	for i, c := range text {
		suffix = (suffix<<8 | uint64(c)) & (1<<(8*suffixLength) - 1)
		word, bit := hashSuffix(suffix)
		if s.filter[word]&bit == 0 {
			continue
		}
		end := i + 1
		for _, length := range s.lengths[suffix] {
			p, found := s.patterns[string(text[max(0, end-length):end])]
			continues := end < len(text) && (unicode.IsLetter(rune(text[end])) || isDigit(text[end]))
			if found && length <= end && (p.context == 0 || !continues) {
				spans = append(spans,
					span{start: end - length + p.context, end: end, name: p.name, isSecret: p.isSecret})
			}
		}
	}
	if truncated {
		for candidate, p := range s.patterns {
			start := findTruncated(text, candidate)
			if start+p.context < len(text) {
				spans = append(spans,
					span{start: start + p.context, end: len(text), name: p.name, isSecret: p.isSecret})
			}
		}
	}
	return spans
}

// findTruncated returns the index of a prefix of candidate that ends text, or len(text).
// An incomplete escape may follow the prefix.
func findTruncated(text []byte, candidate string) int {
	const incompleteEscape = len(`\u002`)
	for start := max(0, len(text)-len(candidate)-incompleteEscape); start+suffixLength <= len(text); start++ {
		rest := text[start:]
		if strings.HasPrefix(candidate, string(rest[:max(suffixLength, len(rest)-incompleteEscape)])) {
			return start
		}
	}
	return len(text)
}

// A searcher finds values in any letter case, escaped for JSON, URLs or HTML, in base64 or in hex.
type searcher struct {
	folded patternSet
	exact  patternSet // the values that folding shortens, such as those in other scripts
}

func (s *searcher) isEmpty() bool { return len(s.folded.patterns)+len(s.exact.patterns) == 0 }

// addValue adds value in every encoding.
func (s *searcher) addValue(value string, p pattern) {
	s.addText("", value, p)
	s.folded.add([]byte(hex.EncodeToString([]byte(value))), p)
	// Inside longer base64, value starts at one of three offsets in a group. Its outer digits depend on its neighbors.
	for offset := range 3 {
		digits := base64.RawStdEncoding.EncodeToString(append(make([]byte, offset), value...))
		s.folded.add(fold([]byte(digits[(offset*8+5)/6:(offset+len(value))*8/6])), p)
	}
}

// addText adds value where it follows context.
func (s *searcher) addText(context, value string, p pattern) {
	foldedContext, foldedValue := fold([]byte(context)), fold([]byte(value))
	if 2*len(foldedValue) > len(value) {
		p.context = len(foldedContext)
		s.folded.add(append(foldedContext, foldedValue...), p)
	}
	if len(foldedValue) < len(value) {
		p.context = len(context)
		s.exact.add([]byte(context+value), p)
		s.exact.add([]byte(context+url.QueryEscape(value)), p)
	}
}

// find returns the matches in text, which may overlap.
func (s *searcher) find(text []byte, truncated bool) (spans []span) {
	if len(s.folded.patterns) > 0 {
		spans = unfoldSpans(text, mergeSpans(s.folded.find(fold(text), truncated)))
	}
	if len(s.exact.patterns) > 0 {
		spans = append(spans, s.exact.find(text, truncated)...)
	}
	return spans
}

// unfoldSpans converts sorted, disjoint spans of fold(text) to spans of text.
func unfoldSpans(text []byte, spans []span) []span {
	offset, foldedOffset := 0, 0
	// advance returns the range in text of the folded character at index.
	advance := func(index int) (start, end int) {
		for {
			c, width := foldTable[text[offset]], 1
			if c == skipped {
				c, width = foldNext(text[offset:])
			}
			if c != skipped {
				if foldedOffset == index {
					return offset, offset + width
				}
				foldedOffset++
			}
			offset += width
		}
	}
	for i := range spans {
		spans[i].start, _ = advance(spans[i].start)
		_, spans[i].end = advance(spans[i].end - 1)
	}
	return spans
}

// mergeSpans sorts spans and joins those that overlap.
func mergeSpans(spans []span) []span {
	slices.SortStableFunc(spans, func(a, b span) int { return cmp.Or(a.start-b.start, b.end-a.end) })
	merged := spans[:0]
	for _, s := range spans {
		if len(merged) == 0 || s.start >= merged[len(merged)-1].end {
			merged = append(merged, s)
			continue
		}
		last := &merged[len(merged)-1]
		last.end = max(last.end, s.end)
		last.isSecret = last.isSecret || s.isSecret
	}
	return merged
}

// alignToJSON fits sorted, disjoint spans to the tokens of text, so that replacing them keeps it valid.
// Each result is a whole number, or whole characters and escapes of one string.
func alignToJSON(text []byte, spans []span) (aligned []span) {
	for i := 0; i < len(text) && len(spans) > 0; i++ {
		start, isNumber := i, text[i] == '-' || isDigit(text[i])
		switch {
		case isNumber:
			i = skipWhile(text, i, isNumberByte)
		case text[i] == '"':
			start++
			i = findStringEnd(text, start)
		default:
			continue
		}
		for len(spans) > 0 && spans[0].end <= start {
			spans = spans[1:]
		}
		offset := start
		for _, s := range spans {
			if s.start >= i || offset >= i {
				break
			}
			if isNumber {
				s.start, s.end, s.isNumber = start, i, true
				aligned = append(aligned, s)
				continue
			}
			for offset < i && offset+measureCharacter(text[offset:i]) <= s.start {
				offset += measureCharacter(text[offset:i])
			}
			s.start = offset
			for offset < min(s.end, i) {
				offset += measureCharacter(text[offset:i])
			}
			s.end = offset
			if s.start < s.end {
				aligned = append(aligned, s)
			}
		}
		if isNumber {
			i--
		}
	}
	return mergeSpans(aligned)
}

// measureCharacter returns the length of the character or escape at the start of a JSON string's content.
func measureCharacter(text []byte) int {
	_, width := utf8.DecodeRune(text)
	if text[0] == '\\' {
		width = len(`\n`)
	}
	if bytes.HasPrefix(text, []byte(`\u`)) {
		width = len(`\u0000`)
		if code, ok := parseHex(text, 2, 4); ok && 0xD800 <= code && code < 0xDC00 &&
			bytes.HasPrefix(text[width:], []byte(`\u`)) {
			width *= 2 // a surrogate pair
		}
	}
	return min(width, len(text))
}

// decodeBasic returns the user and password that token encodes for Basic authentication.
func decodeBasic(token string) (user, password string, ok bool) {
	pair, err := base64.StdEncoding.DecodeString(token)
	if err != nil || !utf8.Valid(pair) {
		return "", "", false
	}
	return strings.Cut(string(pair), ":")
}

// listComponents returns value without its scheme, and the pieces of it that an API may return separately.
func listComponents(value string) []string {
	token, _ := cutScheme(value)
	components := []string{token}
	for piece := range strings.FieldsFuncSeq(token, func(c rune) bool { return strings.ContainsRune(` ;,="`, c) }) {
		if piece != token && isRandom(piece) {
			components = append(components, piece)
		}
	}
	if user, password, ok := decodeBasic(token); ok {
		components = append(components, user+":"+password, password)
		// Many APIs take their key as the user.
		if len(password) <= 1 || isRandom(user) && !strings.Contains(user, "@") {
			components = append(components, user)
		}
	}
	return components
}
