package account

import (
	"context"
	"crypto/sha256"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"gpuportal/internal/audit"
	"gpuportal/internal/catalog"
	"gpuportal/internal/errcode"
	"gpuportal/internal/job"
	"gpuportal/internal/postgres"
	"gpuportal/internal/postgres/db"
)

// Store keeps accounts in the database. Its changes check the rights of the person "by", and are recorded.
type Store struct {
	database *postgres.DB
	sites    *catalog.Catalog
	now      func() time.Time
	caches   *caches

	// tx is nil outside a transaction.
	tx pgx.Tx
	q  *db.Queries
}

// New returns a store. A server also runs Watch.
func New(database *postgres.DB, sites *catalog.Catalog, now func() time.Time) *Store {
	return &Store{database: database, sites: sites, now: now, caches: new(caches), q: db.New(database.Pool)}
}

// In returns a store that reads and writes inside tx. A change that is refused leaves tx usable.
func (s *Store) In(tx pgx.Tx) *Store {
	inside := *s
	inside.tx = tx
	inside.q = db.New(tx)
	return &inside
}

// change runs fn whole or not at all. Changes take turns, so what fn has checked still holds when it writes.
func (s *Store) change(ctx context.Context, fn func(*Store) error) error {
	locked := func(tx pgx.Tx) error {
		inside := s.In(tx)
		if err := inside.q.LockPeople(ctx); err != nil {
			return err
		}
		return fn(inside)
	}
	if s.tx != nil {
		return pgx.BeginFunc(ctx, s.tx, locked)
	}
	// This server need not wait for the database's notice of its own change.
	defer s.caches.clear()
	return s.database.InTx(ctx, locked)
}

// edit lets fn read and then change one person, with no other change in between. The changes that it makes check their own rights.
func (s *Store) edit(ctx context.Context, id int64, fn func(*Store, *Person) error) error {
	return s.change(ctx, func(s *Store) error {
		p, err := s.Person(ctx, id)
		if err != nil {
			return err
		}
		return fn(s, p)
	})
}

// record adds a change to the audit record. Its reason may be empty.
func (s *Store) record(ctx context.Context, by *Person, e audit.Event) (err error) {
	e.At = s.now()
	e.Who = by.Actor()
	e.Reason = strings.TrimSpace(e.Reason)
	if e.Reason != "" {
		if e.Reason, err = audit.CleanReason(e.Reason, audit.LongestReason); err != nil {
			return err
		}
	}
	return audit.Record(ctx, s.tx, e)
}

func (s *Store) checkSite(ctx context.Context, siteID string) error {
	known, err := s.q.KnownSiteIDs(ctx)
	if err == nil && !slices.Contains(known, siteID) {
		return errcode.Refuse("site", "there is no site %s; this portal has %s", job.Quote(siteID), job.List(known, "and"))
	}
	return err
}

// digest is what the database keeps of a secret. Secrets are long and random, so a slow hash would add nothing.
func digest(secret string) []byte {
	sum := sha256.Sum256([]byte(secret))
	return sum[:]
}
