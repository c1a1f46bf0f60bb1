package usage

import (
	"context"
	"time"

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
	runs     []Run
	lines    []int
	problems []Diagnostic
	held     []db.CopyHeldRunsParams
	text     job.Size
	// digest is that of the file, in its last batch.
	digest string
	// alongside, if there is one, runs in the same transaction.
	alongside func(pgx.Tx) error
	// ifAllNew may be worked out while the database is busy with the batch before.
	ifAllNew *plan
	// presumedNew skips the look for its runs in the ledger. The unique index then refuses the batch if one is there.
	presumedNew bool
}

func (b *batch) add(line int, facts *job.Run) {
	runs := append(b.runs, Run{Facts: *facts}) //nolint:gocritic // It is kept only if it is admitted.
	run := &runs[len(b.runs)]
	err := clean(&run.Facts)
	if err == nil && b.holdBack(&run.Facts) {
		return
	}
	if err == nil {
		err = b.policy.admit(run)
	}
	if err != nil {
		b.problems = append(b.problems, Diagnostic{RejectedRow, line, err.Error()})
		return
	}
	b.runs, b.lines = runs, append(b.lines, line)
}

func (b *batch) full() bool {
	return len(b.runs)+len(b.held) >= batchRuns || len(b.problems) >= batchRuns || b.text >= batchText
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
	stored, err := b.findStored(ctx, q)
	if err != nil {
		return nil, err
	}
	p := b.ifAllNew
	b.ifAllNew = nil
	if p == nil || recoded || len(stored) > 0 {
		p = b.plan(stored)
	}
	return p, nil
}

func (b *batch) findStored(ctx context.Context, q *db.Queries) ([]Run, error) {
	keys := db.FindRunsParams{SiteID: b.policy.current().Site.ID}
	look := func(f *job.Run, start time.Time) {
		keys.Servers = append(keys.Servers, f.Server)
		keys.JobIds = append(keys.JobIds, f.ID)
		keys.Starts = append(keys.Starts, start)
	}
	for i := range b.runs {
		f := &b.runs[i].Facts
		twin, repeated := b.policy.twinStart(f.Start)
		if repeated || !b.presumedNew {
			look(f, f.Start)
		}
		if repeated {
			look(f, twin)
		}
	}
	if keys.JobIds == nil {
		return nil, nil
	}
	rows, err := q.FindRuns(ctx, keys)
	return job.Each(rows, runOf), err
}
