package app

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestWorkerRunsAtStartAfterDelayAndOnWake(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := &Host{runtime: &Runtime{}}
		start := time.Now()
		var callTimes []time.Duration
		wake := h.AddWorker("test", func(context.Context) (time.Duration, error) {
			callTimes = append(callTimes, time.Since(start)/time.Second)
			time.Sleep(2 * time.Second)
			return 10 * time.Second, nil
		})
		time.AfterFunc(15*time.Second, wake)
		for range 3 { // during the call that starts at 15 s
			time.AfterFunc(16*time.Second, wake)
		}
		ctx, cancel := context.WithTimeout(t.Context(), 35*time.Second)
		defer cancel()
		h.runtime.RunJobs(ctx)
		expected := []time.Duration{0, 12, 15, 17, 29}
		if !slices.Equal(callTimes, expected) {
			t.Errorf("called at seconds %d, expected %d", callTimes, expected)
		}
	})
}

func TestWorkerRetriesWithBoundedBackoff(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var log strings.Builder
		h := &Host{runtime: &Runtime{}, Log: slog.New(slog.NewTextHandler(&log, nil))}
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		previousCall := time.Now()
		var delays []time.Duration
		h.AddWorker("test", func(context.Context) (time.Duration, error) {
			delays = append(delays, time.Since(previousCall)/time.Second)
			previousCall = time.Now()
			switch len(delays) {
			case 2:
				panic("test panic")
			case 9:
				return 5 * time.Second, nil
			case 11:
				cancel()
			}
			return time.Hour, errors.New("test error")
		})
		h.runtime.RunJobs(ctx)
		expected := []time.Duration{0, 1, 2, 4, 8, 16, 32, 60, 60, 5, 1}
		if !slices.Equal(delays, expected) {
			t.Errorf("delays in seconds are %d, expected %d", delays, expected)
		}
		if strings.Count(log.String(), "job failed") != 9 || !strings.Contains(log.String(), "test panic") {
			t.Errorf("expected 8 errors and 1 panic in the log:\n%s", &log)
		}
	})
}

func TestIdleDelayEndsAtTheNextFullHour(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(17 * time.Minute) // the fake clock starts at midnight
		for _, expected := range []time.Duration{43 * time.Minute, time.Hour} {
			delay := GetIdleDelay()
			if delay != expected {
				t.Errorf("delay is %s, expected %s", delay, expected)
			}
			time.Sleep(delay)
		}
	})
}
