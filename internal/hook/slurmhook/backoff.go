package slurmhook

import (
	"context"
	"errors"
	"sync/atomic"
)

// mostMisses is how many probes in a row must time out before jobs stop waiting for the portal.
const mostMisses = 2

var errBackingOff = errors.New("the portal has stopped answering, and no job waits for it until it answers again")

// backoff spares jobs the wait for a portal that hangs. A job's own time-out only starts the probes, and never counts,
// so that neither a slow job nor a burst turns off the checks for everybody.
type backoff struct {
	// stopped is closed when the service ends.
	stopped <-chan struct{}
	probing atomic.Bool
	misses  atomic.Int32
}

func (b *backoff) isOn() bool { return b.misses.Load() >= mostMisses }

// note takes the outcome of a job's request. After a time-out it probes in the background, with one request at a time,
// until one ends in time.
func (b *backoff) note(ctx context.Context, outcome error, probe func(context.Context) error) {
	switch {
	case outcome == nil:
		b.misses.Store(0)
	case errors.Is(outcome, context.DeadlineExceeded) && b.probing.CompareAndSwap(false, true):
		go func() {
			for b.timesOut(context.WithoutCancel(ctx), probe) {
				b.misses.Add(1)
			}
			b.misses.Store(0)
			b.probing.Store(false)
		}()
	}
}

func (b *backoff) timesOut(ctx context.Context, probe func(context.Context) error) bool {
	select {
	case <-b.stopped:
		return false
	default:
	}
	ctx, cancel := context.WithTimeout(ctx, submissionTime)
	defer cancel()
	return probe(ctx) != nil && ctx.Err() != nil
}
