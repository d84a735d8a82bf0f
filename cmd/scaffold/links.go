package main

import (
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"
)

// A markdownLink is an inline link or image. Its offsets are in bytes.
type markdownLink struct {
	start, end int
	label      string
	targetPath string // relative to the document; "" for an absolute URL or a fragment alone
}

// unlinkMissingFiles replaces each Markdown link whose target is not in the tree with the link's label.
func (t fileTree) unlinkMissingFiles() {
	for name, document := range t {
		if path.Ext(name) != ".md" {
			continue
		}
		for _, link := range slices.Backward(parseLinks(document)) {
			if link.targetPath != "" && !t.contains(path.Join(path.Dir(name), link.targetPath)) {
				document = document[:link.start] + link.label + document[link.end:]
			}
		}
		t[name] = document
	}
}

// parseLinks returns the outermost links of document that are written as [label](destination), in order.
func parseLinks(document string) []markdownLink {
	var links []markdownLink
	root := goldmark.DefaultParser().Parse(text.NewReader([]byte(document)))
	_ = ast.Walk(root, func(node ast.Node, isEntering bool) (ast.WalkStatus, error) {
		var destination string
		switch node := node.(type) {
		case *ast.Link:
			destination = string(node.Destination)
		case *ast.Image:
			destination = string(node.Destination)
		default:
			return ast.WalkContinue, nil
		}
		suffix := "](" + destination + ")"
		prefix, _, isInline := strings.Cut(document[node.Pos():], suffix)
		target, err := url.Parse(destination)
		if isEntering && isInline && err == nil {
			link := markdownLink{start: node.Pos(), end: node.Pos() + len(prefix) + len(suffix)}
			_, link.label, _ = strings.Cut(prefix, "[")
			if !target.IsAbs() {
				link.targetPath = target.Path
			}
			links = append(links, link)
		}
		return ast.WalkSkipChildren, nil
	})
	return links
}
