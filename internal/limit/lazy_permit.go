package limit

import "context"

// A LazyPermit is a permit for work that may turn out not to need one, such as reading a stream of unknown length.
// It is not safe for concurrent use.
type LazyPermit struct {
	semaphore *Semaphore
	userID    int64
	release   func() // nil unless the permit is held
}

// NewLazyPermit returns a permit that is not held yet. The caller must Release it.
func (s *Semaphore) NewLazyPermit(userID int64) *LazyPermit {
	return &LazyPermit{semaphore: s, userID: userID}
}

// Acquire is [Semaphore.Acquire], unless the permit is already held.
func (p *LazyPermit) Acquire(ctx context.Context) (err error) {
	if p.release == nil {
		p.release, err = p.semaphore.Acquire(ctx, p.userID)
	}
	return err
}

// Release releases the permit, if it is held.
func (p *LazyPermit) Release() {
	if p.release != nil {
		p.release()
		p.release = nil
	}
}
