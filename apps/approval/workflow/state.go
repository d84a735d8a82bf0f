// Package workflow is the state machine of an approval request: its states, its events, and who may cause them.
//
// It does no I/O and reads no clock. A [Request] is an immutable value, and each transition returns a new one.
package workflow

import "strings"

// A State is a stage in the life cycle of a request.
type State string

// The states. Only a request with an action reaches Running and the states after it.
const (
	Pending   State = "pending"
	Approved  State = "approved"
	Rejected  State = "rejected"
	Cancelled State = "cancelled"
	Expired   State = "expired"
	Running   State = "running"
	Succeeded State = "succeeded"
	Failed    State = "failed"
	Unknown   State = "unknown" // the action may or may not have taken effect
)

// Values lists the states for the schema.
func (State) Values() []string {
	return toStrings(Pending, Approved, Rejected, Cancelled, Expired, Running, Succeeded, Failed, Unknown)
}

// Describe returns s as the predicate of a sentence about a request, such as "is pending" or "has succeeded".
func (s State) Describe() string {
	switch s {
	case Expired, Succeeded, Failed:
		return "has " + string(s)
	case Unknown:
		return "has ended with an unknown outcome"
	default:
		return "is " + string(s)
	}
}

// describeAsPast is [State.Describe] with "already" after the verb.
func (s State) describeAsPast() string {
	return strings.Replace(s.Describe(), " ", " already ", 1)
}

// An EventKind is the type of an [Event].
type EventKind string

// The events that a user causes.
const (
	EventRequest EventKind = "request"
	EventEdit    EventKind = "edit"
	EventAccept  EventKind = "accept" // the requester agrees to an approver's edit
	EventApprove EventKind = "approve"
	EventReject  EventKind = "reject"
	EventCancel  EventKind = "cancel" // also caused by the server, when the requester is removed
)

// The events that the server causes.
const (
	EventRecount EventKind = "recount" // a voter regained the approver role, so the votes suffice
	EventExpire  EventKind = "expire"
	EventStart   EventKind = "start"
	EventSucceed EventKind = "succeed"
	EventFail    EventKind = "fail"
	EventLose    EventKind = "lose" // the action ended without a known outcome
)

// Values lists the kinds for the schema.
func (EventKind) Values() []string {
	return toStrings(
		EventRequest, EventEdit, EventAccept, EventApprove, EventReject, EventCancel,
		EventRecount, EventExpire, EventStart, EventSucceed, EventFail, EventLose,
	)
}

// transitions maps a state and an event to the next state. A state without an entry is final, as is Approved for a
// request without an action. The last required EventApprove or EventAccept leads to Approved: see appendEvent.
var transitions = map[State]map[EventKind]State{
	Pending: {
		EventEdit: Pending, EventAccept: Pending, EventApprove: Pending,
		EventRecount: Approved, EventReject: Rejected, EventCancel: Cancelled, EventExpire: Expired,
	},
	Approved: {EventStart: Running, EventFail: Failed, EventCancel: Cancelled, EventExpire: Expired},
	Running:  {EventSucceed: Succeeded, EventFail: Failed, EventLose: Unknown},
}

// A Level determines who decides a request.
type Level string

// The levels.
const (
	Confirm Level = "confirm" // the requester, in any card
	Review  Level = "review"  // other users, on a signed-in page
)

// Values lists the levels for the schema.
func (Level) Values() []string { return toStrings(Confirm, Review) }

func toStrings[S ~string](values ...S) []string {
	converted := make([]string, len(values))
	for i, value := range values {
		converted[i] = string(value)
	}
	return converted
}
