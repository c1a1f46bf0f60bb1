package usage

import (
	"context"

	"github.com/jackc/pgx/v5"

	"gpuportal/internal/access"
	"gpuportal/internal/account"
	"gpuportal/internal/errcode"
	"gpuportal/internal/job"
	"gpuportal/internal/postgres/db"
)

// refundExamples is how many runs a Refunding lists.
const refundExamples = 50

// Refunding is what a refund does.
type Refunding struct {
	Effect
	// Examples are the first of its runs, as they were before.
	Examples []Run
	// RefundedBefore counts the chosen runs that have had a refund, and Free those that draw nothing. Both are left.
	RefundedBefore, Free int
	// Correction is zero in a preview.
	Correction int64
}

// ErrRefundOutdated is the refusal of a mark that is not that of the preview as it would be now.
var ErrRefundOutdated = errcode.New(errcode.Conflict, "nothing was refunded, because the jobs have changed since your preview; check this one")

// PreviewRefund says what Refund would do.
func (l *Ledger) PreviewRefund(ctx context.Context, v access.Viewer, claim Claim) (Refunding, error) {
	if err := v.At(claim.Site).MustSeeSite(); err != nil {
		return Refunding{}, err
	}
	ids, err := l.claimed(ctx, claim)
	if err != nil {
		return Refunding{}, err
	}
	return claim.refund(ctx, l.queries(), ids, nil)
}

// Refund gives runs their charge back, all or none. A run is refunded once. If there is a mark, it must be that of the preview.
func (l *Ledger) Refund(ctx context.Context, by *account.Person, claim Claim, mark, reason string) (done Refunding, err error) {
	if reason, err = mayCorrect(by, claim.Site, reason); err != nil {
		return done, err
	}
	ids, err := l.claimed(ctx, claim)
	if err != nil {
		return done, err
	}
	err = l.database.InTx(ctx, func(tx pgx.Tx) error {
		c, err := l.Correct(ctx, tx, by, claim.Site, Refund, reason)
		if err != nil {
			return err
		}
		done, err = claim.refund(ctx, c.book.q, ids, c)
		switch {
		case err != nil:
			return err
		case done.Runs == 0 && done.RefundedBefore > 0:
			return errcode.New(errcode.Conflict, "that has been refunded already, and a job is refunded only once")
		case done.Runs == 0:
			return errcode.Refuse("", "there is nothing to refund, since no job that was chosen has drawn anything")
		case mark != "" && mark != done.Mark():
			return ErrRefundOutdated
		}
		done.Correction = c.ID
		return c.record(ctx, tx, by, &done.Effect, "Refunded %s")
	})
	return done, err
}

func (claim Claim) refund(ctx context.Context, q *db.Queries, ids []int64, c *Correcting) (done Refunding, err error) {
	if claim.Amount.Set && len(ids) > 1 {
		return done, errcode.Refuse(FieldAmount, "an amount is for one run, and this chooses %s; leave it out to refund each in full", job.Number(len(ids)))
	}
	err = done.reckon(ctx, q, claim.Site, ids, func(runs []Run) ([]Change, error) { return done.changes(runs, claim.Amount) }, c)
	return done, err
}

func (r *Refunding) changes(runs []Run, amount job.Optional[job.Amount]) (changes []Change, _ error) {
	for i := range runs {
		old, run := &runs[i], runs[i]
		run.Refunded = amount.Or(old.Amount)
		run.RefundedWhole = run.Refunded.Equal(old.Amount)
		switch {
		case old.RefundedWhole || !old.Refunded.IsZero():
			r.RefundedBefore++
			continue
		case old.Drawn().IsZero():
			r.Free++
			continue
		case run.Refunded.Sign() <= 0 || !run.Refunded.Equal(run.Refunded.Round(job.ChargePlaces)):
			return nil, errcode.Refuse(FieldAmount, "give an amount above zero, with up to %d decimal places", job.ChargePlaces)
		case run.Refunded.Cmp(old.Amount) > 0:
			return nil, errcode.Refuse(FieldAmount, "job %s was charged %s, and a refund cannot be more", old.Facts.ID, old.Amount.ExactIn(old.Unit))
		}
		changes = append(changes, Change{old, &run})
		if len(r.Examples) < refundExamples {
			r.Examples = append(r.Examples, *old)
		}
	}
	return changes, nil
}

// UndoRefund charges the runs of a refund again. They can then be refunded anew.
func (l *Ledger) UndoRefund(ctx context.Context, by *account.Person, siteID string, refund int64, reason string) (done Effect, err error) {
	if reason, err = mayCorrect(by, siteID, reason); err != nil {
		return done, err
	}
	err = l.database.InTx(ctx, func(tx pgx.Tx) error {
		c, err := l.Correct(ctx, tx, by, siteID, RefundUndone, reason)
		if err != nil {
			return err
		}
		ids, err := c.book.q.ListRunsStillRefundedBy(ctx, db.ListRunsStillRefundedByParams{SiteID: siteID, ID: refund})
		if err != nil {
			return err
		}
		if len(ids) == 0 {
			return errcode.New(errcode.Conflict, "that is no refund that still stands")
		}
		if err := done.reckon(ctx, c.book.q, siteID, ids, withoutRefunds, c); err != nil {
			return err
		}
		return c.record(ctx, tx, by, &done, "Took back the refund of %s")
	})
	return done, err
}

func withoutRefunds(runs []Run) ([]Change, error) {
	changes := make([]Change, len(runs))
	for i, run := range runs {
		run.Refunded, run.RefundedWhole = job.Amount{}, false
		changes[i] = Change{&runs[i], &run}
	}
	return changes, nil
}
