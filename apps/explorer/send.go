package explorer

import (
	"context"
	"net/http"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/porthole-mcp/porthole/apps/explorer/connection"
	"github.com/porthole-mcp/porthole/apps/explorer/exchange"
	"github.com/porthole-mcp/porthole/apps/explorer/httpmsg"
	"github.com/porthole-mcp/porthole/internal/app"
	"github.com/porthole-mcp/porthole/internal/postgres"
)

// sendTools are the tools that create exchanges.
type sendTools struct{ services }

type readMethod string

func (readMethod) Values() []string { return httpmsg.ReadMethods }

type readInput struct {
	URL     string           `json:"url,omitzero" doc:"Absolute. Sent as written."`
	Method  readMethod       `json:"method,omitzero"`
	Headers []httpmsg.Header `json:"headers,omitzero" max:"100"`
	Curl    string           `json:"curl,omitzero" max:"1000000" doc:"A curl command, in place of the rest."`
}

type writeInput struct {
	URL     string           `json:"url,omitzero"`
	Method  string           `json:"method,omitzero" max:"30" doc:"Default POST."`
	Headers []httpmsg.Header `json:"headers,omitzero" max:"100"`
	Body    string           `json:"body,omitzero" max:"1000000" doc:"Sent as written. Give its Content-Type in headers."`
	Curl    string           `json:"curl,omitzero" max:"1000000"`
}

type resendInput struct {
	app.Press
	requestForm
	AllowSite string `json:"allow_site,omitzero" max:"300" doc:"The request's origin, to let the model read it from now on."`

	Deduplicate bool `json:"deduplicate,omitzero" doc:"If this repeats the latest write, return that one and send nothing."`
}

func (s sendTools) sendRead(ctx context.Context, caller app.Caller, in readInput) (exchangeResult, error) {
	r, note, err := parseModelRequest(requestForm{string(in.Method), in.URL, in.Headers, ""}, http.MethodGet, in.Curl)
	if err != nil {
		return exchangeResult{}, err
	}
	if r.IsWrite() { // hosts run this tool without confirmation, as it is declared read-only
		return exchangeResult{}, app.Errorf("Its method, a body or a method override makes this request a write, " +
			"so it was not sent. Use send_write_request.")
	}
	result, err := s.sendForModel(ctx, caller, r)
	return result.withNote(note), err
}

func (s sendTools) sendWrite(ctx context.Context, caller app.Caller, in writeInput) (exchangeResult, error) {
	r, note, err := parseModelRequest(requestForm{in.Method, in.URL, in.Headers, in.Body}, http.MethodPost, in.Curl)
	if err != nil {
		return exchangeResult{}, err
	}
	result, err := s.sendForModel(ctx, caller, r)
	return result.withNote(note), err
}

func (result exchangeResult) withNote(note string) exchangeResult {
	result.Note = strings.TrimSpace(result.Note + " " + note)
	return result
}

// prepareExchange returns a new, unsaved exchange for r in the state that the policy decides, and its target.
func (s sendTools) prepareExchange(
	ctx context.Context, caller app.Caller, r httpmsg.Request, isConfirmed bool,
) (*exchange.Outgoing, connection.Target, error) {
	target, err := s.connections.ResolveTarget(ctx, caller, r.URL)
	if err != nil {
		return nil, target, err
	}
	created := &exchange.Exchange{ID: app.NewID(), Owner: caller.ID, At: time.Now(), Connection: target.Name}
	x, err := s.exchanges.MaskRequest(ctx, created, r)
	if err != nil {
		return nil, target, err
	}
	decision, err := s.connections.Decide(ctx, caller, x.GetRequest(), target, isConfirmed)
	x.SetDecision(decision.State, decision.Reason)
	if x.State == exchange.Draft {
		x.Site = target.GetAllowableSite(r)
	}
	return x, target, err
}

// sendForModel stores the model's request, and sends it if the policy allows.
func (s sendTools) sendForModel(ctx context.Context, caller app.Caller, r httpmsg.Request) (exchangeResult, error) {
	x, target, err := s.prepareExchange(ctx, caller, r, false)
	switch {
	case err != nil:
		return exchangeResult{}, err
	case x.State != exchange.Failed && r.IsWrite():
		return s.sendWriteOnce(ctx, caller, x, target)
	case x.State != exchange.Sending:
		return s.saveOutcome(ctx, x)
	}
	err = s.AuditRead(ctx, caller, "read", x.ID, x.GetRequest().FormatAuditDetail())
	if err != nil {
		return exchangeResult{}, err
	}
	return s.sendAndSave(ctx, caller, x, target)
}

// sendWriteOnce stores and sends the model's write. If it is a repeat, it returns the earlier write's result instead.
func (s sendTools) sendWriteOnce(
	ctx context.Context, caller app.Caller, x *exchange.Outgoing, target connection.Target,
) (exchangeResult, error) {
	var prior exchange.PriorWrite
	err := pgx.BeginFunc(ctx, s.DB, func(tx pgx.Tx) (err error) {
		prior, err = s.exchanges.FindRepeatedWrite(ctx, tx, x, exchange.Draft, exchange.AwaitingApproval)
		if err != nil || prior.IsRepeated {
			return err
		}
		return s.saveRequest(ctx, tx, caller, x, target)
	})
	switch {
	case err != nil:
		return exchangeResult{}, err
	case !prior.IsRepeated:
		return s.sendIfAllowed(ctx, caller, x, target)
	case prior.ID == "":
		return exchangeResult{}, exchange.ErrDeletedRepeat
	}
	return s.loadRepeated(ctx, caller, prior.ID)
}

// saveRequest stores x before anything is sent. In the same transaction, it submits x for approval or audits its
// sending, as its state requires.
func (s sendTools) saveRequest(
	ctx context.Context, tx pgx.Tx, caller app.Caller, x *exchange.Outgoing, target connection.Target,
) error {
	if x.State == exchange.AwaitingApproval {
		action, err := newAction(x.Exchange, target)
		if err != nil {
			return err
		}
		card, err := s.Hold(ctx, tx, caller, action)
		if err != nil {
			return err
		}
		x.Approval = &exchange.ApprovalLink{ID: card.ID, URL: card.URL}
	}
	err := s.exchanges.Save(ctx, tx, x)
	if err != nil || x.State != exchange.Sending {
		return err
	}
	auditAction := "read"
	if x.GetRequest().IsWrite() {
		auditAction = "write"
	}
	return s.Audit(ctx, tx, caller, auditAction, x.ID, x.GetRequest().FormatAuditDetail())
}

// sendIfAllowed sends a stored exchange whose state is sending, and returns its result in any state. It ignores
// cancellation of ctx: an interrupted write has an unknown outcome, and a retry waits for this one.
func (s sendTools) sendIfAllowed(
	ctx context.Context, caller app.Caller, x *exchange.Outgoing, target connection.Target,
) (exchangeResult, error) {
	if x.State != exchange.Sending {
		return s.newResult(x.Exchange, 0, excerptBytes), nil
	}
	return s.sendAndSave(context.WithoutCancel(ctx), caller, x, target)
}

// sendAndSave sends x and stores its outcome. It holds any permit for a large body until the result is built.
func (s sendTools) sendAndSave(
	ctx context.Context, caller app.Caller, x *exchange.Outgoing, target connection.Target,
) (exchangeResult, error) {
	permit := s.Heavy.NewLazyPermit(caller.ID)
	defer permit.Release()
	s.sender.Send(ctx, caller, x, target, permit)
	return s.saveOutcome(ctx, x)
}

// saveOutcome stores x, even if ctx is canceled, and returns its result. The outcome of a write exists nowhere else,
// so it is retried while Postgres is unavailable: for an approved write, until the deadline of ctx.
func (s sendTools) saveOutcome(ctx context.Context, x *exchange.Outgoing) (exchangeResult, error) {
	timeout := exchange.SaveTimeout
	if deadline, ok := ctx.Deadline(); ok && x.ApprovalKey != "" {
		timeout = max(timeout, time.Until(deadline))
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), timeout)
	defer cancel()
	save := func() error { return s.exchanges.Save(ctx, s.DB, x) }
	if x.State == exchange.Draft || !x.GetRequest().IsWrite() {
		err := save()
		return s.newResult(x.Exchange, 0, excerptBytes), err
	}
	err := postgres.RetryWhileUnavailable(ctx, save)
	if err != nil { // returning it would invite the caller to send the write again
		s.Log.Error("cannot store the outcome of a write", "exchange", x.ID, "error", err)
		x.AddNote("Porthole could not store this outcome in the history.")
	}
	return s.newResult(x.Exchange, 0, excerptBytes), nil
}

// loadRepeated returns the exchange with that id as the result of its repeat.
func (s sendTools) loadRepeated(ctx context.Context, caller app.Caller, id string) (exchangeResult, error) {
	result, err := s.loadResult(ctx, caller, id)
	result.Repeat = "This repeats an earlier call, so this is that call's result and nothing more was sent."
	if result.State != exchange.Draft && result.State != exchange.AwaitingApproval {
		result.Repeat += " To repeat it on purpose, wait 60 seconds or have the person press Send again."
	}
	return result, err
}
