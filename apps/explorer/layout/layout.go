// Package layout splits a body into rows of equal height, so that a card can
// scroll through megabytes while it holds only the visible rows.
//
// A window is one pass over the body. There is no index, which for dense JSON
// would be several times the body's size.
package layout

import (
	"bytes"
	"fmt"
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A View selects rows.
type View struct {
	From    int    `json:"from,omitzero" max:"20000000" doc:"The first row."`
	Count   int    `json:"count" max:"120"`
	Columns int    `json:"columns" max:"200" doc:"Longer lines wrap."`
	Folded  bool   `json:"folded,omitzero" doc:"Fold all but the top level."`
	Toggled []int  `json:"toggled,omitzero" max:"5000" doc:"Lines that are folded, or open, against that rule."`
	Find    string `json:"find,omitzero" max:"200" doc:"Text to look for in the lines shown, in any letter case."`
	Match   int    `json:"match,omitzero" max:"20000000" doc:"Which matching line to locate, from 0."`
}

// A Window is the rows that a View selected.
type Window struct {
	Rows    []Row `json:"rows"`
	Total   int   `json:"total"`
	Tree    bool  `json:"tree"`
	Matches int   `json:"matches"`
	Found   int   `json:"found"` // the row of View.Match
}

// A Row is a line, or part of one that wraps.
type Row struct {
	Line   int    `json:"line"`
	Depth  int    `json:"depth,omitzero"`
	Indent int    `json:"indent,omitzero"` // in columns
	Key    string `json:"key,omitzero"`    // with its colon
	Value  string `json:"value"`
	Kind   string `json:"kind,omitzero"`
	Comma  bool   `json:"comma,omitzero"`
	Open   bool   `json:"open,omitzero"`
	Hidden int    `json:"hidden,omitzero"` // how many members a fold hides
}

// JSON lays out text that has passed [IsJSON] as a tree.
func JSON(text []byte, v View) Window {
	toggled := make(map[int]bool, len(v.Toggled))
	for _, n := range v.Toggled {
		toggled[n] = true
	}
	p := newPager(v, true)
	var fold line // while fold.opens, the line whose members are being skipped
	var n, foldAt, members int
	for l := range iterateJSONLines(text) {
		switch {
		case !fold.opens && l.opens && toggled[n] != (v.Folded && l.depth > 0):
			fold, foldAt, members = *l, n, 0
			fold.value = elided[l.value[0]]
		case !fold.opens:
			p.add(l, n, 0)
		case l.depth == fold.depth:
			fold.opens, fold.comma = false, l.comma
			p.add(&fold, foldAt, members)
		case l.depth == fold.depth+1 && !l.closes:
			members++
		}
		n++
	}
	if fold.opens { // the text is truncated inside it
		fold.opens = false
		p.add(&fold, foldAt, max(members, 1))
	}
	return p.Window
}

// Text lays out UTF-8 text line by line.
func Text(text []byte, v View) Window {
	p, n := newPager(v, false), 0
	var l line
	for value := range bytes.Lines(text) {
		l = line{value: bytes.TrimRight(value, "\r\n")}
		p.add(&l, n, 0)
		n++
	}
	return p.Window
}

// Hex lays out any bytes: an offset, their codes, and those that are ASCII.
func Hex(body []byte, v View) Window {
	width := 16
	for width > 4 && 8+4*width > v.Columns {
		width /= 2
	}
	w := Window{Total: (len(body) + width - 1) / width}
	for n := max(v.From, 0); n < min(v.From+v.Count, w.Total); n++ {
		part := body[n*width : min((n+1)*width, len(body))]
		ascii := bytes.Clone(part)
		for i, b := range ascii {
			if b < ' ' || b > '~' {
				ascii[i] = '.'
			}
		}
		w.Rows = append(w.Rows, Row{Line: n, Key: fmt.Sprintf("%06x ", n*width),
			Value: fmt.Sprintf("%-*s %s", 3*width, fmt.Sprintf("% x", part), ascii)})
	}
	return w
}

// A pager counts the rows of every line, and keeps those in view.
type pager struct {
	View
	Window
	needle, lowerLine []byte
}

func newPager(v View, tree bool) *pager {
	v.Columns = max(v.Columns, 20)
	return &pager{View: v, Tree: tree, needle: appendLower(nil, []byte(v.Find))}
}

func (p *pager) add(l *line, n, hidden int) {
	indent := min(2*l.depth, p.Columns/2)
	width, rows := p.Columns-indent, 1
	if len(l.key)+len(colon)+len(l.value) > width {
		rows = (utf8.RuneCount(l.key) + len(l.colon()) + utf8.RuneCount(l.value) + width - 1) / width
	}
	if len(p.needle) > 0 {
		p.lowerLine = appendLower(append(appendLower(p.lowerLine[:0], l.key), l.colon()...), l.value)
		if before, _, ok := bytes.Cut(p.lowerLine, p.needle); ok {
			if p.Matches == p.Match {
				p.Found = p.Total + utf8.RuneCount(before)/width
			}
			p.Matches++
		}
	}
	top := p.Total
	p.Total += rows
	if p.Total <= p.From || top >= p.From+p.Count {
		return
	}
	at := top
	for key, value := range wrapLine(l, width) {
		if at >= p.From+p.Count {
			break
		}
		if at >= p.From {
			row := Row{Line: n, Depth: l.depth, Indent: indent, Key: showControls(key), Value: showControls(value)}
			if p.Tree {
				row.Kind = getKind(l.value)
			}
			if at == p.Total-1 {
				row.Comma, row.Open, row.Hidden = l.comma, l.opens, hidden
			}
			p.Rows = append(p.Rows, row)
		}
		at++
	}
}

const colon = ": "

func (l *line) colon() string {
	if l.key == nil {
		return ""
	}
	return colon
}

// wrapLine yields the part of l's key and of its value that is on each row.
func wrapLine(l *line, width int) iter.Seq2[[]byte, []byte] {
	return func(yield func(key, value []byte) bool) {
		key, value := append(bytes.Clone(l.key), l.colon()...), l.value
		for {
			remaining := width
			if !yield(cutPrefix(&key, &remaining), cutPrefix(&value, &remaining)) || len(key)+len(value) == 0 {
				return
			}
		}
	}
}

// cutPrefix removes and returns up to *remaining characters from the start of text, and subtracts their count from
// *remaining.
func cutPrefix(text *[]byte, remaining *int) (taken []byte) {
	n := 0
	for ; *remaining > 0 && n < len(*text); *remaining-- {
		_, size := utf8.DecodeRune((*text)[n:])
		n += size
	}
	taken, *text = (*text)[:n], (*text)[n:]
	return taken
}

func appendLower(to, text []byte) []byte {
	for _, c := range string(text) {
		if c < utf8.RuneSelf && (c < 'A' || c > 'Z') { // most of any JSON
			to = append(to, byte(c))
		} else {
			to = utf8.AppendRune(to, unicode.ToLower(c))
		}
	}
	return to
}

// showControls replaces each control character except tab with its Unicode control picture.
func showControls(text []byte) string {
	return strings.Map(func(c rune) rune {
		if c < ' ' && c != '\t' {
			return '␀' + c
		}
		return c
	}, string(text))
}
