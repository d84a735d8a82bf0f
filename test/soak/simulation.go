//go:build unix

package main

import (
	"context"
	"fmt"
	"time"

	"github.com/porthole-mcp/porthole/test/soak/stack"
)

// timings holds a run's durations. Every run has the same users and failures.
type timings struct {
	pause        time.Duration // between a user's tasks, on average
	workPeriod   time.Duration // of work after each failure
	outage       time.Duration // of a replica, the API or Postgres
	longOutage   time.Duration // of Postgres after its crash
	startHanging time.Duration // of the API
	grace        time.Duration // for tasks in flight when the load stops
	timed        bool          // whether latencies are checked, and timeouts awaited
}

const briefDelay = 300 * time.Millisecond

var (
	// The long outage exceeds hangThreshold, and the hang exceeds a request's timeout.
	fullTimings = timings{
		pause: 2500 * time.Millisecond, workPeriod: 7 * time.Second, outage: 3 * time.Second,
		longOutage:   12 * time.Second,
		startHanging: 32 * time.Second, grace: 2 * time.Minute, timed: true,
	}
	shortTimings = timings{pause: 4 * time.Second, outage: briefDelay, longOutage: briefDelay, startHanging: briefDelay,
		grace: briefDelay}
)

// A simulation is one run: the deployment, its users and the observations.
type simulation struct {
	timings   timings
	stack     *stack.Stack
	url       string
	api       *mockAPI
	users     []*user
	recorder  *recorder
	startTime time.Time

	baseline, settled []gauge
	recoveries        []time.Duration
	orphans, drained  []string // markers of the writes in flight at the kill, and at the rolling restart
	rollingErrors     int
}

type step struct {
	name string
	do   func(context.Context) error
}

func (s *simulation) runSteps(ctx context.Context, steps ...step) error {
	for _, next := range steps {
		fmt.Printf("%4.0f s  %s\n", time.Since(s.startTime).Seconds(), next.name)
		if err := next.do(ctx); err != nil {
			return fmt.Errorf("%s: %w", next.name, err)
		}
	}
	return nil
}

// runStepsUnderLoad runs steps while every user runs tasks.
func (s *simulation) runStepsUnderLoad(ctx context.Context, steps ...step) error {
	defer s.startWork(ctx)(s.timings.grace)
	return s.runSteps(ctx, steps...)
}

func (s *simulation) addConnections(context.Context) error {
	for _, policy := range policies {
		err := s.stack.RunCommand("connection", "add", policy, s.api.URL+"/"+policy, "--writes", policy)
		if err != nil {
			return err
		}
	}
	return nil
}

// run returns the checks' results, or the error of the step that failed.
func (s *simulation) run(ctx context.Context) ([]*check, error) {
	work := step{"work", s.waitForAllTasks}
	err := s.runSteps(ctx, step{"connect the API", s.addConnections}, step{"sign in", s.signIn},
		step{"measure the idle replica", s.takeBaseline})
	if err != nil {
		return nil, err
	}
	err = s.runStepsUnderLoad(ctx, work,
		step{"kill -9 a replica", s.killReplica}, work,
		step{"restart Postgres: fast", func(ctx context.Context) error {
			return s.restartPostgres(ctx, stack.Fast, s.timings.outage)
		}},
		step{"restart Postgres: immediate", func(ctx context.Context) error {
			return s.restartPostgres(ctx, stack.Immediate, s.timings.longOutage)
		}},
		step{"the API hangs, then drops connections", s.disruptAPI}, work)
	if err != nil {
		return nil, err
	}

	// The rolling restart comes last, as it replaces the replica whose usage is measured.
	if err := s.runSteps(ctx, step{"idle, and measure again", s.waitForBaseline}); err != nil {
		return nil, err
	}
	idleTime, failures := time.Now(), func() int {
		return s.recorder.getCount(string(outage)) + s.recorder.getCount(string(truncated))
	}
	before := failures()
	if err := s.runStepsUnderLoad(ctx, work, step{"rolling restart", s.rollingRestart}, work); err != nil {
		return nil, err
	}
	s.rollingErrors = failures() - before

	if !s.timings.timed {
		if err := s.backdateOrphans(ctx, idleTime); err != nil {
			return nil, err
		}
	}
	checks := []*check{s.checkActions(ctx), s.checkExpectations(ctx), s.checkSignIns(ctx), s.checkPrivacy(),
		s.checkErrors(), s.checkUsage()}
	if s.timings.timed {
		checks = append(checks, s.checkTimes())
	}
	return checks, nil
}
