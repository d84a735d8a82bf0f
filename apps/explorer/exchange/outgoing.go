package exchange

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/porthole-mcp/porthole/apps/explorer/credential"
	"github.com/porthole-mcp/porthole/apps/explorer/httpmsg"
	"github.com/porthole-mcp/porthole/internal/app"
	"github.com/porthole-mcp/porthole/internal/secret"
)

// An Outgoing is an exchange that is being prepared or sent, with the masker that knows its credentials.
// It is the only type that [Store.Save] accepts, and only [Store.MaskRequest] creates a usable one.
type Outgoing struct {
	*Exchange
	ApprovalKey      string // the gate's idempotency key, while an approved write is sent
	IsOutcomeUnknown bool   // a write got no response, but may have arrived

	masker      *credential.Masker
	key         secret.Key
	unmasked    httpmsg.Request
	fingerprint []byte
	destination string
}

// MaskRequest masks r, stores its credentials and makes it the request of x, which must have an Owner.
// It returns a user error if r has a placeholder that is unknown or not valid at its position.
func (s *Store) MaskRequest(ctx context.Context, x *Exchange, r httpmsg.Request) (*Outgoing, error) {
	origin, message := httpmsg.GetOrigin(r.URL), r.ToMessage()
	masker, err := s.newMasker(ctx, s.host.DB, x.Owner, origin, credential.ListPlaceholders(message))
	if err != nil {
		return nil, err
	}
	masked, err := masker.MaskRequest(origin, message)
	if err != nil {
		return nil, app.Errorf("%v. Nothing was sent.", err)
	}
	x.request, err = parseMessage(r.Method, masked.Message())
	if err != nil {
		return nil, err
	}
	unmasked, err := parseMessage(r.Method, masker.Unmask(masked))
	if err != nil {
		return nil, err
	}
	// The policy sees only the placeholder.
	if httpmsg.HasParentSegment(unmasked.URL.EscapedPath()) && !httpmsg.HasParentSegment(r.URL.EscapedPath()) {
		return nil, app.Errorf(`A placeholder in the URL's path stands for text with "..". Nothing was sent.`)
	}
	out := &Outgoing{Exchange: x, masker: masker, key: s.host.Key, unmasked: unmasked}
	return out, s.saveCredentials(ctx, s.host.DB, x.Owner, masker.Used())
}

// MaskForExport returns r with placeholders for its credentials. It stores nothing.
func (s *Store) MaskForExport(caller app.Caller, r httpmsg.Request) credential.Message {
	masker := credential.NewMasker(s.newCredentialSigner(caller.ID), httpmsg.GetOrigin, nil)
	return masker.MaskStoredRequest(httpmsg.GetOrigin(r.URL), r.ToMessage()).Message()
}

func parseMessage(method string, m credential.Message) (httpmsg.Request, error) {
	u, err := httpmsg.ParseURL(m.URL)
	return httpmsg.Request{Method: method, URL: u, Headers: m.Headers, Body: m.Body}, err
}

// GetMasker returns the masker of x, for adding connections' secrets and searching redirects.
func (x *Outgoing) GetMasker() *credential.Masker { return x.masker }

// GetUnmaskedRequest returns the request to send, with any ApprovalKey as its Idempotency-Key. That key is not
// stored, or the API would treat a replay as a retry.
func (x *Outgoing) GetUnmaskedRequest() httpmsg.Request {
	const name = "Idempotency-Key"
	r := x.unmasked
	if x.ApprovalKey != "" && !httpmsg.HasHeader(r.Headers, name) {
		r.Headers = append(slices.Clip(r.Headers), httpmsg.Header{Name: name, Value: x.ApprovalKey})
	}
	return r
}

// SetDecision sets the state and note of x before it is sent. A write that is not refused gets a fingerprint and a
// destination: the whole origin, since a write to any path may undo a write to another.
func (x *Outgoing) SetDecision(state State, reason string) {
	x.State = state
	x.note = x.masker.MaskText(reason)
	if x.request.IsWrite() && state != Failed {
		x.fingerprint = x.computeFingerprint()
		x.destination = httpmsg.GetOrigin(x.request.URL)
	}
}

// IsRepeatable reports whether x is a write that was not refused, and so may repeat another.
func (x *Outgoing) IsRepeatable() bool { return x.destination != "" }

// AddNote masks text and appends it to the note of x.
func (x *Outgoing) AddNote(text string) {
	x.note = strings.TrimSpace(x.note + " " + x.masker.MaskText(text))
}

// computeFingerprint returns a keyed hash that is equal for equal requests of one user.
func (x *Outgoing) computeFingerprint() []byte {
	r := x.request
	return x.key.Sign("explorer write", fmt.Sprintf("%d %s %q %q %s", x.Owner, r.Method, r.URL, r.Headers, r.Body))
}

// SetResponse masks r and body, which came from origin, and makes them the response of x. The elements of
// r.Redirects must come from [Outgoing.MaskRedirect].
func (x *Outgoing) SetResponse(origin string, r httpmsg.Response, body []byte) {
	masked := x.masker.MaskResponse(origin,
		credential.Message{Headers: r.Headers, Body: body, Truncated: r.Cut}).Message()
	r.Headers, r.Size = masked.Headers, len(masked.Body)
	if !bytes.Equal(masked.Body, body) {
		r.OriginalSize = len(body)
	}
	for _, text := range []*string{&r.StatusText, &r.MediaType, &r.Charset} {
		*text = x.masker.MaskText(*text)
	}
	x.response, x.responseBody = &r, masked.Body
}

// MaskRedirect returns the masked form of r, a redirect from origin to target.
func (x *Outgoing) MaskRedirect(origin string, r *httpmsg.Response, target string) httpmsg.Redirect {
	const maxURLBytes, maxHeaderBytes = 200, 8000
	masked := x.masker.MaskResponse(origin,
		credential.Message{URL: target, Headers: r.Headers}).Message()
	return httpmsg.Redirect{Status: r.Status, To: httpmsg.Abbreviate(masked.URL, maxURLBytes),
		Milliseconds: r.Timing.GetTotal().Milliseconds(),
		Headers:      httpmsg.TruncateHeaders(masked.Headers, maxHeaderBytes)}
}

// isRetryable reports whether x is a write that the API cannot have applied: it
// got 429, 503 or no connection.
func (x *Outgoing) isRetryable() bool {
	if x.response == nil {
		return x.State == Failed && !x.IsOutcomeUnknown
	}
	// After any redirect but 307 or 308, the status is that of a GET.
	becameRead := slices.ContainsFunc(x.response.Redirects, func(h httpmsg.Redirect) bool {
		return h.Status != http.StatusTemporaryRedirect && h.Status != http.StatusPermanentRedirect
	})
	status := x.response.Status
	return !becameRead && (status == http.StatusTooManyRequests || status == http.StatusServiceUnavailable)
}
