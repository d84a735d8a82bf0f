package document

import (
	"context"
	"errors"

	"github.com/porthole-mcp/porthole/apps/explorer/credential"
	"github.com/porthole-mcp/porthole/apps/explorer/exchange"
	"github.com/porthole-mcp/porthole/apps/explorer/httpmsg"
	"github.com/porthole-mcp/porthole/apps/explorer/jq"
	"github.com/porthole-mcp/porthole/internal/app"
)

// A Loader returns the documents of stored exchanges. It is safe for concurrent use.
type Loader struct {
	host      *app.Host
	exchanges *exchange.Store
	cache     cache
}

// NewLoader returns a Loader with an empty cache.
func NewLoader(host *app.Host, exchanges *exchange.Store) *Loader {
	return &Loader{host: host, exchanges: exchanges}
}

// Load returns the response body of x, through a jq filter unless that is "". x must come from
// [exchange.Store.AwaitResponse] for caller. It returns a user error if the filter fails or the server is busy.
func (l *Loader) Load(ctx context.Context, caller app.Caller, x *exchange.Exchange, filter string) (*Document, error) {
	key, bodyKey := cacheKey{x.ID, filter}, cacheKey{exchangeID: x.ID}
	if d := l.cache.get(key); d != nil {
		return d, nil
	}
	response := x.GetResponse()
	if filter != "" || response.Size > httpmsg.LargeBodyBytes {
		release, err := l.host.Heavy.Acquire(ctx, caller.ID)
		if err != nil {
			return nil, err
		}
		defer release()
	}
	d := l.cache.get(bodyKey)
	if d == nil {
		whole, err := l.exchanges.Get(ctx, l.host.DB, caller, x.ID, 0, response.Size)
		if err != nil {
			return nil, err
		}
		d = NewIndented(response, whole.GetResponseBody())
		l.cache.put(bodyKey, d)
	}
	if filter == "" {
		return d, nil
	}
	if !d.IsJSON {
		return nil, app.Errorf("The body is not JSON, or is nested past the limit of 10,000 levels, so jq cannot " +
			"read it.")
	}
	output, err := jq.Run(ctx, filter, d.Text)
	if filterErr, ok := errors.AsType[jq.Error](err); ok {
		return nil, app.Errorf("The jq filter failed: %s.", httpmsg.ReplaceControls(string(filterErr)))
	}
	if err != nil {
		return nil, err
	}
	d = &Document{Raw: output, Text: output, IsJSON: true}
	l.cache.put(key, d)
	return d, nil
}

// LoadOriginalBody returns the response body of x as it was received, except for connections' secrets and forgotten
// credentials. It is unmasked: give it only to its owner's browser or card.
func (l *Loader) LoadOriginalBody(ctx context.Context, caller app.Caller, x *exchange.Exchange) ([]byte, error) {
	d, err := l.Load(ctx, caller, x, "")
	if err != nil {
		return nil, err
	}
	if x.GetResponse().OriginalSize == 0 {
		return d.Raw, nil
	}
	masked := credential.Message{Headers: x.GetResponse().Headers, Body: d.Raw}
	stored, err := l.exchanges.GetCredentials(ctx, caller.ID, credential.ListPlaceholders(masked))
	return credential.Restore(masked, stored).Body, err
}
