package usage

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"gpuportal/internal/access"
	"gpuportal/internal/postgres"
	"gpuportal/internal/postgres/db"
)

// During visits every run of a site that was running between two times on its clocks, and others that ended on their days.
func (l *Ledger) During(ctx context.Context, v access.Viewer, siteID string, start, end time.Time, visit func(*Run)) error {
	if err := v.At(siteID).MustSeeSite(); err != nil {
		return err
	}
	return l.database.InSnapshot(ctx, func(tx pgx.Tx) error {
		later, err := postgres.PlannedAfresh(tx).ListRunsAcross(ctx, db.ListRunsAcrossParams{SiteID: siteID, Day: DayOf(end).SQLDate(), Moment: end})
		if err != nil {
			return err
		}
		for _, row := range later {
			visit(new(runOf(row)))
		}
		return WalkOn(ctx, tx, Filter{Site: siteID, From: DayOf(start), To: DayOf(end)}, func(runs []Run) error {
			for i := range runs {
				visit(&runs[i])
			}
			return nil
		})
	})
}
