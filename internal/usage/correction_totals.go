package usage

import (
	"context"

	"gpuportal/internal/access"
	"gpuportal/internal/job"
	"gpuportal/internal/postgres"
	"gpuportal/internal/postgres/db"
)

// CorrectionTotal adds up a correction's trail. Change is below zero where the runs are charged less than before.
type CorrectionTotal struct {
	Correction
	Runs   int
	Change Charged
}

// TotalsOf adds up each of some of a site's corrections, and keeps their order.
func (l *Ledger) TotalsOf(ctx context.Context, v access.Viewer, siteID string, corrections ...Correction) ([]CorrectionTotal, error) {
	if err := v.At(siteID).MustSeeSite(); err != nil {
		return nil, err
	}
	ids := job.Each(corrections, func(c Correction) int64 { return c.ID })
	rows, err := postgres.PlannedAfresh(l.database.Pool).SumCorrections(ctx, db.SumCorrectionsParams{SiteID: siteID, Ids: ids})
	totals := map[int64]CorrectionTotal{}
	for _, row := range rows {
		total := totals[row.CorrectionID]
		total.Runs += int(row.Runs)
		// A run that had no price has no unit.
		if row.OldUnit != "" {
			total.Change.add(row.OldUnit, row.OldAmount.Neg())
		}
		if row.Unit != "" {
			total.Change.add(row.Unit, row.Amount)
		}
		totals[row.CorrectionID] = total
	}
	return job.Each(corrections, func(c Correction) CorrectionTotal {
		return CorrectionTotal{c, totals[c.ID].Runs, totals[c.ID].Change}
	}), err
}

// RefundStands reports whether a correction is a refund that UndoRefund would take back.
func (l *Ledger) RefundStands(ctx context.Context, v access.Viewer, siteID string, id int64) (bool, error) {
	if err := v.At(siteID).MustSeeSite(); err != nil {
		return false, err
	}
	runs, err := l.queries().ListRunsStillRefundedBy(ctx, db.ListRunsStillRefundedByParams{SiteID: siteID, ID: id})
	return len(runs) > 0, err
}
