package server

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"golang.org/x/sync/singleflight"
)

const (
	healthTimeout = 2 * time.Second
	// healthIdleTimeout is how long after the pool's last use /healthz still queries the database.
	healthIdleTimeout = time.Minute
)

// A healthCheck serves /healthz. While the server is idle it repeats its last
// success, since a query every few seconds would keep a serverless database from suspending.
type healthCheck struct {
	server *Server
	flight singleflight.Group // also guards the fields below

	mark         string    // empty unless the last query succeeded
	poolUseCount int64     // after the last query
	lastUsedAt   time.Time // when a change of poolUseCount was last seen
}

func (h *healthCheck) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	ctx := context.WithoutCancel(r.Context()) // concurrent requests share the result
	mark, err, _ := h.flight.Do("", func() (any, error) { return h.getMark(ctx) })
	if err != nil {
		http.Error(w, "the database is not answering", http.StatusServiceUnavailable)
		return
	}
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set(DeploymentHeader, mark.(string))
	fmt.Fprintln(w, "ok")
}

// getMark returns [Deployment.Mark], from the database unless the server is idle and was healthy.
func (h *healthCheck) getMark(ctx context.Context) (string, error) {
	if h.countPoolUses() != h.poolUseCount {
		h.lastUsedAt = time.Now()
	}
	if h.mark != "" && time.Since(h.lastUsedAt) > healthIdleTimeout {
		return h.mark, nil
	}
	ctx, cancel := context.WithTimeout(ctx, healthTimeout)
	defer cancel()
	deployment, err := h.server.Deployment(ctx)
	h.poolUseCount = h.countPoolUses()
	if err != nil {
		h.mark = ""
		return "", err
	}
	h.mark = deployment.Mark
	return h.mark, nil
}

// countPoolUses returns a number that grows with each attempt to acquire a connection, even a failed one.
func (h *healthCheck) countPoolUses() int64 {
	stat := h.server.db.Stat()
	return stat.AcquireCount() + stat.NewConnsCount() + stat.CanceledAcquireCount()
}
