// Package explorer sends HTTP requests for the model and the user, who share one history. It has the app's tools,
// pages and commands; README.md is the manual, and lists the packages below this one.
package explorer

import (
	"github.com/porthole-mcp/porthole/apps/explorer/connection"
	"github.com/porthole-mcp/porthole/apps/explorer/document"
	"github.com/porthole-mcp/porthole/apps/explorer/exchange"
	"github.com/porthole-mcp/porthole/apps/explorer/httpmsg"
	"github.com/porthole-mcp/porthole/apps/explorer/sender"
	"github.com/porthole-mcp/porthole/internal/app"
)

// App is listed in cmd/porthole/apps.go.
var App = app.App{
	Name:    "explorer",
	Title:   "API explorer",
	Summary: "Build, send and resend HTTP requests, in a history that you share with the model.",
	Examples: []app.Example{
		{
			Title:       "Call an API",
			Description: "Read the reply, change the request and send it again.",
			Tool:        "send_request",
			Arguments: readInput{URL: connection.SampleOrigin + "/get?city=Seattle&units=metric",
				Headers: []httpmsg.Header{{Name: "Accept", Value: "application/json"}}},
		},
		{
			Title:       "Confirm a write",
			Description: "The model drafts a POST. Nothing goes out until you press Send.",
			Tool:        "send_write_request",
			Arguments: writeInput{URL: connection.SampleOrigin + "/post",
				Headers: []httpmsg.Header{{Name: "Content-Type", Value: "application/json"}},
				Body:    "{\n  \"order\": 1042,\n  \"refund\": 12.50\n}"},
		},
		{
			Title:       "Debug a 401",
			Description: "Add the header Authorization: Bearer demo, and send it again.",
			Tool:        "send_request",
			Arguments:   readInput{URL: connection.SampleOrigin + "/bearer"},
		},
	},
	Mount: func(host *app.Host) error {
		newServices(host).mount()
		return nil
	},
	Commands: newCommands,
}

// services are the dependencies that each group of tools and pages embeds.
type services struct {
	*app.Host
	connections *connection.Store
	exchanges   *exchange.Store
	documents   *document.Loader
	sender      *sender.Sender
}

func newServices(host *app.Host) services {
	connections, exchanges := connection.NewStore(host), exchange.NewStore(host)
	return services{
		Host:        host,
		connections: connections,
		exchanges:   exchanges,
		documents:   document.NewLoader(host, exchanges),
		sender:      sender.New(host, connections, exchanges),
	}
}

func (s services) mount() {
	addTools(s)
	addPages(s)
	gate := gateHandler{sendTools{s}}
	s.AddGated(app.Gated{Run: gate.runApproved, Revise: gate.reviseAction, Dropped: s.exchanges.FailUnapproved})
	app.AddLoader(s.Host, s.loadResult)
	s.OnStart(s.exchanges.MaskStoredExchanges)
	s.Prune("credentials", "used_at")
	s.Prune("exchanges", "ages_from")
}
