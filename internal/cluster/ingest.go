package cluster

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"gpuportal/internal/errcode"
	"gpuportal/internal/job"
	"gpuportal/internal/postgres/db"
	"gpuportal/internal/site"
	"gpuportal/internal/usage"
)

// mostClockLead bounds how long a collector with a fast clock can keep later snapshots out.
const mostClockLead = 2 * time.Minute

// Ingest takes one server's snapshot, and reports false if a report as new is already stored.
// A failure is noted beside the last whole snapshot, which stays. A fault in the snapshot is an errcode.Error.
func (st *Store) Ingest(ctx context.Context, siteID string, snap job.Snapshot) (bool, error) {
	s, err := st.siteWith(siteID, snap.Server)
	if err != nil {
		return false, err
	}
	if err := snap.Check(); err != nil {
		return false, errcode.Refuse("", "%s", err)
	}
	if lead := snap.Taken.Sub(st.now()); lead > mostClockLead {
		return false, errcode.Refuse("", "the collector's clock is %s ahead of the portal's", job.FormatDuration(lead.Round(time.Second)))
	}
	snap.Server = s.Server(snap.Server).Name
	snap.Taken = snap.Taken.Truncate(time.Microsecond).UTC()
	feed := Feed{Reported: snap.Taken, Interval: snap.Interval.Truncate(time.Second), Failure: storable(snap.Failure)}
	var rows []db.AddLiveJobsParams
	if snap.Failure == "" {
		former, err := st.ledger.FormerCodes(ctx, s.ID)
		if err != nil {
			return false, err
		}
		if feed.Overview, rows, err = st.digest(s, &snap, former); err != nil {
			return false, err
		}
	}

	key, stored := feedKey{s.ID, snap.Server}, false
	err = st.database.InTx(ctx, func(tx pgx.Tx) (err error) {
		stored, err = st.write(ctx, db.New(tx), key, &feed, rows)
		if err != nil || !stored {
			return err
		}
		return keepOptions(ctx, db.New(tx), s.ID, &snap, st.feed(key).Taken)
	})
	switch {
	case err != nil:
		return false, fmt.Errorf("store the snapshot: %w", err)
	case stored && snap.Failure == "":
		before, _ := st.feed(key).Load("", "")
		st.remember(key, feed)
		return true, st.noteGrowth(ctx, before.Running+before.Waiting, len(snap.Jobs))
	}
	return stored, st.Refresh(ctx)
}

// noteGrowth tells PostgreSQL of a list that has become long. Until autovacuum did, it would sort all of it for each page.
func (st *Store) noteGrowth(ctx context.Context, before, after int) error {
	if after < max(2*before, longestPage) {
		return nil
	}
	return db.New(st.database.Pool).AnalyzeLiveJobs(ctx)
}

func (st *Store) siteWith(siteID, server string) (*site.Site, error) {
	s, found := st.sites.Site(siteID, st.now())
	if !found {
		return nil, errcode.Refuse("", "there is no site %s", job.Quote(siteID))
	}
	if s.Server(server) == nil {
		return nil, errcode.Refuse("", "%s has no server %s; it has %s", s.Name, job.Quote(server), job.List(s.ServerNames(), "and"))
	}
	return s, nil
}

// digest does all the work that needs no database.
func (st *Store) digest(s *site.Site, snap *job.Snapshot, former usage.FormerCodes) (Overview, []db.AddLiveJobsParams, error) {
	o, entries := overviewOf(pricer{site: s, history: st.sites.History(s.ID), former: former, snap: snap})
	arrays := arraysOf(entries)
	rows := make([]db.AddLiveJobsParams, 0, len(entries)+len(arrays))
	for _, group := range [...][]entry{entries, arrays} {
		for i := range group {
			row, err := group[i].row(s.ID)
			if err != nil {
				return o, nil, err
			}
			rows = append(rows, row)
		}
	}
	return o, rows, nil
}

// overviewOf also returns an entry for each job of the snapshot.
func overviewOf(p pricer) (Overview, []entry) {
	s, snap := p.site, p.snap
	p.predicted = map[requestKey]*prediction{}
	entries := make([]entry, len(snap.Jobs))
	for i := range snap.Jobs {
		entries[i] = p.entry(&snap.Jobs[i])
	}
	o := Overview{
		Taken: snap.Taken, Nodes: nodesOf(s, snap), Users: usersOf(s, snap, entries),
		Booked: true, ListsReservations: snap.ListsReservations, NoBackfill: snap.NoBackfill,
		Measured: slices.ContainsFunc(snap.Jobs, func(l job.Live) bool { return len(l.GPUUse) > 0 }),
		IdleJobs: idleJobsOf(entries),
	}
	o.Loads = loadsOf(s, snap.Server, o.Nodes, entries)
	addBookings(s, snap, o.Nodes)
	o.Backlog = backlogOf(s, snap, &o, entries)
	return o, entries
}

func (e *entry) row(siteID string) (db.AddLiveJobsParams, error) {
	shown, err := json.Marshal(shownJob{e.Job, e.counted})
	row := db.AddLiveJobsParams{
		SiteID: siteID, Server: e.Server, JobID: e.ID, ArrayID: e.array, SumsArray: e.IsArray, TaskPrefix: e.taskPrefix,
		Running: int64(e.Running), Waiting: int64(e.Waiting), Stage: e.stage(), CannotRun: e.CannotRun != nil,
		Name: e.Name, UserName: e.User, ProjectCode: e.Project, Queue: e.Queue, Model: e.Model, Gpus: int64(e.GPUs),
		SubmittedAt: e.Submitted, Uncertain: e.Caveat != "", Shown: shown,
	}
	row.StartedAt.Time, row.StartedAt.Valid = e.Start, !e.Start.IsZero()
	if e.AtMost.Set {
		row.Unit, row.AtMost = e.Unit, e.AtMost.Value
	}
	return row, err
}

func (st *Store) write(ctx context.Context, q *db.Queries, key feedKey, feed *Feed, rows []db.AddLiveJobsParams) (bool, error) {
	claimed, err := q.ClaimSnapshot(ctx, db.ClaimSnapshotParams{
		SiteID: key.site, Server: key.server, ReportedAt: feed.Reported, IntervalSeconds: int(feed.Interval / time.Second), Failure: feed.Failure,
	})
	if err != nil || claimed == 0 {
		return false, err
	}
	if err := q.AnnounceSnapshot(ctx, channel); err != nil || feed.Failure != "" {
		return true, err
	}
	overview, err := json.Marshal(&feed.Overview)
	if err != nil {
		return false, err
	}
	if err := q.SetSnapshotOverview(ctx, db.SetSnapshotOverviewParams{SiteID: key.site, Server: key.server, Overview: overview}); err != nil {
		return false, err
	}
	// A collector's clock may be ahead.
	listed := slices.MinFunc([]time.Time{feed.Taken, st.now()}, time.Time.Compare)
	if err := settleClaims(ctx, q, key, listed, rows); err != nil {
		return false, err
	}
	if err := q.DeleteLiveJobs(ctx, db.DeleteLiveJobsParams{SiteID: key.site, Server: key.server}); err != nil {
		return false, err
	}
	if _, err := q.AddLiveJobs(ctx, rows); err != nil {
		return false, err
	}
	return true, addToHistory(ctx, q, key, &feed.Overview)
}
