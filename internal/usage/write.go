package usage

import (
	"cmp"
	"context"
	"slices"

	"gpuportal/internal/postgres/db"
)

// changes are runs to write, with what they do to the daily totals.
type changes struct {
	added   []db.CopyRunsParams
	updated []db.UpdateRunsParams
	totals  map[DailyKey]Sums
	names   map[dailyName]bool
}

func (c *changes) add(run *Run) {
	c.added = append(c.added, run.row())
	c.noteName(run)
	c.count(run, run.Sums())
}

func (c *changes) replace(old, run *Run) {
	c.updated = append(c.updated, db.UpdateRunsParams(run.row()))
	c.noteName(run)
	c.count(old, old.Sums().negated())
	c.count(run, run.Sums())
}

func (c *changes) count(run *Run, sums Sums) {
	if c.totals == nil {
		c.totals = map[DailyKey]Sums{}
	}
	key := DailyKey{run.Site, run.Project, run.Facts.User, run.Facts.Queue, run.Model, run.Unit, run.Day}
	c.totals[key] = c.totals[key].Add(sums)
}

// write needs a transaction that holds the site's lock.
func (c *changes) write(ctx context.Context, q *db.Queries, siteID string) error {
	if len(c.totals) == 0 {
		return nil
	}
	if len(c.added) > 0 {
		if _, err := q.CopyRuns(ctx, c.added); err != nil {
			return err
		}
	}
	if len(c.updated) > 0 {
		var failed error
		q.UpdateRuns(ctx, c.updated).Exec(func(_ int, err error) { failed = cmp.Or(failed, err) })
		if failed != nil {
			return failed
		}
	}
	if err := q.RaiseLedgerVersion(ctx, siteID); err != nil {
		return err
	}
	if err := c.writeNames(ctx, q, siteID); err != nil {
		return err
	}
	settled, err := c.settleWritten(ctx, q, siteID)
	if err != nil {
		return err
	}
	return settled.writeTotals(ctx, q, siteID)
}

func (c *changes) writeTotals(ctx context.Context, q *db.Queries, siteID string) error {
	p := db.AddToDailyTotalsParams{SiteID: siteID}
	emptied := db.DeleteEmptyDailyTotalsParams{SiteID: siteID}
	for key, sums := range c.totals {
		p.ProjectCodes = append(p.ProjectCodes, key.Project)
		p.Days = append(p.Days, key.Day.SQLDate())
		p.UserNames = append(p.UserNames, key.User)
		p.Queues = append(p.Queues, key.Queue)
		p.Models = append(p.Models, key.Model)
		p.Units = append(p.Units, key.Unit)
		p.Runs = append(p.Runs, sums.Runs)
		p.GPUSeconds = append(p.GPUSeconds, sums.GPUSeconds.String())
		p.Amounts = append(p.Amounts, sums.Amount.String())
		p.IdleAmounts = append(p.IdleAmounts, sums.IdleGPUs.String())
		p.FailedAmounts = append(p.FailedAmounts, sums.Failed.String())
		p.TimedOutAmounts = append(p.TimedOutAmounts, sums.TimedOut.String())
		if sums.Runs < 0 && !slices.Contains(emptied.Days, key.Day.SQLDate()) {
			emptied.Days = append(emptied.Days, key.Day.SQLDate())
		}
	}
	if err := q.AddToDailyTotals(ctx, p); err != nil || emptied.Days == nil {
		return err
	}
	return q.DeleteEmptyDailyTotals(ctx, emptied)
}
