package postgres

import (
	"io"
	"net"
	"net/url"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/porthole-mcp/porthole/internal/postgres/pgtest"
)

func ignoreClient(conn net.Conn) { _, _ = io.Copy(io.Discard, conn) }

func dropClient(conn net.Conn) { _, _ = pgproto3.NewBackend(conn, conn).ReceiveStartupMessage() }

func reportStarting(conn net.Conn) {
	backend := pgproto3.NewBackend(conn, conn)
	_, _ = backend.ReceiveStartupMessage()
	backend.Send(&pgproto3.ErrorResponse{Severity: "FATAL", Code: cannotConnectNow, Message: "starting up"})
	_ = backend.Flush()
}

func TestOpenWaitsForAServerToResume(t *testing.T) {
	t.Parallel()
	for name, serveWhileSuspended := range map[string]func(net.Conn){
		"no answer": ignoreClient,
		"dropped":   dropClient,
		"starting":  reportStarting,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			u, err := url.Parse(pgtest.URL(t))
			requireNoError(t, err)
			target := u.Host
			var connectionCount atomic.Int32
			u.RawQuery = "sslmode=disable"
			u.Host = listen(t, func(client net.Conn) {
				if connectionCount.Add(1) <= 2 {
					serveWhileSuspended(client)
					return
				}
				server, err := net.Dial("tcp", target)
				if err != nil {
					return
				}
				defer server.Close()
				go func() { _, _ = io.Copy(client, server) }()
				_, _ = io.Copy(server, client)
			})
			requireNoError(t, openDB(t, Options{URL: u.String()}).Ping(t.Context()))
		})
	}
}

func TestOpenReportsAServerThatKeepsStarting(t *testing.T) {
	t.Parallel()
	address := listen(t, reportStarting)
	_, err := Open(t.Context(), Options{URL: "postgres://me@" + address + "/db?sslmode=disable&connect_timeout=1"})
	assertErrorLine(t, err, "is not taking connections")
}
