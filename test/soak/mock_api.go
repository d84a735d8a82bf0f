//go:build unix

package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path"
	"sync"

	"github.com/porthole-mcp/porthole/test/soak/stack"
)

// A mockAPI is the target of users' requests. It counts writes by the marker that ends the path.
type mockAPI struct {
	*httptest.Server

	mu       sync.Mutex
	writes   map[string]int
	release  chan struct{} // non-nil while hanging; closed to release the requests
	dropping bool
	hung     int
	dropped  int
}

func startAPI() *mockAPI {
	a := &mockAPI{writes: map[string]int{}}
	a.Server = httptest.NewUnstartedServer(a)
	a.Config.IdleTimeout = stack.IdleTimeout
	a.Start()
	return a
}

func (a *mockAPI) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	_, _ = io.Copy(io.Discard, r.Body) // net/http detects a disconnect only after the body is read
	marker := path.Base(r.URL.Path)
	a.mu.Lock()
	if r.Method == http.MethodPost {
		a.writes[marker]++
	}
	release, dropping := a.release, a.dropping
	if dropping {
		a.dropped++
	} else if release != nil {
		a.hung++
	}
	a.mu.Unlock()

	if dropping {
		panic(http.ErrAbortHandler)
	}
	if release != nil {
		select {
		case <-release:
		case <-r.Context().Done():
		}
	}
	fmt.Fprint(w, formatResponse(marker))
}

func formatResponse(marker string) string { return "the answer to " + marker }

// startHanging blocks requests until the returned function is called.
func (a *mockAPI) startHanging() (releaseRequests func()) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.release = make(chan struct{})
	return sync.OnceFunc(func() {
		a.mu.Lock()
		defer a.mu.Unlock()
		close(a.release)
		a.release = nil
	})
}

// setDropping sets whether to close each request's connection without a response.
func (a *mockAPI) setDropping(on bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.dropping = on
}

func (a *mockAPI) getWriteCount(marker string) int {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.writes[marker]
}
