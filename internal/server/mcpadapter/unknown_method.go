package mcpadapter

import (
	"bytes"
	"context"
	"net/http"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// sdkUnknownMethodPrefix starts the SDK's error for an unknown method. It is not exported, so a test pins it.
const sdkUnknownMethodPrefix = "JSON RPC not handled: "

// mapUnknownMethodErrors responds to a call of an unknown method with a JSON-RPC error. Before protocol version
// 2026-07-28 the SDK sends a plain-text 400 before any middleware runs, which clients treat as a broken connection.
// next must have [recordRequestID] as its OnRequestSummary.
func mapUnknownMethodErrors(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		writer := &errorMappingWriter{ResponseWriter: w}
		next.ServeHTTP(writer, r.WithContext(context.WithValue(r.Context(), writerKey{}, writer)))
	})
}

type writerKey struct{}

func recordRequestID(ctx context.Context, request mcp.StreamableHTTPRequestSummary) {
	if writer, ok := ctx.Value(writerKey{}).(*errorMappingWriter); ok {
		writer.requestID = request.RequestID
	}
}

// An errorMappingWriter defers the status 400 until the body shows whether the cause is an unknown method.
type errorMappingWriter struct {
	http.ResponseWriter
	requestID        jsonrpc.ID
	isStatusDeferred bool
}

func (w *errorMappingWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }

func (w *errorMappingWriter) WriteHeader(status int) {
	w.isStatusDeferred = status == http.StatusBadRequest && w.requestID.IsValid()
	if !w.isStatusDeferred {
		w.ResponseWriter.WriteHeader(status)
	}
}

func (w *errorMappingWriter) Write(body []byte) (int, error) {
	if !w.isStatusDeferred {
		return w.ResponseWriter.Write(body)
	}
	w.isStatusDeferred = false
	cause, isUnknownMethod := bytes.CutPrefix(body, []byte(sdkUnknownMethodPrefix))
	if !isUnknownMethod {
		w.ResponseWriter.WriteHeader(http.StatusBadRequest)
		return w.ResponseWriter.Write(body)
	}
	message, err := jsonrpc.EncodeMessage(&jsonrpc.Response{ID: w.requestID, Error: &jsonrpc.Error{
		Code:    jsonrpc.CodeMethodNotFound,
		Message: "method " + string(bytes.TrimSpace(cause)),
	}})
	if err != nil {
		return 0, err
	}
	w.Header().Set("Content-Type", "application/json")
	_, err = w.ResponseWriter.Write(message)
	return len(body), err
}
