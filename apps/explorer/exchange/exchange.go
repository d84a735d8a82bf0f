// Package exchange has a request with its outcome, and the store of exchanges and their credentials.
//
// The request, response and note of an [Exchange] are unexported, and every function that sets one masks it with
// package credential. So no other package can store an unmasked exchange, or obtain one to return.
package exchange

import (
	"time"

	"github.com/porthole-mcp/porthole/apps/explorer/httpmsg"
)

// Timeouts of one exchange.
const (
	SendTimeout = 30 * time.Second // including all redirects
	SaveTimeout = 10 * time.Second // for storing the outcome
)

// UnknownOutcomeNote follows the cause of a failure if the API may have applied the write.
const UnknownOutcomeNote = "The write may have taken effect: check before sending it again."

// A State is the stage that an exchange has reached.
type State string

// The states of an exchange.
const (
	Draft            State = "draft"
	AwaitingApproval State = "awaiting_approval"
	Sending          State = "sending" // visible only in lists: [Store.Await] waits for it to end
	Sent             State = "sent"
	Failed           State = "failed"
)

// Values returns the valid states.
func (State) Values() []string {
	return []string{string(Draft), string(AwaitingApproval), string(Sending), string(Sent), string(Failed)}
}

// GetRevision returns the card revision for s. It binds a card token to a draft, so that two cards cannot both send
// it, and tells a card that a review has ended.
func (s State) GetRevision() int { return map[State]int{Draft: 1, AwaitingApproval: 2}[s] }

// An ApprovalLink identifies the approval that an exchange was held for.
type ApprovalLink struct {
	ID  string `json:"id"`
	URL string `json:"url"`
}

// An Exchange is a masked request and its outcome. Callers must not modify what its getters return.
type Exchange struct {
	ID         string
	Owner      int64
	At         time.Time
	State      State
	Connection string   // its name; empty for a public site
	Site       string   // the origin that sending this draft may allow
	PressKey   string   // the idempotency key of the press that sent it; empty if the model did
	ParentID   string   // of the exchange that it was resent from
	Edited     []string // the parts that the user changed
	Approval   *ApprovalLink

	note         string
	request      httpmsg.Request
	response     *httpmsg.Response
	responseBody []byte
}

// GetNote returns why x was not sent, or what is unusual about its outcome.
func (x *Exchange) GetNote() string { return x.note }

// GetRequest returns the masked request.
func (x *Exchange) GetRequest() httpmsg.Request { return x.request }

// GetResponse returns a copy of the masked response, or nil if there is none.
func (x *Exchange) GetResponse() *httpmsg.Response {
	if x.response == nil {
		return nil
	}
	return new(*x.response)
}

// GetResponseBody returns the masked body: after [Store.Get], only the requested range.
func (x *Exchange) GetResponseBody() []byte { return x.responseBody }
