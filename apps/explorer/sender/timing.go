package sender

import (
	"context"
	"crypto/tls"
	"net/http/httptrace"
	"sync"
	"time"

	"github.com/porthole-mcp/porthole/apps/explorer/httpmsg"
)

// A phaseTimer measures the phases of a round trip. It needs a mutex because dialing reports from other goroutines,
// even after the round trip has ended.
type phaseTimer struct {
	mu   sync.Mutex
	last time.Time
	httpmsg.Timing
}

func startPhaseTimer(ctx context.Context) (context.Context, *phaseTimer) {
	timer := &phaseTimer{last: time.Now()}
	return httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		DNSDone:              func(httptrace.DNSDoneInfo) { timer.endPhase(&timer.DNS) },
		ConnectDone:          func(string, string, error) { timer.endPhase(&timer.Connect) },
		TLSHandshakeDone:     func(tls.ConnectionState, error) { timer.endPhase(&timer.TLS) },
		GotFirstResponseByte: func() { timer.endPhase(&timer.Wait) },
	}), timer
}

// endPhase adds the time since its last call to phase, and returns a copy of all phases.
func (timer *phaseTimer) endPhase(phase *int64) *httpmsg.Timing {
	timer.mu.Lock()
	defer timer.mu.Unlock()
	now := time.Now()
	*phase += now.Sub(timer.last).Microseconds()
	timer.last = now
	return new(timer.Timing)
}
