package collector

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	"gpuportal/internal/collector/dcgm"
	"gpuportal/internal/job"
)

// gpuWatch follows the GPUs of one server's running jobs. One look is under way at a time, and may outlast its snapshot.
type gpuWatch struct {
	looking atomic.Bool
	latest  atomic.Pointer[dcgm.Look]
}

const (
	// longestWait is how long a snapshot waits for Prometheus, unless a quarter of the interval is less.
	longestWait = 5 * time.Second
	// oldestLook lets a look stand in for the next two, at the usual interval.
	oldestLook = 150 * time.Second
)

// addGPUUse gives running jobs their figures. If those are slow to come, it gives the last ones, while they are fresh.
func (r *reporter) addGPUUse(ctx context.Context, snap *job.Snapshot) {
	if r.watch.looking.CompareAndSwap(false, true) {
		jobs, done := slices.Clone(snap.Jobs), make(chan struct{})
		go func() {
			defer close(done)
			defer r.watch.looking.Store(false)
			r.look(ctx, jobs)
		}()
		select {
		case <-done:
		case <-time.After(min(longestWait, r.Interval/4)):
			r.health.noteSlow(ctx)
		}
	}
	latest := r.watch.latest.Load()
	if latest == nil || snap.Taken.Sub(latest.Taken) > oldestLook {
		return
	}
	for i := range snap.Jobs {
		snap.Jobs[i].GPUUse = latest.Of(&snap.Jobs[i])
	}
}

func (r *reporter) look(ctx context.Context, jobs []job.Live) {
	var before dcgm.Look
	if latest := r.watch.latest.Load(); latest != nil {
		before = *latest
	}
	look, doubts, err := r.Prometheus.Running(ctx, jobs, r.Now(), before)
	r.health.note(ctx, "running jobs of "+r.server, doubts, err)
	if err == nil {
		r.watch.latest.Store(&look)
	}
}
