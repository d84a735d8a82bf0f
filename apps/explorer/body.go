package explorer

import (
	"context"
	"fmt"

	"github.com/porthole-mcp/porthole/apps/explorer/document"
	"github.com/porthole-mcp/porthole/apps/explorer/httpmsg"
	"github.com/porthole-mcp/porthole/apps/explorer/layout"
	"github.com/porthole-mcp/porthole/internal/app"
)

// bodyTools are the tools with which the card reads bodies and credentials.
type bodyTools struct{ services }

type bodyInput struct {
	ID      string `json:"id" max:"200" nonempty:"true"`
	Request bool   `json:"request,omitzero" doc:"Read the request's body, not the response's."`
	Offset  int    `json:"offset" max:"100000000"`
}

// windowBytes is the size of one read of a body. In base64, it fills most of a result.
const windowBytes = 64 << 10

type bodyWindow struct {
	Bytes []byte `json:"-" view:"bytes"`
}

func (bodyWindow) Text() string { return "The bytes are for the card. Read a body with get_exchange." }

// readBody returns windowBytes of a masked body, from in.Offset.
func (s bodyTools) readBody(ctx context.Context, caller app.Caller, in bodyInput) (bodyWindow, error) {
	x, err := s.exchanges.Get(ctx, s.DB, caller, in.ID, in.Offset, windowBytes)
	if err != nil {
		return bodyWindow{}, err
	}
	if !in.Request {
		return bodyWindow{x.GetResponseBody()}, nil
	}
	body := x.GetRequest().Body
	return bodyWindow{httpmsg.GetPrefix(body[min(max(in.Offset, 0), len(body)):], windowBytes)}, nil
}

type rowsInput struct {
	ID   string           `json:"id" max:"200" nonempty:"true"`
	Form document.RowForm `json:"form,omitzero"`
	JQ   string           `json:"jq,omitzero" max:"4000"`
	layout.View
}

type rowsResult struct {
	Window layout.Window `json:"-" view:"window"`
}

func (rowsResult) Text() string { return "The rows are for the card. Read a body with get_exchange." }

func (s bodyTools) readRows(ctx context.Context, caller app.Caller, in rowsInput) (rowsResult, error) {
	x, err := s.exchanges.AwaitResponse(ctx, caller, in.ID)
	if err != nil {
		return rowsResult{}, err
	}
	if in.Form == "headers" {
		var text []byte
		for _, h := range x.GetResponse().Headers {
			text = fmt.Appendf(text, "%s: %s\n", h.Name, h.Value)
		}
		return rowsResult{layout.Text(text, in.View)}, nil
	}
	d, err := s.documents.Load(ctx, caller, x, in.JQ)
	if err != nil {
		return rowsResult{}, err
	}
	return rowsResult{d.GetRows(in.Form, in.View)}, nil
}

type valueInput struct {
	ID     string `json:"id" max:"200" nonempty:"true"`
	JQ     string `json:"jq,omitzero" max:"4000"`
	Line   int    `json:"line" max:"20000000" doc:"The line of a row from read_rows."`
	Offset int    `json:"offset,omitzero" max:"20000000"`
}

type valueResult struct {
	Bytes []byte `json:"-" view:"bytes"`
	Size  int    `json:"size"`
}

func (valueResult) Text() string { return "The value is for the card. Read a body with get_exchange." }

// readValue returns one chunk, from in.Offset, of the JSON value that starts on in.Line.
func (s bodyTools) readValue(ctx context.Context, caller app.Caller, in valueInput) (valueResult, error) {
	const maxValueBytes, chunkBytes = 1 << 20, app.MaxResult / 2
	x, err := s.exchanges.AwaitResponse(ctx, caller, in.ID)
	if err != nil {
		return valueResult{}, err
	}
	d, err := s.documents.Load(ctx, caller, x, in.JQ)
	if err != nil {
		return valueResult{}, err
	}
	if !d.IsJSON {
		return valueResult{}, app.Errorf("The body is not JSON.")
	}
	value, found := layout.GetJSONValue(d.Text, in.Line)
	switch {
	case !found || in.Line < 0:
		return valueResult{}, app.Errorf("No complete JSON value starts on line %d.", in.Line)
	case len(value) > maxValueBytes:
		return valueResult{}, app.Errorf("The value has %d bytes; Copy is limited to 1 MiB. Use Download.", len(value))
	case in.Offset < 0 || in.Offset > len(value):
		return valueResult{}, app.Errorf("Offset %d is outside the value's %d bytes.", in.Offset, len(value))
	}
	return valueResult{httpmsg.GetPrefix(value[in.Offset:], chunkBytes), len(value)}, nil
}
