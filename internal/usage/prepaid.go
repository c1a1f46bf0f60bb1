package usage

import (
	"cmp"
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
	return b.settle(ctx, Filter{}, codes)
}

// settleWritten does the same for the days whose runs have just been written.
func (c *changes) settleWritten(ctx context.Context, b book) error {
	codes, err := b.q.ListProjectCodesWithBlocks(ctx, b.site)
	if err != nil || len(codes) == 0 {
		return err
	}
	var days Filter
	for key := range c.totals {
		days.From, days.To = min(cmp.Or(days.From, key.Day), key.Day), max(days.To, key.Day)
	}
	return b.settle(ctx, days, codes)
}

// settle marks the runs that have come inside a block or left one, and writes what that does to the totals.
func (b book) settle(ctx context.Context, days Filter, codes []string) error {
	rows, err := b.q.SettlePrepaidRuns(ctx, db.SettlePrepaidRunsParams{
		SiteID: b.site, ProjectCodes: codes, FirstDay: days.From.SQLDate(), LastDay: days.To.SQLDate(),
	})
	if err != nil || len(rows) == 0 {
		return err
	}
	var c changes
	for _, run := range job.Each(rows, runOf) {
		old := run
		old.Prepaid = !run.Prepaid
		c.note(move{old: &old, run: &run, why: why{kind: lateBlock, note: "A prepaid block was recorded or undone"}})
	}
	return c.writeSums(ctx, b)
}
