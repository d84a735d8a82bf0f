package app

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"reflect"
	"unicode/utf8"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/porthole-mcp/porthole/internal/schema"
	"github.com/porthole-mcp/porthole/mcpapp"
)

// A Result is what a tool returns: a struct, or a [Text].
//
// Hosts give the model either the text or the struct, so each must contain all that the model needs. Fields tagged
// `json:"-" view:"name"` are sent only to the view, in _meta. A nil slice is encoded as an empty array.
type Result interface {
	Text() string
}

// Text is a result with no structured content.
type Text string

// Text returns t.
func (t Text) Text() string { return string(t) }

// MaxResult is the maximum number of characters in a result's text, structured content and view fields together.
// Above about 150,000, Claude replaces a result with a file that the card cannot read.
const MaxResult = 99_000

// The keys of a result's _meta. views/shared/tools.ts reads them.
const (
	MetaView  = "porthole/view"  // the view fields
	MetaToken = "porthole/token" // a card token
	MetaError = "porthole/error" // an [Error.Code]
)

// encodeResult converts a handler's result to MCP's form. It returns an error if the result exceeds [MaxResult].
func (h *Host) encodeResult(t Tool, c Caller, out Result) (*mcp.CallToolResult, error) {
	result := &mcp.CallToolResult{}
	text := out.Text()
	charCount := 0
	if value := reflect.ValueOf(out); value.Kind() == reflect.Struct {
		structured, err := marshalJSON(out)
		if err != nil {
			return nil, err
		}
		result.StructuredContent = structured
		charCount += utf8.RuneCount(structured)
		if t.ShowsCard || t.AppOnly {
			viewData, err := marshalJSON(collectViewFields(value))
			if err != nil {
				return nil, err
			}
			mcpapp.WithViewData(result, MetaView, viewData)
			charCount += utf8.RuneCount(viewData)
		}
	}
	if embedder, ok := out.(interface{ getCard() Card }); ok && embedder.getCard().ID != "" {
		card := embedder.getCard()
		// A view finds its id in the last line when the host passes it only the text.
		text += "\n\n" + card.URL
		// A few hosts show the model the _meta of its own calls, so those get no token.
		if t.AppOnly {
			mcpapp.WithViewData(result, MetaToken, h.issueCardToken(c, card))
		}
	}
	charCount += utf8.RuneCountInString(text)
	if charCount > MaxResult {
		return nil, fmt.Errorf("the result has %d characters, and app.MaxResult is %d", charCount, MaxResult)
	}
	result.Content = []mcp.Content{&mcp.TextContent{Text: text}}
	return result, nil
}

// NewErrorResult returns err as a tool's result.
func NewErrorResult(err *Error) *mcp.CallToolResult {
	result := &mcp.CallToolResult{IsError: true, Content: []mcp.Content{&mcp.TextContent{Text: err.Message}}}
	if err.Code != "" {
		mcpapp.WithViewData(result, MetaError, err.Code)
	}
	return result
}

// collectViewFields returns the fields of the struct result that have a view tag, by that tag's name.
func collectViewFields(result reflect.Value) map[string]any {
	fields := map[string]any{}
	for _, field := range schema.Fields(result.Type()) {
		if field.ViewOnly {
			fields[field.Name] = result.FieldByIndex(field.Index).Interface()
		}
	}
	return fields
}

func marshalJSON(value any) (jsontext.Value, error) {
	return json.Marshal(value, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
}
