package report

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/semaphore"

	"gpuportal/internal/access"
	"gpuportal/internal/allocation"
	"gpuportal/internal/catalog"
	"gpuportal/internal/errcode"
	"gpuportal/internal/postgres"
	"gpuportal/internal/usage"
)

// Store keeps a digest of each day that a report has covered, and reads a day's runs again only after they have changed.
// It is safe for concurrent use.
type Store struct {
	database *postgres.DB
	sites    *catalog.Catalog
	now      func() time.Time

	mutex  sync.Mutex
	bySite map[string]*siteDigests
}

// siteDigests serve one report at a time, so that those who wait for their turn share what it read.
type siteDigests struct {
	turn *semaphore.Weighted
	kept *digests
}

// New returns a store.
func New(database *postgres.DB, sites *catalog.Catalog, now func() time.Time) *Store {
	return &Store{database: database, sites: sites, now: now, bySite: map[string]*siteDigests{}}
}

func (st *Store) digestsOf(siteID string) *siteDigests {
	st.mutex.Lock()
	defer st.mutex.Unlock()
	if st.bySite[siteID] == nil {
		st.bySite[siteID] = &siteDigests{turn: semaphore.NewWeighted(1)}
	}
	return st.bySite[siteID]
}

// Read returns the report of a span to those who may see all of a site's usage.
func (st *Store) Read(ctx context.Context, v access.Viewer, siteID string, span allocation.Span) (*Report, error) {
	if err := v.At(siteID).MustSeeSite(); err != nil {
		return nil, err
	}
	history := st.sites.History(siteID)
	inForce, found := history.At(st.now())
	if !found {
		return nil, errcode.ErrNotFound
	}
	r := &Report{Site: inForce.Site, Asked: span, Described: history[0].From}
	own := st.digestsOf(siteID)
	if err := own.turn.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer own.turn.Release(1)
	err := st.database.InSnapshot(ctx, func(tx pgx.Tx) error {
		q := postgres.PlannedAfresh(tx)
		extent, err := q.GetLedgerExtent(ctx, siteID)
		if err != nil {
			return err
		}
		r.LedgerBegins, r.LedgerEnds = usage.DayOfSQL(extent.FirstDay), extent.LatestEnd
		kept := own.kept
		if kept == nil || kept.revision != inForce.Number || kept.formerNames != extent.FormerNames {
			kept = newDigests(history, inForce, extent.FormerNames)
			own.kept = kept
		}
		// A scheduled revision may have been withdrawn since.
		kept.history = history
		days := allocation.Span{First: span.First, Last: min(span.Last, usage.DayOf(r.Site.Local(r.LedgerEnds)))}
		if err := kept.refresh(ctx, q, days); err != nil {
			return err
		}
		r.addUp(kept, days)
		return nil
	})
	if err != nil && !errors.Is(err, pgx.ErrNoRows) {
		return nil, fmt.Errorf("work out the report: %w", err)
	}
	return r, nil
}
