package connection

import (
	"context"
	"fmt"

	"github.com/porthole-mcp/porthole/apps/explorer/exchange"
	"github.com/porthole-mcp/porthole/apps/explorer/httpmsg"
	"github.com/porthole-mcp/porthole/internal/app"
)

// A Decision is the policy's result for one request.
type Decision struct {
	State  exchange.State // Sending, Draft, AwaitingApproval or Failed
	Reason string         // why it is not being sent
}

// Decide returns whether caller may send r to target. isConfirmed is true if the user pressed Send for that target.
// It applies to the model's calls, to presses and to each redirect.
func (s *Store) Decide(
	ctx context.Context, caller app.Caller, r httpmsg.Request, target Target, isConfirmed bool,
) (Decision, error) {
	isWrite := r.IsWrite()
	switch {
	case target.Refusal != "":
		return Decision{exchange.Failed, target.Refusal}, nil
	case isWrite && target.Writes == Review:
		reason := fmt.Sprintf("Writes to the connection %s need a review by other people", target.Name)
		if !s.host.HasGate() {
			return Decision{exchange.Failed, reason + ", which this server cannot hold."}, nil
		}
		return Decision{exchange.AwaitingApproval, reason + "."}, nil
	case isConfirmed, target.IsConnection() && !isWrite, target.Writes == Allow:
		return Decision{State: exchange.Sending}, nil
	case target.IsConnection():
		return Decision{exchange.Draft, fmt.Sprintf("Writes to the connection %s need confirming.", target.Name)}, nil
	case isWrite:
		return Decision{exchange.Draft,
			fmt.Sprintf("This is a write to %s, outside every connection.", target.Origin)}, nil
	}
	isAllowed, err := s.isSiteAllowed(ctx, caller, target.Origin)
	if isAllowed {
		return Decision{State: exchange.Sending}, err
	}
	return Decision{exchange.Draft, target.Origin + " is not a connection or an allowed site."}, err
}
