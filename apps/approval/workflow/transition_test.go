package workflow

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/porthole-mcp/porthole/apps/approval/field"
	"github.com/porthole-mcp/porthole/internal/identity"
)

type (
	testAction   struct{}
	testProposal = Proposal[testAction]
	testRequest  = Request[testAction]
)

const requesterID = 1

// An oracle tracks, independently of the state machine, who has consented to the current revision.
type oracle struct {
	roles         map[int64]identity.Role
	consents      map[int64]bool
	requiredVotes int
}

func (o *oracle) hasQuorum() bool {
	voteCount := 0
	for id := range o.consents {
		if id != requesterID && o.roles[id].Includes(identity.Approver) {
			voteCount++
		}
	}
	return o.consents[requesterID] && voteCount >= o.requiredVotes
}

func TestRandomHistories(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 2))
	reachedStates := map[State]bool{}
	for range 3000 {
		simulateHistory(t, random, reachedStates)
	}
	if len(reachedStates) != len(Pending.Values()) {
		t.Errorf("reached states = %v, expected all", reachedStates)
	}
}

// simulateHistory applies 20 random steps to a new request, and checks the invariants after each.
func simulateHistory(t *testing.T, random *rand.Rand, reachedStates map[State]bool) {
	o := &oracle{
		roles: map[int64]identity.Role{
			requesterID: identity.Admin, 2: identity.Approver, 3: identity.Approver, 4: identity.Member,
		},
		consents: map[int64]bool{requesterID: true},
	}
	level, p := Confirm, testProposal{}
	if random.IntN(4) > 0 {
		o.requiredVotes = 1 + random.IntN(2)
		level = Review
		p = testProposal{Approvers: o.requiredVotes, Action: pickRandom(random, nil, &testAction{}, &testAction{})}
	}
	r := NewRequest("id", identity.Caller{ID: requesterID}, level, p, time.Unix(0, 0), 3*time.Minute)
	for range 20 {
		if random.IntN(8) == 0 {
			o.roles[1+random.Int64N(4)] = pickRandom(random, "", identity.Member, identity.Approver)
		}
		r.History = slices.Clone(r.History)
		for i, e := range r.History {
			r.History[i].Actor.Role = o.roles[e.Actor.ID] // the store loads current roles
		}
		before := r
		r = r.AdvanceTo(r.Now.Add(pickRandom(random, 0, 0, time.Second, time.Second, 5*time.Second, OutcomeTimeout)))
		switch random.IntN(6) {
		case 0:
			r = r.StartAction()
		case 1:
			r = r.FinishAction(Event{Kind: pickRandom(random, EventSucceed, EventFail, EventLose)})
		default:
			r = o.applyRandomEvent(t, random, r)
		}
		reachedStates[r.State] = true
		o.checkInvariants(t, before, r)
	}
}

func (o *oracle) checkInvariants(t *testing.T, before, r testRequest) {
	startCount := len(slices.DeleteFunc(slices.Clone(r.History), func(e Event) bool { return e.Kind != EventStart }))
	hasEntered := func(state State) bool { return r.State == state && before.State != state }
	switch {
	case !reflect.DeepEqual(r.History[:len(before.History)], before.History):
		t.Fatalf("history was rewritten: %+v", r)
	case !before.IsOpen() && len(r.History) != len(before.History):
		t.Fatalf("a closed request changed: %+v", r)
	case before.State != Pending && r.Revision != before.Revision:
		t.Fatalf("the request was edited after the decision: %+v", r)
	case startCount > 1, startCount == 1 && r.Action == nil:
		t.Fatalf("the action started %d times: %+v", startCount, r)
	case (hasEntered(Approved) || hasEntered(Running)) && (!o.hasQuorum() || !r.Now.Before(r.ExpiresAt)):
		t.Fatalf("the request proceeded after its deadline or without a quorum: %+v, %+v", r, o)
	case hasEntered(Running) && o.roles[requesterID] == "":
		t.Fatalf("the action started for a removed requester: %+v", r)
	case r.Approvers != o.requiredVotes:
		t.Fatalf("Approvers = %d, expected %d", r.Approvers, o.requiredVotes)
	}
}

// applyRandomEvent applies a random event by a random user. If r accepts it, it checks that the event was allowed.
func (o *oracle) applyRandomEvent(t *testing.T, random *rand.Rand, r testRequest) testRequest {
	userID := 1 + random.Int64N(4)
	e := Event{
		Kind: pickRandom(random, EventApprove, EventApprove, EventApprove, EventApprove, EventApprove,
			EventAccept, EventAccept, EventEdit, EventReject, EventCancel),
		Revision: r.Revision - pickRandom(random, 0, 0, 0, 1),
		Actor:    identity.Caller{ID: userID, Role: o.roles[userID], Browser: random.IntN(5) > 0},
		PressKey: string(rune('a' + random.IntN(26))),
	}
	var revise ReviseFunc[testAction]
	revised := r.Proposal
	if e.Kind == EventEdit || e.Kind == EventApprove && random.IntN(4) == 0 {
		revised.Approvers = min(o.requiredVotes*2, random.IntN(3))
		revise = func() (testProposal, []field.Change, error) { return revised, []field.Change{{Name: "amount"}}, nil }
	}
	next, err := r.Apply(e, revise)
	if len(next.History) == len(r.History) {
		return next
	}
	isOwner := userID == requesterID
	isAllowed := isOwner
	if r.Level == Review && e.Kind != EventCancel && (e.Kind != EventEdit || !isOwner) {
		isAllowed = e.Actor.Browser && isOwner == (e.Kind == EventAccept) &&
			(isOwner || o.roles[userID].Includes(identity.Approver))
	}
	if err != nil || !isAllowed || e.Kind != EventCancel && e.Revision != r.Revision {
		t.Fatalf("event %+v changed %+v, with the error %v", e, r, err)
	}
	replayed, err := next.Apply(e, revise)
	if err != nil || len(replayed.History) != len(next.History) {
		t.Fatalf("the duplicate of %+v returned %+v, %v", e, replayed, err)
	}
	if revise != nil {
		o.consents = map[int64]bool{requesterID: isOwner}
		o.requiredVotes = max(o.requiredVotes, revised.Approvers)
	}
	if e.Kind == EventApprove || e.Kind == EventAccept {
		o.consents[userID] = true
		if o.hasQuorum() != (next.State == Approved) {
			t.Fatalf("event %+v led to %+v, with the oracle %+v", e, next, o)
		}
	}
	return next
}

func pickRandom[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }
