//go:build upgrade

package upgrade

import (
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
)

// The secrets in the fixture. They are valid nowhere else.
const (
	shopSecret    = "shop-connection-4f1d9c27b8e3"
	billingSecret = "billing-connection-a83e5d10c6f7"
	headerSecret  = "header-credential-7b2e91d4c05a"
	querySecret   = "query-credential-d6c3f8a1927e"
	cookieSecret  = "cookie-credential-05e7b4a9d318"
	bodyPassword  = "body-password-92c6e1f7a4b0"
	responseToken = "response-token-3a8d5f0b7c61"
)

const (
	loginRequest  = `{"user":"member","password":"` + bodyPassword + `"}`
	loginResponse = `{"access_token":"` + responseToken + `","expires_in":3600}`
	ordersBody    = `{"orders":[{"id":1001,"customer":"O'Neil \"Jr\"","total":19.00},{"id":1002,"total":2.50}]}`
)

// A mockAPI is the loopback API behind the fixture's connections.
type mockAPI struct {
	origin string

	mu       sync.Mutex
	requests []mockRequest
}

type mockRequest struct {
	line   string // the method and the request URI
	header http.Header
	body   string
}

func startMockAPI(t *testing.T) *mockAPI {
	api := &mockAPI{}
	listener := httptest.NewServer(api)
	t.Cleanup(listener.Close)
	api.origin = listener.URL
	return api
}

func (api *mockAPI) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	api.mu.Lock()
	api.requests = append(api.requests, mockRequest{r.Method + " " + r.RequestURI, r.Header, string(body)})
	api.mu.Unlock()

	w.Header().Set("Content-Type", "application/json")
	switch r.Method + " " + r.URL.Path {
	case "GET /shop/orders":
		_, _ = io.WriteString(w, ordersBody)
	case "POST /shop/login":
		http.SetCookie(w, &http.Cookie{Name: "session", Value: cookieSecret})
		_, _ = io.WriteString(w, loginResponse)
	default:
		w.WriteHeader(http.StatusCreated)
		_, _ = io.WriteString(w, `{"created":true}`)
	}
}

// checkRequest fails the test unless exactly one request arrived since the last call,
// with that request line and body, and with each of headers.
func (api *mockAPI) checkRequest(t *testing.T, line, body string, headers map[string]string) {
	t.Helper()
	api.mu.Lock()
	requests := api.requests
	api.requests = nil
	api.mu.Unlock()
	if len(requests) != 1 || requests[0].line != line || requests[0].body != body {
		t.Fatalf("the API received %v, expected only %s with body %q", requests, line, body)
	}
	for name, expected := range headers {
		actual := requests[0].header.Get(name)
		if actual != expected {
			t.Errorf("%s: header %s is %q, expected %q", line, name, actual, expected)
		}
	}
}
