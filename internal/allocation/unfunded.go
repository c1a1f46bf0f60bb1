package allocation

import (
	"context"
	"fmt"

	"gpuportal/internal/access"
	"gpuportal/internal/job"
	"gpuportal/internal/postgres/db"
	"gpuportal/internal/usage"
)

// UnfundedRuns are a project's runs that ended in one gap before, between or after its periods.
type UnfundedRuns struct {
	Project Project
	// Span is from the day of the earliest to that of the latest.
	Span
	// Runs counts those without a price too.
	Runs    int64
	Charged usage.Charged
}

// Filter chooses just those runs.
func (u UnfundedRuns) Filter() usage.Filter {
	return usage.Filter{Site: u.Project.Site, Project: job.Some(u.Project.Code), From: u.First, To: u.Last}
}

// UnfundedAt returns the runs of a site's projects that ended in a span and outside every period, in order of code and day.
// A day of the span that is zero is no bound.
func (s *Store) UnfundedAt(ctx context.Context, v access.Viewer, siteID string, span Span) ([]UnfundedRuns, error) {
	if err := v.At(siteID).MustSeeSite(); err != nil {
		return nil, err
	}
	rows, err := s.q.SumUnfundedStretches(ctx, db.SumUnfundedStretchesParams{SiteID: siteID, FirstDay: span.First.SQLDate(), LastDay: span.Last.SQLDate()})
	if err != nil {
		return nil, fmt.Errorf("add up unfunded runs: %w", err)
	}
	var all []UnfundedRuns
	for i, row := range rows {
		days := Span{usage.DayOfSQL(row.UsedFirstDay), usage.DayOfSQL(row.UsedLastDay)}
		if i == 0 || row.Project.ID != rows[i-1].Project.ID || row.Gap != rows[i-1].Gap {
			all = append(all, UnfundedRuns{Project: projectFrom(row.Project), Span: days})
		}
		gap := &all[len(all)-1]
		gap.Span = Span{min(gap.First, days.First), max(gap.Last, days.Last)}
		gap.Runs += row.UsedRuns
		if row.UsedUnit != "" {
			gap.Charged = append(gap.Charged, usage.UnitAmount{Unit: row.UsedUnit, Amount: row.UsedAmount})
		}
	}
	return all, nil
}
