package server

import (
	"testing"
	"time"
)

func TestRetryAfterIsSufficientAndUnaffectedByRetries(t *testing.T) {
	limiter, now := newCallLimiter(7), time.Now()
	for range 7 {
		wait := limiter.takeToken(1, now)
		if wait != 0 {
			t.Fatalf("a call within the limit must wait %v", wait)
		}
	}
	for range 3 {
		wait := limiter.takeToken(1, now)
		if wait != 9*time.Second {
			t.Fatalf("got a wait of %v, expected 60/7 seconds, rounded up", wait)
		}
	}
	wait := limiter.takeToken(1, now.Add(9*time.Second))
	if wait != 0 {
		t.Errorf("after the wait, there is another of %v", wait)
	}
}
