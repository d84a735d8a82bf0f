package approval

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/porthole-mcp/porthole/apps/approval/field"
	"github.com/porthole-mcp/porthole/apps/approval/workflow"
	"github.com/porthole-mcp/porthole/internal/app"
	"github.com/porthole-mcp/porthole/internal/textutil"
)

// maxSingleLineBytes is the length of the longest part that a card shows in a single-line input.
const maxSingleLineBytes = 80

// Hold implements [app.Gate].
func (s *service) Hold(ctx context.Context, tx pgx.Tx, requester app.Caller, action app.Action) (app.Card, error) {
	p, err := s.newActionProposal(action)
	if err != nil {
		return app.Card{}, err
	}
	r, _, err := s.createRequest(ctx, tx, requester, workflow.Review, p, defaultTTL)
	if err != nil {
		return app.Card{}, err
	}
	return s.buildCard(r), nil
}

// RewriteAction implements [app.Gate].
func (s *service) RewriteAction(ctx context.Context, tx pgx.Tx, appName, id string, rewrite app.PartRewriter) error {
	return s.store.rewriteParts(ctx, tx, appName, id, rewrite)
}

// newActionProposal returns a proposal with one field for each part of action. The parts are not normalized, so that
// approvers see exactly what runs. It returns an error for the caller if a part has a control character.
func (s *service) newActionProposal(action app.Action) (proposal, error) {
	p, err := newProposal(toShortLine(action.Title, maxTitleChars), "", nil)
	if err != nil {
		return p, err
	}
	for _, part := range action.Parts {
		for _, r := range part.Name + strings.ReplaceAll(part.Value, "\r\n", "\n") {
			if textutil.IsUnsafe(r) {
				return p, app.Errorf(
					"%q contains %U, a control character that approvers could not see. Nothing was done.", part.Name, r)
			}
		}
		f := field.Field{Name: part.Name, Type: field.Text, Value: part.Value, Editable: part.Editable}
		switch {
		case part.JSON && f.CheckJSON() == nil:
			f.Type = field.JSON
		case len(f.Value) > maxSingleLineBytes || strings.Contains(f.Value, "\n"):
			f.Type = field.LongText
		}
		p.Fields = append(p.Fields, f)
	}
	p.Action = &action
	p.Approvers = cmp.Or(action.Approvers, s.defaultApprovers)
	return p, nil
}

// reviseProposal returns r's proposal with edits applied, and the resulting changes. An edited action passes through
// its app's [app.Gated.Revise], which can alter or reject it.
func (s *service) reviseProposal(ctx context.Context, r request, edits []field.Edit) (proposal, []field.Change, error) {
	fields, changes, err := field.ApplyEdits(r.Fields, edits)
	p := r.Proposal
	p.Fields = fields
	if err != nil || r.Action == nil || len(changes) == 0 {
		return p, changes, err
	}
	action, err := s.reviseAction(ctx, r, fields)
	if err != nil {
		return p, nil, err
	}
	p, err = s.newActionProposal(action)
	if err != nil {
		return p, nil, err
	}
	return p, field.Compare(r.Fields, p.Fields), checkJSONParts(*r.Action, action)
}

// reviseAction returns r's action with the values of fields, as its app's [app.Gated.Revise] returns it.
func (s *service) reviseAction(ctx context.Context, r request, fields []field.Field) (action app.Action, err error) {
	action = *r.Action
	action.Approvers = r.Approvers
	action.Parts = slices.Clone(action.Parts)
	for i, f := range fields {
		action.Parts[i].Value = f.Value
	}
	gated, isServed := s.host.GatedApp(action.App)
	if !isServed {
		return action, app.Errorf("This server does not serve the app %q, so it cannot check an edit.", action.App)
	}
	if gated.Revise != nil {
		action, err = gated.Revise(ctx, r.Requester(), action)
		if err != nil {
			return action, err
		}
		action.App = r.Action.App
		action.Object = r.Action.Object
	}
	if r.Action.Approvers == 0 && action.Approvers <= r.Approvers {
		action.Approvers = 0 // keep following PORTHOLE_APPROVERS
	}
	return action, nil
}

// checkJSONParts returns an error if an edit changed a JSON part of an action to anything but valid JSON.
func checkJSONParts(before, after app.Action) error {
	for _, part := range slices.Concat(before.Parts, after.Parts) {
		f := field.Field{Name: part.Name, Value: after.Part(part.Name)}
		if !part.JSON || f.Value == before.Part(part.Name) {
			continue
		}
		err := f.CheckJSON()
		if err != nil {
			return err
		}
	}
	return nil
}

// notifyDropped calls [app.Gated.Dropped], if the app set it, for an action that has ended without an outcome.
func (s *service) notifyDropped(ctx context.Context, tx pgx.Tx, r request) error {
	gated, _ := s.host.GatedApp(r.Action.App)
	if gated.Dropped == nil {
		return nil
	}
	e := r.LastEvent()
	reason := e.Comment
	switch {
	case e.Kind == workflow.EventReject:
		reason = fmt.Sprintf("%s rejected it.%s", e.Actor.Email, describeComment(e))
	case e.Kind == workflow.EventCancel && !e.IsByServer():
		reason = fmt.Sprintf("%s withdrew it.%s", e.Actor.Email, describeComment(e))
	case reason == "":
		reason = "Nobody approved it in time."
	}
	return gated.Dropped(ctx, tx, *r.Action, reason)
}
