package usage

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgerrcode"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

func (b *batch) commit(ctx context.Context) (Report, error) {
	done, err := b.carryOut(ctx)
	if refusal, refused := errors.AsType[*pgconn.PgError](err); refused && refusal.Code == pgerrcode.UniqueViolation && b.presumedNew {
		b.presumedNew = false
		return b.commit(ctx)
	} else if err != nil {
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
		if f := &b.runs[i].Facts; !b.previewed[keyAt(f, f.Start)] {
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
		b.previewed[keyAt(&a.run.Facts, a.run.Facts.Start)] = true
	}
	return p, nil
}
