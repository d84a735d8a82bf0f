// Package sender performs an exchange's HTTP transfer: it adds secrets, follows the redirects that the policy admits,
// decodes the response and measures its timing. Responses leave the package only masked, inside the exchange.
package sender

import (
	"context"
	"net/http"
	"slices"
	"strings"

	"github.com/porthole-mcp/porthole/apps/explorer/connection"
	"github.com/porthole-mcp/porthole/apps/explorer/exchange"
	"github.com/porthole-mcp/porthole/apps/explorer/httpmsg"
	"github.com/porthole-mcp/porthole/internal/app"
	"github.com/porthole-mcp/porthole/internal/limit"
)

// A Sender sends exchanges. It is safe for concurrent use.
type Sender struct {
	// Each transport has its own pool, so that a connection to a private address is never reused for a URL that may
	// reach only public ones. Tests replace their dialers.
	Public, Private *http.Transport
	sample          *http.Transport

	host        *app.Host
	connections *connection.Store
	exchanges   *exchange.Store
}

// New returns a Sender whose idle connections close when host stops.
func New(host *app.Host, connections *connection.Store, exchanges *exchange.Store) *Sender {
	s := &Sender{
		Public:  connection.NewGuard(host, false).Transport(),
		Private: connection.NewGuard(host, true).Transport(),
		sample:  newSampleTransport(),
		host:    host, connections: connections, exchanges: exchanges,
	}
	for _, transport := range []*http.Transport{s.Public, s.Private, s.sample} {
		host.OnStop(transport.CloseIdleConnections)
	}
	return s
}

// Send sends x to target, and leaves it sent or failed, with its masked response and note. It acquires permit if the
// body is large. The caller saves x, and then releases permit.
func (s *Sender) Send(
	ctx context.Context, caller app.Caller, x *exchange.Outgoing, target connection.Target, permit *limit.LazyPermit,
) {
	t := s.sendRequest(ctx, caller, x, target, permit)
	isWithheld := len(t.body) > 0 && x.GetMasker().HasSecrets() && isUnsearchable(t.response)
	if isWithheld {
		t.body = nil
	}
	if t.response != nil {
		x.SetResponse(t.origin, *t.response, t.body)
	}
	x.AddNote(t.note) // after SetResponse, so that the masker knows the response's credentials
	if isWithheld {
		x.AddNote("The body is withheld: as a byte range or in an unknown encoding, it cannot be checked for secrets.")
	}
	if x.GetMasker().HasEchoed() {
		x.AddNote("The response echoed a connection's secret, which is masked with asterisks.")
	}
	if t.droppedRange {
		x.AddNote("Range was left out, as a secret cannot be found in part of a reply. Read the whole by offset.")
	}
	if t.overriddenHeader != "" {
		x.AddNote("The connection's secret was sent in place of the header " + t.overriddenHeader + ".")
	}
	err := s.exchanges.SaveReceivedCredentials(ctx, x)
	if err != nil {
		s.host.Log.Warn("cannot store a response's credentials", "exchange", x.ID, "error", err)
		x.AddNote("The response's credentials could not be stored, so their placeholders do not work.")
	}
}

func (s *Sender) selectTransport(target connection.Target) *http.Transport {
	switch {
	case !target.IsConnection():
		return s.Public
	case target.Origin == connection.SampleOrigin:
		return s.sample
	}
	return s.Private
}

// isUnsearchable reports whether r's body could hold a secret that no search finds.
func isUnsearchable(r *httpmsg.Response) bool {
	return slices.ContainsFunc(r.Headers, func(h httpmsg.Header) bool {
		switch value := strings.ToLower(h.Value); http.CanonicalHeaderKey(h.Name) {
		case "Content-Encoding":
			return r.Encoding == "" && !slices.Contains([]string{"", "identity", "none", "utf-8"}, value)
		case "Content-Range":
			return r.Status == http.StatusPartialContent && strings.HasPrefix(value, "bytes")
		}
		return r.MediaType == "multipart/byteranges"
	})
}
