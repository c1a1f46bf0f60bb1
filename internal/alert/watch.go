package alert

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"gpuportal/internal/job"
)

const (
	tick          = 5 * time.Second
	checkInterval = time.Minute
	// longestHold is how long imports that never pause can put off a check.
	longestHold = 10 * time.Minute
)

// Raise tells everyone whatever is news now. Mail is left for Watch to send.
func (s *Store) Raise(ctx context.Context) error {
	err := s.announce(ctx)
	for _, at := range s.sites.Sites(s.now()) {
		err = errors.Join(err, s.checkSite(ctx, at), s.checkAccuracy(ctx, at))
		err = errors.Join(err, s.checkIdleJobs(ctx, at, map[string]time.Time{}), s.checkDigests(ctx, at, &digestWatch{}))
	}
	return err
}

// Watch raises alerts and mails them until ctx ends. Any number of servers may run it.
func (s *Store) Watch(ctx context.Context, log *slog.Logger) {
	repeat := func(step func() error) {
		for ticks := time.Tick(tick); ; {
			if err := step(); err != nil && ctx.Err() == nil {
				log.WarnContext(ctx, "alerts are delayed", "error", err)
			}
			select {
			case <-ctx.Done():
				return
			case <-ticks:
			}
		}
	}
	// A slow mail server must not hold up the inbox.
	var mailing sync.WaitGroup
	if s.mail.Sender != nil {
		mailing.Go(func() { repeat(func() error { return s.deliver(ctx, log) }) })
	}
	w := watcher{s, map[string]siteWatch{}}
	repeat(func() error { return w.step(ctx) })
	mailing.Wait()
}

// watcher checks each site once in a while, but not in the middle of an import: one that comes in many transactions
// would otherwise pass its thresholds one at a time.
type watcher struct {
	store *Store
	sites map[string]siteWatch
}

type siteWatch struct {
	importedAt, due, forgetDue time.Time
	// snapshots has the time of each server's latest that was checked.
	snapshots map[string]time.Time
	digests   digestWatch
}

func (w watcher) step(ctx context.Context) error {
	failures := w.store.announce(ctx)
	now := w.store.now()
	for _, at := range w.store.sites.Sites(now) {
		fresh, err := w.store.ledger.Freshness(ctx, at.ID)
		if err != nil {
			return errors.Join(failures, err)
		}
		watch, known := w.sites[at.ID]
		if !known {
			watch = siteWatch{due: now, snapshots: map[string]time.Time{}}
		}
		failures = errors.Join(failures, w.store.checkIdleJobs(ctx, at, watch.snapshots))
		importing := !fresh.ImportedAt.Equal(watch.importedAt)
		if overdue := now.Sub(watch.due); overdue >= longestHold || overdue >= 0 && !importing {
			failures = errors.Join(failures, w.store.checkSite(ctx, at), w.store.checkAccuracy(ctx, at), w.store.checkDigests(ctx, at, &watch.digests))
			watch.due = now.Add(checkInterval)
		}
		if now.After(watch.forgetDue) {
			failures = errors.Join(failures, w.store.forgetIdleJobs(ctx, at.ID))
			watch.forgetDue = now.Add(job.Day)
		}
		watch.importedAt = fresh.ImportedAt
		w.sites[at.ID] = watch
	}
	return failures
}
