package approval

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	tables "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/util"
)

// markdown has no parser for HTML or link definitions, so they are shown as text. A sanitizer would drop them, and
// the user would approve text that they never saw.
var markdown = goldmark.New(
	goldmark.WithParser(parser.NewParser(
		parser.WithBlockParsers(
			util.Prioritized(parser.NewSetextHeadingParser(), 1),
			util.Prioritized(parser.NewThematicBreakParser(), 2),
			util.Prioritized(parser.NewListParser(), 3),
			util.Prioritized(parser.NewListItemParser(), 4),
			util.Prioritized(parser.NewCodeBlockParser(), 5),
			util.Prioritized(parser.NewATXHeadingParser(), 6),
			util.Prioritized(parser.NewFencedCodeBlockParser(), 7),
			util.Prioritized(parser.NewBlockquoteParser(), 8),
			util.Prioritized(parser.NewParagraphParser(), 9),
		),
		parser.WithInlineParsers(
			util.Prioritized(parser.NewCodeSpanParser(), 1),
			util.Prioritized(parser.NewLinkParser(), 2),
			util.Prioritized(parser.NewEmphasisParser(), 3),
		),
	)),
	goldmark.WithExtensions(extension.Table),
	goldmark.WithRendererOptions(
		html.WithHardWraps(),
		renderer.WithNodeRenderers(util.Prioritized(explicitRenderer{}, 0)),
	),
)

// renderMarkdown returns details as HTML that runs no script and loads no resource.
func renderMarkdown(details string) (string, error) {
	var b strings.Builder
	err := markdown.Convert([]byte(details), &b)
	return b.String(), err
}

// explicitRenderer renders the nodes whose default HTML hides part of their source.
type explicitRenderer struct{}

func (explicitRenderer) RegisterFuncs(r renderer.NodeRendererFuncRegisterer) {
	r.Register(ast.KindLink, renderLink)
	r.Register(ast.KindImage, renderLink)
	r.Register(ast.KindFencedCodeBlock, renderCode)
	r.Register(tables.KindTableRow, renderRow)
}

var httpURLPattern = regexp.MustCompile(`(?i)^https?://`)

// renderLink appends the URL of a link or an image to its text. Only an http or https URL is clickable.
func renderLink(w util.BufWriter, _ []byte, node ast.Node, entering bool) (ast.WalkStatus, error) {
	if entering {
		return ast.WalkContinue, nil
	}
	var destination, title []byte
	switch n := node.(type) {
	case *ast.Link:
		destination, title = n.Destination, n.Title
	case *ast.Image:
		destination, title = n.Destination, n.Title
	}
	linkHTML := util.EscapeHTML(destination)
	if httpURLPattern.Match(destination) {
		linkHTML = fmt.Appendf(nil, `<a href="%s">%[1]s</a>`, linkHTML)
	}
	_, err := fmt.Fprintf(w, " (%s)", bytes.TrimSpace(fmt.Appendf(nil, "%s %s", linkHTML, util.EscapeHTML(title))))
	return ast.WalkContinue, err
}

// renderCode renders a fenced code block with its info string as a label.
func renderCode(w util.BufWriter, source []byte, node ast.Node, entering bool) (ast.WalkStatus, error) {
	if !entering {
		return ast.WalkContinue, nil
	}
	var label []byte
	if info := node.(*ast.FencedCodeBlock).Info; info != nil {
		label = fmt.Appendf(nil, "<small>%s</small>", util.EscapeHTML(info.Value(source)))
	}
	_, err := fmt.Fprintf(w, "<pre>%s<code>%s</code></pre>\n", label, util.EscapeHTML(node.Lines().Value(source)))
	return ast.WalkContinue, err
}

// renderRow keeps the cells beyond the header's width, which Markdown drops. An unescaped | in a cell produces them.
func renderRow(w util.BufWriter, source []byte, row ast.Node, entering bool) (ast.WalkStatus, error) {
	if entering {
		_, err := w.WriteString("<tr>")
		return ast.WalkContinue, err
	}
	var closingHTML string
	if last := row.LastChild(); last != nil && last.Lines().Len() > 0 {
		extraCells, _, _ := bytes.Cut(source[last.Lines().At(0).Stop:], []byte("\n"))
		extraCells = bytes.Trim(extraCells, "| \t")
		if len(extraCells) > 0 {
			closingHTML = fmt.Sprintf("<td>%s</td>", util.EscapeHTML(extraCells))
		}
	}
	closingHTML += "</tr>"
	if row.NextSibling() == nil {
		closingHTML += "</tbody>"
	}
	_, err := w.WriteString(closingHTML)
	return ast.WalkContinue, err
}
