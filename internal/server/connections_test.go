package server

import (
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"testing"
	"testing/synctest"
)

func TestWriteToStalledClientTimesOut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		listener, written := make(pipeListener), make(chan error)
		handler := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			_, err := w.Write(make([]byte, 1<<20))
			written <- err
		})
		server := &http.Server{Handler: new(connectionLimiter).wrapHandler(handler)}
		go func() { _ = server.Serve(listener) }()
		defer server.Close()
		clientConn, serverConn := net.Pipe()
		listener <- serverConn
		_, _ = io.WriteString(clientConn, "GET / HTTP/1.1\r\nHost: localhost\r\n\r\n")
		err := <-written
		if !errors.Is(err, os.ErrDeadlineExceeded) {
			t.Errorf("the write ended with %v", err)
		}
	})
}

func TestKeepAliveIsDisabledAboveTheConnectionLimit(t *testing.T) {
	var c connectionLimiter
	expectHeader := func(header string) {
		t.Helper()
		w := httptest.NewRecorder()
		r := httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/", nil)
		c.wrapHandler(http.NotFoundHandler()).ServeHTTP(w, r)
		if got := w.Header().Get("Connection"); got != header {
			t.Errorf("with %d open, Connection is %q", c.openCount.Load(), got)
		}
	}
	for range maxKeepAliveConnections + 1 {
		c.trackState(nil, http.StateNew)
	}
	expectHeader("close")
	c.trackState(nil, http.StateClosed)
	expectHeader("")
}
