package allocation

import (
	"context"
	"fmt"
	"slices"

	"gpuportal/internal/access"
	"gpuportal/internal/cluster"
	"gpuportal/internal/job"
	"gpuportal/internal/postgres/db"
	"gpuportal/internal/site"
	"gpuportal/internal/usage"
)

// Balance is a project's account in one unit and one period. Units are never added to each other.
type Balance struct {
	Unit string
	// Awarded is the sum of the period's entries. Spent is its prepaid blocks, and what the runs that ended in it drew.
	Awarded, Spent job.Amount
	// Committed is the most that running and waiting jobs will cost. It is unknown without a fresh snapshot.
	Committed job.Optional[job.Amount]
	// AtLeast is the part of it that is known even then, at a site that refuses jobs.
	AtLeast job.Amount
}

// Left is awarded less spent. It is negative for an overspent award.
func (b Balance) Left() job.Amount { return b.Awarded.Sub(b.Spent) }

// Available is what is left less what is committed. While that is unknown, it is the most that could be available.
func (b Balance) Available() job.Amount { return b.Left().Sub(b.Committed.Or(b.AtLeast)) }

// Standing is a project's balances on a day.
type Standing struct {
	Project Project
	Day     usage.Day
	// Period is nil on a day outside every period, when all balances are zero and runs are unfunded.
	Period *Period
	// Balances has one for each unit of the site, its own first, and then any other that the period holds.
	Balances []Balance
	// Live is the jobs behind what is committed.
	Live cluster.Commitment
	// InBlock says that one of its prepaid blocks runs jobs now.
	InBlock bool
}

// In returns the balance in one unit, which is zero if there is none.
func (s Standing) In(unit string) Balance {
	if at := slices.IndexFunc(s.Balances, func(b Balance) bool { return b.Unit == unit }); at >= 0 {
		return s.Balances[at]
	}
	return Balance{Unit: unit}
}

// Obstacles says, a sentence each, why the site's rules would not let the project run. There are none if it can.
func (s Standing) Obstacles(at *site.Site) []string {
	var found []string
	for _, unit := range at.Units() {
		needsBalance := slices.Contains(at.Awards.NeedsBalance, unit)
		switch b := s.In(unit); {
		case !needsBalance && !slices.Contains(at.Awards.NeedsAward, unit):
		case b.Awarded.Sign() <= 0:
			found = append(found, fmt.Sprintf("%s needs an award of %s, and %s has none for %s.", at.Name, unit, s.Project.Code, Date(s.Day)))
		case needsBalance && b.Left().Add(at.Awards.Overdraft(b.Awarded)).Sign() <= 0:
			found = append(found, fmt.Sprintf("%s needs a positive balance of %s, and %s has %s.", at.Name, unit, s.Project.Code, b.Left().Figure(unit)))
		}
	}
	return found
}

// Exhaustion says, a sentence each, why the project should start no more jobs: the site's rules, or nothing left in any unit that
// jobs are charged in. What is committed plays no part, since those jobs are the ones that stopping the project would hold back.
func (s Standing) Exhaustion(at *site.Site) []string {
	obstacles := s.Obstacles(at)
	switch {
	case s.InBlock:
		return nil
	case obstacles != nil:
		return obstacles
	case s.Period == nil:
		return []string{fmt.Sprintf("%s has no award for %s.", s.Project.Code, Date(s.Day))}
	}
	var spent []string
	for _, unit := range at.ChargedUnits() {
		b := s.In(unit)
		if b.Left().Add(at.Awards.Overdraft(b.Awarded)).Sign() > 0 {
			return nil
		}
		if unit == at.Unit || !b.Awarded.IsZero() {
			spent = append(spent, fmt.Sprintf("%s has spent %s of its %s %s.", s.Project.Code, b.Spent.Figure(unit), b.Awarded.Figure(unit), unit))
		}
	}
	return spent
}

// Hindrances says why the project cannot run: all that makes it exhausted at a site that refuses, and elsewhere only the site's rules.
func (s Standing) Hindrances(at *site.Site) []string {
	if at.Awards.Refuses() {
		return s.Exhaustion(at)
	}
	return s.Obstacles(at)
}

// Standing returns a project's balances in the period that holds a day, counting the runs up to that day.
// For all of a past period, pass its last day.
func (s *Store) Standing(ctx context.Context, v access.Viewer, p Project, day usage.Day) (Standing, error) {
	if err := p.Rights(v).MustSeeProject(); err != nil {
		return Standing{}, err
	}
	standings := []Standing{{Project: p, Day: day}}
	err := s.fillWithCommitted(ctx, standings)
	return standings[0], err
}

// Standings returns today's standing of each project, in the same order. More projects make no more queries.
func (s *Store) Standings(ctx context.Context, v access.Viewer, projects []Project) ([]Standing, error) {
	standings := make([]Standing, len(projects))
	for i, p := range projects {
		if err := p.Rights(v).MustSeeProject(); err != nil {
			return nil, err
		}
		standings[i] = Standing{Project: p, Day: s.Today(p)}
	}
	return standings, s.fillWithCommitted(ctx, standings)
}

// fill completes the standings of different projects.
func (s *Store) fill(ctx context.Context, standings []Standing) error {
	var asked db.ListAwardPeriodsOnDaysParams
	ofProject := make(map[int64]*Standing, len(standings))
	for i := range standings {
		one := &standings[i]
		for _, unit := range s.site(one.Project.Site).Units() {
			one.Balances = append(one.Balances, Balance{Unit: unit})
		}
		asked.ProjectIds = append(asked.ProjectIds, one.Project.ID)
		asked.Days = append(asked.Days, one.Day.SQLDate())
		ofProject[one.Project.ID] = one
	}
	inBlocks, err := s.q.ListProjectsInBlocks(ctx, db.ListProjectsInBlocksParams{ProjectIds: asked.ProjectIds, At: s.now()})
	if err != nil {
		return fmt.Errorf("read prepaid blocks: %w", err)
	}
	for _, id := range inBlocks {
		ofProject[id].InBlock = true
	}
	periods, err := s.q.ListAwardPeriodsOnDays(ctx, asked)
	if err != nil {
		return fmt.Errorf("read award periods: %w", err)
	}
	var summed db.SumAwardPeriodsParams
	ofPeriod := make(map[int64]*Standing, len(periods))
	for _, row := range periods {
		one := ofProject[row.ProjectID]
		one.Period = new(periodFrom(row))
		ofPeriod[row.ID] = one
		summed.PeriodIds = append(summed.PeriodIds, row.ID)
		summed.Days = append(summed.Days, one.Day.SQLDate())
	}
	sums, err := s.q.SumAwardPeriods(ctx, summed)
	for _, row := range sums {
		one := ofPeriod[row.PeriodID]
		b := Balance{Unit: row.Unit, Awarded: row.Awarded, Spent: row.Spent}
		if at := slices.IndexFunc(one.Balances, func(b Balance) bool { return b.Unit == row.Unit }); at >= 0 {
			one.Balances[at] = b
		} else {
			one.Balances = append(one.Balances, b)
		}
	}
	return err
}

// Unfunded adds up a project's runs that ended outside all of its periods.
func (s *Store) Unfunded(ctx context.Context, v access.Viewer, p Project) (usage.Charged, error) {
	if err := p.Rights(v).MustSeeProject(); err != nil {
		return nil, err
	}
	rows, err := s.q.SumUnfundedRuns(ctx, db.SumUnfundedRunsParams{SiteID: p.Site, Code: p.Code, ProjectID: p.ID})
	return job.Each(rows, func(row db.SumUnfundedRunsRow) usage.UnitAmount { return usage.UnitAmount(row) }), err
}
