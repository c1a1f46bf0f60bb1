package usage

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"gpuportal/internal/job"
	"gpuportal/internal/postgres"
	"gpuportal/internal/postgres/db"
)

// book is a site's ledger, inside a transaction that holds its lock.
type book struct {
	q    *db.Queries
	site string
	// closedThrough is the last closed day, or zero.
	closedThrough Day
	projectOption *string
}

func lock(ctx context.Context, tx pgx.Tx, siteID string) (book, error) {
	return lockFor(ctx, tx, db.LockLedgerParams{SiteID: siteID})
}

func lockFor(ctx context.Context, tx pgx.Tx, p db.LockLedgerParams) (book, error) {
	q := postgres.PlannedAfresh(tx)
	row, err := q.LockLedger(ctx, p)
	return book{q: q, site: p.SiteID, closedThrough: DayOfSQL(row.ClosedThrough), projectOption: row.ProjectOption}, err
}

// LockLedger keeps a site's runs as they are until tx ends, and returns its last closed day, or zero.
// Whoever also locks the site's projects does that first.
func LockLedger(ctx context.Context, tx pgx.Tx, siteID string) (Day, error) {
	b, err := lock(ctx, tx, siteID)
	return b.closedThrough, err
}

// changes are runs to write, with what they do to the daily totals. They are written once.
type changes struct {
	// why goes on the late lines of the runs that follow. Left at zero, it says that a record has arrived.
	why     why
	moves   []move
	written []db.CopyRunsParams
	// added are the places in written of the runs that have no id yet.
	added   []addition
	deleted []int64
	totals  map[DailyKey]Sums
	names   map[dailyName]bool
}

// move is a run as it was and as it will be. One that is new has no old, and one that is removed has no run.
type move struct {
	old, run *Run
	why
	// ownerBefore is the project that the old run had, or zero, where projects have just gained or lost a code.
	ownerBefore job.Optional[int64]
}

type addition struct {
	run *Run
	at  int
}

func (c *changes) add(run *Run) {
	c.added = append(c.added, addition{run, len(c.written)})
	c.put(nil, run)
}

func (c *changes) replace(old, run *Run) {
	c.deleted = append(c.deleted, old.ID)
	c.put(old, run)
}

func (c *changes) remove(old *Run) {
	c.deleted = append(c.deleted, old.ID)
	c.note(move{old: old, why: c.why})
}

func (c *changes) put(old, run *Run) {
	c.written = append(c.written, run.row())
	c.noteName(run)
	c.note(move{old: old, run: run, why: c.why})
}

func (c *changes) note(m move) {
	c.moves = append(c.moves, m)
	if m.old != nil {
		c.count(m.old, m.old.Sums().negated())
	}
	if m.run != nil {
		c.count(m.run, m.run.Sums())
	}
}

func (c *changes) count(run *Run, sums Sums) {
	if c.totals == nil {
		c.totals = map[DailyKey]Sums{}
	}
	key := DailyKey{run.Site, run.Project, run.Facts.User, run.Facts.Queue, run.Model, run.Unit, run.Day}
	c.totals[key] = c.totals[key].Add(sums)
}

func (c *changes) write(ctx context.Context, b book) error {
	if len(c.moves) == 0 {
		return nil
	}
	if err := c.writeUnsettled(ctx, b); err != nil {
		return err
	}
	return c.settleWritten(ctx, b)
}

// writeUnsettled puts a run that has changed back under its id, so one statement serves new runs and changed ones.
// That statement keeps this process busy too, so it comes last, when an import has had time to read its next batch.
func (c *changes) writeUnsettled(ctx context.Context, b book) error {
	ids, err := b.q.NextRunIDs(ctx, len(c.added))
	if err != nil {
		return err
	}
	for i, a := range c.added {
		a.run.ID, c.written[a.at].ID = ids[i], ids[i]
	}
	if err := c.writeNames(ctx, b.q, b.site); err != nil {
		return err
	}
	if err := c.writeSums(ctx, b); err != nil {
		return err
	}
	if len(c.deleted) > 0 {
		if err := b.q.DeleteRuns(ctx, c.deleted); err != nil {
			return err
		}
	}
	_, err = b.q.CopyRuns(ctx, c.written)
	return err
}

func (c *changes) writeSums(ctx context.Context, b book) error {
	if err := b.q.RaiseLedgerVersion(ctx, b.site); err != nil {
		return err
	}
	if err := c.writeChangedDays(ctx, b); err != nil {
		return err
	}
	if err := c.writeLateLines(ctx, b); err != nil {
		return err
	}
	return c.writeTotals(ctx, b.q, b.site)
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
		p.UnusedAmounts = append(p.UnusedAmounts, sums.UnusedGPUs.String())
		p.MeasuredGPUSeconds = append(p.MeasuredGPUSeconds, sums.GPUTime.Measured)
		p.IdleGPUSeconds = append(p.IdleGPUSeconds, sums.GPUTime.Idle)
		p.BusyGPUSeconds = append(p.BusyGPUSeconds, sums.GPUTime.Busy)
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
