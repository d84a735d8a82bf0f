// Package jobs runs background work, and keeps its errors and panics from ending the process.
package jobs

import (
	"context"
	"fmt"
	"log/slog"
	"runtime/debug"
	"time"
)

const (
	// idlePeriod is far longer than the 5 minutes without a query after which Neon suspends a database.
	idlePeriod = time.Hour

	minRetryDelay = time.Second
	maxRetryDelay = time.Minute
)

// GetIdleDelay returns the time until the next full hour. The idle workers of
// all replicas then query together, and a serverless database suspends in between.
func GetIdleDelay() time.Duration {
	now := time.Now()
	return now.Truncate(idlePeriod).Add(idlePeriod).Sub(now)
}

// RunWorker calls run at once, and again after each delay that it returns or on a wakeup.
// It returns when ctx ends. wakeups may be nil.
func RunWorker(
	ctx context.Context, log *slog.Logger, name string, wakeups <-chan struct{},
	run func(context.Context) (delay time.Duration, err error),
) {
	retryDelay := minRetryDelay
	for ctx.Err() == nil {
		var delay time.Duration
		succeeded := runJob(ctx, log, name, func(ctx context.Context) (err error) {
			delay, err = run(ctx)
			return err
		})
		if succeeded {
			retryDelay = minRetryDelay
		} else {
			delay = retryDelay
			retryDelay = min(2*retryDelay, maxRetryDelay)
		}
		select {
		case <-ctx.Done():
		case <-wakeups:
		case <-time.After(delay):
		}
	}
}

// RunPeriodically calls f at each interval until ctx ends, and logs its failures.
func RunPeriodically(
	ctx context.Context, log *slog.Logger, interval time.Duration, name string, f func(context.Context) error,
) {
	ticks := time.Tick(interval)
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
			runJob(ctx, log, name, f)
		}
	}
}

// runJob calls f, and logs its error or panic unless ctx has ended.
func runJob(ctx context.Context, log *slog.Logger, name string, f func(context.Context) error) (succeeded bool) {
	err := RecoverPanic(func() error { return f(ctx) })
	if err != nil && ctx.Err() == nil {
		log.Error("job failed", "job", name, "error", err)
	}
	return err == nil
}

// RecoverPanic turns a panic in f into an error. Tools and jobs run outside
// net/http's own recovery, where a panic would end the process.
func RecoverPanic(f func() error) (err error) {
	defer func() {
		p := recover()
		if p != nil {
			err = fmt.Errorf("panic: %v\n%s", p, debug.Stack())
		}
	}()
	return f()
}
