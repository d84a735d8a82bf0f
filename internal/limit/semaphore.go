// Package limit bounds the work that each user, and all users together, may do on one replica.
package limit

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/porthole-mcp/porthole/internal/usererr"
)

// A Semaphore limits one kind of work per user and globally, and rejects overload after a bounded wait.
// It takes the per-user permit first, so one user holds or awaits at most PerUser global permits.
// Set the fields before the first use.
type Semaphore struct {
	Name    string // a plural noun for the work, used in errors
	PerUser int64  // the permits that one user may hold
	Global  int64  // the permits that all users may hold together

	// MaxQueued is the number of a user's calls that may wait for a permit, each for up to QueueTimeout.
	// If it is 0, no call waits.
	MaxQueued    int
	QueueTimeout time.Duration

	mu     sync.Mutex
	global *semaphore.Weighted
	users  map[int64]*userState // only users who hold or await a permit
}

type userState struct {
	permits     *semaphore.Weighted
	refCount    int // calls that hold or await a permit
	queuedCount int
}

// The values of [usererr.Error.Code] in a [Semaphore]'s errors.
const (
	CodeUserLimit = "over_share" // PerUser is reached
	CodeBusy      = "busy"       // Global is reached
)

// RetryAfter is the Retry-After header, in seconds, of an HTTP response that rejects overload.
const RetryAfter = "2"

// Acquire waits for a permit. It returns ctx's error if ctx is cancelled, and a [usererr.Error] if the queue is
// full or the wait times out. Call release once, when the work has ended.
func (s *Semaphore) Acquire(ctx context.Context, userID int64) (release func(), err error) {
	return s.AcquireN(ctx, userID, 1)
}

// AcquireN is [Semaphore.Acquire] for n permits. n is capped at PerUser.
func (s *Semaphore) AcquireN(ctx context.Context, userID, n int64) (release func(), err error) {
	return s.acquireWithin(ctx, userID, min(n, s.PerUser), s.QueueTimeout)
}

// TryAcquire acquires a permit only if one is available without waiting.
func (s *Semaphore) TryAcquire(userID int64) (release func(), ok bool) {
	release, err := s.acquireWithin(context.Background(), userID, 1, 0)
	return release, err == nil
}

// Run calls f while it holds a permit. It returns the error of [Semaphore.Acquire] or of f.
func (s *Semaphore) Run(ctx context.Context, userID int64, f func() error) error {
	release, err := s.Acquire(ctx, userID)
	if err != nil {
		return err
	}
	defer release()
	return f()
}

func (s *Semaphore) acquireWithin(
	ctx context.Context, userID, n int64, timeout time.Duration,
) (release func(), err error) {
	user := s.retainUser(userID)
	deadline := time.Now().Add(timeout)
	if !s.waitForPermits(ctx, user, user.permits, n, deadline) {
		s.releaseUser(userID, user)
		return nil, s.newOverloadError(ctx, CodeUserLimit, "your other")
	}
	if !s.waitForPermits(ctx, user, s.global, n, deadline) {
		user.permits.Release(n)
		s.releaseUser(userID, user)
		return nil, s.newOverloadError(ctx, CodeBusy, "other")
	}
	return func() {
		s.global.Release(n)
		user.permits.Release(n)
		s.releaseUser(userID, user)
	}, nil
}

// waitForPermits reports whether it acquired n permits of source by deadline. A wait counts against user's queue.
func (s *Semaphore) waitForPermits(
	ctx context.Context, user *userState, source *semaphore.Weighted, n int64, deadline time.Time,
) bool {
	if source.TryAcquire(n) {
		return true
	}
	queuedCount := s.addQueued(user, 1)
	defer s.addQueued(user, -1)
	if queuedCount > s.MaxQueued {
		return false
	}
	ctx, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	return source.Acquire(ctx, n) == nil
}

func (s *Semaphore) newOverloadError(ctx context.Context, code, qualifier string) error {
	if errors.Is(ctx.Err(), context.Canceled) {
		return ctx.Err()
	}
	const format = "Porthole is busy with %s %s, so this was not run. Try again in a few seconds."
	return &usererr.Error{Code: code, Message: fmt.Sprintf(format, qualifier, s.Name)}
}

// addQueued adds delta to user's queuedCount, and returns the result.
func (s *Semaphore) addQueued(user *userState, delta int) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	user.queuedCount += delta
	return user.queuedCount
}

// retainUser returns the user's state, creating it if necessary, and increments its refCount.
func (s *Semaphore) retainUser(userID int64) *userState {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.global == nil {
		s.global = semaphore.NewWeighted(s.Global)
		s.users = map[int64]*userState{}
	}
	user := s.users[userID]
	if user == nil {
		user = &userState{permits: semaphore.NewWeighted(s.PerUser)}
		s.users[userID] = user
	}
	user.refCount++
	return user
}

// releaseUser decrements user's refCount, and deletes the state at zero.
func (s *Semaphore) releaseUser(userID int64, user *userState) {
	s.mu.Lock()
	defer s.mu.Unlock()
	user.refCount--
	if user.refCount == 0 {
		delete(s.users, userID)
	}
}
