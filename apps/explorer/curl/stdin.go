package curl

import (
	"regexp"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

var (
	escapedInHeredoc = regexp.MustCompile("\\\\([$`\\\\])")
	leadingTabs      = regexp.MustCompile(`(?m)^\t+`)
	stripNewlines    = strings.NewReplacer("\r", "", "\n", "")
)

// applyRedirects sets c.stdin from a here-document or here-string, and notes other redirections as ignored.
func (c *Command) applyRedirects(text string, redirects []*syntax.Redirect) {
	for _, redirect := range redirects {
		isStdin := redirect.N == nil || redirect.N.Value == "0"
		switch {
		case isStdin && redirect.Op == syntax.WordHdoc:
			c.stdin = new(c.unquote(text, redirect.Word.Parts, escapedBare) + "\n")
		case isStdin && (redirect.Op == syntax.Hdoc || redirect.Op == syntax.DashHdoc):
			c.stdin = new(c.readHeredoc(text, redirect))
		default:
			addNote(&c.Ignored, "the redirection")
			if isStdin && redirect.Op == syntax.RdrIn {
				c.stdin = nil
			}
		}
	}
}

func (c *Command) readHeredoc(text string, redirect *syntax.Redirect) string {
	if redirect.Hdoc == nil {
		return ""
	}
	content := redirect.Hdoc.Lit()
	delimiter := redirect.Word.Lit() // "" if it has quotes
	if delimiter != "" && !strings.Contains(delimiter, `\`) {
		content = c.unquote(text, redirect.Hdoc.Parts, escapedInHeredoc)
	}
	if redirect.Op == syntax.DashHdoc {
		return leadingTabs.ReplaceAllString(content, "")
	}
	return content
}

// readArgument returns value, or standard input if value is "@-". For a file it notes the name and returns "".
func (o *options) readArgument(value string) string {
	if value == "@-" && o.stdin != nil {
		content := *o.stdin
		o.stdin = new("") // a second read is at EOF
		return content
	}
	if o.checkFileReference(value) {
		return ""
	}
	return value
}
