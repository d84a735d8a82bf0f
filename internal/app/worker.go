package app

import (
	"context"
	"time"

	"github.com/porthole-mcp/porthole/internal/jobs"
)

// AddWorker registers run to be called when the server starts, after each delay that it returns, and after wake.
// A wake during a call causes one more call; wake never blocks, and affects only this replica. An error or a panic
// is logged, and run is retried with a backoff from 1 second to 1 minute.
//
// Every replica runs the worker, so claim work with FOR UPDATE SKIP LOCKED. With nothing due, return [GetIdleDelay].
func (h *Host) AddWorker(name string, run func(context.Context) (delay time.Duration, err error)) (wake func()) {
	wakeups := make(chan struct{}, 1)
	h.runtime.jobs = append(h.runtime.jobs, func(ctx context.Context) {
		jobs.RunWorker(ctx, h.Log, name, wakeups, run)
	})
	return func() {
		select {
		case wakeups <- struct{}{}:
		default:
		}
	}
}

// GetIdleDelay returns the delay for a worker with nothing due. It lets a serverless database suspend.
func GetIdleDelay() time.Duration { return jobs.GetIdleDelay() }

// Every registers f to run at each interval, on every replica. An error is logged.
// Prefer [Host.AddWorker], which lets an idle database suspend.
func (h *Host) Every(interval time.Duration, name string, f func(context.Context) error) {
	h.runtime.jobs = append(h.runtime.jobs, func(ctx context.Context) {
		jobs.RunPeriodically(ctx, h.Log, interval, name, f)
	})
}
