package collector

import (
	"cmp"
	"context"
	"errors"
	"time"

	"gpuportal/internal/collector/wire"
	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/listing"
	"gpuportal/internal/scheduler/query"
	"gpuportal/internal/scheduler/record"
)

// reporter reports on one server.
type reporter struct {
	*Config
	server string
	source query.Server
	// logDir holds the accounting, unless the source is a query.Accountant.
	logDir string
	// since is Config.Since until the portal has a cursor that takes account of it.
	since   time.Time
	cursors cursors

	health *prometheusHealth
	watch  gpuWatch
}

func (r *reporter) sendSnapshot(ctx context.Context) error {
	began := r.Now()
	snap, failure := r.list(ctx)
	snap.Taken, snap.Interval = began, r.Interval
	failure = cmp.Or(failure, snap.Check())
	if failure != nil {
		snap = job.Snapshot{Taken: snap.Taken, Interval: snap.Interval, Failure: failure.Error()}
	} else if r.Prometheus != nil {
		r.addGPUUse(ctx, &snap)
	}
	receipt, err := post[wire.SnapshotReceipt](ctx, r.Portal, r.server, "snapshot", wire.SnapshotOf(&snap))
	switch {
	case err != nil || failure != nil:
	case receipt.Stored:
		r.Log.DebugContext(ctx, "sent a snapshot", "server", r.server, "nodes", len(snap.Nodes), "jobs", len(snap.Jobs))
	default:
		r.Log.WarnContext(ctx, "the portal has a newer snapshot: is another collector running, or has this clock gone back?", "server", r.server)
	}
	return errors.Join(failure, err)
}

func (r *reporter) list(ctx context.Context) (job.Snapshot, error) {
	commands, err := r.source.Listings(ctx)
	if err != nil {
		return job.Snapshot{}, err
	}
	var listings []record.Listing
	for _, command := range commands {
		l, err := command.List(ctx)
		if err != nil && (command.Needed() || ctx.Err() != nil) {
			return job.Snapshot{}, err
		}
		if err != nil {
			r.Log.WarnContext(ctx, "the snapshot lacks a listing", "server", r.server, "of", command.Of, "error", err)
			continue
		}
		if l.Problems != nil {
			r.Log.WarnContext(ctx, "left out of the snapshot", "server", r.server, "count", len(l.Problems), "first", l.Problems[0])
		}
		if l.Caveat != "" {
			r.Log.WarnContext(ctx, "a listing lacks something", "server", r.server, "what", l.Caveat)
		}
		listings = append(listings, l)
	}
	snap := listing.Snapshot(listings...)
	if counts := listing.Count(&snap); counts.GPUsAssigned > 0 && counts.Running == 0 {
		r.Log.WarnContext(ctx, "GPUs are assigned but no job is running: may this user see other people's jobs?", "server", r.server)
	}
	return snap, nil
}

func (r *reporter) sendRuns(ctx context.Context) error {
	progress, err := r.progress(ctx)
	if err != nil {
		return err
	}
	t := r.newRound(runsCursor.in(progress.Cursor), r.since)
	t.send = func(ctx context.Context, runs []job.Run, cursor string) error {
		receipt, err := r.post(ctx, runsCursor, wire.BatchOf(runs, cursor, t.own...))
		r.logReceipt(ctx, receipt)
		return err
	}
	failure := r.follow(ctx, t)
	r.since = t.since
	// The portal tells its admins of a failure, until a batch without one comes.
	outcome := wire.Batch{Cursor: t.cursor}
	if failure != nil {
		outcome.Failure = record.WithoutPaths(failure.Error())
	}
	if outcome.Failure+progress.Failure != "" && !errors.Is(failure, errUnavailable) && ctx.Err() == nil {
		_, err = r.post(ctx, runsCursor, outcome)
	}
	return cmp.Or(failure, err)
}

func (r *reporter) logReceipt(ctx context.Context, receipt wire.BatchReceipt) {
	for _, problem := range receipt.Problems {
		r.Log.WarnContext(ctx, "the portal set a run aside", "server", r.server, "why", problem)
	}
	if receipt.Imported > 0 {
		r.Log.InfoContext(ctx, "added to the ledger", "server", r.server, "runs", receipt.Imported)
	}
}

// follow commits all the runs that ended after the cursor, and perhaps some again.
func (r *reporter) follow(ctx context.Context, t *round) error {
	if accountant, ok := r.source.(query.Accountant); ok {
		return followQueries(ctx, t, accountant)
	}
	return followLogs(ctx, t, r.logDir)
}
