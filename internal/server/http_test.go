package server

import (
	"context"
	"io"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

// A pipeListener is an in-memory listener, which works with synctest's clock.
type pipeListener chan net.Conn

func (l pipeListener) Addr() net.Addr { return &net.TCPAddr{} }

func (l pipeListener) Close() error {
	close(l)
	return nil
}

func (l pipeListener) Accept() (net.Conn, error) {
	if conn, ok := <-l; ok {
		return conn, nil
	}
	return nil, net.ErrClosed
}

func TestPartialBodyTimesOutButSlowHandlerDoesNot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := &Server{log: slog.New(slog.DiscardHandler)}
		s.handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if _, err := io.ReadAll(r.Body); err != nil {
				w.WriteHeader(http.StatusBadRequest)
				return
			}
			time.Sleep(time.Hour)
			if r.Context().Err() != nil {
				w.WriteHeader(http.StatusServiceUnavailable)
			}
		})
		ctx, stop := context.WithCancel(t.Context())
		listener := make(pipeListener)
		// The bubble's clock stops with the test, and a shutdown may need it to poll.
		var serving sync.WaitGroup
		defer serving.Wait()
		defer stop()
		serving.Go(func() {
			if err := s.serveHTTP(ctx, listener); err != nil {
				t.Error(err)
			}
		})
		for body, expected := range map[string]string{"a": "400", "ab": "200"} {
			clientConn, serverConn := net.Pipe()
			listener <- serverConn
			const header = "POST / HTTP/1.1\r\nHost: x\r\nConnection: close\r\nContent-Length: 2\r\n\r\n"
			_, _ = io.WriteString(clientConn, header+body)
			reply, _ := io.ReadAll(clientConn)
			if !strings.HasPrefix(string(reply), "HTTP/1.1 "+expected) {
				t.Errorf("body %q: got %q, expected %s", body, reply, expected)
			}
		}
	})
}
