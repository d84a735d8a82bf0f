package app

import (
	"context"

	"github.com/jackc/pgx/v5"
)

// The gate is the only link between apps. An app submits an [Action] with [Host.Hold]. The app that implements
// [Gate], if the build has one, calls the first app's [Gated.Run] after other users approve it.

// An Action is an operation that awaits approval. [Gated.Run] receives only what the approvers saw.
type Action struct {
	App    string `json:"app"`    // set by [Host.Hold]
	Object string `json:"object"` // the app's own id for the action
	Title  string `json:"title"`
	Parts  []Part `json:"parts"` // shown in full, so they must contain no secret

	Approvers int `json:"approvers"` // the number of approvals required; 0 for the team's default
}

// A Part is a named value of an [Action], such as a request's URL or body.
type Part struct {
	Name     string `json:"name"`
	Value    string `json:"value"`
	Editable bool   `json:"editable,omitzero"`
	JSON     bool   `json:"json,omitzero"` // Value is edited as JSON, and invalid JSON is rejected
}

// Part returns the value of the part with that name, or "".
func (a Action) Part(name string) string {
	for _, part := range a.Parts {
		if part.Name == name {
			return part.Value
		}
	}
	return ""
}

// An Outcome is the result of running an action.
type Outcome struct {
	Failed  bool
	Unknown bool   // the action may or may not have taken effect, as after a timeout
	Summary string // one line, for the requester, the approvers and the model
	URL     string // where the requester can see details
}

// Gated holds an app's callbacks for its actions. requester has the user's role at the time of the callback.
type Gated struct {
	// Run executes an approved action. It is called at most once per action, on any replica, and key is an
	// idempotency key. It should check the app's rules again. An [Error] means that nothing was done; after any
	// other error the outcome is unknown.
	Run func(ctx context.Context, requester Caller, a Action, key string) (Outcome, error)

	// Revise, if set, validates an edited action, and returns the action to store. An [Error] rejects the edit.
	Revise func(ctx context.Context, requester Caller, a Action) (Action, error)

	// Dropped, if set, is called when an action ends without an outcome from Run: it was rejected, withdrawn,
	// expired, refused by Run, or its server crashed. tx is the transaction that ends the action.
	Dropped func(ctx context.Context, tx pgx.Tx, a Action, reason string) error
}

// A PartRewriter returns the new value of the [Part] with that name.
type PartRewriter func(name, value string) string

// A Gate stores actions until they are approved.
type Gate interface {
	// Hold stores a in tx, and returns its approval's card. It returns an [Error] if there are too few approvers.
	Hold(ctx context.Context, tx pgx.Tx, requester Caller, a Action) (Card, error)

	// RewriteAction applies rewrite to every stored copy of the parts of an app's action. Votes are kept.
	RewriteAction(ctx context.Context, tx pgx.Tx, app, approvalID string, rewrite PartRewriter) error

	// PreviewRemoval returns one phrase, such as "2 pending approval requests", for each kind of item that
	// removing the user would withdraw. It changes nothing.
	PreviewRemoval(ctx context.Context, userID int64) ([]string, error)

	// SettleMembershipChanges updates pending actions after a user's removal or role change has committed.
	// That call can fail or be skipped, so the gate must also do this periodically.
	SettleMembershipChanges(ctx context.Context) error
}

// AddGated registers the callbacks for this app's actions. Call it in Mount.
func (h *Host) AddGated(g Gated) { h.runtime.gatedApps[h.app.Name] = g }

// HasGate reports whether any app implements the gate. It is valid after every app is mounted.
func (h *Host) HasGate() bool { return h.runtime.gate != nil }

// Hold submits an action for approval in tx, and returns the approval's card. It returns an [Error] if there is
// no gate, or there are too few approvers.
func (h *Host) Hold(ctx context.Context, tx pgx.Tx, requester Caller, a Action) (Card, error) {
	if !h.HasGate() {
		return Card{}, Errorf(
			"This needs other people's approval, and this server has no app for approvals. Nothing was done.")
	}
	a.App = h.app.Name
	return h.runtime.gate.Hold(ctx, tx, requester, a)
}

// RewriteAction rewrites the parts of one of this app's actions, in all its revisions. It is for data migrations
// that do not change what the action does. Without a gate, it does nothing.
func (h *Host) RewriteAction(ctx context.Context, tx pgx.Tx, approvalID string, rewrite PartRewriter) error {
	if !h.HasGate() {
		return nil
	}
	return h.runtime.gate.RewriteAction(ctx, tx, h.app.Name, approvalID, rewrite)
}

// SetGate registers this app as the server's gate. Call it in Mount.
func (h *Host) SetGate(g Gate) { h.runtime.gate = g }

// GatedApp returns what the named app passed to [Host.AddGated], if this replica serves that app. The gate uses it.
func (h *Host) GatedApp(name string) (Gated, bool) {
	gated, ok := h.runtime.gatedApps[name]
	return gated, ok
}
