package explorer

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/porthole-mcp/porthole/apps/explorer/connection"
	"github.com/porthole-mcp/porthole/apps/explorer/exchange"
	"github.com/porthole-mcp/porthole/internal/app"
)

type pressInput struct{ app.Press }

// resendRequest sends the request in the card, once per idempotency key. A draft becomes the new exchange; any
// other exchange is kept as its parent.
func (s sendTools) resendRequest(ctx context.Context, caller app.Caller, in resendInput) (exchangeResult, error) {
	r, err := in.toRequest()
	if err != nil {
		return exchangeResult{}, err
	}
	x, target, err := s.prepareExchange(ctx, caller, r, true)
	if err != nil {
		return exchangeResult{}, err
	}
	x.PressKey = in.Key
	var pressedID, repeatedID string
	err = s.exchanges.WithLock(ctx, in.ID, func(tx pgx.Tx) (err error) {
		pressedID, err = s.exchanges.FindPressID(ctx, tx, caller, in.Key)
		if err != nil || pressedID != "" {
			return err
		}
		repeatedID, err = s.storePress(ctx, tx, caller, in, x, target)
		return err
	})
	switch {
	case err != nil:
		return exchangeResult{}, err
	case pressedID != "":
		return s.loadResult(ctx, caller, pressedID)
	case repeatedID != "":
		return s.loadRepeated(ctx, caller, repeatedID)
	}
	return s.sendIfAllowed(ctx, caller, x, target)
}

// storePress stores x as the result of a press in the card of exchange in.ID. If
// x repeats another write, it stores nothing and returns that write's id.
func (s sendTools) storePress(
	ctx context.Context, tx pgx.Tx, caller app.Caller, in resendInput, x *exchange.Outgoing, target connection.Target,
) (repeatedID string, err error) {
	shown, err := s.exchanges.Get(ctx, tx, caller, in.ID, 0, 0)
	switch {
	case err != nil:
		return "", err
	case shown.State != exchange.AwaitingApproval && in.Revision == exchange.AwaitingApproval.GetRevision():
		return "", newAlreadySentError("This request's review has ended meanwhile. Nothing more was sent.")
	case shown.State.GetRevision() != in.Revision:
		return "", newAlreadySentError("This draft has been sent already, and was not sent again.")
	case shown.State == exchange.Draft && x.State == exchange.Failed:
		// A child exchange would leave the draft pending after its correction is sent.
		return "", app.Errorf("%s", x.GetNote())
	case shown.State == exchange.Draft:
		x.ID = shown.ID
	default:
		x.ParentID = shown.ID
	}
	if x.IsRepeatable() {
		prior, err := s.exchanges.FindRepeatedWrite(ctx, tx, x, exchange.AwaitingApproval)
		if err != nil {
			return "", err
		}
		// A draft's revision already limits it to one Send.
		deduplicate := in.Deduplicate && shown.State != exchange.Draft
		if prior.ID != "" && (prior.IsPending || deduplicate) {
			return prior.ID, nil
		}
	}
	x.Edited = x.GetRequest().ListChanges(shown.GetRequest())
	if in.AllowSite != "" {
		if in.AllowSite != target.GetAllowableSite(x.GetRequest()) {
			return "", app.Errorf("This request is not a read of %s, so it cannot allow that site. "+
				"Nothing was sent.", in.AllowSite)
		}
		err = s.connections.AllowSite(ctx, tx, caller, in.AllowSite)
		if err != nil {
			return "", err
		}
	}
	return "", s.saveRequest(ctx, tx, caller, x, target)
}

func newAlreadySentError(message string) error {
	return &app.Error{Message: message, Code: "already_sent"}
}

// replayExchange is [sendTools.resendRequest] for the stored request.
func (s sendTools) replayExchange(ctx context.Context, caller app.Caller, in pressInput) (exchangeResult, error) {
	x, err := s.exchanges.Get(ctx, s.DB, caller, in.ID, 0, 0)
	if err != nil {
		return exchangeResult{}, err
	}
	r := x.GetRequest()
	form := requestForm{Method: r.Method, URL: r.URL.String(), Headers: r.Headers, Body: string(r.Body)}
	return s.resendRequest(ctx, caller, resendInput{Press: in.Press, requestForm: form})
}

type findPressInput struct {
	Key string `json:"key" max:"64" nonempty:"true" doc:"The press's idempotency key."`
}

// findPress returns the result of a press whose response the card did not
// receive, or a NotFound error if the press stored no exchange.
func (s sendTools) findPress(ctx context.Context, caller app.Caller, in findPressInput) (exchangeResult, error) {
	id, err := s.exchanges.FindPressID(ctx, s.DB, caller, in.Key)
	if err != nil {
		return exchangeResult{}, err
	}
	if id == "" {
		return exchangeResult{}, app.NotFound("press", in.Key)
	}
	return s.loadResult(ctx, caller, id)
}
