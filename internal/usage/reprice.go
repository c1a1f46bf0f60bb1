package usage

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"gpuportal/internal/job"
	"gpuportal/internal/postgres"
	"gpuportal/internal/postgres/db"
)

// PriceUnpriced tries a site's unpriced runs under the revisions that have come into force since they were last tried,
// and returns how many got a price. With no new revision it is one quick query, so it may be called at any time.
func (l *Ledger) PriceUnpriced(ctx context.Context, siteID string) (int, error) {
	p, err := l.policyOf(siteID)
	if err != nil {
		return 0, err
	}
	total := 0
	for {
		var tried, priced int
		err := l.database.InTx(ctx, func(tx pgx.Tx) (err error) {
			tried, priced, err = p.priceSome(ctx, postgres.PlannedAfresh(tx))
			return err
		})
		if err != nil {
			return total, fmt.Errorf("price unpriced runs: %w", err)
		}
		total += priced
		if tried < batchRuns {
			return total, nil
		}
	}
}

func (p policy) priceSome(ctx context.Context, q *db.Queries) (tried, priced int, err error) {
	current := p.current()
	if err := q.LockLedger(ctx, current.Site.ID); err != nil {
		return 0, 0, err
	}
	rows, err := q.ListRunsToPrice(ctx, db.ListRunsToPriceParams{SiteID: current.Site.ID, Revision: current.Number, RowLimit: batchRuns})
	if err != nil {
		return 0, 0, err
	}
	var c changes
	for _, old := range job.Each(rows, runOf) {
		run := old
		p.price(&run)
		if run.Priced() {
			priced++
		}
		c.replace(&old, &run)
	}
	return len(rows), priced, c.write(ctx, q, current.Site.ID)
}
