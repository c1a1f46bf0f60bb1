package collector

import (
	"context"
	"errors"
	"time"

	"gpuportal/internal/collector/wire"
	"gpuportal/internal/scheduler/query"
	"gpuportal/internal/scheduler/record"
	"gpuportal/internal/scheduler/setting"
)

// limitsInterval is the least time between two readings of a scheduler's limits, which seldom change.
const limitsInterval = 5 * time.Minute

// limitsSender returns a duty that only logs its failures: a cluster whose limits cannot be read is still collected.
func (r *reporter) limitsSender() func(context.Context) error {
	var due time.Time
	return func(ctx context.Context) error {
		now := r.Now()
		if now.Before(due) {
			return nil
		}
		due = now.Add(limitsInterval)
		limits, failure := r.source.Limits(ctx)
		report := setting.LimitsReport{Taken: now, Limits: limits}
		if failure != nil {
			report = setting.LimitsReport{Taken: now, Failure: record.WithoutPaths(failure.Error())}
		}
		_, err := post[wire.SnapshotReceipt](ctx, r.Portal, r.server, "limits", wire.Settings{LimitsReport: report, Associations: r.associations(ctx)})
		if err = errors.Join(failure, err); err != nil && ctx.Err() == nil {
			r.Log.WarnContext(ctx, "the queues' limits were not reported", "server", r.server, "error", err)
		}
		return nil
	}
}

// associations is empty on PBS, and where they cannot be listed.
func (r *reporter) associations(ctx context.Context) string {
	accountant, has := r.source.(query.Accountant)
	if !has {
		return ""
	}
	listed, err := accountant.Associations(ctx)
	if err != nil {
		r.Log.WarnContext(ctx, "the accounts were not listed", "server", r.server, "error", err)
		return ""
	}
	return listed
}
