package usage

import (
	"context"
	"fmt"
	"time"

	"gpuportal/internal/job"
)

// Correction is a run's part in a re-pricing. The run keeps its charge, and its project's award made up the difference.
type Correction struct {
	From, To UnitAmount
	Revision int
	At       time.Time
	Reason   string
}

func (l *Ledger) corrections(ctx context.Context, runID int64) ([]Correction, error) {
	rows, err := l.queries().ListCorrectionsOfRun(ctx, runID)
	if err != nil {
		return nil, fmt.Errorf("read a run's corrections: %w", err)
	}
	var numbers job.Decimals
	corrections := make([]Correction, len(rows))
	for i, row := range rows {
		corrections[i] = Correction{
			From: UnitAmount{Unit: row.OldUnit, Amount: numbers.Read(row.OldAmount)}, To: UnitAmount{Unit: row.Unit, Amount: numbers.Read(row.Amount)},
			Revision: row.Revision, At: row.MadeAt, Reason: row.Reason,
		}
	}
	return corrections, numbers.Err
}
