package usage

import (
	"context"
	"maps"

	"github.com/jackc/pgx/v5"

	"gpuportal/internal/job"
	"gpuportal/internal/postgres"
	"gpuportal/internal/postgres/db"
)

// Drawn is what the run takes from its project's award: its amount, unless a block has paid for it.
func (r *Run) Drawn() job.Amount {
	if r.Prepaid {
		return job.Amount{}
	}
	return r.Amount
}

// SettleBlocks brings the runs of some project codes into line with their blocks, in the transaction that changed those.
func SettleBlocks(ctx context.Context, tx pgx.Tx, siteID string, codes ...string) error {
	q := postgres.PlannedAfresh(tx)
	if err := q.LockLedgerForBlocks(ctx, siteID); err != nil {
		return err
	}
	var c changes
	if err := c.settle(ctx, q, Filter{Site: siteID}, codes); err != nil {
		return err
	}
	return c.writeTotals(ctx, q, siteID)
}

// settleWritten does the same for the days whose runs have just been written.
func (c *changes) settleWritten(ctx context.Context, q *db.Queries, siteID string) (*changes, error) {
	codes, err := q.ListProjectCodesWithBlocks(ctx, siteID)
	if err != nil || len(codes) == 0 {
		return c, err
	}
	days := Filter{Site: siteID}
	for key := range c.totals {
		days.To = max(days.To, key.Day)
		if days.From == 0 || key.Day < days.From {
			days.From = key.Day
		}
	}
	// A transaction that is tried again starts from the same changes.
	settled := &changes{totals: maps.Clone(c.totals)}
	return settled, settled.settle(ctx, q, days, codes)
}

// settle marks the runs that have come inside a block or left one, and counts what that does to the totals.
func (c *changes) settle(ctx context.Context, q *db.Queries, days Filter, codes []string) error {
	rows, err := q.SettlePrepaidRuns(ctx, db.SettlePrepaidRunsParams{
		SiteID: days.Site, ProjectCodes: codes, FirstDay: days.From.SQLDate(), LastDay: days.To.SQLDate(),
	})
	for _, run := range job.Each(rows, runOf) {
		c.count(&run, run.Sums())
		run.Prepaid = !run.Prepaid
		c.count(&run, run.Sums().negated())
	}
	return err
}
