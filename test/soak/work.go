//go:build unix

package main

import (
	"context"
	"math/rand/v2"
	"reflect"
	"sync"
	"sync/atomic"
	"time"

	"github.com/porthole-mcp/porthole/test/soak/stack"
)

// A task is one user workflow.
type task struct {
	name   string
	weight int // its relative frequency
	do     func(*user, context.Context) error
}

var tasks = []task{
	{"chart", 6, (*user).createChart},
	{"query", 6, (*user).runQuery},
	{"import text", 1, (*user).importText},
	{"import a file", 1, (*user).importFile},
	{"read", 6, (*user).sendRead},
	{"write", 3, (*user).sendWrite},
	{"confirm a write", 3, (*user).confirmWrite},
	{"review a write", 4, (*user).reviewWrite},
	{"confirm", 3, (*user).confirmOwnRequest},
	{"stay signed in", 5, (*user).refreshSession},
	{"try another user's id", 6, (*user).tryForeignID},
}

// tryForeignID calls a tool with another user's id, and then reads one of the lists.
func (u *user) tryForeignID(ctx context.Context) error {
	privateCall, ok := u.recorder.pickPrivateCall()
	if ok && privateCall.owner != u {
		_, err := u.call(ctx, privateCall.tool, privateCall.args)
		switch {
		case err == nil:
			u.recorder.recordViolation(leaks, "%s took an id of user %d from user %d", privateCall.tool,
				privateCall.owner.number, u.number)
		case notFoundPattern.MatchString(err.Error()):
			u.recorder.incrementCount(rejections)
		default:
			return err
		}
	}
	_, err := u.call(ctx, []string{"get_chart", "get_exchange", "get_approval"}[rand.N(3)], args{})
	return err
}

func (u *user) runTask(ctx context.Context, t task) {
	err := t.do(u, ctx)
	if err == nil {
		u.recorder.incrementCount(t.name)
	} else if ctx.Err() == nil {
		u.recorder.recordFailure(t.name, err)
	}
}

// startWork starts every user's task loop. After stop no task starts, and those in flight are cancelled after grace.
func (s *simulation) startWork(ctx context.Context) (stop func(grace time.Duration)) {
	var schedule []task
	for _, t := range tasks {
		for range t.weight {
			schedule = append(schedule, t)
		}
	}
	rand.Shuffle(len(schedule), reflect.Swapper(schedule))
	var taskIndex atomic.Int64 // round robin, so that every task runs soon
	ctx, cancelTasks := context.WithCancel(ctx)
	schedulingCtx, stopScheduling := context.WithCancel(ctx)
	var working sync.WaitGroup
	for _, u := range s.users {
		working.Go(func() {
			sleep(schedulingCtx, rand.N(s.timings.pause))
			for schedulingCtx.Err() == nil {
				u.runTask(ctx, schedule[int(taskIndex.Add(1))%len(schedule)])
				sleep(schedulingCtx, s.timings.pause/2+rand.N(s.timings.pause))
			}
		})
	}
	return func(grace time.Duration) {
		stopScheduling()
		defer time.AfterFunc(grace, cancelTasks).Stop()
		working.Wait()
	}
}

// waitForAllTasks waits for workPeriod, and then until every task has succeeded once more. So a slow machine takes
// longer, but checks as much.
func (s *simulation) waitForAllTasks(ctx context.Context) error {
	before := map[string]int{}
	for _, t := range tasks {
		before[t.name] = s.recorder.getCount(t.name)
	}
	sleep(ctx, s.timings.workPeriod)
	for _, t := range tasks {
		err := stack.WaitUntil(ctx, "a user can "+t.name, func() bool {
			return s.recorder.getCount(t.name) > before[t.name]
		})
		if err != nil {
			return err
		}
	}
	return nil
}
