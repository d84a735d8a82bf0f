// Package approval lets the model request a decision that only users can make, and records it. It also implements
// [app.Gate], which holds other apps' actions until they are approved.
//
// Package workflow has the rules. service.go applies them to the requests in the store (store*.go), for the tools
// (tools.go), the gate (gate.go) and the workers (worker.go, settle.go, outbox.go).
package approval

import (
	"github.com/porthole-mcp/porthole/internal/app"
)

// App is listed in cmd/porthole/apps.go.
var App = app.App{
	Name:     "approval",
	Title:    "Approvals",
	Summary:  "The model asks, you decide, and the decision is on record.",
	Examples: examples,
	Commands: newWebhookCommands,
	Mount:    mountApp,
}

// appSettings are the app's environment variables, apart from [webhook.Settings].
type appSettings struct {
	Approvers int `env:"PORTHOLE_APPROVERS" envDefault:"1" min:"1" expected:"how many people a review takes, 1 or more"`
}

func mountApp(h *app.Host) error {
	var settings appSettings
	err := h.ReadSettings(&settings)
	if err != nil {
		return err
	}
	endpoint, err := newWebhookEndpoint(h)
	if err != nil {
		return err
	}
	s := newService(h, endpoint, settings.Approvers)

	s.addTools()
	h.HandlePage("GET "+inboxPath, app.Member, s.showInbox)
	h.AddMenuItem("Approvals", inboxPath, app.Member)
	h.SetGate(s)

	s.settlePoller.register(h, "settle requests", s.settleDueRequests)
	s.actionPoller.register(h, "run approved actions", s.startActions)
	h.AddWorker("finish running actions", s.drainActions)
	if h.Team {
		h.OnCheck(s.checkTeam)
	}
	if endpoint.IsEnabled() {
		s.outboxPoller.register(h, "webhook", s.deliverDueMessages)
		h.OnCheck(s.checkWebhook)
	}
	return nil
}

var examples = []app.Example{
	{
		Title:       "Approve a refund",
		Description: "Decide, leave a comment, and see what the model is told.",
		Tool:        "request_approval",
		Arguments: requestInput{
			Title: "Refund $84.00 on order 1042",
			Details: "The customer was **charged twice** for one order. " +
				"I would refund the second charge to the same card.\n\n" +
				"| Charge | Time | Amount |\n" +
				"|---|---|--:|\n" +
				"| ch_7Hq2 | 09:14:02 | $84.00 |\n" +
				"| ch_7Hq9 | 09:14:05 | $84.00 |",
		},
	},
	{
		Title:       "Review a migration",
		Description: "SQL to read before it runs, and ten minutes to decide.",
		Tool:        "request_approval",
		Arguments: requestInput{
			Title: "Drop the column orders.legacy_code",
			Details: "```sql\nALTER TABLE orders DROP COLUMN legacy_code;\n```\n\n" +
				"- No query has read `legacy_code` in 90 days.\n" +
				"- The table is locked for a moment.\n" +
				"- **Only a backup can undo this.**",
			ExpiresInSeconds: 600,
		},
	},
}
