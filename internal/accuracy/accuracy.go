// Package accuracy keeps, for each site, the backtest of its latest runs under the revision in force.
package accuracy

import (
	"context"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"gpuportal/internal/access"
	"gpuportal/internal/catalog"
	"gpuportal/internal/errcode"
	"gpuportal/internal/usage"
	"gpuportal/internal/usage/backtest"
)

const (
	// LatestRuns is how many runs are looked at, so that the work stays the same as the ledger grows.
	LatestRuns = 5000
	// LeastJudged is how many must have been judged before their share is shown to users, or can be said to fall.
	LeastJudged = 50

	watchInterval = 15 * time.Second
)

// Reading is the backtest of a site's latest runs. It is shared, and must not be changed.
type Reading struct {
	backtest.Report
	Revision catalog.Revision
	// From and To are when the earliest and the latest of the runs ended.
	From, To time.Time

	ledgerVersion int64
}

// Telling reports whether enough runs were judged for the share to mean something.
func (r *Reading) Telling() bool { return r.Judged() >= LeastJudged }

// Store holds each site's latest Reading in memory. It is safe for concurrent use.
type Store struct {
	sites  *catalog.Catalog
	ledger *usage.Ledger
	now    func() time.Time

	// working lets one backtest run at a time, so that those who wait for it share its result.
	working sync.Mutex

	mu       sync.RWMutex
	readings map[string]*Reading
}

// New returns a store.
func New(sites *catalog.Catalog, ledger *usage.Ledger, now func() time.Time) *Store {
	return &Store{sites: sites, ledger: ledger, now: now, readings: map[string]*Reading{}}
}

// Read returns a site's present Reading to its admins. It judges runs only if the ledger or the revision has changed.
func (st *Store) Read(ctx context.Context, v access.Viewer, siteID string) (*Reading, error) {
	if err := v.At(siteID).MustAdminister(); err != nil {
		return nil, err
	}
	history := st.sites.History(siteID)
	if len(history) == 0 {
		return nil, errcode.ErrNotFound
	}
	st.working.Lock()
	defer st.working.Unlock()
	version, err := st.ledger.Version(ctx, siteID)
	if err != nil {
		return nil, fmt.Errorf("read the ledger's version: %w", err)
	}
	r := &Reading{Revision: history.Current(st.now()), ledgerVersion: version}
	if kept := st.kept(siteID); kept != nil && kept.ledgerVersion == version && kept.Revision.Number == r.Revision.Number {
		return kept, nil
	}
	if err := st.judge(ctx, r, history); err != nil {
		return nil, err
	}
	st.mu.Lock()
	defer st.mu.Unlock()
	st.readings[siteID] = r
	return r, nil
}

func (st *Store) judge(ctx context.Context, r *Reading, history catalog.History) error {
	s, renames := r.Revision.Site, history.RenamesUpTo(r.Revision.Number)
	var runs []usage.Run
	for next, more := usage.Cursor(""), true; more; {
		page, err := st.ledger.Runs(ctx, access.Operator(), usage.RunFilter{Filter: usage.Filter{Site: s.ID}}, next, LatestRuns-len(runs))
		if err != nil {
			return err
		}
		runs = append(runs, page.Runs...)
		next, more = page.Next, page.Next != "" && len(runs) < LatestRuns
	}
	for i := range runs {
		runs[i].Facts = renames.Run(s, runs[i].Facts)
	}
	if len(runs) > 0 {
		r.From, r.To = runs[len(runs)-1].Facts.End, runs[0].Facts.End
	}
	tally := backtest.NewTally(s)
	tally.Add(runs)
	r.Report = tally.Report()
	return nil
}

func (st *Store) kept(siteID string) *Reading {
	st.mu.RLock()
	defer st.mu.RUnlock()
	return st.readings[siteID]
}

// Figure returns the counts that anyone may see, without a query. It reports false unless they are Telling, and are of
// prices under the revision in force.
func (st *Store) Figure(siteID string) (backtest.Counted, bool) {
	r := st.kept(siteID)
	if r == nil || !r.Telling() || r.Unpriced || r.Revision.Number != st.sites.History(siteID).Current(st.now()).Number {
		return backtest.Counted{}, false
	}
	return r.Counted, true
}

// Watch keeps every site's Figure current until ctx ends.
func (st *Store) Watch(ctx context.Context, log *slog.Logger) {
	for ticks := time.Tick(watchInterval); ; {
		for _, s := range st.sites.Sites(st.now()) {
			if _, err := st.Read(ctx, access.Operator(), s.ID); err != nil && ctx.Err() == nil {
				log.WarnContext(ctx, "could not work out the accuracy", "site", s.ID, "error", err)
			}
		}
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
	}
}
