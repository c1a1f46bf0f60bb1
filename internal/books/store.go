// Package books closes and reopens a site's months, and gives the statements and the export that a finance office signs.
package books

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"gpuportal/internal/access"
	"gpuportal/internal/account"
	"gpuportal/internal/allocation"
	"gpuportal/internal/allocation/statement"
	"gpuportal/internal/catalog"
	"gpuportal/internal/errcode"
	"gpuportal/internal/policy/reprice"
	"gpuportal/internal/postgres"
	"gpuportal/internal/postgres/db"
	"gpuportal/internal/site"
	"gpuportal/internal/usage"
)

// Store keeps the closed months of every site. Its reads take the viewer, and its changes the person who makes them.
type Store struct {
	database   *postgres.DB
	sites      *catalog.Catalog
	ledger     *usage.Ledger
	projects   *allocation.Store
	repricings *reprice.Store
	now        func() time.Time
}

// New returns a store, which holds no state of its own.
func New(database *postgres.DB, sites *catalog.Catalog, ledger *usage.Ledger, projects *allocation.Store, repricings *reprice.Store, now func() time.Time) *Store {
	return &Store{database: database, sites: sites, ledger: ledger, projects: projects, repricings: repricings, now: now}
}

// At returns a store whose clock stands at a moment, for closings that are dated in the past.
func (s *Store) At(moment time.Time) *Store {
	then := *s
	then.now = func() time.Time { return moment }
	return &then
}

// siteBooks is one site's books inside a transaction.
type siteBooks struct {
	tx   pgx.Tx
	q    *db.Queries
	site *site.Site
	now  time.Time
	// closedThrough is the last closed day, or zero.
	closedThrough usage.Day
	projects      []allocation.Project
	awards        *statement.Awards
	prices        usage.Prices
	// only is the one project that the books are opened for, or zero.
	only int64
}

// read runs fn on a site's books as they are at one moment.
func (s *Store) read(ctx context.Context, v access.Viewer, siteID string, fn func(*siteBooks) error) error {
	if err := v.At(siteID).MustSeeSite(); err != nil {
		return err
	}
	return s.database.InSnapshot(ctx, func(tx pgx.Tx) error { return s.open(ctx, tx, siteID, fn) })
}

// change runs fn whole or not at all, while nothing else can change the site's projects, awards or runs.
func (s *Store) change(ctx context.Context, by *account.Person, siteID string, fn func(*siteBooks) error) error {
	if err := (access.Viewer{Person: by}).At(siteID).MustAdminister(); err != nil {
		return err
	}
	if _, found := s.sites.Site(siteID, s.now()); !found {
		return errcode.ErrNotFound
	}
	return s.database.InTx(ctx, func(tx pgx.Tx) error {
		if err := db.New(tx).LockProjectsOfSite(ctx, siteID); err != nil {
			return err
		}
		if _, err := usage.LockLedger(ctx, tx, siteID); err != nil {
			return err
		}
		return s.open(ctx, tx, siteID, fn)
	})
}

func (s *Store) open(ctx context.Context, tx pgx.Tx, siteID string, fn func(*siteBooks) error) error {
	current, found := s.sites.Site(siteID, s.now())
	if !found {
		return errcode.ErrNotFound
	}
	b := &siteBooks{tx: tx, q: postgres.PlannedAfresh(tx), site: current, now: s.now()}
	closed, err := b.q.GetLastClosedDay(ctx, siteID)
	if err != nil {
		return err
	}
	b.closedThrough = usage.DayOfSQL(closed)
	if b.projects, err = s.projects.In(tx).Projects(ctx, access.Operator(), siteID); err != nil {
		return err
	}
	if err := s.readAwardsAndPrices(ctx, b); err != nil {
		return err
	}
	return fn(b)
}

func (s *Store) readAwardsAndPrices(ctx context.Context, b *siteBooks) (err error) {
	if b.awards, err = statement.ReadAwards(ctx, b.q, b.site, b.only); err != nil {
		return err
	}
	b.prices, err = usage.ReadPrices(ctx, b.q, s.sites.History(b.site.ID), s.now())
	return err
}

func (b *siteBooks) thisMonth() Month { return MonthOf(usage.DayOf(b.site.Local(b.now))) }

// firstOpen is the month after the last closed one. If none is closed, it is the first that has a run or an entry, or else this one.
func (b *siteBooks) firstOpen(ctx context.Context) (Month, error) {
	if b.closedThrough != 0 {
		return MonthOf(b.closedThrough + 1), nil
	}
	began, err := b.firstDay(ctx)
	if began == 0 {
		return b.thisMonth(), err
	}
	return min(b.thisMonth(), MonthOf(began)), err
}

// firstDay is that of the site's first run or entry. It is zero if the site has neither.
func (b *siteBooks) firstDay(ctx context.Context) (usage.Day, error) {
	day, err := b.q.GetFirstDayOfRuns(ctx, b.site.ID)
	first := usage.DayOfSQL(day)
	if len(b.awards.Entries) > 0 && (first == 0 || b.awards.Entries[0].Day < first) {
		first = b.awards.Entries[0].Day
	}
	return first, err
}
