package allocation

import (
	"context"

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
