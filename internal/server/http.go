package server

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"slices"
	"time"

	"github.com/klauspost/compress/gzhttp"

	"github.com/porthole-mcp/porthole/internal/admin"
)

// ShutdownGrace is how long shutdown waits for in-flight calls. It exceeds the default timeout of every tool.
const ShutdownGrace = 70 * time.Second

// Serve serves HTTP on listener and runs the background jobs. When ctx ends, it waits for in-flight calls and returns.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	if err := s.recordKey(ctx); err != nil {
		return err
	}
	stopJobs := s.startJobs()
	defer stopJobs()
	context.AfterFunc(ctx, s.signalClosing)
	return s.serveHTTP(ctx, listener)
}

func (s *Server) serveHTTP(ctx context.Context, listener net.Listener) error {
	var limiter connectionLimiter
	server := &http.Server{
		Handler:           limiter.wrapHandler(s.handler),
		ConnState:         limiter.trackState,
		ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout:       5 * time.Minute, // or a client could hold a connection forever with a partial body
		IdleTimeout:       2 * time.Minute,
		MaxHeaderBytes:    64 << 10,
		ErrorLog:          slog.NewLogLogger(s.log.Handler(), slog.LevelWarn),
	}
	serveErr := make(chan error, 1)
	go func() { serveErr <- server.Serve(listener) }()
	select {
	case err := <-serveErr:
		return err
	case <-ctx.Done():
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), ShutdownGrace)
	defer cancel()
	if err := server.Shutdown(ctx); err != nil {
		return errors.Join(fmt.Errorf("some calls did not finish: %w", err), server.Close())
	}
	return nil
}

// newRouter returns the handler of all routes.
func (s *Server) newRouter() (http.Handler, error) {
	pages := s.Runtime.Mux
	if err := s.addBuiltInHost(pages); err != nil {
		return nil, err
	}
	s.menu = slices.Concat(s.Runtime.Menu(), admin.Mount(s.Runtime, s.Auth, s.config.OIDC.Issuer == ""))

	mux := http.NewServeMux()
	mux.Handle("GET /healthz", &healthCheck{server: s})
	if s.config.Team() {
		s.addTeamRoutes(mux, pages)
	} else {
		mux.Handle("/mcp", requireLocalRequest(s.newMCPHandler()))
		mux.Handle("/", requireLocalRequest(s.withPageContext(pages)))
	}
	// A smaller response fits in one round trip, so compressing it only costs time.
	compress, err := gzhttp.NewWrapper(gzhttp.MinSize(8 << 10))
	if err != nil {
		return nil, err
	}
	return compress(mux), nil
}
