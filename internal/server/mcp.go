package server

import (
	"cmp"
	"context"
	_ "embed"
	"encoding/base64"
	"log/slog"
	"net/http"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/porthole-mcp/porthole/internal/auth"
	"github.com/porthole-mcp/porthole/internal/identity"
	"github.com/porthole-mcp/porthole/internal/server/mcpadapter"
	"github.com/porthole-mcp/porthole/mcpapp"
)

// instructions are part of every prompt, and must be true for any set of apps.
const instructions = "Some Porthole tools show the user an interactive card. Do not repeat a card's contents: " +
	"say what matters. The user may change or decide things in a card, so read its current state by id " +
	"before relying on it. If cards are not shown, give the user the result's URL."

// iconPNG is the favicon at 64 px. Claude uses neither SVG nor an icon's URL.
//
//go:embed icon.png
var iconPNG []byte

// newMCPServer returns an MCP server with no tools or views yet.
func newMCPServer(log *slog.Logger) *mcp.Server {
	info := mcp.Implementation{Name: "porthole", Title: "Porthole", Version: Version(), Icons: []mcp.Icon{{
		Source:   "data:image/png;base64," + base64.StdEncoding.EncodeToString(iconPNG),
		MIMEType: "image/png",
		Sizes:    []string{"64x64"},
	}}}

	// The empty values disable logging and list-changed notifications, for which clients would keep a request open.
	capabilities := &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}, Resources: &mcp.ResourceCapabilities{}}
	// mcpapp.AddView declares the extension too, but over stdio the handshake precedes it.
	capabilities.AddExtension(mcpapp.ExtensionID, map[string]any{"mimeTypes": []string{mcpapp.MIMEType}})

	server := mcpadapter.NewServer(info, &mcp.ServerOptions{
		Capabilities: capabilities,
		Instructions: instructions,
		SetCacheable: func(_ context.Context, _ mcp.Request, c *mcp.Cacheable) {
			// The SDK's default would let shared caches store a team's responses.
			*c = mcp.Cacheable{CacheScope: "private", TTLMs: int(time.Minute.Milliseconds())}
		},
	})
	server.AddReceivingMiddleware(logCalls(log), setLocalClientName)
	return server
}

// newMCPHandler returns the handler of /mcp. The caller must wrap it in authentication and the Host check.
func (s *Server) newMCPHandler() http.Handler {
	return s.admission.limitRequests(s.admission.limitBatches(mcpadapter.NewHTTPHandler(s.Runtime.MCP)))
}

// setLocalClientName sets the local user's Caller.Client to the name that the client reports, if any.
// Local mode has no sign-in, and so no verified name.
func setLocalClientName(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		c, _ := identity.CallerFrom(ctx)
		if call, ok := request.(*mcp.CallToolRequest); ok && c == identity.NewLocalCaller(c.Client) {
			if info := call.ClientInfo(); info != nil {
				c.Client = cmp.Or(auth.SanitizeName(cmp.Or(info.Title, info.Name)), c.Client)
				ctx = identity.WithCaller(ctx, c)
			}
		}
		return next(ctx, method, request)
	}
}

// logCalls logs each tool call at the debug level, without its arguments and result, which may contain secrets.
func logCalls(log *slog.Logger) mcp.Middleware {
	return func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
			start := time.Now()
			result, err := next(ctx, method, request)
			if toolResult, ok := result.(*mcp.CallToolResult); ok && err == nil && log.Enabled(ctx, slog.LevelDebug) {
				c, _ := identity.CallerFrom(ctx)
				log.Debug("call", "tool", request.(*mcp.CallToolRequest).Params.Name, "person", c.ID,
					"failed", toolResult.IsError, "took", time.Since(start))
			}
			return result, err
		}
	}
}
