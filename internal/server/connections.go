package server

import (
	"net"
	"net/http"
	"sync/atomic"
	"time"
)

const (
	// maxKeepAliveConnections bounds the memory of connections that stay open between requests.
	maxKeepAliveConnections = 4000

	// Each write gets baseWriteTimeout, plus the time to send its bytes at minBytesPerSecond.
	baseWriteTimeout  = 20 * time.Second
	minBytesPerSecond = 50_000
)

// A connectionLimiter keeps idle and stalled clients from exhausting a replica's memory.
type connectionLimiter struct{ openCount atomic.Int64 }

// trackState is an [http.Server.ConnState].
func (l *connectionLimiter) trackState(_ net.Conn, state http.ConnState) {
	switch state {
	case http.StateNew:
		l.openCount.Add(1)
	case http.StateClosed, http.StateHijacked:
		l.openCount.Add(-1)
	default:
	}
}

// wrapHandler closes a connection after its response if too many are open, and during its response if the client
// stops reading.
func (l *connectionLimiter) wrapHandler(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if l.openCount.Load() > maxKeepAliveConnections {
			w.Header().Set("Connection", "close")
		}
		next.ServeHTTP(deadlineWriter{w}, r)
	})
}

// A deadlineWriter sets a deadline for each write. [http.Server.WriteTimeout] would include the handler's run time.
type deadlineWriter struct{ http.ResponseWriter }

func (w deadlineWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }

func (w deadlineWriter) Write(p []byte) (int, error) {
	deadline := time.Now().Add(baseWriteTimeout + time.Duration(len(p)/minBytesPerSecond)*time.Second)
	// This fails only on a closed connection, which Write then reports.
	_ = http.NewResponseController(w.ResponseWriter).SetWriteDeadline(deadline)
	return w.ResponseWriter.Write(p)
}
