package usage

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"gpuportal/internal/job"
	"gpuportal/internal/postgres/db"
)

// A batch is full at this many runs or problems, or this much of their text.
const (
	batchRuns = 5000
	batchText = 8 * job.MiB
)

// batch is priced runs that go into the ledger in one transaction, so that a kill leaves all of them or none.
type batch struct {
	*Importing
	runs  []Run
	lines []int
	// events are the records from the course of runs.
	events   []job.Run
	problems []Diagnostic
	held     []heldRun
	text     job.Size
	// digest is that of the file, in its last batch.
	digest string
	// alongside, if there is one, runs in the same transaction.
	alongside func(pgx.Tx) error
	// ifAllNew may be worked out while the database is busy with the batch before.
	ifAllNew *plan
}

func (b *batch) add(line int, facts *job.Run) {
	runs := append(b.runs, Run{Facts: *facts}) //nolint:gocritic // It is kept only if it is admitted.
	run := &runs[len(b.runs)]
	err := clean(&run.Facts)
	isEvent := run.Facts.Event.Kind != ""
	if err == nil && !isEvent && b.holdBack(&run.Facts) {
		return
	}
	if err == nil {
		err = b.policy.admit(run)
	}
	switch {
	case err != nil:
		b.problems = append(b.problems, Diagnostic{RejectedRow, line, err.Error()})
	case isEvent:
		b.events = append(b.events, run.Facts)
	default:
		b.runs, b.lines = runs, append(b.lines, line)
	}
}

func (b *batch) empty() bool { return len(b.runs)+len(b.events)+len(b.held)+len(b.problems) == 0 }

func (b *batch) full() bool {
	return len(b.runs)+len(b.events)+len(b.held) >= batchRuns || len(b.problems) >= batchRuns || b.text >= batchText
}

// write takes the site's lock, so no other import can add one of these runs between the look and the write.
func (b *batch) write(ctx context.Context, tx pgx.Tx) (*plan, error) {
	ledger, err := lockFor(ctx, tx, db.LockLedgerParams{SiteID: b.in.Site, Importing: true})
	if err != nil {
		return nil, err
	}
	if b.alongside != nil {
		if err := b.alongside(tx); err != nil {
			return nil, err
		}
	}
	p, err := b.prepare(ctx, ledger.q)
	if err != nil {
		return nil, err
	}
	return p, b.record(ctx, ledger, p)
}

// prepare works out what the batch would do to the ledger as it is.
func (b *batch) prepare(ctx context.Context, q *db.Queries) (*plan, error) {
	recoded, err := b.followFormerCodes(ctx, q)
	if err != nil {
		return nil, err
	}
	stored, storedEvents, err := b.findStored(ctx, q)
	if err != nil {
		return nil, err
	}
	p := b.ifAllNew
	b.ifAllNew = nil
	if p == nil || recoded || len(stored)+len(storedEvents) > 0 {
		p = b.plan(stored, storedEvents...)
	}
	return p, nil
}

// findStored returns the runs and events that the ledger has of the batch's jobs, but for runs that ended long before.
func (b *batch) findStored(ctx context.Context, q *db.Queries) ([]Run, []job.Run, error) {
	p := db.FindRunsOfJobsParams{SiteID: b.in.Site, JobIds: make([]string, 0, len(b.runs)+len(b.events))}
	look := func(f *job.Run) {
		// An event's time may lack its zone.
		since := f.Start.Add(-job.Day)
		if len(p.JobIds) == 0 || since.Before(p.EndedSince) {
			p.EndedSince = since
		}
		p.JobIds = append(p.JobIds, f.ID)
	}
	for i := range b.runs {
		look(&b.runs[i].Facts)
	}
	for i := range b.events {
		look(&b.events[i])
	}
	if len(p.JobIds) == 0 {
		return nil, nil, nil
	}
	// Most new jobs have a later id than any in the ledger, and need no look of their own.
	greatest, err := q.GetGreatestJobIDs(ctx, slices.Max(p.JobIds))
	if err != nil {
		return nil, nil, err
	}
	storedEvents, err := findEvents(ctx, q, p.SiteID, upTo(p.JobIds, greatest.OfEvents), 0)
	if err != nil {
		return nil, nil, err
	}
	p.JobIds, p.LeastID, p.GreatestID = upTo(p.JobIds, greatest.OfRuns), slices.Min(p.JobIds), greatest.OfRuns
	rows, err := q.FindRunsOfJobs(ctx, p)
	return job.Each(rows, runOf), append(storedEvents, b.previewedEvents...), err
}

func upTo(ids []string, greatest string) []string {
	return slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return id > greatest })
}
