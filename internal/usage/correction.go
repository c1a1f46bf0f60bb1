package usage

import (
	"context"
	"fmt"
	"time"

	"gpuportal/internal/job"
	"gpuportal/internal/postgres/db"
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
	return job.Each(rows, func(row db.ListCorrectionsOfRunRow) Correction {
		return Correction{
			From: UnitAmount{Unit: row.OldUnit, Amount: row.OldAmount}, To: UnitAmount{Unit: row.Unit, Amount: row.Amount},
			Revision: row.Revision, At: row.MadeAt, Reason: row.Reason,
		}
	}), nil
}
