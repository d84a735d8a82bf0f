package mcpadapter

import (
	"context"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// resultTypeVersion is the first protocol version whose results have a resultType. Versions sort as strings.
const resultTypeVersion = "2026-07-28"

// textResult has the JSON of a complete [mcp.ReadResourceResult] that contains only text.
type textResult struct {
	mcp.ResultBase
	mcp.Cacheable
	ResultType string         `json:"resultType,omitempty"`
	Contents   []textContents `json:"contents"`
}

// textContents has the fields of [mcp.ResourceContents] without its MarshalJSON method.
type textContents mcp.ResourceContents

// encodeTextResources replaces the result of reading a view with a [textResult]. The SDK's result nests two
// MarshalJSON methods, and encoding/json rescans the output of each, which is most of the cost of serving a view.
func encodeTextResources(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		result, err := next(ctx, method, request)
		read, ok := result.(*mcp.ReadResourceResult)
		if err != nil || !ok || read.NeedsInput() || len(read.Contents) != 1 || read.Contents[0].Text == "" {
			return result, err
		}
		encoded := &textResult{
			Meta:      read.Meta,
			Cacheable: read.Cacheable,
			Contents:  []textContents{textContents(*read.Contents[0])},
		}
		if request.(*mcp.ReadResourceRequest).ProtocolVersion() >= resultTypeVersion {
			encoded.ResultType = "complete"
		}
		return encoded, nil
	}
}
