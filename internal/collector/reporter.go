package collector

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"gpuportal/internal/collector/wire"
	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/listing"
	"gpuportal/internal/scheduler/record"
	"gpuportal/internal/scheduler/setting"
)

// scheduler is one PBS server or Slurm cluster.
type scheduler interface {
	nodes(context.Context) (record.Listing, error)
	jobs(context.Context) (record.Listing, error)
	limits(context.Context) (setting.Limits, error)
	// follow commits all the runs that ended after a place in the accounting, and perhaps some again.
	follow(context.Context, *trail) error
}

// reporter reports on one server.
type reporter struct {
	*Config
	server string
	source scheduler
	// since is Config.Since until the portal has a cursor that takes account of it.
	since time.Time
}

func (r *reporter) sendSnapshot(ctx context.Context) error {
	snap := job.Snapshot{Taken: r.Now(), Interval: r.Interval}
	failure := r.list(ctx, &snap)
	if failure != nil {
		snap = job.Snapshot{Taken: snap.Taken, Interval: snap.Interval, Failure: failure.Error()}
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

func (r *reporter) list(ctx context.Context, snap *job.Snapshot) error {
	jobs, err := r.source.jobs(ctx)
	if err != nil {
		return err
	}
	nodes, err := r.source.nodes(ctx)
	if err != nil {
		return err
	}
	if problems := slices.Concat(jobs.Problems, nodes.Problems); problems != nil {
		r.Log.WarnContext(ctx, "left out of the snapshot", "server", r.server, "count", len(problems), "first", problems[0])
	}
	if counts := listing.Summarise(jobs, nodes); counts.GPUsAssigned > 0 && counts.Running == 0 {
		r.Log.WarnContext(ctx, "GPUs are assigned but no job is running: may this user see other people's jobs?", "server", r.server)
	}
	snap.Nodes, snap.Jobs = nodes.Nodes, jobs.Jobs
	return snap.Check()
}

// listing runs a command that lists nodes or jobs.
func (c commands) listing(ctx context.Context, of record.Subject, name string, args ...string) (record.Listing, error) {
	text, err := c.output(ctx, name, args...)
	if err != nil {
		return record.Listing{}, err
	}
	l, err := listing.Read(text)
	switch empty := len(l.Nodes)+len(l.Jobs) == 0; {
	case err != nil:
		return l, fmt.Errorf("%s: %w", name, err)
	case empty && l.Problems != nil:
		return l, fmt.Errorf("%s listed nothing that could be read: %s", name, l.Problems[0])
	case l.Of != of || empty && of == record.Nodes:
		return l, fmt.Errorf("%s listed no %s", name, of)
	}
	return l, nil
}

func (r *reporter) sendRuns(ctx context.Context) error {
	briefing, err := r.Portal.briefing(ctx)
	if err != nil {
		return err
	}
	t := &trail{portal: r.Portal, server: r.server, log: r.Log.With("server", r.server), now: r.Now(), since: r.since}
	var progress wire.Progress
	for _, p := range briefing.Servers {
		if p.Server == r.server {
			progress = p
		}
	}
	t.cursor = progress.Cursor
	failure := r.source.follow(ctx, t)
	r.since = t.since
	// The portal tells its admins of a failure, until a batch without one comes.
	outcome := wire.Batch{Cursor: t.cursor}
	if failure != nil {
		outcome.Failure = record.WithoutPaths(failure.Error())
	}
	if outcome.Failure+progress.Failure != "" && !errors.Is(failure, errUnavailable) && ctx.Err() == nil {
		_, err = post[wire.BatchReceipt](ctx, r.Portal, r.server, "runs", outcome)
	}
	return cmp.Or(failure, err)
}
