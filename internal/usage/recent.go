package usage

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5/pgtype"

	"gpuportal/internal/access"
	"gpuportal/internal/job"
	"gpuportal/internal/postgres"
	"gpuportal/internal/postgres/db"
)

// The recent runs of a name are the latest recentRuns of recentDays, so reading them takes no longer as the ledger grows.
const (
	recentRuns = 50
	recentDays = 90
)

// killStatuses are those of SIGKILL, by which the kernel ends a job that is out of memory, as a shell and as PBS give it.
// The rest are PBS's own, for a job that went over its cores, memory or time.
var killStatuses = []int{128 + 9, 256 + 9, -24, -25, -26, -27, -28, -29}

// Killed reports whether the run has the exit status of a job that was stopped for using too much.
func (r *Run) Killed() bool {
	return slices.Contains(killStatuses, r.Facts.ExitStatus.Value)
}

// OwnRunsNamed returns the viewer's own recent runs of exactly that name, latest first. Admins too get nobody else's.
func (l *Ledger) OwnRunsNamed(ctx context.Context, v access.Viewer, siteID, name string, today Day) ([]Run, error) {
	user := v.At(siteID).User
	if user == "" {
		return nil, nil
	}
	parts, err := l.visibleParts(ctx, v, Filter{Site: siteID, User: job.Some(user)})
	if err != nil {
		return nil, err
	}
	return l.runsNamed(ctx, parts, namedRuns{name: name, first: today - recentDays, last: today})
}

// RunsNamedLike returns the other runs of a run's user and name that the viewer may see. They are those that are recent today,
// and those that were when the run ended. Any that ran out of something on the same days are added, so a large array hides none.
func (l *Ledger) RunsNamedLike(ctx context.Context, v access.Viewer, run *Run, today Day) ([]Run, error) {
	parts, err := l.partsOfUser(ctx, v, run)
	if err != nil {
		return nil, err
	}
	isRun := func(other Run) bool { return other.ID == run.ID }
	var all []Run
	for _, last := range [...]Day{today, run.Day} {
		latest, err := l.runsNamed(ctx, parts, namedRuns{name: run.Facts.Name, first: last - recentDays, last: last})
		if err != nil {
			return nil, err
		}
		all = append(all, latest...)
		if len(latest) == recentRuns {
			ranOut, err := l.runsNamed(ctx, parts, namedRuns{run.Facts.Name, latest[recentRuns-1].Day, last, true})
			if err != nil {
				return nil, err
			}
			all = append(all, ranOut...)
		}
		if slices.ContainsFunc(latest, isRun) {
			break
		}
	}
	all = combined(all, func(a, b Run) int { return cmp.Compare(b.ID, a.ID) }, func(*Run, Run) {})
	return slices.DeleteFunc(all, isRun), nil
}

// partsOfUser is visibleParts for the user of a run: in every project if the viewer may see that, and otherwise in the run's.
func (l *Ledger) partsOfUser(ctx context.Context, v access.Viewer, run *Run) ([]Filter, error) {
	if run.Facts.User == "" {
		return nil, nil
	}
	f := Filter{Site: run.Site, User: job.Some(run.Facts.User)}
	if !v.At(run.Site).SeeRunsOf(run.Facts.User, run.Day.Time()) {
		f.Project = job.Some(run.Project)
	}
	parts, err := l.visibleParts(ctx, v, f)
	hasRun := func(part Filter) bool {
		return part.User == f.User && part.From <= run.Day && run.Day <= cmp.Or(part.To, run.Day)
	}
	if err != nil || slices.ContainsFunc(parts, hasRun) || !v.Under(run.Site, run.Project).SeeAll {
		return parts, err
	}
	// The name has since gone to someone else.
	f.To = run.Day
	return []Filter{f}, nil
}

type namedRuns struct {
	name        string
	first, last Day
	// ranOut keeps only those that ran out of memory or time, or were Killed.
	ranOut bool
}

func (l *Ledger) runsNamed(ctx context.Context, parts []Filter, want namedRuns) ([]Run, error) {
	var runs []Run
	for _, part := range parts {
		var days []pgtype.Date
		for day := max(want.first, part.From); day <= min(want.last, cmp.Or(part.To, want.last)); day++ {
			days = append(days, day.SQLDate())
		}
		rows, err := l.queries().ListRunsNamed(ctx, db.ListRunsNamedParams{
			SiteID: part.Site, UserName: *match(part.User), ProjectCode: match(part.Project), Name: postgres.Storable(want.name),
			Days: days, RanOut: want.ranOut, KillStatuses: killStatuses, RowLimit: recentRuns,
		})
		if err != nil {
			return nil, fmt.Errorf("read the recent runs of a name: %w", err)
		}
		runs = append(runs, job.Each(rows, runOf)...)
	}
	return pageOf(runs, recentRuns, false).Runs, nil
}
