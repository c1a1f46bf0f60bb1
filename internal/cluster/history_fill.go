package cluster

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"gpuportal/internal/job"
	"gpuportal/internal/postgres/db"
	"gpuportal/internal/site"
)

// FillHistory gives each past hour of the week that has no load that of one snapshot, for a source that can look back.
// The latest snapshot stays as it is.
func (st *Store) FillHistory(ctx context.Context, s *site.Site, server string, snapshotAt func(time.Time) job.Snapshot) error {
	all, err := st.History(ctx, s.ID)
	if err != nil {
		return err
	}
	known := map[int64]bool{}
	for _, series := range all {
		for _, hour := range series.Hours {
			known[hour.Start.Unix()] = known[hour.Start.Unix()] || series.Server == server
		}
	}
	thisHour := st.now().Truncate(time.Hour)
	return st.database.InTx(ctx, func(tx pgx.Tx) error {
		for hour := thisHour.Add(time.Hour - historySpan); hour.Before(thisHour); hour = hour.Add(time.Hour) {
			if known[hour.Unix()] {
				continue
			}
			snap := snapshotAt(hour.Add(time.Hour / 2))
			overview, _, err := st.digest(s, &snap, nil)
			if err != nil {
				return err
			}
			if err := addToHistory(ctx, db.New(tx), feedKey{s.ID, server}, &overview); err != nil {
				return err
			}
		}
		return nil
	})
}
