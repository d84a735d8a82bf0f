package explorer

import (
	"context"
	"slices"

	"github.com/porthole-mcp/porthole/apps/explorer/credential"
	"github.com/porthole-mcp/porthole/apps/explorer/httpmsg"
	"github.com/porthole-mcp/porthole/internal/app"
)

type revealedCredential struct {
	Placeholder string `json:"placeholder"`
	Name        string `json:"name"`
	Value       string `json:"value"`
}

type revealedCredentials struct {
	Forgotten   int                  `json:"forgotten"` // placeholders whose credential is no longer stored
	Omitted     int                  `json:"omitted"`   // credentials that did not fit in the result
	Credentials []revealedCredential `json:"-" view:"credentials"`
}

func (revealedCredentials) Text() string { return "The credentials are for the card." }

// revealCredentials returns the values of the placeholders in an exchange, and audits that.
func (s bodyTools) revealCredentials(
	ctx context.Context, caller app.Caller, in pressInput,
) (out revealedCredentials, err error) {
	x, err := s.exchanges.Await(ctx, caller, in.ID, 0, 0)
	if err != nil {
		return out, err
	}
	all := x.GetRequest().ToMessage() // a placeholder is found in any header, so one message can hold every part
	if x.GetResponse() != nil {
		d, err := s.documents.Load(ctx, caller, x, "")
		if err != nil {
			return out, err
		}
		for _, h := range x.GetResponse().Redirects {
			all.Headers = append(all.Headers, h.Headers...)
		}
		all.Headers = append(all.Headers, x.GetResponse().Headers...)
		all.Body = slices.Concat(all.Body, d.Text)
	}
	placeholders := credential.ListPlaceholders(all)
	stored, err := s.exchanges.GetCredentials(ctx, caller.ID, placeholders)
	if err != nil {
		return out, err
	}
	const maxCredentials = 100
	remainingBytes := app.MaxResult / 3
	for _, placeholder := range placeholders {
		found, isStored := stored[placeholder]
		switch {
		case !isStored:
			out.Forgotten++
		case len(out.Credentials) == maxCredentials || len(found.Text) > remainingBytes:
			out.Omitted++
		default:
			remainingBytes -= len(found.Text)
			out.Credentials = append(out.Credentials, revealedCredential{placeholder, found.Name, found.Value()})
		}
	}
	return out, s.AuditRead(ctx, caller, "reveal", x.ID, "")
}

type originalBodyInput struct {
	app.Press
	Offset int `json:"offset" max:"20000000"`
}

type originalBodyWindow struct {
	Size  int    `json:"size"`
	Bytes []byte `json:"-" view:"bytes"`
}

func (originalBodyWindow) Text() string { return bodyWindow{}.Text() }

// readOriginalBody returns windowBytes of the unmasked response body, from in.Offset.
func (s bodyTools) readOriginalBody(
	ctx context.Context, caller app.Caller, in originalBodyInput,
) (w originalBodyWindow, err error) {
	x, err := s.exchanges.AwaitResponse(ctx, caller, in.ID)
	if err != nil {
		return w, err
	}
	body, err := s.documents.LoadOriginalBody(ctx, caller, x)
	if err != nil {
		return w, err
	}
	if in.Offset < 0 || in.Offset > len(body) {
		return w, app.Errorf("Offset %d is outside the body's %d bytes.", in.Offset, len(body))
	}
	return originalBodyWindow{len(body), httpmsg.GetPrefix(body[in.Offset:], windowBytes)}, nil
}
