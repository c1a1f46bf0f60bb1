// Package allocation keeps projects, their members and awards, and works out balances and forecasts.
package allocation

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"gpuportal/internal/access"
	"gpuportal/internal/account"
	"gpuportal/internal/audit"
	"gpuportal/internal/catalog"
	"gpuportal/internal/cluster"
	"gpuportal/internal/errcode"
	"gpuportal/internal/postgres"
	"gpuportal/internal/postgres/db"
	"gpuportal/internal/site"
	"gpuportal/internal/usage"
)

// Store keeps projects in the database. Its changes check the rights of the person "by", and are recorded.
// Its reads take the viewer, and return what they may see.
type Store struct {
	database *postgres.DB
	sites    *catalog.Catalog
	now      func() time.Time
	people   *account.Store
	ledger   *usage.Ledger
	q        *db.Queries
	live     *cluster.Store

	// tx is nil outside a transaction, and said outside a change.
	tx   pgx.Tx
	said *[]string
}

// New returns a store, which holds no state of its own. Its standings for today say what is committed, while live has a fresh view of the site.
func New(database *postgres.DB, sites *catalog.Catalog, people *account.Store, ledger *usage.Ledger, live *cluster.Store, now func() time.Time) *Store {
	return &Store{database: database, sites: sites, now: now, people: people, ledger: ledger, live: live, q: db.New(database.Pool)}
}

// In returns a store that reads and writes inside tx. A change that is refused leaves tx usable.
func (s *Store) In(tx pgx.Tx) *Store {
	inside := *s
	inside.tx = tx
	inside.q = db.New(tx)
	inside.people = s.people.In(tx)
	return &inside
}

// At returns a store whose clock stands at a moment, for changes that are dated in the past.
func (s *Store) At(moment time.Time) *Store {
	then := *s
	then.now = func() time.Time { return moment }
	return &then
}

// change runs fn whole or not at all. A site's changes take turns, so what fn has checked still holds when it writes.
func (s *Store) change(ctx context.Context, siteID string, fn func(*Store) error) error {
	if s.said != nil {
		return fn(s)
	}
	if _, found := s.sites.Site(siteID, s.now()); !found {
		return errcode.ErrNotFound
	}
	locked := func(tx pgx.Tx) error {
		inside := s.In(tx)
		inside.said = new([]string)
		if err := inside.q.LockProjectsOfSite(ctx, siteID); err != nil {
			return err
		}
		return fn(inside)
	}
	if s.tx != nil {
		return pgx.BeginFunc(ctx, s.tx, locked)
	}
	return s.database.InTx(ctx, locked)
}

// administer is a change that only an admin of the site may make.
func (s *Store) administer(ctx context.Context, by *account.Person, siteID string, fn func(*Store) error) error {
	if err := (access.Viewer{Person: by}).At(siteID).MustAdminister(); err != nil {
		return err
	}
	return s.change(ctx, siteID, fn)
}

// Edit lets a project's PI or an admin read and then change it, with no other change in between. fn gets the project as it is now.
func (s *Store) Edit(ctx context.Context, by *account.Person, p Project, fn func(*Store, Project) error) error {
	return s.change(ctx, p.Site, func(s *Store) error {
		v, err := s.Viewer(ctx, by)
		if err != nil {
			return err
		}
		now, err := s.ByID(ctx, v, p.ID)
		if err := cmp.Or(err, now.Rights(v).MustLead()); err != nil {
			return err
		}
		return fn(s, now)
	})
}

// record refuses a change that has no reason.
func (s *Store) record(ctx context.Context, by *account.Person, p Project, e audit.Event) (err error) {
	if e.Reason, err = audit.CleanReason(e.Reason, audit.LongestReason); err != nil {
		return err
	}
	e.At = s.now()
	e.Who = by.Actor()
	e.Site = p.Site
	e.Project = p.ID
	*s.said = append(*s.said, e.Summary)
	return audit.Record(ctx, s.tx, e)
}

// Changes returns a page of a project's record, the newest first. Before is the Next of the page before, or zero.
// Most is the size of the page, or zero for the usual one.
func (s *Store) Changes(ctx context.Context, v access.Viewer, p Project, before int64, most int) (audit.Page, error) {
	if err := p.Rights(v).MustSeeAll(); err != nil {
		return audit.Page{}, err
	}
	return audit.Read(ctx, s.database.Pool, audit.Filter{Project: p.ID, Before: before, Most: most})
}

// site returns a site that is known to exist.
func (s *Store) site(id string) *site.Site {
	found, _ := s.sites.Site(id, s.now())
	return found
}

// Site returns the revision in force of a project's site.
func (s *Store) Site(p Project) *site.Site { return s.site(p.Site) }

// Today is the date on the calendar of a project's site.
func (s *Store) Today(p Project) usage.Day { return usage.DayOf(s.site(p.Site).Local(s.now())) }

// first picks from the result of a read, or returns missing.
func first[T any](all []T, err error, matches func(T) bool, missing error) (none T, _ error) {
	at := slices.IndexFunc(all, matches)
	if err != nil || at < 0 {
		return none, cmp.Or(err, missing)
	}
	return all[at], nil
}
