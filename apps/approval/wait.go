package approval

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/porthole-mcp/porthole/internal/app"
	"github.com/porthole-mcp/porthole/internal/jobs"
	"github.com/porthole-mcp/porthole/internal/limit"
	"github.com/porthole-mcp/porthole/internal/textutil"
)

const (
	watchInterval     = 100 * time.Millisecond
	watchQueryTimeout = 5 * time.Second

	// The calls that may wait at once on a replica. Both are well below the server's limit on concurrent requests.
	maxWaitsPerUser = 100
	maxWaits        = 1200
)

var errTooManyWaits = &app.Error{Code: limit.CodeBusy, Message: fmt.Sprintf(
	"Too many calls are waiting: you may have %d calls waiting, and all people together %s. "+
		"Call again without wait_seconds, or once one has returned.", maxWaitsPerUser, textutil.FormatInt(maxWaits))}

// waitForRequest returns a request once shouldWait is false for it. After timeout, or when the server begins to shut
// down, it returns the request in its current state.
func (s *service) waitForRequest(
	ctx context.Context, caller app.Caller, id string, timeout time.Duration,
) (request, error) {
	timedOut := time.After(timeout)
	permit := s.watcher.semaphore.NewLazyPermit(caller.ID)
	defer permit.Release()
	isLastRead := timeout == 0
	for {
		r, err := s.getRequest(ctx, caller, id)
		if err != nil || isLastRead || !shouldWait(r, caller) {
			return r, err
		}
		err = permit.Acquire(ctx)
		if err != nil {
			return r, errTooManyWaits
		}
		w := s.watcher.addWaiter(r)
		select {
		case <-w.changed:
		case <-timedOut:
			isLastRead = true
		case <-s.host.Closing:
			isLastRead = true
		case <-ctx.Done():
		}
		s.watcher.removeWaiter(w)
	}
}

// shouldWait reports whether r can still change and has no edit for caller to accept.
func shouldWait(r request, caller app.Caller) bool {
	return r.IsOpen() && (!r.AwaitsAcceptance() || !r.IsOwnedBy(caller))
}

// A watcher holds one replica's waiting calls. While it has any, it checks them all with one query per watchInterval.
// LISTEN would have less latency, but does not work through PgBouncer in transaction mode.
type watcher struct {
	store     store
	log       *slog.Logger
	semaphore limit.Semaphore

	mu          sync.Mutex
	waiters     map[*waiter]struct{}
	stopPolling context.CancelFunc
}

// A waiter receives on changed once its request differs from version.
type waiter struct {
	version requestVersion
	changed chan struct{}
}

func newWatcher(requestStore store, log *slog.Logger) *watcher {
	return &watcher{
		store:     requestStore,
		log:       log,
		semaphore: limit.Semaphore{PerUser: maxWaitsPerUser, Global: maxWaits},
		waiters:   map[*waiter]struct{}{},
	}
}

// addWaiter returns a waiter for a change of r. The caller must pass it to removeWaiter.
func (w *watcher) addWaiter(r request) *waiter {
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.waiters) == 0 {
		ctx, cancel := context.WithCancel(context.Background())
		w.stopPolling = cancel
		go jobs.RunPeriodically(ctx, w.log, watchInterval, "watch requests", w.wakeChanged)
	}
	added := &waiter{
		version: requestVersion{id: r.ID, state: r.State, revision: r.Revision},
		changed: make(chan struct{}, 1),
	}
	w.waiters[added] = struct{}{}
	return added
}

func (w *watcher) removeWaiter(removed *waiter) {
	w.mu.Lock()
	defer w.mu.Unlock()
	delete(w.waiters, removed)
	if len(w.waiters) == 0 {
		w.stopPolling()
	}
}

// wakeChanged signals the waiters whose requests have changed.
func (w *watcher) wakeChanged(ctx context.Context) error {
	w.mu.Lock()
	waiters := slices.Collect(maps.Keys(w.waiters))
	w.mu.Unlock()
	versions := make([]requestVersion, len(waiters))
	for i := range waiters {
		versions[i] = waiters[i].version
	}

	// Cancelling a query closes its connection, so stopPolling does not cancel this one.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), watchQueryTimeout)
	defer cancel()
	changedIndexes, err := w.store.findChanged(ctx, versions)
	for _, i := range changedIndexes {
		select {
		case waiters[i].changed <- struct{}{}:
		default: // already signalled
		}
	}
	return err
}
