package server

import (
	"cmp"
	"context"
	"errors"
	"net"
	"net/http"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/porthole-mcp/porthole/internal/app"
)

// ServeMetrics serves GET /metrics until listener is closed. It has no authentication, so listener must be private.
func (s *Server) ServeMetrics(listener net.Listener) {
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", s.metricsHandler)
	server := &http.Server{Handler: mux, ReadTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute}
	err := server.Serve(listener)
	if !errors.Is(err, net.ErrClosed) {
		s.log.Error("metrics are no longer served", "error", err)
	}
}

func (s *Server) addMetrics(tools map[string]app.Tool) {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector())
	registry.MustRegister(collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	registerPoolMetrics(promauto.With(registry), s.db.Pool)
	s.Runtime.MCP.AddReceivingMiddleware(measureCalls(promauto.With(registry), tools))
	s.metricsHandler = promhttp.HandlerFor(registry, promhttp.HandlerOpts{})
}

func registerPoolMetrics(factory promauto.Factory, pool *pgxpool.Pool) {
	addGauge := func(name, help string, read func(*pgxpool.Stat) int32) {
		factory.NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help}, func() float64 {
			return float64(read(pool.Stat()))
		})
	}
	addGauge("porthole_pool_busy_connections", "Postgres connections in use.", (*pgxpool.Stat).AcquiredConns)
	addGauge("porthole_pool_idle_connections", "Postgres connections open and not in use.", (*pgxpool.Stat).IdleConns)
	addGauge("porthole_pool_max_connections", "The size of the pool.", (*pgxpool.Stat).MaxConns)
	factory.NewCounterFunc(prometheus.CounterOpts{
		Name: "porthole_pool_wait_seconds_total",
		Help: "Time spent waiting for a connection.",
	}, func() float64 { return pool.Stat().EmptyAcquireWaitTime().Seconds() })
}

// measureCalls counts and times tool calls. No label comes from a caller's text, so their cardinality is bounded.
func measureCalls(factory promauto.Factory, tools map[string]app.Tool) mcp.Middleware {
	calls := factory.NewCounterVec(prometheus.CounterOpts{
		Name: "porthole_calls_total",
		Help: "Tool calls.",
	}, []string{"tool", "outcome"})
	durations := factory.NewHistogramVec(prometheus.HistogramOpts{
		Name:    "porthole_call_duration_seconds",
		Help:    "How long tool calls took.",
		Buckets: []float64{.001, .005, .025, .1, .25, 1, 2.5, 10, 30, 60},
	}, []string{"tool"})
	return func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
			start := time.Now()
			result, err := next(ctx, method, req)
			if call, ok := req.(*mcp.CallToolRequest); ok {
				tool := cmp.Or(tools[call.Params.Name].Name, "other")
				calls.WithLabelValues(tool, classifyOutcome(result, err)).Inc()
				durations.WithLabelValues(tool).Observe(time.Since(start).Seconds())
			}
			return result, err
		}
	}
}

// classifyOutcome returns "ok", the code of an [app.Error], or "error".
func classifyOutcome(result mcp.Result, err error) string {
	toolResult, ok := result.(*mcp.CallToolResult)
	if err != nil || !ok {
		return "error"
	}
	if !toolResult.IsError {
		return "ok"
	}
	code, _ := toolResult.Meta[app.MetaError].(string)
	return cmp.Or(code, "error")
}
