// Package cluster keeps the latest snapshot of each server's nodes and jobs, with their prices, and a week of load.
package cluster

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"gpuportal/internal/catalog"
	"gpuportal/internal/job"
	"gpuportal/internal/postgres"
	"gpuportal/internal/postgres/db"
	"gpuportal/internal/usage"
)

const channel = "snapshots"

// Store is safe for concurrent use, by any number of processes.
type Store struct {
	database *postgres.DB
	sites    *catalog.Catalog
	ledger   *usage.Ledger
	now      func() time.Time

	mu    sync.RWMutex
	feeds map[feedKey]keptFeed

	waits atomic.Pointer[map[likeness]Waits]
}

type keptFeed struct {
	Feed
	// publicNodes are the feed's without their notes.
	publicNodes []Node
}

type feedKey struct{ site, server string }

// New returns the store in a database. Its views hold only what it takes in itself, until Refresh or Watch is called.
func New(database *postgres.DB, sites *catalog.Catalog, ledger *usage.Ledger, now func() time.Time) *Store {
	return &Store{database: database, sites: sites, ledger: ledger, now: now, feeds: map[feedKey]keptFeed{}}
}

// Watch takes in the snapshots that are stored and those that other processes store, until ctx ends.
func (st *Store) Watch(ctx context.Context, log *slog.Logger) {
	st.database.Listen(ctx, channel, func() {
		if err := st.Refresh(ctx); err != nil && ctx.Err() == nil {
			log.WarnContext(ctx, "could not read the latest snapshots", "error", err)
		}
	})
}

// Refresh reads every snapshot that is newer than the one in memory.
func (st *Store) Refresh(ctx context.Context) error {
	q := db.New(st.database.Pool)
	stored, err := q.ListSnapshots(ctx)
	if err != nil {
		return err
	}
	for _, s := range stored {
		key := feedKey{s.SiteID, s.Server}
		if !s.ReportedAt.After(st.feed(key).Reported) {
			continue
		}
		row, err := q.GetSnapshot(ctx, db.GetSnapshotParams{SiteID: s.SiteID, Server: s.Server})
		if err != nil {
			return err
		}
		feed := Feed{Reported: row.ReportedAt, Interval: time.Duration(row.IntervalSeconds) * time.Second, Failure: row.Failure}
		if row.Overview != nil {
			if err := json.Unmarshal(row.Overview, &feed.Overview); err != nil {
				return fmt.Errorf("the snapshot of %s at %s: %w", s.Server, s.SiteID, err)
			}
		}
		st.remember(key, feed)
	}
	return nil
}

func (st *Store) feed(key feedKey) keptFeed {
	st.mu.RLock()
	defer st.mu.RUnlock()
	return st.feeds[key]
}

func (st *Store) remember(key feedKey, feed Feed) {
	feed.calendars = newCalendars(feed.Nodes)
	kept := keptFeed{Feed: feed, publicNodes: job.Each(feed.Nodes, withoutNotes)}
	st.mu.Lock()
	defer st.mu.Unlock()
	if feed.Reported.After(st.feeds[key].Reported) {
		st.feeds[key] = kept
	}
}
