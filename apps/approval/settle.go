package approval

import (
	"context"
	"errors"
	"time"
)

// recountInterval is how often a review with uncounted votes is recounted, since another process can change a role.
const recountInterval = 15 * time.Second

// settleRequest stores the event that [workflow.Request.AdvanceTo] derives for a request, and returns the request.
func (s *service) settleRequest(ctx context.Context, id string) (request, error) {
	return s.updateRequest(ctx, id, func(r request) (request, error) { return r, nil })
}

// settleRequests settles each request that listIDs returns. It continues after an error, and returns all errors.
func (s *service) settleRequests(ctx context.Context, listIDs func(context.Context) ([]string, error)) error {
	ids, err := listIDs(ctx)
	for _, id := range ids {
		_, settleErr := s.settleRequest(ctx, id)
		err = errors.Join(err, settleErr)
	}
	return err
}

// settleDueRequests is the worker that stores expiries and the effects of membership changes. It returns the delay
// until its next deadline, or nil if it has none.
func (s *service) settleDueRequests(ctx context.Context) (delay *time.Duration, err error) {
	err = errors.Join(s.settleRequests(ctx, s.store.listExpired), s.SettleMembershipChanges(ctx))
	if err != nil {
		return nil, err
	}
	// A subcommand may have settled a request first, and it runs no workers.
	s.actionPoller.wakeWorker()
	s.outboxPoller.wakeWorker()
	return s.store.getSettleDelay(ctx, recountInterval)
}
