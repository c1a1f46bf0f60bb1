package usage

import (
	"context"

	"github.com/jackc/pgx/v5"

	"gpuportal/internal/job"
	"gpuportal/internal/postgres/db"
)

// SettleBlocks brings the runs of some project codes into line with their blocks, in the transaction that changed those.
func SettleBlocks(ctx context.Context, tx pgx.Tx, siteID string, codes ...string) error {
	b, err := lock(ctx, tx, siteID)
	if err != nil {
		return err
	}
	var c changes
	if err := c.settle(ctx, b.q, Filter{Site: siteID}, codes); err != nil {
		return err
	}
	return c.writeSums(ctx, b)
}

// settleWritten does the same for the days whose runs have just been written.
func (c *changes) settleWritten(ctx context.Context, q *db.Queries, siteID string) error {
	codes, err := q.ListProjectCodesWithBlocks(ctx, siteID)
	if err != nil || len(codes) == 0 {
		return err
	}
	days := Filter{Site: siteID}
	for key := range c.totals {
		days.To = max(days.To, key.Day)
		if days.From == 0 || key.Day < days.From {
			days.From = key.Day
		}
	}
	return c.settle(ctx, q, days, codes)
}

// settle marks the runs that have come inside a block or left one, and counts what that does to the totals.
func (c *changes) settle(ctx context.Context, q *db.Queries, days Filter, codes []string) error {
	rows, err := q.SettlePrepaidRuns(ctx, db.SettlePrepaidRunsParams{
		SiteID: days.Site, ProjectCodes: codes, FirstDay: days.From.SQLDate(), LastDay: days.To.SQLDate(),
	})
	for _, run := range job.Each(rows, runOf) {
		old := run
		old.Prepaid = !run.Prepaid
		c.note(move{old: &old, run: &run, why: why{kind: lateBlock, note: "A prepaid block was recorded or undone"}})
	}
	return err
}
