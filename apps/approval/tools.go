package approval

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/porthole-mcp/porthole/apps/approval/field"
	"github.com/porthole-mcp/porthole/apps/approval/workflow"
	"github.com/porthole-mcp/porthole/internal/app"
)

// defaultTTL is how long a request stays pending unless expires_in_seconds is set.
const defaultTTL = 24 * time.Hour

func (s *service) addTools() {
	app.AddTool(s.host, app.Tool{
		Name: "request_approval", Title: "Request approval", ShowsCard: true, Writes: true,
		Description: "Asks for approval of an action, in a card. Returns pending: end your turn. " +
			"Act only once get_approval says approved, with its values.",
	}, s.requestApproval)
	app.AddTool(s.host, app.Tool{
		Name: "get_approval", Title: "Get an approval", Timeout: time.Minute,
		Description: "Reports a request's state, decision and comments. No id: the inbox.",
	}, s.getApproval)
	app.AddTool(s.host, app.Tool{
		Name: "cancel_approval", Title: "Cancel an approval", Writes: true,
		Description: "Withdraws a pending request.",
	}, s.cancelApproval)
	app.AddTool(s.host, app.Tool{
		Name: "decide_approval", Title: "Decide", AppOnly: true, Writes: true,
		Description: "Records that the person approved, rejected, edited or accepted an edit.",
	}, s.decideApproval)
	app.AddTool(s.host, app.Tool{
		Name: "withdraw_approval", Title: "Withdraw", AppOnly: true, Writes: true,
		Description: "Records that the person pressed Withdraw.",
	}, s.withdrawApproval)
	app.AddLoader(s.host, s.loadApproval)
}

type requestInput struct {
	Title            string         `json:"title" nonempty:"true" max:"200" doc:"The action, in one line."`
	Details          string         `json:"details,omitzero" max:"10000" doc:"Markdown: what will happen, and why."`
	Fields           []field.Field  `json:"fields,omitzero" max:"50"`
	Level            workflow.Level `json:"level,omitzero" doc:"review: others decide."`
	Approvers        int            `json:"approvers,omitzero" max:"20" doc:"To need more."`
	ExpiresInSeconds int            `json:"expires_in_seconds,omitzero" max:"2592000" doc:"Default: a day."`
}

func (s *service) requestApproval(ctx context.Context, caller app.Caller, in requestInput) (app.Result, error) {
	p, err := newProposal(in.Title, in.Details, in.Fields)
	if err != nil {
		return nil, err
	}
	level := workflow.Confirm
	if in.Level == workflow.Review || in.Approvers > 0 {
		level = workflow.Review
		p.Approvers = max(in.Approvers, s.defaultApprovers)
	}
	ttl := cmp.Or(time.Duration(in.ExpiresInSeconds)*time.Second, defaultTTL)
	var r request
	var isDuplicate bool
	err = s.store.runInTx(ctx, func(tx pgx.Tx) (err error) {
		r, isDuplicate, err = s.createRequest(ctx, tx, caller, level, p, ttl)
		return err
	})
	if err != nil {
		return nil, err
	}
	result, err := s.buildResult(caller, r)
	result.Repeated = isDuplicate
	return result, err
}

type getInput struct {
	ID          string `json:"id,omitzero" max:"200"`
	WaitSeconds int    `json:"wait_seconds,omitzero" max:"50" doc:"Wait this long for the decision or outcome."`
	Search      string `json:"search,omitzero" max:"200"`
}

// getApproval returns one request, or the caller's inbox if in.ID is empty.
func (s *service) getApproval(ctx context.Context, caller app.Caller, in getInput) (app.Result, error) {
	switch {
	case in.ID == "" && in.WaitSeconds > 0:
		return nil, app.Errorf("wait_seconds needs the id of the request to wait for.")
	case in.ID == "":
		result, err := s.getInbox(ctx, caller, inboxFilter{search: in.Search})
		if err != nil {
			return nil, err
		}
		return result.truncateLists(app.MaxResult - inboxOverhead)
	case in.Search != "":
		return nil, app.Errorf("search filters the inbox, so it cannot be combined with id.")
	}
	r, err := s.waitForRequest(ctx, caller, in.ID, time.Duration(in.WaitSeconds)*time.Second)
	if err != nil {
		return nil, err
	}
	result, err := s.buildResult(caller, r)
	result.Details = result.Source // the details may have left the model's context
	return result, err
}

func (s *service) loadApproval(ctx context.Context, caller app.Caller, id string) (approval, error) {
	r, err := s.getRequest(ctx, caller, id)
	if err != nil {
		return approval{}, err
	}
	return s.buildResult(caller, r)
}

type cancelInput struct {
	ID string `json:"id" nonempty:"true" max:"200"`
}

// cancelApproval declares its result as app.Result, which keeps the schema of approval out of the model's tool list.
func (s *service) cancelApproval(ctx context.Context, caller app.Caller, in cancelInput) (app.Result, error) {
	return s.applyEvent(ctx, in.ID, workflow.Event{Kind: workflow.EventCancel, Actor: caller}, nil)
}

// A decision is a kind of event that decide_approval accepts.
type decision workflow.EventKind

// Values lists the decisions for the schema.
func (decision) Values() []string { return []string{"approve", "reject", "accept", "edit"} }

// A commentedPress is a button press with the content of the comment box.
type commentedPress struct {
	app.Press
	Comment string `json:"comment,omitzero" max:"2000"`
}

func (p commentedPress) toEvent(kind workflow.EventKind, actor app.Caller) workflow.Event {
	return workflow.Event{
		Kind: kind, Revision: p.Revision, Actor: actor, PressKey: p.Key, Comment: strings.TrimSpace(p.Comment),
	}
}

type decideInput struct {
	commentedPress
	Decision decision     `json:"decision"`
	Edits    []field.Edit `json:"edits,omitzero" max:"50"`
}

func (s *service) decideApproval(ctx context.Context, caller app.Caller, in decideInput) (approval, error) {
	e := in.toEvent(workflow.EventKind(in.Decision), caller)
	switch {
	case len(in.Edits) == 0 && e.Kind == workflow.EventEdit:
		return approval{}, app.Errorf("There are no edits to save.")
	case len(in.Edits) == 0:
		return s.applyEvent(ctx, in.ID, e, nil)
	case e.Kind != workflow.EventApprove && e.Kind != workflow.EventEdit:
		return approval{}, app.Errorf("Edits go with the decisions approve and edit, not with %s.", e.Kind)
	}

	// Gated.Revise may need a database connection, so it runs in a dry run before the request is locked.
	// Its result stays valid, because applyEvent rejects e if the revision has changed by then.
	r, err := s.getRequest(ctx, caller, in.ID)
	if err != nil {
		return approval{}, err
	}
	var revised proposal
	var changes []field.Change
	_, err = r.Apply(e, func() (_ proposal, _ []field.Change, err error) {
		revised, changes, err = s.reviseProposal(ctx, r, in.Edits)
		return revised, changes, err
	})
	if err != nil {
		return approval{}, err
	}
	return s.applyEvent(ctx, in.ID, e, func() (proposal, []field.Change, error) { return revised, changes, nil })
}

func (s *service) withdrawApproval(ctx context.Context, caller app.Caller, in commentedPress) (approval, error) {
	return s.applyEvent(ctx, in.ID, in.toEvent(workflow.EventCancel, caller), nil)
}

// applyEvent stores a user's event, after the edit of revise if that is not nil, and returns the user's result.
func (s *service) applyEvent(
	ctx context.Context, id string, e workflow.Event, revise workflow.ReviseFunc[app.Action],
) (approval, error) {
	r, err := s.updateRequest(ctx, id, func(r request) (request, error) {
		next, err := r.Apply(e, revise)
		hasGrown := next.Revision != r.Revision || next.State == workflow.Pending && e.Comment != ""
		if err == nil && hasGrown {
			err = s.checkResultSize(next, outcomeHeadroom)
		}
		return next, err
	})
	if err != nil {
		return approval{}, err
	}
	return s.buildResult(e.Actor, r)
}
