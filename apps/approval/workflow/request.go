package workflow

import (
	"time"

	"github.com/porthole-mcp/porthole/apps/approval/field"
	"github.com/porthole-mcp/porthole/internal/identity"
)

// An Event is an entry in a request's history.
type Event struct {
	Kind     EventKind
	State    State // of the request, after the event
	Revision int   // the revision that the event applies to; for an edit, the one that it created
	At       time.Time
	Actor    identity.Caller // zero for the server. Role is the user's current role, or empty if they were removed
	PressKey string          // idempotency key of the button press; empty for the model and the server
	Comment  string          // the user's comment, or the server's summary of how the request ended
	Changes  []field.Change  // of an edit
	URL      string          // of an action's outcome
}

// IsByServer reports whether the server caused e, and not a user or their model.
func (e Event) IsByServer() bool { return e.Actor.ID == 0 }

// A Proposal is the content of one revision of a request. A is the type of its action, which is opaque to this package.
//
// Its JSON encoding is part of a request's stored fingerprint, so its fields keep their names and order.
type Proposal[A any] struct {
	Title     string
	Details   string // Markdown
	Fields    []field.Field
	Action    *A  // what the server runs after approval; nil if the approval is only recorded
	Approvers int // the number of votes that a review requires
}

// A Request is an approval request at the time Now, with its current revision and its history.
type Request[A any] struct {
	Proposal[A]
	ID             string
	Level          Level
	State          State
	Revision       int
	OriginalFields []field.Field // of the first revision
	ExpiresAt      time.Time
	StartedAt      *time.Time // of the action; nil until it starts
	History        []Event    // oldest first, beginning with EventRequest
	VoterIDs       []int64    // whose votes counted at the last event of the state Pending

	Now time.Time // see [Request.AdvanceTo]
}

// NewRequest returns a pending request that is created at now and expires after ttl.
func NewRequest[A any](
	id string, requester identity.Caller, level Level, p Proposal[A], now time.Time, ttl time.Duration,
) Request[A] {
	return Request[A]{
		Proposal:       p,
		ID:             id,
		Level:          level,
		State:          Pending,
		Revision:       1,
		OriginalFields: p.Fields,
		ExpiresAt:      now.Add(ttl),
		History:        []Event{{Kind: EventRequest, State: Pending, Revision: 1, At: now, Actor: requester}},
		Now:            now,
	}
}

// Requester returns the user who created r.
func (r Request[A]) Requester() identity.Caller { return r.History[0].Actor }

// LastEvent returns the newest event of r.
func (r Request[A]) LastEvent() Event { return r.History[len(r.History)-1] }

// IsOpen reports whether r can still change.
func (r Request[A]) IsOpen() bool {
	return transitions[r.State] != nil && (r.State != Approved || r.Action != nil)
}

// HasTransition reports whether an event of this kind is valid in r's state, whoever causes it.
func (r Request[A]) HasTransition(kind EventKind) bool {
	return r.IsOpen() && transitions[r.State][kind] != ""
}

func (r Request[A]) isRequesterRemoved() bool { return r.Requester().Role == "" }
