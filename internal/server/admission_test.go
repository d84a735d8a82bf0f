package server

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"testing"
	"testing/iotest"
	"testing/synctest"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/porthole-mcp/porthole/internal/identity"
	"github.com/porthole-mcp/porthole/internal/server/mcpadapter"
	"github.com/porthole-mcp/porthole/internal/web"
)

// An admissionFixture puts admission control before a handler that echoes the body. A request for /block blocks until
// the test ends. It runs on synctest's clock.
type admissionFixture struct {
	*admission
	t *testing.T
}

func withAdmission(t *testing.T, test func(admissionFixture)) {
	synctest.Test(t, func(t *testing.T) { test(admissionFixture{newAdmission(), t}) })
}

const anonymous = 0

func (f admissionFixture) sendRequest(userID int64, path string, body io.Reader) *httptest.ResponseRecorder {
	r := httptest.NewRequestWithContext(f.t.Context(), http.MethodPost, path, body)
	r = web.WithVisitor(r, web.Visitor{Addr: netip.IPv6Loopback()})
	if userID != anonymous {
		r = r.WithContext(identity.WithCaller(r.Context(), identity.Caller{ID: userID}))
	}
	w := httptest.NewRecorder()
	f.limitRequests(f.limitBatches(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/block" {
			<-r.Context().Done()
		}
		_, _ = io.Copy(w, r.Body)
	}))).ServeHTTP(w, r)
	return w
}

func (f admissionFixture) blockRequests(userID, requestCount int64, body string) {
	for range requestCount {
		go f.sendRequest(userID, "/block", strings.NewReader(body))
	}
	synctest.Wait()
}

// expectStatus sends body with and without Content-Length, and checks both responses.
func (f admissionFixture) expectStatus(status int, userID int64, body string) {
	f.t.Helper()
	for _, reader := range []io.Reader{strings.NewReader(body), iotest.HalfReader(strings.NewReader(body))} {
		w := f.sendRequest(userID, "/", reader)
		ok := w.Body.String() == body
		if status != http.StatusOK {
			isRetryable := status != http.StatusRequestEntityTooLarge
			ok = strings.Contains(w.Body.String(), " run.") && (w.Header().Get("Retry-After") != "") == isRetryable
		}
		if w.Code != status || !ok {
			f.t.Errorf("got %d %v %.100q, expected %d", w.Code, w.Header(), w.Body, status)
		}
	}
}

func TestRequestsInFlightAreBounded(t *testing.T) {
	withAdmission(t, func(f admissionFixture) {
		f.blockRequests(anonymous, f.anonymousRequests.PerUser, "{}")
		f.expectStatus(http.StatusTooManyRequests, anonymous, "{}")
		f.blockRequests(1, f.requests.PerUser-1, "{}")
		f.expectStatus(http.StatusOK, 1, "{}")
		f.blockRequests(1, 1, "{}")
		f.expectStatus(http.StatusTooManyRequests, 1, "{}")
		f.expectStatus(http.StatusOK, 2, "{}")

		for userID := range f.requests.Global - f.requests.PerUser {
			go f.sendRequest(100+userID, "/block", nil)
		}
		synctest.Wait()
		f.expectStatus(http.StatusServiceUnavailable, 2, "{}")
		unread := strings.NewReader("{}")
		f.sendRequest(2, "/", unread)
		if unread.Len() != 2 {
			t.Error("a rejected request's body was read")
		}
	})
}

func TestLargeBodiesAreBoundedApartFromSmallOnes(t *testing.T) {
	largest := "{" + strings.Repeat(" ", mcp.DefaultMaxRequestBodyBytes-1)
	small, large := largest[:maxSmallBodyBytes], largest[:maxSmallBodyBytes+1]
	withAdmission(t, func(f admissionFixture) {
		f.blockRequests(1, 1, largest)
		f.expectStatus(http.StatusTooManyRequests, 1, large)
		f.expectStatus(http.StatusOK, 2, large)
		f.blockRequests(2, 1, largest)
		f.blockRequests(3, 1, largest)
		f.expectStatus(http.StatusServiceUnavailable, 4, large)
		f.expectStatus(http.StatusOK, 1, small)
	})
}

func TestEachMessageOfABatchCounts(t *testing.T) {
	batch := func(n int) string { return " [" + strings.Repeat(`{"a":1,"a":2},`, n-1) + "{}]" }
	withAdmission(t, func(f admissionFixture) {
		f.expectStatus(http.StatusOK, 1, batch(maxBatchSize))
		f.expectStatus(http.StatusRequestEntityTooLarge, 1, batch(maxBatchSize+1))
		f.blockRequests(1, f.requests.PerUser/maxBatchSize-1, batch(maxBatchSize))
		f.blockRequests(1, 1, "{}")
		f.expectStatus(http.StatusOK, 1, batch(maxBatchSize-1))
		f.expectStatus(http.StatusTooManyRequests, 1, batch(maxBatchSize))
	})
}

func TestViewReadHoldsItsPermitUntilSent(t *testing.T) {
	withAdmission(t, func(f admissionFixture) {
		request, endRequest := context.WithCancel(f.t.Context())
		read := func(request context.Context) error {
			handler := f.limitViewReads(func(context.Context, string, mcp.Request) (mcp.Result, error) {
				return &mcp.ReadResourceResult{}, nil
			})
			_, err := handler(mcpadapter.WithRequestContext(request), "resources/read", nil)
			return err
		}
		for i := range f.viewReads.PerUser + 1 {
			if err := read(request); (err != nil) != (i == f.viewReads.PerUser) {
				t.Errorf("read %d: %v", i+1, err)
			}
		}
		endRequest()
		if err := read(f.t.Context()); err != nil {
			t.Error(err)
		}
	})
}
