package workflow

import (
	"testing"
	"time"

	"github.com/porthole-mcp/porthole/internal/identity"
)

func TestDecisionOnClosedRequestNamesItsState(t *testing.T) {
	t.Parallel()
	requester := identity.NewLocalCaller("test")
	r := NewRequest("id", requester, Confirm, Proposal[struct{}]{}, time.Unix(0, 0), time.Hour)
	for state, predicate := range map[State]string{
		Rejected:  "is already rejected",
		Running:   "is already running",
		Expired:   "has already expired",
		Succeeded: "has already succeeded",
		Failed:    "has already failed",
		Unknown:   "has already ended with an unknown outcome",
	} {
		r.State = state
		expected := "This request " + predicate + ", so nothing was changed."
		if err := r.Authorize(requester, EventApprove); err == nil || err.Error() != expected {
			t.Errorf("Authorize in state %s = %v, expected %q", state, err, expected)
		}
	}
}
