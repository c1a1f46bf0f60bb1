package books

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"gpuportal/internal/access"
	"gpuportal/internal/allocation"
	"gpuportal/internal/allocation/statement"
	"gpuportal/internal/errcode"
	"gpuportal/internal/job"
	"gpuportal/internal/postgres"
	"gpuportal/internal/postgres/db"
)

// Difference says why the export of some days differs, in one unit, from the charges of the runs that ended on them.
type Difference struct {
	Unit string
	// FromEarlier was booked on these days for earlier runs, BookedLater was booked after them for theirs, and Prepaid paid for blocks.
	FromEarlier, BookedLater, Prepaid job.Amount
}

// Amount is the export's figure less that of the runs.
func (d Difference) Amount() job.Amount { return d.FromEarlier.Sub(d.BookedLater).Add(d.Prepaid) }

// Differences has one for each unit in which the two differ, in order. It reads only late lines and award entries.
func (s *Store) Differences(ctx context.Context, v access.Viewer, siteID string, span allocation.Span) ([]Difference, error) {
	if err := v.At(siteID).MustSeeSite(); err != nil {
		return nil, err
	}
	current, found := s.sites.Site(siteID, s.now())
	if !found {
		return nil, errcode.ErrNotFound
	}
	q := postgres.PlannedAfresh(s.database.Pool)
	late, lateErr := q.SumLateLinesAcross(ctx, db.SumLateLinesAcrossParams{SiteID: siteID, FirstDay: span.First.SQLDate(), LastDay: span.Last.SQLDate()})
	awards, awardsErr := statement.ReadAwards(ctx, q, current, 0)
	if err := cmp.Or(lateErr, awardsErr); err != nil {
		return nil, err
	}
	ofUnit := map[string]Difference{}
	for _, row := range late {
		ofUnit[row.Unit] = Difference{Unit: row.Unit, FromEarlier: row.FromEarlier, BookedLater: row.BookedLater}
	}
	for _, e := range awards.In(span) {
		if e.Kind == allocation.Prepaid {
			d := ofUnit[e.Unit]
			d.Unit, d.Prepaid = e.Unit, d.Prepaid.Sub(e.Amount)
			ofUnit[e.Unit] = d
		}
	}
	maps.DeleteFunc(ofUnit, func(_ string, d Difference) bool { return d.Amount().IsZero() })
	return slices.SortedFunc(maps.Values(ofUnit), func(a, b Difference) int { return cmp.Compare(a.Unit, b.Unit) }), nil
}
