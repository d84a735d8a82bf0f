package cell

import (
	"encoding/json/jsontext"
	"strings"

	"github.com/porthole-mcp/porthole/internal/tabular/grid"
)

// nulRemover removes the escape \u0000, which jsonb cannot store. It matches an escaped backslash too, so that
// the text `\\u0000` is unchanged.
var nulRemover = strings.NewReplacer(`\\`, `\\`, `\u0000`, "")

// appendJSON writes c as JSON. Numbers are never parsed, so they keep every digit.
func (r Reader) appendJSON(dst []byte, c grid.Cell) (_ []byte, ok bool) {
	switch {
	case c.Nested:
	case r.QuoteText && !c.Number && c.Text != "true" && c.Text != "false":
		dst, err := jsontext.AppendQuote(dst, c.Text)
		return dst, err == nil
	case !jsontext.Value(c.Text).IsValid(jsontext.AllowDuplicateNames(true)):
		return dst, false
	}
	if strings.Contains(c.Text, `\u0000`) {
		c.Text = nulRemover.Replace(c.Text)
	}
	return append(dst, c.Text...), true
}
