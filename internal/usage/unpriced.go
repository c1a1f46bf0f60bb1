package usage

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"gpuportal/internal/job"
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
			tried, priced, err = p.priceSome(ctx, tx)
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

func (p policy) priceSome(ctx context.Context, tx pgx.Tx) (tried, priced int, err error) {
	current := p.current()
	b, err := lock(ctx, tx, current.Site.ID)
	if err != nil {
		return 0, 0, err
	}
	rows, err := b.q.ListRunsToPrice(ctx, db.ListRunsToPriceParams{SiteID: b.site, Revision: current.Number, RowLimit: batchRuns})
	if err != nil {
		return 0, 0, err
	}
	c := changes{why: why{lateRun, "It had no price when its month was closed"}}
	for _, old := range job.Each(rows, runOf) {
		run := old
		p.price(&run)
		if run.Priced() {
			priced++
		}
		c.replace(&old, &run)
	}
	return len(rows), priced, c.write(ctx, b)
}
