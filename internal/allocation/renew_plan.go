package allocation

import (
	"context"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"gpuportal/internal/access"
	"gpuportal/internal/errcode"
	"gpuportal/internal/job"
	"gpuportal/internal/usage"
)

// Skip is why a project is left out of a renewal.
type Skip string

// The reasons. A project has Lapsed if its old period ended over a year before the new one starts, and it was not named.
const (
	AlreadyRenewed Skip = "already_renewed"
	Overlapping    Skip = "overlapping"
	Overspent      Skip = "overspent"
	AskedRenewal   Skip = "request_waiting"
	Lapsed         Skip = "lapsed"
	NoOldPeriod    Skip = "no_period"
)

// RenewalLine is what a renewal does to one project.
type RenewalLine struct {
	Project Project
	// Old is zero for a project that has no earlier period.
	Old Period
	// Left is what the old period has left before the renewal.
	Left, Grant, Carried Amounts
	// HasPeriod says that the project has the new period already, and so gets at most its carry-over.
	HasPeriod bool
	Skip      Skip
	// Note says in sentences why it is skipped, or why less is carried over than is left.
	Note string
}

// RenewalPlan has a line for each project, in order of code.
type RenewalPlan []RenewalLine

// Renewed returns the lines that are not skipped.
func (p RenewalPlan) Renewed() RenewalPlan {
	return slices.DeleteFunc(slices.Clone(p), func(l RenewalLine) bool { return l.Skip != "" })
}

// Totals adds up what the projects get.
func (p RenewalPlan) Totals() (granted, carried Amounts) {
	for _, l := range p {
		for unit, amount := range l.Grant {
			granted = granted.plus(unit, amount)
		}
		for unit, amount := range l.Carried {
			carried = carried.plus(unit, amount)
		}
	}
	return granted, carried
}

// Digest stands for all that the plan would write in a new period.
func (p RenewalPlan) Digest(span Span) string {
	lines := job.Each(p.Renewed(), func(l RenewalLine) string { return fmt.Sprint(l.Project.Code, l.Old.ID, l.summary(span)) })
	return hex.EncodeToString(onceKey("renewal", lines))
}

// oldAward is what a plan needs to know of an old period.
type oldAward struct {
	Standing
	granted     Amounts
	carriedOver bool
}

// planRenewal makes the same few queries for any number of projects. It needs a transaction.
func (s *Store) planRenewal(ctx context.Context, t RenewalTerms) (RenewalPlan, error) {
	if err := t.check(); err != nil {
		return nil, err
	}
	plan, err := s.chooseForRenewal(ctx, t)
	if err != nil {
		return nil, err
	}
	awards, err := s.oldAwards(ctx, t.Site, plan)
	if err != nil {
		return nil, err
	}
	today := s.Today(Project{Site: t.Site})
	units := s.site(t.Site).Units()
	for i := range plan {
		if plan[i].Skip == "" {
			plan[i].work(t, awards[plan[i].Old.ID], units, today)
		}
	}
	return plan, nil
}

// chooseForRenewal lists the projects, and skips those that their dates or requests rule out.
func (s *Store) chooseForRenewal(ctx context.Context, t RenewalTerms) (plan RenewalPlan, err error) {
	projects, err := s.Projects(ctx, access.Operator(), t.Site)
	if err != nil {
		return nil, err
	}
	periods, err := s.periodsOfSite(ctx, t.Site)
	if err != nil {
		return nil, err
	}
	asking, err := s.q.ListProjectsAskingRenewal(ctx, t.Site)
	if err != nil {
		return nil, err
	}
	for _, code := range t.Codes {
		if !slices.ContainsFunc(projects, func(p Project) bool { return p.Code == code }) {
			return nil, errcode.Refuse(FieldCodes, "%s has no project %s", s.site(t.Site).Name, job.Quote(code))
		}
	}
	for _, p := range projects {
		l := RenewalLine{Project: p}
		l.place(t, periods[p.ID], slices.Contains(asking, p.ID))
		if slices.Contains(t.Codes, p.Code) || len(t.Codes) == 0 && l.Old.ID != 0 && l.Old.Last <= t.EndsBy {
			plan = append(plan, l)
		}
	}
	return plan, nil
}

const daysToLapse = 366

// place sets the new period among a project's own.
func (l *RenewalLine) place(t RenewalTerms, periods []Period, asking bool) {
	for _, period := range periods {
		if period.First < t.Span.First {
			l.Old = period
		}
		l.HasPeriod = l.HasPeriod || period.Span == t.Span
	}
	overlap := Period{Span: t.Span}.checkAmong(periods)
	switch {
	case l.HasPeriod:
	case overlap != nil:
		l.skip(Overlapping, "The new period cannot be added: %s.", overlap)
	case l.Old.ID == 0:
		l.skip(NoOldPeriod, "It has no earlier period.")
	case asking:
		l.skip(AskedRenewal, "It has asked for a renewal. Decide that under Requests.")
	case len(t.Codes) == 0 && t.Span.First-l.Old.Last > daysToLapse:
		l.skip(Lapsed, "Its last period ended over a year before. Name it to renew it.")
	}
}

func (l *RenewalLine) skip(why Skip, format string, args ...any) {
	l.Skip, l.Note = why, fmt.Sprintf(format, args...)
	l.Grant, l.Carried = nil, nil
}

// oldAwards returns them by period.
func (s *Store) oldAwards(ctx context.Context, siteID string, plan RenewalPlan) (map[int64]oldAward, error) {
	standings := job.Each(plan, func(l RenewalLine) Standing { return Standing{Project: l.Project, Day: l.Old.Last} })
	standings = slices.DeleteFunc(standings, func(one Standing) bool { return one.Day == 0 })
	if err := s.fill(ctx, standings); err != nil {
		return nil, err
	}
	live, err := s.live.Committed(ctx, s.tx, s.site(siteID), job.Each(standings, func(one Standing) string { return one.Project.Code })...)
	if err != nil {
		return nil, err
	}
	awards := map[int64]oldAward{}
	for _, one := range standings {
		one.Live = live[one.Project.Code]
		awards[one.Period.ID] = oldAward{Standing: one}
	}
	grants, err := s.q.SumGrants(ctx, job.Each(plan, func(l RenewalLine) int64 { return l.Old.ID }))
	for _, row := range grants {
		award := awards[row.PeriodID]
		award.granted = award.granted.plus(row.Unit, row.Granted)
		award.carriedOver = award.carriedOver || row.CarriedOver
		awards[row.PeriodID] = award
	}
	return awards, err
}

// work fills in the amounts.
func (l *RenewalLine) work(t RenewalTerms, old oldAward, units []string, today usage.Day) {
	ended := l.Old.Last < today
	carries := t.Carry && (!l.HasPeriod || !old.carriedOver)
	var over Amounts
	for _, unit := range units {
		b := old.In(unit)
		if !b.Awarded.IsZero() || !b.Spent.IsZero() {
			l.Left = l.Left.plus(unit, b.Left())
		}
		over = over.plusAboveZero(unit, b.Left().Neg())
		if !l.HasPeriod {
			l.Grant = l.Grant.plusAboveZero(unit, percentOf(old.granted[unit], t.GrantPercent))
		}
		// A job that is live after the period's end is charged to a later one.
		if !ended {
			b.Committed = job.Some(old.Live.Amounts.In(unit))
		}
		if carries {
			l.Carried = l.Carried.plusAboveZero(unit, t.carryOf(b))
		}
	}
	if l.Carried != nil && !ended {
		l.mindOpenPeriod(t, old)
	}
	switch {
	case l.HasPeriod && l.Carried == nil:
		l.skip(AlreadyRenewed, "%s", strings.TrimSpace("It has the new period already. "+l.Note))
	case over != nil && !t.Overspent:
		l.skip(Overspent, "It has overspent by %s.", over)
	case l.HasPeriod:
		l.Note = strings.TrimSpace("It has the new period already, and gets only its carry-over. " + l.Note)
	}
}

func (t RenewalTerms) carryOf(b Balance) job.Amount {
	most := percentOf(b.Awarded, t.CarryPercent.Value)
	if t.CarryPercent.Set && most.Cmp(b.Available()) < 0 {
		return most
	}
	return b.Available()
}

// mindOpenPeriod keeps a project from losing what it may still spend, unless the terms say so.
func (l *RenewalLine) mindOpenPeriod(t RenewalTerms, old oldAward) {
	switch {
	case !t.CarryEarly:
		l.Carried = nil
		l.Note = "Its carry-over waits until the old period has ended: repeat this renewal from " + Date(l.Old.Last+1) + "."
	case !old.Live.Known:
		l.Note = "The old period has not ended, and nothing is kept back there, since what is committed is unknown."
	default:
		l.Note = strings.TrimSpace("The old period has not ended, and keeps what is committed to " + job.Count(old.Live.Jobs, "live job") + ". " + old.CommittedCaveat())
	}
}

func (a Amounts) plusAboveZero(unit string, amount job.Amount) Amounts {
	if amount.Sign() <= 0 {
		return a
	}
	return a.plus(unit, amount)
}
