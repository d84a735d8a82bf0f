package explorer

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/jackc/pgx/v5"

	"github.com/porthole-mcp/porthole/apps/explorer/connection"
	"github.com/porthole-mcp/porthole/apps/explorer/exchange"
	"github.com/porthole-mcp/porthole/apps/explorer/httpmsg"
	"github.com/porthole-mcp/porthole/internal/app"
	"github.com/porthole-mcp/porthole/internal/postgres"
)

// gateHandler revises and runs the writes that the approval app holds.
type gateHandler struct{ sendTools }

// newAction returns x for its approvers, as it would be sent to target. It returns a user error if they could not
// see it exactly.
func newAction(x *exchange.Exchange, target connection.Target) (app.Action, error) {
	parts := x.ListParts(target.Secrets, target.Name)
	for _, part := range parts {
		if !utf8.ValidString(part.Value) || strings.ContainsFunc(part.Value, isUndisplayable) {
			return app.Action{}, app.Errorf("Writes to the connection %s are reviewed, "+
				"and approvers could not see this one exactly: "+
				"it has a carriage return, a control character or bytes that are not text. Nothing was sent.",
				target.Name)
		}
	}
	r := x.GetRequest()
	path := httpmsg.Abbreviate("/"+strings.TrimPrefix(r.URL.EscapedPath(), "/"), 80)
	title := fmt.Sprintf("%s %s on %s", r.Method, path, target.Name)
	return app.Action{Object: x.ID, Title: title, Approvers: target.Approvers, Parts: parts}, nil
}

// isUndisplayable is also true of a carriage return, which a browser's text box drops.
func isUndisplayable(c rune) bool { return unicode.IsControl(c) && c != '\n' && c != '\t' }

// haveEqualValues reports whether a and b have the same name and value. Their other fields affect only editing.
func haveEqualValues(a, b app.Part) bool { return a.Name == b.Name && a.Value == b.Value }

// A revision is a held exchange with its approval's edits, under the current policy.
type revision struct {
	outgoing    *exchange.Outgoing
	target      connection.Target
	action      app.Action // as it would be held now
	editedParts []string
}

// loadRevision applies action to its exchange in memory. It returns a user error if the edited request is invalid,
// or is not under a connection that requester may use.
func (g gateHandler) loadRevision(ctx context.Context, requester app.Caller, action app.Action) (*revision, error) {
	held, err := g.exchanges.Get(ctx, g.DB, requester, action.Object, 0, 0)
	if err != nil {
		return nil, err
	}
	// The headers cannot be edited and are shown masked, so they come from the exchange.
	original := held.GetRequest()
	original.Headers = httpmsg.RemoveHeader(original.Headers, "Content-Length")
	rawURL := action.Part(exchange.PartURL)
	_, err = httpmsg.ParseURL(rawURL) // rejects a password, which NewRequest would turn into a header
	if err != nil {
		return nil, err
	}
	edited, err := httpmsg.NewRequest(action.Part(exchange.PartMethod), rawURL, original.Headers,
		action.Part(exchange.PartBody))
	if err != nil {
		return nil, err
	}
	target, err := g.connections.ResolveTarget(ctx, requester, edited.URL)
	switch {
	case err != nil:
		return nil, err
	case !target.IsConnection():
		return nil, app.Errorf("The URL is not under a connection that %s may use.", requester.Email)
	case target.Refusal != "":
		return nil, app.Errorf("%s", target.Refusal)
	}
	x, err := g.exchanges.MaskRequest(ctx, held, edited)
	if err != nil {
		return nil, err
	}
	x.Connection = target.Name
	revised, err := newAction(x.Exchange, target)
	revised.App = action.App
	return &revision{x, target, revised, x.GetRequest().ListChanges(original)}, err
}

// reviseAction implements [app.Gated.Revise].
func (g gateHandler) reviseAction(ctx context.Context, requester app.Caller, action app.Action) (app.Action, error) {
	revised, err := g.loadRevision(ctx, requester, action)
	if err != nil {
		return action, err
	}
	return revised.action, nil
}

// startTimeout is how long an approved write waits for an unavailable Postgres before it is sent. With
// [exchange.SendTimeout] and [exchange.SaveTimeout], it adds up to the gate's minute.
const startTimeout = 20 * time.Second

// runApproved implements [app.Gated.Run].
func (g gateHandler) runApproved(
	ctx context.Context, requester app.Caller, action app.Action, key string,
) (app.Outcome, error) {
	startCtx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	var approved *revision
	err := postgres.RetryWhileUnavailable(startCtx, func() (err error) {
		approved, err = g.markSending(startCtx, requester, action)
		return err
	})
	if err != nil {
		// The gate takes any error but a user error to mean that the write may have been sent.
		if _, isUserError := errors.AsType[*app.Error](err); !isUserError {
			g.Log.Error("cannot start an approved write", "exchange", action.Object, "error", err)
			err = app.Errorf("Porthole could not check the request against its rules.")
		}
		return app.Outcome{}, err
	}
	x := approved.outgoing
	x.ApprovalKey = key
	if len(approved.editedParts) > 0 {
		x.AddNote(fmt.Sprintf("The review changed the %s before this was sent.",
			strings.Join(approved.editedParts, " and ")))
	}
	_, err = g.sendAndSave(ctx, requester, x, approved.target)
	outcome := classifyOutcome(x)
	outcome.URL = g.Card(x.ID).URL
	return outcome, err
}

// markSending stores the exchange of an approved action as sending. It returns a user error if the approval no
// longer covers what would be sent.
func (g gateHandler) markSending(ctx context.Context, requester app.Caller, action app.Action) (*revision, error) {
	current, err := g.loadRevision(ctx, requester, action)
	switch {
	case err != nil:
		return nil, err
	case current.outgoing.State != exchange.AwaitingApproval:
		return nil, app.Errorf("The exchange is no longer waiting.")
	case current.action.Title != action.Title ||
		!slices.EqualFunc(current.action.Parts, action.Parts, haveEqualValues):
		return nil, app.Errorf("The URL's connection, or the headers that it adds, changed after this was asked " +
			"for. Ask again.")
	case current.action.Approvers > action.Approvers:
		return nil, app.Errorf("The connection %s now takes %d approvers. Ask again.", current.target.Name,
			current.action.Approvers)
	}
	current.outgoing.SetDecision(exchange.Sending, "")
	return current, pgx.BeginFunc(ctx, g.DB, func(tx pgx.Tx) error {
		return g.saveRequest(ctx, tx, requester, current.outgoing, current.target)
	})
}

// classifyOutcome returns the outcome of x from the status of the write itself, not of a redirect's target.
// Approvers read it, so it has no text from the API.
func classifyOutcome(x *exchange.Outgoing) app.Outcome {
	response := x.GetResponse()
	if response == nil {
		return app.Outcome{Failed: !x.IsOutcomeUnknown, Unknown: x.IsOutcomeUnknown, Summary: x.GetNote()}
	}
	status := response.Status
	if len(response.Redirects) > 0 {
		status = response.Redirects[0].Status
	}
	summary := strings.TrimSpace(fmt.Sprintf("%s answered %d %s", x.Connection, status, http.StatusText(status))) + "."
	if isInconclusiveStatus(status) {
		return app.Outcome{Unknown: true, Summary: summary + " " + exchange.UnknownOutcomeNote}
	}
	return app.Outcome{Failed: status >= http.StatusMultipleChoices && status != http.StatusSeeOther, Summary: summary}
}

// isInconclusiveStatus reports whether a write that was answered with status may or may not have taken effect.
func isInconclusiveStatus(status int) bool {
	switch status {
	case http.StatusMovedPermanently, http.StatusFound: // the target is either the result or a sign-in page
		return true
	case http.StatusNotImplemented, http.StatusServiceUnavailable, http.StatusHTTPVersionNotSupported,
		http.StatusNetworkAuthenticationRequired: // the request was not processed
		return false
	default: // a server or its proxy can fail after the commit
		return status >= http.StatusInternalServerError
	}
}
