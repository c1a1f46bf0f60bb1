package usage

import (
	"context"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"
)

func (b *batch) commit(ctx context.Context) (Report, error) {
	done, err := b.carryOut(ctx)
	if err != nil {
		return Report{}, fmt.Errorf("write to the ledger: %w", err)
	}
	if b.in.Diagnostic != nil {
		for _, problem := range done.problems {
			b.in.Diagnostic(problem)
		}
	}
	b.Number = done.number
	b.Add(done.report)
	return done.report, nil
}

func (b *batch) carryOut(ctx context.Context) (done *plan, err error) {
	if b.in.Preview {
		return b.preview(ctx)
	}
	err = b.ledger.database.InTx(ctx, func(tx pgx.Tx) (err error) {
		done, err = b.write(ctx, tx)
		return err
	})
	return done, err
}

// preview takes no lock. A run that an earlier batch has counted is a duplicate, though the ledger lacks it.
func (b *batch) preview(ctx context.Context) (*plan, error) {
	var runs []Run
	var lines []int
	for i := range b.runs {
		f := &b.runs[i].Facts
		if !slices.ContainsFunc(b.previewed[keyOfJob(f)], f.Outline().SameRun) {
			runs, lines = append(runs, b.runs[i]), append(lines, b.lines[i])
		}
	}
	repeats := len(b.runs) - len(runs)
	b.runs, b.lines, b.ifAllNew = runs, lines, nil
	p, err := b.prepare(ctx, b.ledger.queries())
	if err != nil {
		return nil, err
	}
	p.report.Duplicates += repeats
	for _, a := range p.added {
		key := keyOfJob(&a.run.Facts)
		b.previewed[key] = append(b.previewed[key], a.run.Facts.Outline())
	}
	b.previewedEvents = append(b.previewedEvents, b.events...)
	return p, nil
}
