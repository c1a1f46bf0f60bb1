package usage

import (
	"context"
	"log/slog"
	"time"
)

const (
	// watchInterval is how often the catalog's memory is looked at, which takes no query.
	watchInterval = time.Second
	// sweepInterval catches runs that a process with an older catalog imported, and retries after a failure.
	sweepInterval = time.Minute
)

// Watch prices waiting runs whenever a revision comes into force, at once or as scheduled, until ctx ends.
// Any number of servers may run it.
func (l *Ledger) Watch(ctx context.Context, log *slog.Logger) {
	type attempt struct {
		revision int
		at       time.Time
	}
	latest := make(map[string]attempt)
	for tick := time.Tick(watchInterval); ; {
		now := time.Now()
		for _, s := range l.sites.Sites(now) {
			p, err := l.policyOf(s.ID)
			if last := latest[s.ID]; err != nil || last.revision == p.current().Number && now.Sub(last.at) < sweepInterval {
				continue
			}
			latest[s.ID] = attempt{p.current().Number, now}
			if priced, err := l.CatchUp(ctx, s.ID); err != nil && ctx.Err() == nil {
				log.WarnContext(ctx, "runs are still waiting for a price", "site", s.ID, "retry_in", sweepInterval, "error", err)
			} else if priced > 0 {
				log.InfoContext(ctx, "priced runs that were waiting", "site", s.ID, "runs", priced)
			}
		}
		select {
		case <-ctx.Done():
			return
		case <-tick:
		}
	}
}
