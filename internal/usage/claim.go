package usage

import (
	"cmp"
	"context"
	"slices"
	"time"

	"gpuportal/internal/access"
	"gpuportal/internal/errcode"
	"gpuportal/internal/job"
	"gpuportal/internal/postgres"
)

// Claim chooses the runs to refund. It must name a run, some jobs, or the times between which they ended.
type Claim struct {
	// RunFilter has the site, and may narrow the choice.
	RunFilter
	Run int64
	// Jobs are written in any way that the scheduler prints them. An array stands for all its tasks.
	Jobs []string
	// EndedFrom and EndedTo are both included.
	EndedFrom, EndedTo time.Time
	// Amount gives back a part of one run's charge. Without it, each run gets back the whole.
	Amount job.Optional[job.Amount]
}

// The fields of a claim, as refusals name them.
const (
	FieldJobs      = "jobs"
	FieldEndedFrom = "ended_from"
	FieldEndedTo   = "ended_to"
	FieldAmount    = "amount"
)

const mostClaimedJobs = 1000

// claimed returns the ids of a claim's runs, in order.
func (l *Ledger) claimed(ctx context.Context, claim Claim) (ids []int64, err error) {
	s, found := l.sites.Site(claim.Site, l.now())
	switch timed := !claim.EndedFrom.IsZero() || !claim.EndedTo.IsZero(); {
	case !found:
		return nil, errcode.ErrNotFound
	case claim.Run != 0:
		row, err := l.queries().GetRun(ctx, claim.Run)
		if err == nil && row.SiteID != claim.Site {
			err = errcode.ErrNotFound
		}
		return []int64{claim.Run}, postgres.OrNotFound(err)
	case len(claim.Jobs) > mostClaimedJobs:
		return nil, errcode.Refuse(FieldJobs, "name up to %s, or choose them by when they ended", job.Count(mostClaimedJobs, "job"))
	case !timed && len(claim.Jobs) == 0:
		return nil, errcode.Refuse(FieldJobs, "name the jobs, or give the times between which they ended")
	case !timed:
	case claim.EndedFrom.IsZero():
		return nil, errcode.Refuse(FieldEndedFrom, "give the earliest end too")
	case claim.EndedTo.Before(claim.EndedFrom):
		return nil, errcode.Refuse(FieldEndedTo, "give a latest end that is not before the earliest")
	default:
		// A day more on each side allows for a change of the site's time zone.
		claim.From, claim.To = DayOf(s.Local(claim.EndedFrom))-1, DayOf(s.Local(claim.EndedTo))+1
	}
	if len(claim.Jobs) == 0 {
		err = l.eachClaimed(ctx, claim, func(run *Run) { ids = append(ids, run.ID) })
	}
	for _, claim.JobID = range claim.Jobs {
		if ids, err = l.appendJob(ctx, ids, claim); err != nil {
			return nil, err
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids), err
}

// longestJob is how far apart the runs of one job may end. Schedulers use their ids again.
const longestJob = 60 * job.Day

// appendJob adds the runs of the claim's JobID, unless they are not those of one job.
func (l *Ledger) appendJob(ctx context.Context, ids []int64, claim Claim) ([]int64, error) {
	var latest, other *Run
	err := l.eachClaimed(ctx, claim, func(run *Run) {
		latest = cmp.Or(latest, run)
		f, last := &run.Facts, &latest.Facts
		if f.User != last.User || f.Server != last.Server || claim.EndedFrom.IsZero() && last.End.Sub(f.End) > longestJob {
			other = run
		}
		ids = append(ids, run.ID)
	})
	switch {
	case err != nil:
		return nil, err
	case latest == nil || claim.JobID == "":
		return nil, errcode.Refuse(FieldJobs, "the ledger has no job %s that matches", job.Quote(claim.JobID))
	case other != nil:
		return nil, errcode.Refuse(FieldJobs, "several jobs have had the id %s: one of %s ended on %s, and one of %s on %s; add the user or the times",
			job.Quote(claim.JobID), job.Quote(latest.Facts.User), latest.Day, job.Quote(other.Facts.User), other.Day)
	}
	return ids, nil
}

// eachClaimed visits the runs that a claim's filter and times leave, the latest first.
func (l *Ledger) eachClaimed(ctx context.Context, claim Claim, visit func(*Run)) error {
	for from := Cursor(""); ; {
		page, err := l.Runs(ctx, access.Operator(), claim.RunFilter, from, maxPage)
		for i := range page.Runs {
			end := page.Runs[i].Facts.End
			if claim.EndedFrom.IsZero() || !end.Before(claim.EndedFrom) && !end.After(claim.EndedTo) {
				visit(&page.Runs[i])
			}
		}
		if err != nil || page.Next == "" {
			return err
		}
		from = page.Next
	}
}
