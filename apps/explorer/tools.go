package explorer

import (
	"time"

	"github.com/porthole-mcp/porthole/apps/explorer/exchange"
	"github.com/porthole-mcp/porthole/internal/app"
	"github.com/porthole-mcp/porthole/internal/limit"
)

const (
	callTimeout  = exchange.SendTimeout + 15*time.Second // of a tool that sends, or waits for a send
	queueTimeout = 10 * time.Second                      // for a permit
)

func addTools(s services) {
	sendPermits := &limit.Semaphore{Name: "API requests", PerUser: 16, Global: 200, MaxQueued: 32,
		QueueTimeout: queueTimeout}
	comparisonPermits := &limit.Semaphore{Name: "comparisons", PerUser: 1, Global: 1, MaxQueued: 1,
		QueueTimeout: queueTimeout}
	apis, sends, history, bodies := apiTools{s}, sendTools{s}, historyTools{s, comparisonPermits}, bodyTools{s}

	// The model's tools.
	app.AddTool(s.Host, app.Tool{
		Name: "describe_api", Title: "Describe the APIs",
		Description: "Lists the API connections (base URLs that requests reach without asking), searches their " +
			"operations, or describes one.",
	}, apis.describeAPI)
	app.AddTool(s.Host, app.Tool{
		Name: "send_request", Title: "Send an HTTP read", ShowsCard: true, OpenWorld: true,
		Timeout: callTimeout, Semaphore: sendPermits,
		Description: "Sends a GET, HEAD or OPTIONS request and shows it in a card, where the person can edit and " +
			"resend it. Outside the connections (describe_api) and the sites they allowed, " +
			"it stays a draft until they press Send.",
	}, sends.sendRead)
	app.AddTool(s.Host, app.Tool{
		Name: "send_write_request", Title: "Send an HTTP write", ShowsCard: true, Destructive: true, OpenWorld: true,
		Timeout: callTimeout, Semaphore: sendPermits,
		Description: "Like send_request, for POST, PUT, PATCH, DELETE and other methods. " +
			"Unless its connection allows writes, it waits for the person's Send or for others' approval. " +
			"A repeat of the latest write in 60 s is not sent.",
	}, sends.sendWrite)
	app.AddTool(s.Host, app.Tool{
		Name: "get_exchange", Title: "Read an HTTP exchange",
		Timeout: callTimeout,
		Description: "Reads a request and its response: what became of a draft, what the person edited and resent, " +
			"or more of a body. Without id, lists the history. Sends nothing.",
	}, history.getExchange)

	// The card's tools.
	app.AddTool(s.Host, app.Tool{
		Name: "search_operations", Title: "Search operations", AppOnly: true,
		Description: "Finds operations in the connections' OpenAPI documents.",
	}, apis.searchOperations)
	app.AddTool(s.Host, app.Tool{
		Name: "start_operation", Title: "Start a request from an operation", AppOnly: true,
		Description: "Returns a request for the card to edit. Sends nothing.",
	}, apis.startOperation)
	app.AddTool(s.Host, app.Tool{
		Name: "resend_request", Title: "Send from the card", AppOnly: true, Destructive: true, OpenWorld: true,
		Timeout: callTimeout, Semaphore: sendPermits,
		Description: "Sends the request in the card, when the person presses Send.",
	}, sends.resendRequest)
	app.AddTool(s.Host, app.Tool{
		Name: "list_exchanges", Title: "List exchanges", AppOnly: true,
		Description: "Returns a page of the person's history.",
	}, history.listExchanges)
	app.AddTool(s.Host, app.Tool{
		Name: "read_rows", Title: "Read rows of a response", AppOnly: true,
		Description: "Returns the rows of a response that the card displays.",
	}, bodies.readRows)
	app.AddTool(s.Host, app.Tool{
		Name: "read_value", Title: "Read a value of a response", AppOnly: true,
		Description: "Returns one value of a JSON response, for the card to copy.",
	}, bodies.readValue)
	app.AddTool(s.Host, app.Tool{
		Name: "read_body", Title: "Read part of a body", AppOnly: true,
		Description: "Returns a window of a request's or a response's bytes.",
	}, bodies.readBody)
	app.AddTool(s.Host, app.Tool{
		Name: "replay_exchange", Title: "Replay an exchange", AppOnly: true, Destructive: true, OpenWorld: true,
		Timeout: callTimeout, Semaphore: sendPermits,
		Description: "Sends a stored request again, when the person presses Replay.",
	}, sends.replayExchange)
	app.AddTool(s.Host, app.Tool{
		Name: "find_press", Title: "Find the result of a press", AppOnly: true,
		Timeout:     callTimeout,
		Description: "Returns the exchange that a press of Send or Replay stored.",
	}, sends.findPress)
	app.AddTool(s.Host, app.Tool{
		Name: "pin_exchange", Title: "Pin an exchange", AppOnly: true, Writes: true,
		Description: "Pins or unpins an exchange. A pinned one is kept past the retention period.",
	}, history.pinExchange)
	app.AddTool(s.Host, app.Tool{
		Name: "delete_exchange", Title: "Delete an exchange", AppOnly: true, Destructive: true,
		Description: "Deletes an exchange from the person's history.",
	}, history.deleteExchange)
	app.AddTool(s.Host, app.Tool{
		Name: "diff_exchanges", Title: "Compare two exchanges", AppOnly: true, Semaphore: s.Heavy,
		Description: "Returns what differs between two exchanges.",
	}, history.compareExchanges)
	app.AddTool(s.Host, app.Tool{
		Name: "import_curl", Title: "Import a curl command", AppOnly: true,
		Description: "Returns the request that a curl command describes. Sends nothing.",
	}, importCurl)
	app.AddTool(s.Host, app.Tool{
		Name: "export_curl", Title: "Export as curl", AppOnly: true,
		Description: "Returns a request as a curl command, with placeholders for secrets. Sends nothing.",
	}, curlTools{s}.exportCurl)

	// These return credentials. Each needs a card token and has only view fields, so the model can neither call them
	// nor read their results.
	app.AddTool(s.Host, app.Tool{
		Name: "reveal_credentials", Title: "Reveal credentials", AppOnly: true,
		Description: "Returns the values of an exchange's placeholders to its owner's card.",
	}, bodies.revealCredentials)
	app.AddTool(s.Host, app.Tool{
		Name: "read_original_body", Title: "Read part of an original body", AppOnly: true,
		Description: "Returns a window of a response's bytes as they were received.",
	}, bodies.readOriginalBody)
}
