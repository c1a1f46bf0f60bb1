package collector

import (
	"context"
	"time"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/query"
)

// stepsOverlap allows for steps that end after their job. It is short because a job may have very many, and any that come
// later still are found when the stretch is read again.
const stepsOverlap = 2 * time.Minute

// addSteps gives the runs that have ended since about a time what their steps used. They are charged with or without that.
func (t *round) addSteps(ctx context.Context, server query.Accountant, since time.Time) {
	ended := job.Where(t.runs, func(r *job.Run) bool {
		return r.Event.Kind == "" && !r.NeverStarted && !r.End.Before(since.Add(-stepsOverlap))
	})
	if err := server.AddSteps(ctx, ended); err != nil && ctx.Err() == nil {
		t.log.WarnContext(ctx, "some runs are sent without their CPU time and memory", "why", err)
	}
}
