package postgres

import (
	"context"
	"time"
)

// RetryWhileUnavailable calls f until it succeeds, ctx ends, or it fails with an error for which
// [IsUnavailable] is false. It returns f's last error. Use it for work that the caller cannot
// repeat, such as storing an API's response. f must be idempotent, since the acknowledgement of a
// commit may be lost.
func RetryWhileUnavailable(ctx context.Context, f func() error) error {
	for {
		err := f()
		if err == nil || !IsUnavailable(err) {
			return err
		}
		select {
		case <-ctx.Done():
			return err
		case <-time.After(200 * time.Millisecond):
		}
	}
}
