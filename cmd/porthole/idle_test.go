package main

import (
	"context"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/porthole-mcp/porthole"
	"github.com/porthole-mcp/porthole/internal/config"
	"github.com/porthole-mcp/porthole/internal/postgres/pgtest"
	"github.com/porthole-mcp/porthole/internal/server"
)

// A suspendingProxy stands in for Neon, which closes its connections when it
// suspends and resumes on the next one.
type suspendingProxy struct {
	url          string
	messageCount atomic.Int64 // of client writes, except Terminate
	isDown       atomic.Bool
	connections  sync.Map // net.Conn keys
}

func startSuspendingProxy(t *testing.T) *suspendingProxy {
	upstream, err := pgconn.ParseConfig(pgtest.URL(t))
	requireNoError(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	requireNoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	proxyURL := url.URL{Scheme: "postgres", User: url.UserPassword(upstream.User, upstream.Password),
		Host: listener.Addr().String(), Path: upstream.Database, RawQuery: "sslmode=disable"}
	proxy := &suspendingProxy{url: proxyURL.String()}
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go proxy.forwardConnection(client, upstream)
		}
	}()
	return proxy
}

func (p *suspendingProxy) forwardConnection(client net.Conn, upstream *pgconn.Config) {
	defer client.Close()
	database, err := net.Dial(pgconn.NetworkAddress(upstream.Host, upstream.Port))
	if err != nil {
		return
	}
	defer database.Close()
	p.connections.Store(client, nil)
	go func() {
		_, _ = io.Copy(client, database)
		_ = client.Close()
	}()
	buffer := make([]byte, 64<<10)
	for {
		n, err := client.Read(buffer)
		if err != nil || buffer[0] == 'X' && n == 5 || p.isDown.Load() {
			return
		}
		p.messageCount.Add(1)
		_, _ = database.Write(buffer[:n])
	}
}

func (p *suspendingProxy) closeConnections() {
	for connection := range p.connections.Range {
		_ = connection.(net.Conn).Close()
	}
}

// A pipeListener is an in-memory listener, which lets the fake clock advance.
type pipeListener chan net.Conn

func (l pipeListener) Accept() (net.Conn, error) {
	connection, ok := <-l
	if !ok {
		return nil, net.ErrClosed
	}
	return connection, nil
}

func (l pipeListener) Close() error {
	close(l)
	return nil
}

func (pipeListener) Addr() net.Addr { return &net.TCPAddr{} }

func (l pipeListener) getHealthStatus(t *testing.T) int {
	transport := &http.Transport{DisableKeepAlives: true}
	transport.DialContext = func(context.Context, string, string) (net.Conn, error) {
		clientEnd, serverEnd := net.Pipe()
		l <- serverEnd
		return clientEnd, nil
	}
	response, err := (&http.Client{Transport: transport}).Get("http://localhost/healthz")
	requireNoError(t, err)
	defer response.Body.Close()
	return response.StatusCode
}

func requireNoError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestIdleServerLetsTheDatabaseSuspend(t *testing.T) {
	const suspendTimeout, healthInterval, duration = 5 * time.Minute, 10 * time.Second, 3 * time.Hour
	proxy := startSuspendingProxy(t)
	cfg, err := config.Parse(map[string]string{"DATABASE_URL": proxy.url, "PORTHOLE_RETENTION": "90d",
		"PORTHOLE_SECRET_KEY": strings.Repeat("5a", 32), "PORTHOLE_METRICS_ADDR": "127.0.0.1:9091"})
	requireNoError(t, err)
	realTime := time.Now()

	synctest.Test(t, func(t *testing.T) {
		time.Sleep(time.Until(realTime.Round(0))) // the fake clock starts before the process did
		log := slog.New(slog.NewTextHandler(t.Output(), nil))
		s, err := server.Open(t.Context(), server.Options{Config: cfg, Log: log, Files: porthole.Files, Apps: apps})
		requireNoError(t, err)
		listener := make(pipeListener)
		served := make(chan error)
		go func() { served <- s.Serve(t.Context(), listener) }()
		t.Cleanup(func() {
			requireNoError(t, <-served)
			requireNoError(t, s.Close())
		})

		var idleTime, suspendedTime time.Duration
		for range duration / healthInterval {
			messageCount := proxy.messageCount.Load()
			time.Sleep(healthInterval)
			if listener.getHealthStatus(t) != http.StatusOK {
				t.Fatal("/healthz failed")
			}
			idleTime += healthInterval
			switch {
			case proxy.messageCount.Load() != messageCount:
				idleTime = 0
			case idleTime == suspendTimeout:
				proxy.closeConnections()
			case idleTime > suspendTimeout:
				suspendedTime += healthInterval
			}
		}
		t.Logf("the database was suspended for %s of %s", suspendedTime, duration)
		if suspendedTime < duration*3/4 {
			t.Error("expected at least three quarters")
		}

		// After a failed use of the pool, /healthz reports the outage until it ends.
		proxy.isDown.Store(true)
		_, _ = s.Deployment(t.Context())
		for _, expected := range []int{http.StatusServiceUnavailable, http.StatusServiceUnavailable, http.StatusOK} {
			proxy.isDown.Store(expected != http.StatusOK)
			status := listener.getHealthStatus(t)
			if status != expected {
				t.Errorf("/healthz returned %d, expected %d", status, expected)
			}
			time.Sleep(2 * time.Minute)
		}
	})
}
