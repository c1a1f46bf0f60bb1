// Package catalog keeps the published revisions of every site in PostgreSQL, and answers for them from memory.
package catalog

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"gpuportal/internal/job"
	"gpuportal/internal/postgres"
	"gpuportal/internal/postgres/db"
	"gpuportal/internal/site"
	"gpuportal/internal/site/builtin"
	"gpuportal/internal/site/revise"
)

const (
	// channel is notified by the triggers on site_revisions, site_withdrawals and hidden_sites.
	channel     = "site_revisions"
	reloadRetry = time.Second
)

// Catalog is safe for concurrent use. The sites that it returns are shared, and must not be changed.
type Catalog struct {
	database *postgres.DB
	log      *slog.Logger
	now      func() time.Time

	// reloading keeps a slow reload from replacing what a later one found.
	reloading sync.Mutex
	loaded    atomic.Pointer[contents]
}

type contents struct {
	ids       []string // in display order
	histories map[string]History
	hidden    []string
}

// Open loads every revision, and installs each built-in site that is new or has changed.
func Open(ctx context.Context, database *postgres.DB, log *slog.Logger) (*Catalog, error) {
	return OpenWithClock(ctx, database, log, time.Now)
}

// OpenWithClock is Open with the clock that dates what is published.
func OpenWithClock(ctx context.Context, database *postgres.DB, log *slog.Logger, now func() time.Time) (*Catalog, error) {
	c := &Catalog{database: database, log: log, now: now}
	c.loaded.Store(&contents{})
	if err := c.reload(ctx); err != nil {
		return nil, err
	}
	for _, id := range builtin.IDs() {
		shipped, err := builtin.Load(id)
		if err != nil {
			return nil, err
		}
		if err := c.install(ctx, shipped); err != nil {
			return nil, fmt.Errorf("install the built-in site %s: %w", id, err)
		}
	}
	return c, nil
}

// Site returns a site as it stands at a time.
func (c *Catalog) Site(id string, at time.Time) (*site.Site, bool) {
	revision, found := c.History(id).At(at)
	return revision.Site, found
}

// Sites returns every site as it stands at a time: the built-in ones in their order, then the rest by ID.
func (c *Catalog) Sites(at time.Time) []*site.Site {
	loaded := c.loaded.Load()
	return job.Each(loaded.ids, func(id string) *site.Site {
		revision, _ := loaded.histories[id].At(at)
		return revision.Site
	})
}

// Hidden reports whether a site is left out of lists.
func (c *Catalog) Hidden(id string) bool { return slices.Contains(c.loaded.Load().hidden, id) }

// Listed returns those of Sites that are not hidden.
func (c *Catalog) Listed(at time.Time) []*site.Site {
	return slices.DeleteFunc(c.Sites(at), func(s *site.Site) bool { return c.Hidden(s.ID) })
}

// History returns the revisions of a site, or none if there is no such site.
func (c *Catalog) History(id string) History { return c.loaded.Load().histories[id] }

// Watch takes in what other processes publish, until ctx ends.
func (c *Catalog) Watch(ctx context.Context) {
	c.database.Listen(ctx, channel, func() {
		for {
			err := c.reload(ctx)
			if err == nil || ctx.Err() != nil {
				return
			}
			c.log.WarnContext(ctx, "sites may be out of date", "retry_in", reloadRetry, "error", err)
			select {
			case <-ctx.Done():
			case <-time.After(reloadRetry):
			}
		}
	})
}

func (c *Catalog) reload(ctx context.Context) error {
	c.reloading.Lock()
	defer c.reloading.Unlock()
	q := db.New(c.database.Pool)
	histories, err := c.readHistories(ctx, q)
	if err != nil {
		return fmt.Errorf("load the sites: %w", err)
	}
	hidden, err := q.ListHiddenSites(ctx)
	if err != nil {
		return fmt.Errorf("load the sites: %w", err)
	}
	c.loaded.Store(&contents{displayOrder(histories), histories, hidden})
	return nil
}

// readHistories reads the documents only of revisions that are not in memory, since a revision never changes.
func (c *Catalog) readHistories(ctx context.Context, q *db.Queries) (map[string]History, error) {
	rows, err := q.ListRevisions(ctx)
	if err != nil {
		return nil, err
	}
	histories := make(map[string]History)
	for _, row := range rows {
		revision, known := c.History(row.SiteID).Numbered(row.Number)
		if !known {
			if revision, err = readRevision(ctx, q, row); err != nil {
				return nil, fmt.Errorf("revision %d of %s: %w", row.Number, row.SiteID, err)
			}
			revision.Renames = revise.FindRenames(histories[row.SiteID].latest().Site, revision.Site)
		}
		histories[row.SiteID] = append(histories[row.SiteID], revision)
	}
	return histories, nil
}

func displayOrder(histories map[string]History) []string {
	installed := slices.DeleteFunc(builtin.IDs(), func(id string) bool { return histories[id] == nil })
	own := slices.DeleteFunc(slices.Sorted(maps.Keys(histories)), func(id string) bool { return slices.Contains(installed, id) })
	return append(installed, own...)
}
