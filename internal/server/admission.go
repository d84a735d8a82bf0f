package server

import (
	"bytes"
	"context"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"hash/maphash"
	"io"
	"net/http"
	"runtime/debug"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/porthole-mcp/porthole/internal/auth"
	"github.com/porthole-mcp/porthole/internal/identity"
	"github.com/porthole-mcp/porthole/internal/limit"
	"github.com/porthole-mcp/porthole/internal/server/mcpadapter"
	"github.com/porthole-mcp/porthole/internal/usererr"
	"github.com/porthole-mcp/porthole/internal/web"
)

const (
	maxSmallBodyBytes = 64 << 10 // a body up to this size needs no permit; anonymous clients may send no more
	maxBatchSize      = 50       // in messages
)

// admission limits the resources that requests hold on a replica, before any app sees them.
type admission struct {
	requests          limit.Semaphore // held from the request's headers to the response's last byte
	anonymousRequests limit.Semaphore // the same by client network; separate, so that they cannot starve users
	bodyBytes         limit.Semaphore // large bodies, of which decoding makes several copies
	viewReads         limit.Semaphore
	networkSeed       maphash.Seed // hashes a client network to a key of anonymousRequests
}

func newAdmission() *admission {
	return &admission{
		requests:          limit.Semaphore{Name: "requests", PerUser: 200, Global: 1500},
		anonymousRequests: limit.Semaphore{Name: "requests", PerUser: 200, Global: 400},
		bodyBytes: limit.Semaphore{
			Name:         "large requests",
			PerUser:      mcp.DefaultMaxRequestBodyBytes,
			Global:       3 * mcp.DefaultMaxRequestBodyBytes,
			MaxQueued:    32,
			QueueTimeout: 10 * time.Second,
		},
		viewReads: limit.Semaphore{
			Name: "cards", PerUser: 4, Global: 16, MaxQueued: 100, QueueTimeout: 10 * time.Second,
		},
		networkSeed: maphash.MakeSeed(),
	}
}

// newHeavySemaphore returns app.Services.Heavy, with one permit per 64 MiB of the memory limit, from 2 to 8.
func newHeavySemaphore() *limit.Semaphore {
	permitCount := debug.SetMemoryLimit(-1) / (64 << 20)
	return &limit.Semaphore{
		Name:         "large results",
		PerUser:      1,
		Global:       min(max(permitCount, 2), 8),
		MaxQueued:    32,
		QueueTimeout: 20 * time.Second,
	}
}

// limitRequests rejects a request that exceeds the limits on in-flight requests or body bytes, before decoding it.
func (a *admission) limitRequests(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		c, signedIn := identity.CallerFrom(r.Context())
		semaphore, key := &a.requests, c.ID
		if !signedIn {
			semaphore = &a.anonymousRequests
			key = int64(maphash.String(a.networkSeed, auth.GetNetworkKey(web.VisitorOf(r).Addr)))
			r.Body = http.MaxBytesReader(w, r.Body, maxSmallBodyBytes)
		}
		release, err := semaphore.Acquire(r.Context(), key)
		if err != nil {
			writeRetryableError(w, err)
			return
		}
		defer release()
		bodySize := estimateBodySize(r)
		if signedIn && bodySize > maxSmallBodyBytes {
			releaseBytes, err := a.bodyBytes.AcquireN(r.Context(), key, bodySize)
			if err != nil {
				writeRetryableError(w, err)
				return
			}
			defer releaseBytes()
		}
		next.ServeHTTP(w, r)
	})
}

// estimateBodySize returns an upper bound of the size of r's body. Some proxies send no Content-Length,
// and then it peeks at the start of the body.
func estimateBodySize(r *http.Request) int64 {
	if r.ContentLength >= 0 {
		return r.ContentLength
	}
	size := len(peekBody(r, maxSmallBodyBytes+1))
	if size <= maxSmallBodyBytes {
		return int64(size)
	}
	return maxFormBytes
}

// peekBody returns up to maxBytes of r's body without consuming them. A read error is left for the next reader.
func peekBody(r *http.Request, maxBytes int64) []byte {
	prefix, _ := io.ReadAll(io.LimitReader(r.Body, maxBytes))
	r.Body = struct {
		io.Reader
		io.Closer
	}{io.MultiReader(bytes.NewReader(prefix), r.Body), r.Body}
	return prefix
}

// writeRetryableError responds with Retry-After, and with 429 for a per-user limit or otherwise 503.
func writeRetryableError(w http.ResponseWriter, err error) {
	status := http.StatusServiceUnavailable
	if userErr, ok := errors.AsType[*usererr.Error](err); ok && userErr.Code == limit.CodeUserLimit {
		status = http.StatusTooManyRequests
	}
	w.Header().Set("Retry-After", limit.RetryAfter)
	http.Error(w, err.Error(), status)
}

// limitBatches counts each message of a JSON-RPC batch as a request, since the SDK runs them concurrently.
func (a *admission) limitBatches(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if bytes.HasPrefix(peekBody(r, 1), []byte("{")) {
			next.ServeHTTP(w, r)
			return
		}
		messageCount := countBatchMessages(peekBody(r, mcp.DefaultMaxRequestBodyBytes))
		if messageCount > maxBatchSize {
			message := fmt.Sprintf("A batch holds at most %d messages. None of these was run.", maxBatchSize)
			http.Error(w, message, http.StatusRequestEntityTooLarge)
			return
		}
		c, _ := identity.CallerFrom(r.Context())
		release, err := a.requests.AcquireN(r.Context(), c.ID, max(messageCount-1, 0))
		if err != nil {
			writeRetryableError(w, err)
			return
		}
		defer release()
		next.ServeHTTP(w, r)
	})
}

// countBatchMessages returns the length of the JSON array in body, at most maxBatchSize+1, or 0 for any other body.
// It is as lenient as the SDK's decoder.
func countBatchMessages(body []byte) (count int64) {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(body),
		jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	first, err := decoder.ReadToken()
	if err != nil || first.Kind() != '[' {
		return 0
	}
	for count <= maxBatchSize && decoder.SkipValue() == nil {
		count++
	}
	return count
}

// limitViewReads holds a permit until a view has been sent. A view is the only large response,
// and a slow client keeps it in memory.
func (a *admission) limitViewReads(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		if requestCtx, ok := mcpadapter.GetRequestContext(ctx); ok && method == "resources/read" {
			c, _ := identity.CallerFrom(ctx)
			release, err := a.viewReads.Acquire(requestCtx, c.ID)
			if err != nil {
				return nil, &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: err.Error()}
			}
			context.AfterFunc(requestCtx, release)
		}
		return next(ctx, method, request)
	}
}
