package limit

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/porthole-mcp/porthole/internal/usererr"
)

func mustAcquire(t *testing.T, s *Semaphore, userID, n int64) (release func()) {
	t.Helper()
	release, err := s.AcquireN(t.Context(), userID, n)
	if err != nil {
		t.Fatal(err)
	}
	return release
}

func expectCode(t *testing.T, err error, code string) {
	t.Helper()
	if e, ok := errors.AsType[*usererr.Error](err); !ok || e.Code != code {
		t.Errorf("got %v, expected an error with the code %s", err, code)
	}
}

func noop() error { return nil }

func TestSemaphorePerUserAndGlobalLimits(t *testing.T) {
	s := &Semaphore{PerUser: 2, Global: 3}
	releaseFirst, releaseSecond := mustAcquire(t, s, 1, 1000), mustAcquire(t, s, 2, 1)
	expectCode(t, s.Run(t.Context(), 1, noop), CodeUserLimit)
	expectCode(t, s.Run(t.Context(), 2, noop), CodeBusy)
	releaseFirst()
	releaseSecond()
	mustAcquire(t, s, 2, 2)()
	if len(s.users) != 0 {
		t.Errorf("%d user states remain after all permits were released", len(s.users))
	}
}

func TestSemaphoreQueueLimitAndTimeout(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := &Semaphore{PerUser: 1, Global: 1, MaxQueued: 2, QueueTimeout: time.Second}
		release := mustAcquire(t, s, 1, 1)
		cancellableCtx, cancel := context.WithCancel(t.Context())
		timeoutErr, cancelErr := make(chan error), make(chan error)
		go func() { timeoutErr <- s.Run(t.Context(), 1, noop) }()
		go func() { cancelErr <- s.Run(cancellableCtx, 1, noop) }()
		synctest.Wait()

		start := time.Now() // on synctest's clock
		expectCode(t, s.Run(t.Context(), 1, noop), CodeUserLimit)
		cancel()
		err := <-cancelErr
		if !errors.Is(err, context.Canceled) || time.Since(start) != 0 {
			t.Errorf("got %v after %v, expected neither call to wait", err, time.Since(start))
		}
		expectCode(t, <-timeoutErr, CodeUserLimit)
		if time.Since(start) != s.QueueTimeout {
			t.Errorf("waited %v", time.Since(start))
		}
		release()
		mustAcquire(t, s, 1, 1)
	})
}

func TestSemaphoreServesAnotherUserBeforeABacklog(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := &Semaphore{PerUser: 1, Global: 1, MaxQueued: 10, QueueTimeout: time.Minute}
		release, order := mustAcquire(t, s, 1, 1), make(chan int64, 4)
		for _, userID := range []int64{1, 1, 1, 2} {
			go func() {
				_ = s.Run(t.Context(), userID, func() error {
					order <- userID
					return nil
				})
			}()
			synctest.Wait()
		}
		release()
		synctest.Wait()
		first := <-order
		if first != 2 || len(order) != 3 {
			t.Errorf("user %d went first, and %d followed", first, len(order))
		}
	})
}
