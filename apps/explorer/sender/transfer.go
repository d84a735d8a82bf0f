package sender

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptrace"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/porthole-mcp/porthole/apps/explorer/connection"
	"github.com/porthole-mcp/porthole/apps/explorer/credential"
	"github.com/porthole-mcp/porthole/apps/explorer/exchange"
	"github.com/porthole-mcp/porthole/apps/explorer/httpmsg"
	"github.com/porthole-mcp/porthole/internal/app"
	"github.com/porthole-mcp/porthole/internal/limit"
)

const maxRedirects = 10

// A transfer is the state of sending an exchange. Nothing in it is masked, so none of it may be stored or returned.
type transfer struct {
	response *httpmsg.Response // the latest, if any
	body     []byte
	origin   string // of response
	note     string

	droppedRange     bool
	overriddenHeader string // a typed header that a connection's secret replaced
}

// addSecrets returns r with the secret headers of target, and adds every secret of its origin to masker.
func (t *transfer) addSecrets(r httpmsg.Request, target connection.Target, masker *credential.Masker) httpmsg.Request {
	for _, h := range target.OriginSecrets {
		masker.AddSecret(h)
	}
	r.Headers = slices.DeleteFunc(slices.Clone(r.Headers), func(h httpmsg.Header) bool {
		name := strings.ToLower(h.Name)
		if httpmsg.HasHeader(target.Secrets, name) {
			t.overriddenHeader = h.Name
			return true
		}
		// Byte ranges could split an echoed secret, so that the search misses it.
		isByteRange := (name == "range" || name == "request-range") &&
			strings.Contains(strings.ToLower(h.Value), "bytes")
		drop := isByteRange && masker.HasSecrets()
		t.droppedRange = t.droppedRange || drop
		return drop
	})
	r.Headers = append(r.Headers, target.Secrets...)
	return r
}

// sendRequest sends x to first, follows the redirects that the policy admits, and sets the state of x.
func (s *Sender) sendRequest(
	ctx context.Context, caller app.Caller, x *exchange.Outgoing, first connection.Target, permit *limit.LazyPermit,
) (t transfer) {
	ctx, cancel := context.WithTimeout(ctx, exchange.SendTimeout)
	defer cancel()
	var connected atomic.Bool
	traced := httptrace.WithClientTrace(ctx,
		&httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }})

	start := time.Now()
	cookies := redirectCookies{}
	var redirects []httpmsg.Redirect
	for r, target := x.GetUnmaskedRequest(), first; ; {
		withSecrets := t.addSecrets(cookies.addTo(r), target, x.GetMasker())
		response, body, note, err := s.roundTrip(traced, withSecrets, target, permit)
		if err != nil {
			t.note = describeError(err, r.URL)
			if t.response != nil {
				t.note = "The redirect could not be followed. " + t.note
			}
			x.State = exchange.Failed
			x.IsOutcomeUnknown = connected.Load() && x.GetRequest().IsWrite()
			if x.IsOutcomeUnknown {
				t.note += " " + exchange.UnknownOutcomeNote
			}
			return t
		}
		response.Redirects, response.Milliseconds = redirects, time.Since(start).Milliseconds()
		x.State = exchange.Sent
		t.response, t.body, t.origin, t.note = response, body, target.Origin, note
		if getLocation(response) == "" {
			return t
		}
		if len(redirects) == maxRedirects {
			t.note = fmt.Sprintf("Stopped after %d redirects.", maxRedirects)
			return t
		}
		r, target, err = s.followRedirect(ctx, caller, x, r, response, target, first)
		if err != nil {
			t.note = "The redirect was not followed. " + s.describeRedirectError(err)
			return t
		}
		cookies.store(t.origin, response.Headers)
		redirects = append(redirects, x.MaskRedirect(t.origin, response, r.URL.String()))
	}
}

// followRedirect audits and returns the request that follows redirect, with its target. It returns a user error if
// that request may not be sent.
func (s *Sender) followRedirect(
	ctx context.Context, caller app.Caller, x *exchange.Outgoing, r httpmsg.Request, redirect *httpmsg.Response,
	from, first connection.Target,
) (httpmsg.Request, connection.Target, error) {
	location, err := r.URL.Parse(getLocation(redirect))
	if err != nil {
		return r, from, app.Errorf("Its Location is not a URL.")
	}
	location, err = httpmsg.ParseURL(location.String())
	if err != nil {
		return r, from, err
	}
	to, err := s.connections.ResolveTarget(ctx, caller, location)
	if err != nil {
		return r, from, err
	}
	next := newRedirectRequest(r, redirect.Status, location, to.IsSame(from))
	switch {
	case !to.IsSame(from) && x.GetMasker().Contains(location.String()):
		return r, from, app.Errorf("Its Location has a secret in it, and leads somewhere else.")
	case to.Origin != first.Origin && len(next.Body) > 0 && !bytes.Equal(next.Body, x.GetRequest().Body):
		return r, from, app.Errorf("It would send the credentials in the body to another origin.")
	case next.IsWrite() && (!r.IsWrite() || next.Method != r.Method):
		return r, from, app.Errorf("Its Location has a method override, which makes it a write.")
	case next.IsWrite() && x.Approval != nil:
		return r, from, app.Errorf("The approval covers a write to this URL, and to no other.")
	}
	// A press of Send confirms only the target that the user saw.
	decision, err := s.connections.Decide(ctx, caller, next, to, x.PressKey != "" && to.IsSame(first))
	auditLine := x.GetMasker().MaskText(next.FormatAuditDetail())
	switch {
	case err != nil:
		return r, from, err
	case decision.State != exchange.Sending:
		return r, from, app.Errorf("%s", decision.Reason)
	case next.IsWrite():
		return next, to, s.host.Audit(ctx, s.host.DB, caller, "write", x.ID, auditLine)
	}
	return next, to, s.host.AuditRead(ctx, caller, "read", x.ID, auditLine)
}

// describeRedirectError returns the message of a user error. It logs any other, and returns a generic message.
func (s *Sender) describeRedirectError(err error) string {
	if userErr, ok := errors.AsType[*app.Error](err); ok {
		return userErr.Message
	}
	s.host.Log.Warn("cannot check a redirect", "error", err)
	return "Porthole could not check it against its rules."
}

// roundTrip sends one request. A non-empty note says why the body is incomplete or not decoded.
func (s *Sender) roundTrip(
	ctx context.Context, r httpmsg.Request, target connection.Target, permit *limit.LazyPermit,
) (_ *httpmsg.Response, body []byte, note string, _ error) {
	transport := s.selectTransport(target)
	if r.IsWrite() {
		transport = newSingleUseTransport(transport)
		defer transport.CloseIdleConnections()
	}
	ctx, timer := startPhaseTimer(ctx)
	raw, err := transport.RoundTrip(newHTTPRequest(ctx, r))
	if err != nil {
		return nil, nil, "", errors.Join(err, ctx.Err())
	}
	defer raw.Body.Close()
	out, body, note := readResponse(ctx, raw, permit)
	out.Timing = timer.endPhase(&timer.Download)
	return out, body, note, nil
}

var redirectStatuses = []int{http.StatusMovedPermanently, http.StatusFound, http.StatusSeeOther,
	http.StatusTemporaryRedirect, http.StatusPermanentRedirect}

// getLocation returns the Location header of r, or "" if r is not a redirect.
func getLocation(r *httpmsg.Response) string {
	index := slices.IndexFunc(r.Headers, func(h httpmsg.Header) bool { return h.Name == "Location" })
	if index < 0 || !slices.Contains(redirectStatuses, r.Status) {
		return ""
	}
	return r.Headers[index].Value
}
