package live

import (
	"context"
	"sync"
	"time"

	"gpuportal/internal/cluster"
	"gpuportal/web/ui"
)

// The page of queues is public, so it reads the history seldom, and does not wait long for a database that is away.
const (
	weekLife    = 20 * time.Second
	weekTimeout = 2 * time.Second
)

// weeks keeps each site's history for a short while.
type weeks struct {
	read func(ctx context.Context, siteID string) ([]cluster.Series, error)

	mu     sync.Mutex
	bySite map[string]*cachedWeek
}

type cachedWeek struct {
	asked  time.Time
	series []cluster.Series
	known  bool
}

// of returns the history as it was last read, and reports false if it never could be.
func (w *weeks) of(ctx context.Context, siteID string, now time.Time) ([]cluster.Series, bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.bySite[siteID] == nil {
		w.bySite[siteID] = &cachedWeek{}
	}
	cached := w.bySite[siteID]
	if now.Sub(cached.asked) >= weekLife {
		cached.asked = now
		// Others share the answer, so a visitor who leaves must not cancel it.
		reading, cancel := context.WithTimeout(context.WithoutCancel(ctx), weekTimeout)
		defer cancel()
		if series, err := w.read(reading, siteID); err != nil {
			ui.VisitOf(ctx).Log.WarnContext(ctx, "could not read the week's load", "site", siteID, "error", err)
		} else {
			cached.series, cached.known = series, true
		}
	}
	return cached.series, cached.known
}
