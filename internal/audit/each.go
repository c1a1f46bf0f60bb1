package audit

import (
	"context"

	"github.com/jackc/pgx/v5"

	"gpuportal/internal/postgres/db"
)

// RecordEach is Record for one change to many projects, each with a summary of its own.
func RecordEach(ctx context.Context, tx pgx.Tx, e Event, projects []int64, summaries []string) error {
	return db.New(tx).InsertProjectEvents(ctx, db.InsertProjectEventsParams{
		At: e.At, WhoID: e.Who.PersonID, Who: e.Who.Name, SiteID: e.Site, Kind: string(e.Kind), Reason: e.Reason,
		ProjectIds: projects, Summaries: summaries,
	})
}
