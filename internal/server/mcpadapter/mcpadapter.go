// Package mcpadapter holds everything in which Porthole departs from go-sdk's own behaviour:
//
//   - a call is cancelled when its HTTP client disconnects, in every protocol version;
//   - an unknown or undeclared method gets JSON-RPC's "method not found" error;
//   - the server's icons are sent only in the handshake;
//   - a text resource is encoded in one pass;
//   - [DrainingTransport] lets in-flight calls respond before the connection closes.
//
// A test checks that all other responses equal the SDK's.
package mcpadapter

import (
	"context"
	"net/http"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// NewServer is [mcp.NewServer] for a server that has no prompts.
func NewServer(info mcp.Implementation, opts *mcp.ServerOptions) *mcp.Server {
	withoutIcons := info
	withoutIcons.Icons = nil
	server := mcp.NewServer(&withoutIcons, opts)
	server.AddReceivingMiddleware(cancelOnDisconnect, rejectPrompts, encodeTextResources, setHandshakeInfo(&info))
	return server
}

// NewHTTPHandler serves every protocol version statelessly, with JSON responses.
// The caller must validate the Host header.
func NewHTTPHandler(server *mcp.Server) http.Handler {
	getServer := func(*http.Request) *mcp.Server { return server }
	handler := mapUnknownMethodErrors(mcp.NewStreamableHTTPHandler(getServer, &mcp.StreamableHTTPOptions{
		Stateless:                  true,
		JSONResponse:               true,
		DisableLocalhostProtection: true,
		OnRequestSummary:           recordRequestID,
	}))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		handler.ServeHTTP(w, r.WithContext(WithRequestContext(r.Context())))
	})
}

type requestContextKey struct{}

// WithRequestContext stores an HTTP request's context as a value of itself.
// The SDK passes a request's values on to its calls, but not its cancellation.
func WithRequestContext(ctx context.Context) context.Context {
	return context.WithValue(ctx, requestContextKey{}, ctx)
}

// GetRequestContext returns the context of the HTTP request that carried a call, which ends when the response has
// been written or the client disconnects. ok is false for other transports.
func GetRequestContext(callCtx context.Context) (requestCtx context.Context, ok bool) {
	requestCtx, ok = callCtx.Value(requestContextKey{}).(context.Context)
	return requestCtx, ok
}

// cancelOnDisconnect cancels a call when its HTTP request ends. The SDK does so only in the newest protocol version.
func cancelOnDisconnect(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		requestCtx, ok := GetRequestContext(ctx)
		if !ok {
			return next(ctx, method, request)
		}
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		stop := context.AfterFunc(requestCtx, cancel)
		defer stop()
		return next(ctx, method, request)
	}
}

// rejectPrompts rejects the prompt methods, which the SDK serves even if the capability is not declared.
func rejectPrompts(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		if method == "prompts/list" || method == "prompts/get" {
			return nil, &jsonrpc.Error{Code: jsonrpc.CodeMethodNotFound, Message: "this server has no prompts"}
		}
		return next(ctx, method, request)
	}
}

// setHandshakeInfo sends info, with its icons, in the handshake. From protocol version 2026-07-28 the SDK repeats
// the server's own [mcp.Implementation] in every result, so that one has no icons.
func setHandshakeInfo(info *mcp.Implementation) mcp.Middleware {
	return func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
			result, err := next(ctx, method, request)
			if err != nil {
				return result, err
			}
			switch result := result.(type) {
			case *mcp.InitializeResult:
				result.ServerInfo = info
			case *mcp.DiscoverResult:
				result.Meta = mcp.Meta{mcp.MetaKeyServerInfo: info}
			}
			return result, nil
		}
	}
}
