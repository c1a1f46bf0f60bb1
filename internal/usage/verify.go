package usage

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"gpuportal/internal/job"
	"gpuportal/internal/postgres"
)

// Verification is what adding up every run again found.
type Verification struct {
	Runs, Totals int64
	Wrong        []WrongTotal
}

// WrongTotal is a daily total that is not the sum of its runs. Kept or FromRuns is zero if that side has no such row.
type WrongTotal struct {
	Of             DailyKey
	Kept, FromRuns Sums
}

// DailyKey is what a daily total is kept by.
type DailyKey struct {
	Site, Project, User, Queue, Model, Unit string
	Day                                     Day
}

// Verify recomputes every daily total of every site from its runs. It may run during an import.
func (l *Ledger) Verify(ctx context.Context) (Verification, error) {
	var v Verification
	err := l.database.InSnapshot(ctx, func(tx pgx.Tx) error {
		q := postgres.PlannedAfresh(tx)
		counts, err := q.CountLedger(ctx)
		if err != nil {
			return err
		}
		v.Runs, v.Totals = counts.Runs, counts.Totals
		rows, err := q.ListWrongDailyTotals(ctx)
		if err != nil {
			return err
		}
		for _, row := range rows {
			key := DailyKey{row.SiteID, row.ProjectCode, row.UserName, row.Queue, row.Model, row.Unit, DayOfSQL(row.Day)}
			if len(v.Wrong) == 0 || v.Wrong[len(v.Wrong)-1].Of != key {
				v.Wrong = append(v.Wrong, WrongTotal{Of: key})
			}
			side := &v.Wrong[len(v.Wrong)-1].FromRuns
			if row.Kept {
				side = &v.Wrong[len(v.Wrong)-1].Kept
			}
			*side = Sums{
				Runs: row.Runs, GPUSeconds: row.GPUSeconds, Amount: row.Amount,
				GPUTime:  job.GPUTime{Measured: row.MeasuredGPUSeconds, Idle: row.IdleGPUSeconds, Busy: row.BusyGPUSeconds},
				IdleGPUs: row.IdleAmount, UnusedGPUs: row.UnusedAmount, Failed: row.FailedAmount, TimedOut: row.TimedOutAmount,
			}
		}
		return nil
	})
	if err != nil {
		return Verification{}, fmt.Errorf("verify the ledger: %w", err)
	}
	return v, nil
}
