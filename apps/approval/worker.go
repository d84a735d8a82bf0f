package approval

import (
	"context"
	"errors"
	"time"

	"github.com/porthole-mcp/porthole/apps/approval/workflow"
	"github.com/porthole-mcp/porthole/internal/app"
	"github.com/porthole-mcp/porthole/internal/jobs"
	"github.com/porthole-mcp/porthole/internal/postgres"
)

const (
	maxRunningActions = 16 // on one replica
	maxOutcomeChars   = 500
)

// internalErrorOutcome is the outcome of an action that panicked or returned an error that users may not read.
const internalErrorOutcome = "It was interrupted by an error inside Porthole. " +
	"The server's log has the cause, under the request's id."

// startActions is the worker that starts approved actions and settles timed-out ones. It returns the delay until the
// next action could expire or time out, or nil if there is none.
func (s *service) startActions(ctx context.Context) (delay *time.Duration, err error) {
	ids, err := s.store.listDueActions(ctx)
	if err != nil {
		return nil, err
	}
	for _, id := range ids {
		select {
		case s.actionPermits <- struct{}{}:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
		go func() {
			defer func() { <-s.actionPermits }()
			err := s.executeAction(context.WithoutCancel(ctx), id)
			if err != nil {
				s.host.Log.Error("cannot store the state of an action", "request", id, "error", err)
				s.actionPoller.wakeSoon()
			}
		}()
	}
	return s.store.getActionDelay(ctx)
}

// drainActions blocks until ctx ends and then takes every permit, so that a shutdown waits for running actions.
func (s *service) drainActions(ctx context.Context) (time.Duration, error) {
	<-ctx.Done()
	for range maxRunningActions {
		s.actionPermits <- struct{}{}
	}
	return 0, nil
}

// executeAction claims a request's action, runs it and stores its outcome. The claim is the transition to Running. It
// is committed first and is irreversible, so an action runs at most once.
func (s *service) executeAction(ctx context.Context, id string) error {
	ctx, cancel := context.WithTimeout(ctx, workflow.OutcomeTimeout)
	defer cancel()
	var gated app.Gated
	var isServed, isClaimed bool
	r, err := s.updateRequest(ctx, id, func(r request) (request, error) {
		gated, isServed = s.host.GatedApp(r.Action.App)
		if !isServed || r.State != workflow.Approved {
			return r, nil
		}
		r = r.StartAction()
		isClaimed = r.State == workflow.Running
		return r, nil
	})
	if err != nil || !isClaimed {
		return err
	}

	outcomeEvent, isReported := s.runAction(ctx, gated, r)
	finishAction := func(r request) (request, error) { return r.FinishAction(outcomeEvent), nil }
	onActionClosed := s.notifyDropped
	if isReported {
		onActionClosed = nil // the app already knows its own outcome
	}
	// The outcome exists only in memory, so storing it waits for a restart of Postgres.
	return postgres.RetryWhileUnavailable(ctx, func() error {
		_, err := s.updateRequestWith(ctx, id, finishAction, onActionClosed)
		return err
	})
}

// runAction calls gated.Run and returns the event that ends r. isReported is false after an error or a panic.
func (s *service) runAction(ctx context.Context, gated app.Gated, r request) (e workflow.Event, isReported bool) {
	ctx, cancel := context.WithTimeout(ctx, workflow.ActionTimeout)
	defer cancel()
	action := *r.Action
	action.Approvers = r.Approvers
	var result app.Outcome
	err := jobs.RecoverPanic(func() (err error) {
		result, err = gated.Run(ctx, r.Requester(), action, r.ID)
		return err
	})
	if userErr, ok := errors.AsType[*app.Error](err); ok {
		return workflow.Event{Kind: workflow.EventFail, Comment: toShortLine(userErr.Message, maxOutcomeChars)}, false
	}
	if err != nil {
		s.host.Log.Error("action failed", "request", r.ID, "error", err)
		return workflow.Event{Kind: workflow.EventLose, Comment: internalErrorOutcome}, false
	}
	kind := workflow.EventSucceed
	switch {
	case result.Unknown:
		kind = workflow.EventLose
	case result.Failed:
		kind = workflow.EventFail
	}
	return workflow.Event{Kind: kind, Comment: toShortLine(result.Summary, maxOutcomeChars), URL: result.URL}, true
}
