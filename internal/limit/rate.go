package limit

import (
	"sync"

	"golang.org/x/time/rate"
)

// A RateLimiter has a token bucket for each user, on one replica. Buckets are never evicted, so use it only for
// signed-in users. Set the fields before the first use.
type RateLimiter struct {
	PerSecond rate.Limit
	Burst     int

	buckets sync.Map // user id to *rate.Limiter
}

// GetBucket returns the user's bucket, which starts full.
func (l *RateLimiter) GetBucket(userID int64) *rate.Limiter {
	bucket, ok := l.buckets.Load(userID)
	if !ok {
		bucket, _ = l.buckets.LoadOrStore(userID, rate.NewLimiter(l.PerSecond, l.Burst))
	}
	return bucket.(*rate.Limiter)
}
