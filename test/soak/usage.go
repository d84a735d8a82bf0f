//go:build unix

package main

import (
	"context"
	"fmt"
	"time"

	"github.com/porthole-mcp/porthole/test/soak/stack"
)

// A gauge is one resource that an idle deployment uses.
type gauge struct {
	name      string
	value     float64
	tolerance float64 // the allowed increase over the baseline
}

// readGauges reads the first replica, which runs until the rolling restart, and the connections of both.
func (s *simulation) readGauges(ctx context.Context) ([]gauge, error) {
	// Go's heap target is twice what its last collection left. Nothing outside can
	// start one, but each scrape makes garbage. The second empties the sync.Pools.
	const collections, mib = "go_gc_duration_seconds_count", 1 << 20
	replica := s.stack.Replicas[0]
	m, err := replica.Metrics()
	for goal, scrapes := m[collections]+2, 0; err == nil && m[collections] < goal && scrapes < 10_000; scrapes++ {
		m, err = replica.Metrics()
	}
	if err != nil {
		return nil, err
	}
	sample := func(name string) float64 {
		value, ok := m[name]
		if !ok {
			err = fmt.Errorf("the metrics lack %s", name)
		}
		return value
	}
	c, err := s.stack.Connections(ctx)
	gauges := []gauge{
		{"live heap in MiB", sample("go_memstats_next_gc_bytes") / 2 / mib, 3},
		{"resident MiB", sample("process_resident_memory_bytes") / mib, 24},
		{"goroutines", sample("go_goroutines"), 3},
		{"open files", sample("process_open_fds"), 3},
		{"busy connections", sample("porthole_pool_busy_connections"), 0},
		{"PgBouncer clients", float64(c.Bouncer), 3},
		{"Postgres sessions", float64(c.Postgres), 3},
		{"stuck transactions", float64(c.Stuck), 0},
	}
	return gauges, err
}

// takeBaseline reads the gauges after every task has run once, so that they include lazy initialization, and after
// idle connections have closed.
func (s *simulation) takeBaseline(ctx context.Context) (err error) {
	for _, t := range tasks {
		s.users[reviewerCount].runTask(ctx, t)
	}
	sleep(ctx, stack.IdleTimeout+time.Second)
	s.baseline, err = s.readGauges(ctx)
	return err
}

// waitForBaseline polls the gauges until they are within tolerance, for up to a minute.
func (s *simulation) waitForBaseline(ctx context.Context) (err error) {
	for deadline := time.Now().Add(time.Minute); ; sleep(ctx, time.Second) {
		s.settled, err = s.readGauges(ctx)
		if err != nil || len(s.listExcessUsage()) == 0 || time.Now().After(deadline) {
			return err
		}
	}
}

func (s *simulation) listExcessUsage() (over []string) {
	for i, g := range s.settled {
		if g.value > s.baseline[i].value+g.tolerance {
			over = append(over, fmt.Sprintf("%s: %.3g, from %.3g", g.name, g.value, s.baseline[i].value))
		}
	}
	return over
}
