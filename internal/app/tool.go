package app

import (
	"cmp"
	"context"
	"errors"
	"reflect"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/porthole-mcp/porthole/internal/errmap"
	"github.com/porthole-mcp/porthole/internal/identity"
	"github.com/porthole-mcp/porthole/internal/jobs"
	"github.com/porthole-mcp/porthole/internal/limit"
	"github.com/porthole-mcp/porthole/internal/schema"
	"github.com/porthole-mcp/porthole/mcpapp"
)

const defaultToolTimeout = 15 * time.Second

// A Tool describes a tool. By default the model calls it, it shows no card, and it is read-only.
type Tool struct {
	Name        string
	Title       string
	Description string

	ShowsCard bool  // the host mounts the app's view for each call
	View      *View // the host mounts this result of [AddView] instead; implies ShowsCard
	AppOnly   bool  // only the view calls it; hosts should hide it from the model

	// Hosts use these hints to decide whether to ask the user first.
	Writes      bool // it changes something
	Destructive bool // it may overwrite or delete; implies Writes
	OpenWorld   bool // it reaches outside Porthole and its databases

	Timeout   time.Duration    // default 15 seconds
	Semaphore *limit.Semaphore // if set, each call holds one of its permits
}

// A Handler executes a tool call. in is a struct that has passed the checks in its tags (see package schema).
type Handler[In any, Out Result] func(ctx context.Context, c Caller, in In) (Out, error)

// A Signature is a tool with its app's name and its Go types.
type Signature struct {
	Tool
	App           string
	Input, Output reflect.Type
}

// AddTool adds a tool whose schemas come from the handler's types.
func AddTool[In any, Out Result](h *Host, t Tool, handler Handler[In, Out]) {
	t.ShowsCard = t.ShowsCard || t.View != nil
	signature := Signature{Tool: t, App: h.app.Name, Input: reflect.TypeFor[In](), Output: reflect.TypeFor[Out]()}
	h.runtime.tools = append(h.runtime.tools, signature)

	handleCall := func(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		ctx, cancel := context.WithTimeout(ctx, cmp.Or(t.Timeout, defaultToolTimeout))
		defer cancel()
		var result *mcp.CallToolResult
		err := jobs.RecoverPanic(func() (err error) {
			result, err = callHandler(ctx, h, t, handler, request.Params.Arguments)
			return err
		})
		if err != nil {
			return NewErrorResult(errmap.ToUserError(ctx, h.Log, t.Name, err)), nil
		}
		return result, nil
	}
	// The SDK's generic AddTool would send the text of any error to the caller.
	h.runtime.MCP.AddTool(h.newMCPTool(signature), handleCall)
}

// AddLoader adds the app-only tool load_<app>, which returns the current state of a card.
// The view calls it each time it is mounted, so load must have no side effects.
func AddLoader[Out Result](h *Host, load func(ctx context.Context, c Caller, id string) (Out, error)) {
	addLoader(h, h.app.Name, load)
}

func addLoader[Out Result](h *Host, viewName string, load func(context.Context, Caller, string) (Out, error)) {
	tool := Tool{
		Name:        "load_" + viewName,
		Title:       "Load a card",
		Description: "Returns the present state of a card.",
		AppOnly:     true,
	}
	AddTool(h, tool, func(ctx context.Context, c Caller, in loadInput) (Out, error) { return load(ctx, c, in.ID) })
}

type loadInput struct {
	ID string `json:"id" max:"200" nonempty:"true"`
}

// callHandler decodes the arguments, calls handler with a permit of t.Semaphore, and encodes the result.
func callHandler[In any, Out Result](
	ctx context.Context, h *Host, t Tool, handler Handler[In, Out], arguments []byte,
) (*mcp.CallToolResult, error) {
	c, ok := identity.CallerFrom(ctx)
	if !ok {
		return nil, errors.New("the context has no caller")
	}
	var in In
	if err := h.decodeArguments(c, arguments, &in); err != nil {
		return nil, err
	}
	if t.Semaphore != nil {
		release, err := t.Semaphore.Acquire(ctx, c.ID)
		if err != nil {
			return nil, err
		}
		defer release()
	}
	out, err := handler(ctx, c, in)
	if err != nil {
		return nil, err
	}
	return h.encodeResult(t, c, out)
}

// decodeArguments decodes and validates arguments into target, and verifies the [Press] if target embeds one.
func (h *Host) decodeArguments(c Caller, arguments []byte, target any) error {
	if err := schema.Decode(arguments, target); err != nil {
		return Errorf("Bad arguments: %v.", err)
	}
	embedder, ok := target.(interface{ getPress() *Press })
	if !ok {
		return nil
	}
	press := embedder.getPress()
	if press.Key == "" { // presses with an empty key would all be duplicates of each other
		return Errorf("Bad arguments: key must not be empty.")
	}
	return h.verifyPress(c, press)
}

// newMCPTool returns the tool's entry in tools/list.
func (h *Host) newMCPTool(s Signature) *mcp.Tool {
	tool := &mcp.Tool{
		Name:        s.Name,
		Title:       s.Title,
		Description: s.Description,
		InputSchema: schema.InputSchema(s.Input),
		Annotations: &mcp.ToolAnnotations{
			Title:           s.Title,
			ReadOnlyHint:    !s.Writes && !s.Destructive,
			DestructiveHint: &s.Destructive,
			OpenWorldHint:   &s.OpenWorld,
		},
	}
	if s.Output.Kind() == reflect.Struct {
		tool.OutputSchema = schema.OutputSchema(s.Output)
	}
	switch {
	case s.AppOnly:
		return mcpapp.AppOnly(tool)
	case s.ShowsCard && h.mountErr == nil:
		return cmp.Or(s.View, h.view).resource.Bind(tool)
	default:
		return tool
	}
}
