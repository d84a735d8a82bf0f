package approval

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/porthole-mcp/porthole/apps/approval/webhook"
	"github.com/porthole-mcp/porthole/apps/approval/workflow"
	"github.com/porthole-mcp/porthole/internal/app"
)

// duplicateWindow is how long after a request an identical call returns that request, even if it is decided.
const duplicateWindow = time.Minute

// The workflow's types, with the gate's type of action.
type (
	request  = workflow.Request[app.Action]
	proposal = workflow.Proposal[app.Action]
)

// A service applies the workflow to stored requests. Its methods are the app's tools, pages, workers and gate.
type service struct {
	host             *app.Host
	store            store
	webhook          webhook.Endpoint
	watcher          *watcher
	defaultApprovers int // PORTHOLE_APPROVERS

	actionPermits chan struct{} // holds one element for each action that this replica is running

	actionPoller, settlePoller, outboxPoller *poller
}

// newService returns a service whose workers are not registered yet.
func newService(h *app.Host, endpoint webhook.Endpoint, defaultApprovers int) *service {
	requestStore := store{pool: h.DB, defaultApprovers: defaultApprovers}
	return &service{
		host:             h,
		store:            requestStore,
		webhook:          endpoint,
		watcher:          newWatcher(requestStore, h.Log),
		defaultApprovers: defaultApprovers,
		actionPermits:    make(chan struct{}, maxRunningActions),
		actionPoller:     newPoller(),
		settlePoller:     newPoller(),
		outboxPoller:     newPoller(),
	}
}

// getRequest returns a request in its current state, or a NotFound error unless caller may read it. It first stores
// any event that is due, so that a later role change cannot undo a state that a user has seen.
func (s *service) getRequest(ctx context.Context, caller app.Caller, id string) (request, error) {
	stored, err := s.store.getRequest(ctx, s.host.DB, id)
	if err != nil {
		return request{}, err
	}
	if !stored.IsVisibleTo(caller) {
		return request{}, workflow.NewNotFoundError(id)
	}
	r := stored.AdvanceTo(stored.Now)
	if len(r.History) > len(stored.History) {
		return s.settleRequest(ctx, id)
	}
	if r.HasTransition(workflow.EventStart) {
		s.actionPoller.wakeSoon() // the replica that stored the approval may have stopped
	}
	return r, nil
}

// createRequest stores a new request in tx, or returns the earlier request that the call duplicates. It returns an
// error for the requester if the request is too large or too few users could approve it.
func (s *service) createRequest(
	ctx context.Context, tx pgx.Tx, requester app.Caller, level workflow.Level, p proposal, ttl time.Duration,
) (r request, isDuplicate bool, err error) {
	arguments, err := json.Marshal([]any{level, p, ttl})
	if err != nil {
		return r, false, err
	}
	fingerprint := sha256.Sum256(arguments)
	now, err := s.store.lockRequester(ctx, tx, requester.ID)
	if err != nil {
		return r, false, err
	}
	createdAfter := now.Add(-duplicateWindow)
	if p.Action != nil {
		createdAfter = now // the action's app detects its own duplicate calls
	}
	duplicate, err := s.store.findDuplicate(ctx, tx, requester.ID, fingerprint[:], createdAfter)
	if err != nil {
		return r, false, err
	}
	if duplicate != nil {
		return duplicate.AdvanceTo(duplicate.Now), true, nil
	}
	r = workflow.NewRequest(app.NewID(), requester, level, p, now, ttl)
	return r, false, s.saveNewRequest(ctx, tx, r, fingerprint[:])
}

// saveNewRequest validates r and stores it with its first event.
func (s *service) saveNewRequest(ctx context.Context, tx pgx.Tx, r request, fingerprint []byte) error {
	err := s.checkResultSize(r, decisionHeadroom)
	if err != nil {
		return err
	}
	err = s.checkApproverCount(ctx, tx, r)
	if err != nil {
		return err
	}
	err = s.store.insertRequest(ctx, tx, r, fingerprint)
	if err != nil {
		return err
	}
	s.settlePoller.wakeSoon()
	s.outboxPoller.wakeSoon() // not wake, because tx is not committed yet
	return s.saveEvents(ctx, tx, r, 0)
}

// A transitionFunc returns the next value of a request. It must authorize the actor, as [workflow.Request.Apply] does.
type transitionFunc func(request) (request, error)

// updateRequest locks a request, passes its current state to transition, and stores and returns the result. Every
// change to a request goes through it. It then wakes the workers that the change concerns.
func (s *service) updateRequest(ctx context.Context, id string, transition transitionFunc) (request, error) {
	return s.updateRequestWith(ctx, id, transition, s.notifyDropped)
}

// updateRequestWith is updateRequest, and calls onActionClosed, if it is not nil, in the transaction that closes a
// request with an action.
func (s *service) updateRequestWith(
	ctx context.Context, id string, transition transitionFunc,
	onActionClosed func(context.Context, pgx.Tx, request) error,
) (request, error) {
	var stored, r request
	err := s.store.runInTx(ctx, func(tx pgx.Tx) (err error) {
		stored, err = s.store.lockRequest(ctx, tx, id)
		if err != nil {
			return err
		}
		r, err = transition(stored.AdvanceTo(stored.Now))
		if err != nil || len(r.History) == len(stored.History) {
			return err
		}
		if r.Action != nil && !r.IsOpen() && onActionClosed != nil {
			err = onActionClosed(ctx, tx, r)
			if err != nil {
				return err
			}
		}
		return s.saveChanges(ctx, tx, stored, r)
	})
	if err != nil || len(r.History) == len(stored.History) {
		return r, err
	}
	s.outboxPoller.wake()
	if r.HasTransition(workflow.EventStart) {
		s.actionPoller.wake()
	}
	if r.HasUncountedVotes() {
		s.settlePoller.wakeSoon()
	}
	return r, nil
}

// saveChanges stores the difference between stored and r. It rejects a new revision that too few users could approve.
func (s *service) saveChanges(ctx context.Context, tx pgx.Tx, stored, r request) error {
	if r.Revision != stored.Revision {
		err := s.checkApproverCount(ctx, tx, r)
		if err != nil {
			return err
		}
		err = s.store.insertRevision(ctx, tx, r)
		if err != nil {
			return err
		}
	}
	err := s.store.updateState(ctx, tx, r)
	if err != nil {
		return err
	}
	return s.saveEvents(ctx, tx, r, len(stored.History))
}

// saveEvents stores r's events from firstIndex on, each with its webhook message and its audit entry.
func (s *service) saveEvents(ctx context.Context, tx pgx.Tx, r request, firstIndex int) error {
	for index := firstIndex; index < len(r.History); index++ {
		err := s.store.insertEvent(ctx, tx, r, index)
		if err != nil {
			return err
		}
		err = s.enqueueWebhook(ctx, tx, r, r.History[index])
		if err != nil {
			return err
		}
		err = s.auditEvent(ctx, tx, r, r.History[index])
		if err != nil {
			return err
		}
	}
	return nil
}

// auditEvent writes e's audit entry. For an event of the server, the entry's client names the cause.
func (s *service) auditEvent(ctx context.Context, tx pgx.Tx, r request, e workflow.Event) error {
	actor := e.Actor
	switch {
	case !e.IsByServer():
	case e.Kind == workflow.EventExpire:
		actor.Client = "its own clock"
	case e.Kind == workflow.EventCancel:
		actor.Client = "the removal of " + r.Requester().Email
	case e.Kind == workflow.EventRecount:
		actor.Client = "a role change"
	default:
		actor.Client = "the gate"
	}
	detail := fmt.Sprintf("%q, revision %d", r.Title, e.Revision)
	if len(e.Changes) > 0 {
		detail += ", " + describeChanges(e.Changes)
	}
	if e.Comment != "" {
		detail += fmt.Sprintf(", comment %q", e.Comment)
	}
	return s.host.Audit(ctx, tx, actor, string(e.Kind), r.ID, detail)
}
