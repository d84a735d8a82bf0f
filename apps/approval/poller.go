package approval

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/porthole-mcp/porthole/internal/app"
	"github.com/porthole-mcp/porthole/internal/jobs"
)

const (
	minPollDelay  = 250 * time.Millisecond
	backoffPeriod = 2 * time.Minute // after a wake; then the poller is idle
)

// A poller schedules a worker so that an idle database can suspend. The worker runs at its next deadline, and
// otherwise with exponential backoff from the last wake. The backoff finds work that commits after the wake.
type poller struct {
	wakeWorker func()
	lastWake   atomic.Pointer[time.Time]
}

// newPoller returns a poller without a worker, on which a wake has no effect.
func newPoller() *poller {
	p := &poller{wakeWorker: func() {}}
	p.lastWake.Store(new(time.Now()))
	return p
}

// register adds run as a worker of h. run returns the delay until its next deadline, or nil if it has none.
func (p *poller) register(h *app.Host, name string, run func(context.Context) (*time.Duration, error)) {
	p.wakeWorker = h.AddWorker(name, func(ctx context.Context) (time.Duration, error) {
		untilDeadline, err := run(ctx)
		return getPollDelay(time.Since(*p.lastWake.Load()), untilDeadline), err
	})
}

// wake runs the worker at once and resets the backoff.
func (p *poller) wake() {
	p.lastWake.Store(new(time.Now()))
	p.wakeWorker()
}

// wakeSoon runs the worker within a second and resets the backoff. A burst of calls shares its runs.
func (p *poller) wakeSoon() {
	previous := p.lastWake.Swap(new(time.Now()))
	if time.Since(*previous) > time.Second {
		p.wakeWorker()
	}
}

// getPollDelay returns the delay before a worker's next run. untilDeadline is nil if it has no deadline.
func getPollDelay(sinceWake time.Duration, untilDeadline *time.Duration) time.Duration {
	delay := sinceWake
	if sinceWake > backoffPeriod {
		delay = jobs.GetIdleDelay()
	}
	if untilDeadline != nil {
		delay = min(delay, *untilDeadline)
	}
	return max(delay, minPollDelay)
}
