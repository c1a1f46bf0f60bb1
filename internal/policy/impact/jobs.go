package impact

import (
	"cmp"
	"context"
	"math"

	"gpuportal/internal/access"
	"gpuportal/internal/account"
	"gpuportal/internal/errcode"
	"gpuportal/internal/job"
	"gpuportal/internal/policy"
	"gpuportal/internal/postgres"
	"gpuportal/internal/postgres/db"
	"gpuportal/internal/usage"
)

// ErrOutdated is returned for a row of a result that is no longer that of the draft.
var ErrOutdated = errcode.New(errcode.Conflict, "that is not the finished replay of the draft as it stands. Read the draft's impact again")

// Effect is one thing that a draft may do to a run.
type Effect string

// The effects, which are the counts of a Result with the same names.
const (
	Refused  Effect = "refused"
	Within   Effect = "within"
	Repriced Effect = "repriced"
	Unpriced Effect = "unpriced"
)

// Filter chooses among the runs that one replay found to be affected. Any other field left at zero chooses all.
type Filter struct {
	// Replay is its ID.
	Replay  int64
	Effect  Effect
	Limit   int
	Project job.Optional[string]
	// Before is the Next of the page before.
	Before int64
	// Most is the size of a page, if not the usual one.
	Most int
}

// ID tells a finished replay from every other.
func (r Replay) ID() int64 { return r.attempt }

// Job is an affected run.
type Job struct {
	usage.Run
	Verdict Verdict
}

// Page is a stretch of the affected runs, the latest first.
type Page struct {
	Replay Replay
	Jobs   []Job
	// Next is zero on the last page.
	Next int64
}

const usualPageSize = 50

// Finished returns the replay with that ID, or ErrOutdated unless its result is that of the draft.
func (st *Store) Finished(ctx context.Context, who *account.Person, d policy.Draft, id int64) (Replay, error) {
	replay, err := st.read(ctx, who, d.Site.ID)
	if err == nil && (replay.Result == nil || replay.etag != d.ETag() || replay.attempt != id) {
		return Replay{}, ErrOutdated
	}
	return replay, err
}

// Jobs returns the runs behind a row of a result.
func (st *Store) Jobs(ctx context.Context, who *account.Person, d policy.Draft, f Filter) (Page, error) {
	replay, err := st.Finished(ctx, who, d, f.Replay)
	if err != nil {
		return Page{}, err
	}
	page := Page{Replay: replay}
	pageSize := cmp.Or(f.Most, usualPageSize)
	typed := f.Project.Value + string(f.Effect)
	if postgres.Storable(typed) != typed || f.Limit < 0 || f.Limit > len(replay.Result.Limits) {
		return page, nil
	}
	query := db.ListReplayedRunsParams{
		SiteID: d.Site.ID, Attempt: f.Replay, Before: cmp.Or(f.Before, math.MaxInt64), LimitNumber: f.Limit, Effect: string(f.Effect), Most: int64(pageSize) + 1,
	}
	if f.Project.Set {
		query.ProjectCode = &f.Project.Value
	}
	rows, err := db.New(st.database.Pool).ListReplayedRuns(ctx, query)
	if err != nil {
		return Page{}, err
	}
	if len(rows) > pageSize {
		rows, page.Next = rows[:pageSize], rows[pageSize-1].Position
	}
	runs, err := st.ledger.RunsByID(ctx, access.Viewer{Person: who}, job.Each(rows, func(row db.ListReplayedRunsRow) int64 { return row.RunID }))
	e := st.newEvaluator(d, replay.AskedAt)
	for i := range runs {
		today := e.inTodaysNames(runs[i])
		page.Jobs = append(page.Jobs, Job{runs[i], e.evaluate(&today, chargeOf(e.now, &today))})
	}
	return page, err
}
