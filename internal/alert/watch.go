package alert

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"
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

type siteWatch struct{ importedAt, due time.Time }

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
			watch.due = now
		}
		importing := !fresh.ImportedAt.Equal(watch.importedAt)
		if overdue := now.Sub(watch.due); overdue >= longestHold || overdue >= 0 && !importing {
			failures = errors.Join(failures, w.store.checkSite(ctx, at), w.store.checkAccuracy(ctx, at))
			watch.due = now.Add(checkInterval)
		}
		w.sites[at.ID] = siteWatch{fresh.ImportedAt, watch.due}
	}
	return failures
}
