// Package document prepares a masked response body for reading: decoded to UTF-8, filtered by jq, and cached.
package document

import (
	"bytes"
	"strings"

	"github.com/porthole-mcp/porthole/apps/explorer/httpmsg"
	"github.com/porthole-mcp/porthole/apps/explorer/layout"
)

// A Document is a response's body, or a jq filter's output for it.
type Document struct {
	Raw    []byte
	Text   []byte // in UTF-8; shares memory with Raw if that is UTF-8
	IsJSON bool

	indentedXML []byte // nil unless the body is XML
}

// A RowForm is a way to display a response.
type RowForm string

// Values returns the valid forms.
func (RowForm) Values() []string { return []string{"pretty", "raw", "hex", "headers"} }

// New returns the document for body, which is all or a prefix of the body of r.
func New(r *httpmsg.Response, body []byte) *Document {
	text := bytes.TrimPrefix(httpmsg.DecodeText(body, r.Charset), []byte("\uFEFF"))
	return &Document{Raw: body, Text: text, IsJSON: layout.IsJSON(text, r.Cut || len(body) < r.Size)}
}

// NewIndented is [New] for a document that will be displayed: it also indents XML.
func NewIndented(r *httpmsg.Response, body []byte) *Document {
	d := New(r, body)
	if !d.IsJSON && (strings.HasSuffix(r.MediaType, "xml") || bytes.HasPrefix(d.Text, []byte("<?xml"))) {
		d.indentedXML = layout.IndentXML(d.Text)
	}
	return d
}

// GetRows returns the rows of d that view selects.
func (d *Document) GetRows(form RowForm, view layout.View) layout.Window {
	switch {
	case form == "hex":
		return layout.Hex(d.Raw, view)
	case form != "raw" && d.IsJSON:
		return layout.JSON(d.Text, view)
	case form != "raw" && d.indentedXML != nil:
		return layout.Text(d.indentedXML, view)
	}
	return layout.Text(d.Text, view)
}

// GetOutline returns the jq paths of d with their types, or "" if d is not JSON.
func (d *Document) GetOutline() string {
	const maxBytes = 2500
	if !d.IsJSON {
		return ""
	}
	return httpmsg.ReplaceControls(layout.Outline(d.Text, maxBytes))
}
