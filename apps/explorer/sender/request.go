package sender

import (
	"bytes"
	"context"
	"io"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/porthole-mcp/porthole/apps/explorer/httpmsg"
)

// newHTTPRequest converts r for a transport, and keeps the spelling of its header names.
func newHTTPRequest(ctx context.Context, r httpmsg.Request) *http.Request {
	out := &http.Request{Method: r.Method, URL: r.URL, Header: http.Header{}, ContentLength: int64(len(r.Body))}
	if len(r.Body) > 0 {
		out.Body = io.NopCloser(bytes.NewReader(r.Body))
	}
	// One spelling for each name keeps repeats in order. net/http would add its
	// own copy of these two beside any other spelling.
	spellings := map[string]string{"user-agent": "User-Agent", "content-length": "Content-Length"}
	for _, h := range r.Headers {
		key := strings.ToLower(h.Name)
		if spellings[key] == "" {
			spellings[key] = h.Name
		}
		out.Header[spellings[key]] = append(out.Header[spellings[key]], h.Value)
	}
	if out.Header["User-Agent"] == nil {
		out.Header.Set("User-Agent", "Porthole") // many APIs refuse a request without one
	}
	return out.WithContext(ctx)
}

// newRedirectRequest returns the request that follows a redirect of r to target. Any header may be a credential, so
// only forwardedHeaders are kept unless isSameTarget is true.
func newRedirectRequest(r httpmsg.Request, status int, target *url.URL, isSameTarget bool) httpmsg.Request {
	keepsMethod := status == http.StatusTemporaryRedirect || status == http.StatusPermanentRedirect
	r.URL = target
	if !keepsMethod && r.IsWrite() {
		r.Method, r.Body = http.MethodGet, nil
	}
	r.Headers = slices.DeleteFunc(slices.Clone(r.Headers), func(h httpmsg.Header) bool {
		name := strings.ToLower(h.Name)
		if !keepsMethod && (strings.HasPrefix(name, "content-") || httpmsg.IsMethodOverride(h)) {
			return true
		}
		return !isSameTarget && !slices.Contains(forwardedHeaders, name)
	})
	return r
}

var forwardedHeaders = []string{"accept", "accept-encoding", "accept-language", "content-type", "range", "user-agent"}

// newSingleUseTransport returns a copy of t that dials at most once, so that net/http cannot retry a write. It
// would retry a GET with a method override, a request with an Idempotency-Key and, over HTTP/2, any without a body.
func newSingleUseTransport(t *http.Transport) *http.Transport {
	clone := t.Clone()
	var hasDialed atomic.Bool
	clone.DialContext = func(ctx context.Context, network, address string) (net.Conn, error) {
		if hasDialed.Swap(true) {
			return nil, io.EOF
		}
		return t.DialContext(ctx, network, address)
	}
	return clone
}
