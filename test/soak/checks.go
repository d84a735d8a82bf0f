//go:build unix

package main

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
)

const maxRecoveryTime = 5 * time.Second

// A check is one guarantee, with its counts and its failures.
type check struct {
	guarantee string
	details   []string
	failures  []string
}

// requireCount records how many items were checked, and fails the check if n is 0.
func (c *check) requireCount(n int, what string) {
	c.addDetail("%d %s", n, what)
	if n == 0 {
		c.addFailure("there were no %s to check", what)
	}
}

func (c *check) addDetail(format string, a ...any) {
	c.details = append(c.details, fmt.Sprintf(format, a...))
}
func (c *check) addFailure(format string, a ...any) {
	c.failures = append(c.failures, fmt.Sprintf(format, a...))
}

func (c *check) String() string {
	verdict := "ok  "
	if len(c.failures) > 0 {
		verdict = "FAIL"
	}
	var text strings.Builder
	fmt.Fprintf(&text, "%s %s\n       %s\n", verdict, c.guarantee, strings.Join(c.details, ", "))
	distinct := slices.Compact(slices.Sorted(slices.Values(c.failures)))
	for _, failure := range distinct[:min(len(distinct), 10)] {
		fmt.Fprintf(&text, "     - %.600s\n", failure)
	}
	if len(c.failures) > 0 {
		fmt.Fprintf(&text, "       (%d in all)\n", len(c.failures))
	}
	return text.String()
}

// forEachParallel calls f for 8 items at a time, and returns how many succeeded. Calls to failed are serialized.
func forEachParallel[T any](items []T, f func(T) error, failed func(T, error)) (passed int) {
	var mu sync.Mutex
	var all errgroup.Group
	all.SetLimit(8)
	for _, item := range items {
		all.Go(func() error {
			err := f(item)
			mu.Lock()
			defer mu.Unlock()
			if err == nil {
				passed++
			} else {
				failed(item, err)
			}
			return nil
		})
	}
	_ = all.Wait()
	return passed
}

// checkExpectations reads back each acknowledged object, as its owner and through the proxy.
func (s *simulation) checkExpectations(ctx context.Context) *check {
	c := &check{guarantee: "Everything that was acknowledged is there"}
	for _, kind := range expectationKinds {
		expectations := slices.DeleteFunc(slices.Clone(s.recorder.expectations), func(r expectation) bool {
			return r.kind != kind
		})
		c.requireCount(forEachParallel(expectations, func(r expectation) error {
			got, err := r.owner.call(ctx, r.tool, r.args)
			if err != nil {
				return err
			}
			return got.checkContains(r.expected...)
		}, func(r expectation, err error) { c.addFailure("%s %v: %v", r.tool, r.args, err) }), kind)
	}
	return c
}

func (s *simulation) checkSignIns(ctx context.Context) *check {
	c := &check{guarantee: "Nobody had to sign in again", failures: s.recorder.violations[signOuts]}
	c.requireCount(s.recorder.getCount(refreshes), "token refreshes under load")
	c.requireCount(forEachParallel(s.users, func(u *user) error { return u.refreshSession(ctx) },
		func(u *user, err error) { c.addFailure("user %d: %v", u.number, err) }), "users still signed in")
	return c
}

func (s *simulation) checkPrivacy() *check {
	c := &check{guarantee: "Nobody saw another user's data", failures: s.recorder.violations[leaks]}
	c.requireCount(s.recorder.getCount(replies), "replies searched")
	c.requireCount(s.recorder.getCount(rejections), "calls with another user's id rejected")
	return c
}

func (s *simulation) checkErrors() *check {
	rec := s.recorder
	c := &check{guarantee: "Callers got clear errors, and none because of the rolling restart",
		failures: rec.violations[unexpectedErrors]}
	c.requireCount(rec.getCount(calls), "calls")
	c.requireCount(rec.getCount(string(outage)), "told that "+string(outage))
	for _, why := range []cause{busy, truncated, timedOut} {
		c.addDetail("%d %s", rec.getCount(string(why)), why)
	}
	if s.rollingErrors > 0 {
		c.addFailure("%d calls failed during the rolling restart", s.rollingErrors)
	}
	return c
}

func (s *simulation) checkTimes() *check {
	c := &check{guarantee: fmt.Sprintf("Service was back within %v of Postgres, and no call hung", maxRecoveryTime),
		failures: s.recorder.violations[hangs]}
	c.requireCount(len(s.recoveries), "restarts")
	for _, duration := range s.recoveries {
		c.addDetail("back in %.1f s", duration.Seconds())
		if duration > maxRecoveryTime {
			c.addFailure("it took %.1f s", duration.Seconds())
		}
	}
	c.addDetail("longest call that waits for no API or import %.1f s", s.recorder.longest.Seconds())
	if n := s.recorder.getCount(string(timedOut)); n > 0 {
		c.addFailure("%d calls timed out", n)
	}
	return c
}

func (s *simulation) checkUsage() *check {
	c := &check{guarantee: "Memory, goroutines and connections returned to where they were",
		failures: s.listExcessUsage()}
	for i, g := range s.settled {
		c.addDetail("%s %.3g → %.3g", g.name, s.baseline[i].value, g.value)
	}
	return c
}
