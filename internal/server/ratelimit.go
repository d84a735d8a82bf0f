package server

import (
	"context"
	"fmt"
	"math"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/time/rate"

	"github.com/porthole-mcp/porthole/internal/app"
	"github.com/porthole-mcp/porthole/internal/identity"
	"github.com/porthole-mcp/porthole/internal/limit"
	"github.com/porthole-mcp/porthole/internal/usererr"
)

// A card pages and uploads in many small calls, so app-only tools have a separate limit:
// appOnlyRateFactor times the configured one, and at least minAppOnlyCallsPerMinute.
const (
	appOnlyRateFactor        = 10
	minAppOnlyCallsPerMinute = 3000
)

// limitCalls allows each user callsPerMinute tool calls on this replica. It counts by user, since all users of a
// hosted client share a few addresses, and by call, since one request can contain a batch.
func limitCalls(callsPerMinute int, tools map[string]app.Tool) mcp.Middleware {
	modelLimiter := newCallLimiter(callsPerMinute)
	appOnlyLimiter := newCallLimiter(max(appOnlyRateFactor*callsPerMinute, minAppOnlyCallsPerMinute))
	return func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
			call, ok := request.(*mcp.CallToolRequest)
			if !ok {
				return next(ctx, method, request)
			}
			limiter := modelLimiter
			if tools[call.Params.Name].AppOnly {
				limiter = appOnlyLimiter
			}
			c, _ := identity.CallerFrom(ctx)
			retryAfter := limiter.takeToken(c.ID, time.Now())
			if retryAfter == 0 {
				return next(ctx, method, request)
			}
			const format = "This call was not run, as you are over the limit of %d calls a minute. Try again in %v."
			message := fmt.Sprintf(format, limiter.Burst, retryAfter)
			return app.NewErrorResult(&usererr.Error{Code: "rate_limited", Message: message}), nil
		}
	}
}

// A callLimiter has a token bucket of one minute's calls for each user.
type callLimiter struct{ limit.RateLimiter }

func newCallLimiter(callsPerMinute int) *callLimiter {
	return &callLimiter{limit.RateLimiter{PerSecond: rate.Limit(callsPerMinute) / 60, Burst: callsPerMinute}}
}

// takeToken takes a token from the user's bucket and returns 0. If the bucket is empty, it returns the time until
// the next token, rounded up to whole seconds.
func (l *callLimiter) takeToken(userID int64, now time.Time) (retryAfter time.Duration) {
	bucket := l.GetBucket(userID)
	if bucket.AllowN(now, 1) {
		return 0
	}
	seconds := (1 - bucket.TokensAt(now)) / float64(bucket.Limit())
	return time.Duration(max(math.Ceil(seconds), 1)) * time.Second
}
