package allocation

import (
	"context"
	"slices"

	"gpuportal/internal/access"
	"gpuportal/internal/usage"
)

// Award is one period of one project.
type Award struct {
	Project Project
	Period  Period
}

// Calendar holds the award periods of a site's projects, by code.
type Calendar map[string][]Award

// Calendar returns a site's periods as they are now.
func (s *Store) Calendar(ctx context.Context, siteID string) (Calendar, error) {
	projects, err := s.Projects(ctx, access.Operator(), siteID)
	if err != nil {
		return nil, err
	}
	calendar := make(Calendar, len(projects))
	for _, p := range projects {
		periods, err := s.Periods(ctx, access.Operator(), p)
		if err != nil {
			return nil, err
		}
		for _, period := range periods {
			calendar[p.Code] = append(calendar[p.Code], Award{p, period})
		}
	}
	return calendar, nil
}

// Funding returns the award that a run counts in, or nil if it is unfunded.
func (c Calendar) Funding(run *usage.Run) *Award {
	awards := c[run.Project]
	for i := range awards {
		if awards[i].Period.Contains(run.Day) {
			return &awards[i]
		}
	}
	return nil
}

// Award returns the award of a period, or nil if that has been removed.
func (c Calendar) Award(period int64) *Award {
	for _, awards := range c {
		if at := slices.IndexFunc(awards, func(a Award) bool { return a.Period.ID == period }); at >= 0 {
			return &awards[at]
		}
	}
	return nil
}
