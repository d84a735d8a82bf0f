// Package diff lists what differs between two texts, JSON documents or sets of
// named values, in bounded time and space.
package diff

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"encoding/json/jsontext"
)

const (
	maxChanges    = 100
	maxValueBytes = 160       // bytes shown of a value or a path
	lookahead     = 64        // the longest run of added or removed items that is detected
	maxWork       = 128 << 20 // bytes parsed, and items compared in the lookahead
	maxItems      = 1_000_000 // lines, items, names and values in memory at once
)

// A Change is one difference. A side is nil where there is nothing at Path.
type Change struct {
	Path   string  `json:"path"`
	Before *string `json:"before,omitzero"`
	After  *string `json:"after,omitzero"`
}

// A List accumulates changes. Its zero value is empty.
type List struct {
	Changes     []Change
	IsTruncated bool // a limit was reached, so there may be more changes

	work, itemCount int
	decoder         jsontext.Decoder // reused, as a document can hold a million small objects
}

// A Field is a value with a name, which may repeat.
type Field struct{ Name, Value string }

// Value adds a change if a and b differ.
func (l *List) Value(path, a, b string) {
	if a != b {
		l.add(path, &a, &b)
	}
}

// Fields compares values by name. Only the order among repeats of a name counts.
func (l *List) Fields(prefix string, a, b []Field) {
	l.compareByName(a, b, func(name string) string { return prefix + name }, l.Value)
}

// Lines compares two texts line by line.
func (l *List) Lines(a, b string) {
	same := a[:strings.LastIndexByte(a[:countCommonPrefix(a, b)], '\n')+1]
	first := strings.Count(same, "\n") + 1
	a, b = a[len(same):], b[len(same):]
	path := func(i int) string { return fmt.Sprint("line ", first+i) }
	if strings.Count(a, "\n")+strings.Count(b, "\n") > maxItems {
		l.addFirstDifference(path(0), a, b)
		return
	}
	split := func(s string) []string {
		return slices.AppendSeq(make([]string, 0, strings.Count(s, "\n")+1), strings.Lines(s))
	}
	l.compareInOrder(split(a), split(b), path, l.Value)
}

// addFirstDifference adds only the first difference of two values that exceed maxItems, and marks the list as
// truncated.
func (l *List) addFirstDifference(path, a, b string) {
	l.Value(path, a, b)
	l.IsTruncated = true
}

// Bytes adds the first difference of two binary bodies.
func (l *List) Bytes(a, b string) {
	at := countCommonPrefix(a, b)
	show := func(s string) string { return fmt.Sprintf("% x (of %d bytes)", s[at:min(len(s), at+16)], len(s)) }
	l.Value(fmt.Sprint("from byte ", at), show(a), show(b))
}

func (l *List) add(path string, a, b *string) {
	if len(l.Changes) == maxChanges {
		l.IsTruncated = true
		return
	}
	at := 0
	if a != nil && b != nil {
		at = countCommonPrefix(*a, *b)
	}
	l.Changes = append(l.Changes, Change{*excerptAround(&path, len(path)), excerptAround(a, at), excerptAround(b, at)})
}

// excerptAround returns about maxValueBytes bytes of s near the offset at, or nil if s is nil.
func excerptAround(s *string, at int) *string {
	if s == nil {
		return nil
	}
	text := *s
	if start := at - maxValueBytes/2; start > 0 && at > maxValueBytes-20 {
		for start > 0 && !utf8.RuneStart(text[start]) {
			start--
		}
		text = "…" + text[start:min(len(text), start+2*maxValueBytes)]
	}
	if len(text) > maxValueBytes {
		text = strings.ToValidUTF8(text[:maxValueBytes], "") + "…"
	}
	return &text
}

func countCommonPrefix(a, b string) (n int) {
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	return n
}

func (l *List) compareByName(a, b []Field, path func(name string) string, compare func(path, a, b string)) {
	unpaired := make(map[string][]int, len(b))
	for j, f := range b {
		unpaired[f.Name] = append(unpaired[f.Name], j)
	}
	for _, f := range a {
		if l.IsTruncated {
			return
		}
		left := unpaired[f.Name]
		if len(left) == 0 {
			l.add(path(f.Name), &f.Value, nil)
			continue
		}
		unpaired[f.Name] = left[1:]
		if f.Value != b[left[0]].Value {
			compare(path(f.Name), f.Value, b[left[0]].Value)
		}
	}
	for j, f := range b {
		if left := unpaired[f.Name]; !l.IsTruncated && len(left) > 0 && j >= left[0] {
			l.add(path(f.Name), nil, &f.Value)
		}
	}
}

// compareInOrder aligns two sequences so that an insertion is one change. An item's path has its index in b, or in
// a if it was removed.
func (l *List) compareInOrder(a, b []string, path func(int) string, compare func(path, a, b string)) {
	for len(a) > 0 && len(b) > 0 && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	for i, j := 0, 0; (i < len(a) || j < len(b)) && !l.IsTruncated; {
		if i < len(a) && j < len(b) && a[i] == b[j] {
			i, j = i+1, j+1
			continue
		}
		m, n := l.findNextMatch(a[i:], b[j:])
		for k := 0; k < max(m, n) && !l.IsTruncated; k++ {
			switch {
			case k >= n:
				l.add(path(i+k), &a[i+k], nil)
			case k >= m:
				l.add(path(j+k), nil, &b[j+k])
			default:
				compare(path(j+k), a[i+k], b[j+k])
			}
		}
		i, j = i+m, j+n
	}
}

// findNextMatch returns how many items of each come before the nearest equal pair,
// or the whole lookahead if it holds none.
func (l *List) findNextMatch(a, b []string) (m, n int) {
	equal := func(i, j int) bool { return i < len(a) && j < len(b) && a[i] == b[j] }
	for far := 1; far < min(lookahead, max(len(a), len(b))) && l.work < maxWork; far++ {
		l.work += 2 * far
		for near := far; near >= 0; near-- {
			if equal(far, near) {
				return far, near
			} else if equal(near, far) {
				return near, far
			}
		}
	}
	return min(lookahead, len(a)), min(lookahead, len(b))
}
