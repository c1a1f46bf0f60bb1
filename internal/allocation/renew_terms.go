package allocation

import (
	"context"
	"maps"
	"slices"

	"gpuportal/internal/access"
	"gpuportal/internal/errcode"
	"gpuportal/internal/job"
	"gpuportal/internal/usage"
)

// RenewalTerms say which of a site's projects get a new period, and what goes into it.
// A project's old period is the last one that starts before the new.
type RenewalTerms struct {
	Site string
	// Codes names the projects. Without any, they are those whose old period ends by EndsBy.
	Codes  []string
	EndsBy usage.Day
	Span   Span
	// GrantPercent is of the old period's grants and their corrections.
	GrantPercent job.Amount
	// Carry moves what is left of the old period, up to CarryPercent of its award if that is set.
	Carry        bool
	CarryPercent job.Optional[job.Amount]
	// CarryEarly also takes from a period that has not ended, and leaves there only what is committed.
	CarryEarly bool
	// Overspent renews projects that have spent more than their award, too.
	Overspent bool
}

// The inputs of a renewal, beside its span and reason.
const (
	FieldCodes        Field = "projects"
	FieldEndsBy       Field = "ends_by"
	FieldGrantPercent Field = "grant_percent"
	FieldCarryPercent Field = "carry_percent"
)

const mostGrantPercent = 1000

func (t RenewalTerms) check() error {
	if err := t.Span.check(); err != nil {
		return err
	}
	within := func(percent job.Amount, most int64) bool {
		return percent.Sign() >= 0 && percent.Cmp(job.Whole(most)) <= 0
	}
	switch {
	case len(t.Codes) == 0 && t.EndsBy == 0:
		return errcode.Refuse(FieldEndsBy, "give the day by which the old periods end, or name the projects")
	case !within(t.GrantPercent, mostGrantPercent):
		return errcode.Refuse(FieldGrantPercent, "the grant is from 0 to %s percent of the last one", job.Number(mostGrantPercent))
	case !within(t.CarryPercent.Value, 100):
		return errcode.Refuse(FieldCarryPercent, "the carry-over is from 0 to 100 percent of the award")
	}
	return nil
}

func percentOf(amount, percent job.Amount) job.Amount {
	return amount.Mul(percent).Div(job.Whole(100)).Round(job.ChargePlaces)
}

// UsualRenewal returns the terms to offer: the same again, after the period that most projects are in or have just left.
func (s *Store) UsualRenewal(ctx context.Context, v access.Viewer, siteID string) (RenewalTerms, error) {
	if err := v.At(siteID).MustAdminister(); err != nil {
		return RenewalTerms{}, err
	}
	periods, err := s.periodsOfSite(ctx, siteID)
	today := s.Today(Project{Site: siteID})
	projects := map[Span]int{}
	old := AwardYear(s.site(siteID), today)
	for _, id := range slices.Sorted(maps.Keys(periods)) {
		period, found := job.First(periods[id], func(period Period) bool { return period.Last >= today-renewalSeason })
		if !found {
			continue
		}
		projects[period.Span]++
		if projects[period.Span] > projects[old] {
			old = period.Span
		}
	}
	// The same grant is for as many months.
	months := max(1, (old.Days()*12+365/2)/365)
	next := Span{old.Last + 1, usage.DayOf((old.Last + 1).Time().AddDate(0, months, -1))}
	return RenewalTerms{Site: siteID, EndsBy: old.Last, Span: next, GrantPercent: job.Whole(100)}, err
}

// renewalSeason is for how many days after its end a period is still the likely one to renew or carry over from.
const renewalSeason = 60

// periodsOfSite returns each project's periods, the earliest first.
func (s *Store) periodsOfSite(ctx context.Context, siteID string) (map[int64][]Period, error) {
	rows, err := s.q.ListAwardPeriodsOfSite(ctx, siteID)
	periods := map[int64][]Period{}
	for _, row := range rows {
		periods[row.ProjectID] = append(periods[row.ProjectID], periodFrom(row))
	}
	return periods, err
}
