package server

import (
	"context"
	"errors"
	"io"
	"net"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/porthole-mcp/porthole/internal/identity"
	"github.com/porthole-mcp/porthole/internal/server/mcpadapter"
)

// RunStdio opens a server and serves the local user over transport, until the client disconnects or ctx ends. It
// responds to the handshake immediately, since a first start downloads Postgres and exceeds client timeouts.
func RunStdio(ctx context.Context, opts Options, transport mcp.Transport) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	inputEnded, endInput := context.WithCancel(ctx)
	defer endInput()

	startup := &startupBarrier{done: make(chan struct{})}
	mcpServer := newMCPServer(opts.Log)
	mcpServer.AddReceivingMiddleware(startup.delayCalls)
	served := make(chan error, 1)
	go func() {
		defer stop()
		callCtx := identity.WithCaller(context.WithoutCancel(ctx), identity.NewLocalCaller("stdio"))
		err := mcpServer.Run(callCtx, &mcpadapter.DrainingTransport{
			Transport: transport, Shutdown: ctx, OnDrain: endInput, Timeout: ShutdownGrace,
		})
		if errors.Is(err, io.EOF) || ctx.Err() != nil {
			err = nil
		}
		served <- err
	}()

	s, err := openWithMCP(ctx, opts, mcpServer)
	startup.release(err)
	if err != nil {
		if ctx.Err() != nil && errors.Is(err, context.Canceled) {
			return <-served
		}
		stop()
		return errors.Join(err, <-served)
	}
	context.AfterFunc(inputEnded, s.signalClosing)
	stopJobs := s.startJobs()
	s.servePagesWhenPortIsFree(ctx)
	err = <-served
	stopJobs()
	return errors.Join(err, s.Close())
}

// A startupBarrier delays the requests that need the apps until they have started.
type startupBarrier struct {
	done chan struct{}
	err  error // of the start; valid once done is closed
}

func (b *startupBarrier) release(err error) {
	b.err = err
	close(b.done)
}

func (b *startupBarrier) delayCalls(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
		if strings.HasPrefix(method, "tools/") || strings.HasPrefix(method, "resources/") {
			select {
			case <-ctx.Done():
				return nil, ctx.Err()
			case <-b.done:
			}
			if b.err != nil {
				message := "Porthole did not start: " + b.err.Error()
				return nil, &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: message}
			}
		}
		return next(ctx, method, req)
	}
}

// servePagesWhenPortIsFree serves the card URLs in results until ctx ends. While another process has the port, it
// retries every 2 seconds.
func (s *Server) servePagesWhenPortIsFree(ctx context.Context) {
	for {
		listener, err := net.Listen("tcp", s.config.Address())
		if err == nil {
			if err := s.serveHTTP(ctx, listener); err != nil {
				s.log.Warn("cannot serve the card pages", "error", err)
			}
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(2 * time.Second):
		}
	}
}
