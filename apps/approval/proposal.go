package approval

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/porthole-mcp/porthole/apps/approval/field"
	"github.com/porthole-mcp/porthole/internal/app"
	"github.com/porthole-mcp/porthole/internal/textutil"
)

const (
	maxTitleChars = 200

	// maxHTMLChars bounds the rendered details, so that a result also fits their source, the history and the text.
	maxHTMLChars = 45_000

	// maxTableCells bounds a table before it is parsed. Short rows are padded to the header's width, so a small
	// text can produce millions of cells.
	maxTableCells = 50_000
)

var errTooMuchMarkup = app.Errorf(
	"The details have too much markup to show. Shorten their tables and lists, or leave some out.")

// newProposal returns a proposal with normalized whitespace and values. It returns an error for the caller if the
// title is blank, a field is invalid, or a card could not show the text exactly.
func newProposal(title, details string, fields []field.Field) (proposal, error) {
	p := proposal{
		Title:   strings.Join(strings.Fields(title), " "),
		Details: strings.TrimRightFunc(field.NormalizeNewlines(details), unicode.IsSpace),
	}
	for _, r := range p.Title + p.Details {
		if textutil.IsUnsafe(r) {
			return p, app.Errorf("The request contains %U, "+
				"a control character that could hide or reorder what the person reads. Remove it.", r)
		}
	}
	if field.IsBlank(p.Title) {
		return p, app.Errorf("The title is blank. Name the action in one line.")
	}
	err := checkMarkupSize(p.Details)
	if err != nil {
		return p, err
	}
	p.Fields, err = field.Normalize(fields)
	return p, err
}

// checkMarkupSize returns errTooMuchMarkup if details exceed maxTableCells or maxHTMLChars.
func checkMarkupSize(details string) error {
	lines := strings.Split(details, "\n")
	for _, line := range lines {
		if strings.Count(line, "|")*len(lines) > maxTableCells {
			return errTooMuchMarkup
		}
	}
	html, err := renderMarkdown(details)
	if utf8.RuneCountInString(html) > maxHTMLChars {
		return errTooMuchMarkup
	}
	return err
}

// toShortLine returns untrusted text, such as an API's response, as one safe line truncated to maxChars.
func toShortLine(text string, maxChars int) string {
	return textutil.Truncate(textutil.ToSafeLine(text), maxChars)
}
