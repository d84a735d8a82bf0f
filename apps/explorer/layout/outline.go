package layout

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// The limits of an outline.
const (
	maxPaths   = 1000
	maxDepth   = 8
	maxMembers = 40 // an object with more is likely keyed by ids
	maxKey     = 100
)

// A pathSummary summarizes all the values that one jq path reaches.
type pathSummary struct {
	path    string
	depth   int
	kinds   []string
	count   int
	example []byte
	members map[string]*pathSummary // by key, or by "" for an array's items
	partial bool
}

// Outline describes text that has passed [IsJSON] in about size bytes: a line
// for each jq path, with its types, how many values it has and the first one.
// Where not all fit, the deepest are left out.
func Outline(text []byte, size int) string {
	all := []*pathSummary{{}}
	var open []*pathSummary
	for l := range iterateJSONLines(text) {
		open = open[:l.depth]
		if l.closes {
			continue
		}
		s := all[0]
		if l.depth > 0 {
			s = open[l.depth-1].member(l.key, &all)
		}
		if l.opens {
			open = append(open, s)
		}
		if s == nil {
			continue
		}
		s.count++
		kind := getKind(l.value)
		if !slices.Contains(s.kinds, kind) {
			s.kinds = append(s.kinds, kind)
		}
		if s.example == nil && (kind == "string" || kind == "number") {
			s.example = l.value
		}
	}

	lines := map[*pathSummary]string{}
	for _, s := range slices.SortedStableFunc(slices.Values(all),
		func(a, b *pathSummary) int { return a.depth - b.depth }) {
		size -= len(s.String())
		if size >= 0 {
			lines[s] = s.String()
		}
	}
	var b strings.Builder
	for _, s := range all {
		b.WriteString(lines[s])
	}
	if size < 0 {
		b.WriteString("(more paths are left out)")
	}
	return strings.TrimSpace(b.String())
}

var identifier = regexp.MustCompile(`^"[A-Za-z_]\w*"$`)

// member returns the shape under key, or nil if adding it would exceed a limit.
func (s *pathSummary) member(key []byte, all *[]*pathSummary) *pathSummary {
	if s == nil {
		return nil
	}
	if m := s.members[string(key)]; m != nil {
		return m
	}
	if len(*all) == maxPaths || s.depth == maxDepth || len(s.members) == maxMembers || len(key) > maxKey {
		s.partial = true
		return nil
	}
	m := &pathSummary{path: s.path + "[" + string(key) + "]", depth: s.depth + 1}
	if identifier.Match(key) {
		m.path = s.path + "." + string(key[1:len(key)-1])
	}
	if s.members == nil {
		s.members = map[string]*pathSummary{}
	}
	s.members[string(key)], *all = m, append(*all, m)
	return m
}

func (s *pathSummary) String() string {
	text := "." + strings.TrimPrefix(s.path, ".") + " " + strings.Join(s.kinds, "|")
	if s.count > 1 {
		text += fmt.Sprintf(" ×%d", s.count)
	}
	if rest, remaining := s.example, 40; rest != nil {
		text += ", first " + string(cutPrefix(&rest, &remaining))
		if len(rest) > 0 {
			text += "…"
		}
	}
	if s.partial {
		text += ", with members not listed"
	}
	return text + "\n"
}
