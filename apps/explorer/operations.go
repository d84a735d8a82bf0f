package explorer

import (
	"context"

	"github.com/porthole-mcp/porthole/apps/explorer/httpmsg"
	"github.com/porthole-mcp/porthole/internal/app"
)

type operationSearch struct {
	Search string `json:"search,omitzero" max:"200"`
}

type operationList struct {
	Operations []operation `json:"-" view:"operations"`
	Total      int         `json:"total"`
}

func (operationList) Text() string { return "The operations are for the card. Use describe_api." }

func (s apiTools) searchOperations(
	ctx context.Context, caller app.Caller, in operationSearch,
) (list operationList, _ error) {
	apis, err := s.listAPIs(ctx, caller, "")
	if err != nil {
		return list, err
	}
	const maxSuggestions = 7
	found, total, err := s.connections.SearchOperations(ctx, getAPINames(apis), in.Search, maxSuggestions)
	return operationList{summarizeOperations(found), total}, err
}

type operationName struct {
	Connection string `json:"connection" max:"100" nonempty:"true"`
	Operation  string `json:"operation" max:"1100" nonempty:"true"`
}

type startedRequest struct {
	Method  string           `json:"-" view:"method"`
	URL     string           `json:"-" view:"url"`
	Headers []httpmsg.Header `json:"-" view:"headers"`
	Body    string           `json:"-" view:"body"`
}

func (startedRequest) Text() string { return "The request is for the card. Use describe_api." }

func (s apiTools) startOperation(
	ctx context.Context, caller app.Caller, in operationName,
) (r startedRequest, _ error) {
	apis, err := s.listAPIs(ctx, caller, in.Connection)
	if err != nil {
		return r, err
	}
	found, _, err := s.connections.FindOperations(ctx, getAPINames(apis), in.Operation, 1)
	if err != nil {
		return r, err
	}
	if len(found) == 0 {
		return r, app.NotFound("operation", in.Operation)
	}
	o := found[0]
	r = startedRequest{Method: o.Method, URL: o.URL + o.Start.Query, Body: o.Start.Body}
	for _, h := range o.Start.Headers {
		r.Headers = append(r.Headers, httpmsg.Header{Name: h[0], Value: h[1]})
	}
	return r, nil
}
