package usage

import (
	"cmp"
	"context"

	"gpuportal/internal/job"
	"gpuportal/internal/postgres/db"
)

// why is the kind and the note of a late line.
type why struct{ kind, note string }

// The kinds of late line, beside those of corrections.
const (
	lateRun    = "late_run"
	lateRecord = "record"
	lateBlock  = "block"
	lateCode   = "code"
)

// owners are the ids of a site's projects, by code.
type owners map[string]int64

func (b book) owners(ctx context.Context) (owners, error) {
	projects, err := b.q.ListProjectsOfSite(ctx, b.site)
	all := make(owners, len(projects))
	for _, p := range projects {
		all[p.Code] = p.ID
	}
	return all, err
}

// bookedUnder is what a closed month counts a run under. The code matters only where no project has it.
type bookedUnder struct {
	project          int64
	code, user, unit string
	day              Day
}

func under(r *Run, project int64) bookedUnder {
	under := bookedUnder{project: project, user: r.Facts.User, unit: r.Unit, day: r.Day}
	if under.project == 0 {
		under.code = r.Project
	}
	return under
}

// writeLateLines books on the first open day whatever the changes do to closed days, so the months still add up to the totals.
func (c *changes) writeLateLines(ctx context.Context, b book) error {
	if b.closedThrough == 0 {
		return nil
	}
	closed := func(r *Run) bool { return r != nil && r.Day <= b.closedThrough && r.Priced() }
	late := job.Where(c.moves, func(m *move) bool { return closed(m.old) || closed(m.run) })
	if len(late) == 0 {
		return nil
	}
	projects, err := b.owners(ctx)
	if err != nil {
		return err
	}
	var lines []db.CopyLateLinesParams
	for _, m := range late {
		var before, after int64
		if m.old != nil {
			before = m.ownerBefore.Or(projects[m.old.Project])
		}
		if m.run != nil {
			after = projects[m.run.Project]
		}
		if closed(m.old) && closed(m.run) && under(m.old, before) == under(m.run, after) {
			difference := m.run.Sums().Add(m.old.Sums().negated())
			if !difference.Amount.IsZero() || !difference.GPUSeconds.IsZero() {
				lines = append(lines, b.lateLine(m, m.run, after, difference))
			}
			continue
		}
		if closed(m.old) {
			lines = append(lines, b.lateLine(m, m.old, before, m.old.Sums().negated()))
		}
		if closed(m.run) {
			lines = append(lines, b.lateLine(m, m.run, after, m.run.Sums()))
		}
	}
	_, err = b.q.CopyLateLines(ctx, lines)
	return err
}

func (b book) lateLine(m *move, r *Run, project int64, sums Sums) db.CopyLateLinesParams {
	arrived := why{lateRecord, "A further record of the run arrived after its month was closed"}
	if m.old == nil {
		arrived = why{lateRun, "It arrived after its month was closed"}
	}
	cause, f := cmp.Or(m.why, arrived), &r.Facts
	return db.CopyLateLinesParams{
		SiteID: b.site, BookedDay: (b.closedThrough + 1).SQLDate(), Day: r.Day.SQLDate(), Kind: cause.kind, Note: cause.note, RunID: r.ID,
		ProjectID: job.Optional[int64]{Value: project, Set: project != 0}.Pointer(), ProjectCode: r.Project, UserName: f.User,
		Unit: r.Unit, Runs: int(sums.Runs), GPUSeconds: sums.GPUSeconds, Amount: sums.Amount,
		JobID: f.ID, Name: f.Name, Queue: f.Queue, Model: r.Model, StartedAt: f.Start, EndedAt: f.End, Seconds: seconds(f.Duration()),
		Cards: job.Optional[job.Amount]{Value: r.HeldCards(), Set: r.HeldGPUs.Set}.Pointer(), EndState: string(f.EndState),
	}
}
