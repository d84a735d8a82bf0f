//go:build unix

package main

import (
	"context"
	"path"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/porthole-mcp/porthole/test/soak/stack"
)

// backdateOrphans backdates unfinished work that started earlier than before, so that the short run need not wait for
// the timeout on a killed replica's work.
func (s *simulation) backdateOrphans(ctx context.Context, before time.Time) error {
	_, err := s.stack.Postgres.Admin.Exec(ctx, `
		WITH actions AS (
			UPDATE approval.requests SET started_at = started_at - interval '2 minutes'
			WHERE state = 'running' AND started_at < $1)
		UPDATE explorer.exchanges SET at = at - interval '1 minute'
		WHERE state = 'sending' AND approval IS NULL AND at < $1`, before)
	return err
}

// A heldWrite is a write that was held for review.
type heldWrite struct{ State, URL, Exchange string }

func (a heldWrite) isUnfinished() bool { return a.State == "approved" || a.State == "running" }

// checkActions compares each held write's state with what the API received.
func (s *simulation) checkActions(ctx context.Context) *check {
	c := &check{guarantee: "No approved action ran twice, and each is finished or marked unknown"}
	var actions []heldWrite
	var err error
	_ = stack.WaitUntil(ctx, "every action has ended", func() bool { // unfinished ones are reported below
		sleep(ctx, 200*time.Millisecond)
		rows, _ := s.stack.Postgres.Admin.Query(ctx, `
			SELECT r.state, x.url, x.state
			FROM approval.requests r JOIN explorer.exchanges x ON x.approval->>'id' = r.id`)
		actions, err = pgx.CollectRows(rows, pgx.RowToStructByPos[heldWrite])
		return !slices.ContainsFunc(actions, heldWrite.isUnfinished)
	})
	if err != nil {
		c.addFailure("%v", err)
	}

	states, orphans := map[string]int{}, 0
	for _, a := range actions {
		states[a.State]++
		marker := path.Base(a.URL)
		switch n := s.api.getWriteCount(marker); {
		case a.isUnfinished():
			c.addFailure("%s is still %s", marker, a.State)
		case a.State == "unknown":
			if slices.Contains(s.orphans, marker) {
				orphans++
			}
		case a.State == "succeeded" && (n == 0 || a.Exchange != "sent"), a.State != "succeeded" && n > 0:
			c.addFailure("%s is %s, with its exchange %s, and the API got it %d times", marker, a.State, a.Exchange, n)
		}
		if slices.Contains(s.drained, marker) && a.State != "succeeded" {
			c.addFailure("%s was in flight at a rolling restart, and is %s", marker, a.State)
		}
	}
	c.requireCount(states["succeeded"], "succeeded")
	c.requireCount(states["rejected"], "rejected")
	c.addDetail("%d failed unsent", states["failed"])
	c.requireCount(states["unknown"], "unknown")
	c.requireCount(orphans, "of those staged for the kill")

	s.api.mu.Lock()
	defer s.api.mu.Unlock()
	for marker, n := range s.api.writes {
		if n > 1 {
			c.addFailure("the API got %s %d times", marker, n)
		}
	}
	c.requireCount(len(s.api.writes), "writes of any kind at the API")
	c.requireCount(s.api.hung, "requests left hanging")
	c.requireCount(s.api.dropped, "dropped")
	return c
}
