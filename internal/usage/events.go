package usage

import (
	"context"
	"reflect"
	"slices"

	"gpuportal/internal/job"
	"gpuportal/internal/postgres/db"
)

type jobKey struct{ server, id string }

func keyOfJob(f *job.Run) jobKey { return jobKey{f.Server, f.ID} }

// events are the records from the course of runs, by job.
type events map[jobKey][]job.Run

func (e events) add(records ...job.Run) events {
	for _, r := range records {
		e[keyOfJob(&r)] = append(e[keyOfJob(&r)], r)
	}
	return e
}

// findEvents returns what the ledger has of some jobs, but for what one import brought.
func findEvents(ctx context.Context, q *db.Queries, siteID string, jobIDs []string, without int) ([]job.Run, error) {
	rows, err := q.FindRunEvents(ctx, db.FindRunEventsParams{SiteID: siteID, JobIds: jobIDs})
	if err != nil {
		return nil, err
	}
	var found []job.Run
	for _, row := range slices.DeleteFunc(rows, func(row db.FindRunEventsRow) bool { return row.Import == without }) {
		facts, err := factsOf(row.Facts)
		if err != nil {
			return nil, err
		}
		found = append(found, facts)
	}
	return found, nil
}

func (b *batch) writeEvents(ctx context.Context, ledger book, number int) error {
	if b.events == nil {
		return nil
	}
	_, err := ledger.q.CopyRunEvents(ctx, job.Each(b.events, func(e job.Run) db.CopyRunEventsParams {
		return db.CopyRunEventsParams{SiteID: ledger.site, Import: number, JobID: e.ID, Facts: factsJSON(&e)}
	}))
	return err
}

// rephase returns the run as all the events of its job divide it, which is the same run if they change nothing.
func (p policy) rephase(run *Run, all events) *Run {
	phases := run.Facts.PhasesBy(all[keyOfJob(&run.Facts)], p.current().Site.Zone.Location())
	if phases == nil && run.Facts.Phases == nil || reflect.DeepEqual(phases, run.Facts.Phases) {
		return run
	}
	divided := *run
	divided.Facts.Phases = phases
	p.price(&divided)
	return &divided
}

// withoutEvents takes the events of the import that is voided out of the runs that stay.
func (v *voider) withoutEvents(ctx context.Context, q *db.Queries, changes []Change) ([]Change, error) {
	staying := job.Where(changes, func(c *Change) bool { return c.After != nil })
	ids := job.Each(staying, func(c *Change) string { return c.After.Facts.ID })
	remaining, err := findEvents(ctx, q, v.in.Site, ids, v.number)
	all := events{}.add(remaining...)
	for _, c := range staying {
		// A run that was put together again has lost its phases, and so is divided anew.
		c.After = v.policy.rephase(c.After, all)
	}
	return changes, err
}
