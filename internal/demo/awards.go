package demo

import (
	"context"
	"errors"
	"time"

	"gpuportal/internal/access"
	"gpuportal/internal/allocation"
	"gpuportal/internal/errcode"
	"gpuportal/internal/job"
	"gpuportal/internal/usage"
)

const (
	// startUpPace leaves a little of the start-up award unused.
	startUpPace = 85
	// undrawnAward is given in each unit that a site demands and no sample job draws on.
	undrawnAward = 1_000
)

// firstAwards funds a new project from the start of its usage, and returns the period that holds today.
func (o office) firstAwards(ctx context.Context, p allocation.Project, sample project) (allocation.Span, error) {
	first := o.dayOf(o.now.Add(-history))
	today := o.dayOf(o.now)
	if sample.inCrowd {
		span := yearFrom(o.dayOf(o.now.Add(-crowdHistory)))
		return span, o.award(ctx, p, span, sample.pace)
	}
	if sample.daysLeft > 0 {
		span := allocation.Span{First: first, Last: today + usage.Day(sample.daysLeft)}
		return span, o.award(ctx, p, span, sample.pace)
	}
	year, month, _ := today.Time().Date()
	current := yearFrom(usage.DayOf(time.Date(year, month-monthsIn, 1, 0, 0, 0, 0, time.UTC)))
	if err := o.award(ctx, p, allocation.Span{First: first, Last: current.First - 1}, min(sample.pace, startUpPace)); err != nil {
		return current, err
	}
	return current, o.award(ctx, p, current, sample.pace)
}

// renew follows each project's last period, if that is over, with as many years as reach today.
func (o office) renew(ctx context.Context, story story) error {
	for _, sample := range story.allProjects() {
		p, err := o.projects.At(o.now).ByCode(ctx, access.Operator(), o.site.ID, sample.code)
		if errors.Is(err, errcode.ErrNotFound) {
			continue // Someone trying the demo gave it another code.
		} else if err != nil {
			return err
		}
		periods, err := o.projects.At(o.now).Periods(ctx, access.Operator(), p)
		if err != nil {
			return err
		}
		if len(periods) == 0 {
			continue
		}
		for last := periods[len(periods)-1].Span; last.Last < o.dayOf(o.now); {
			last = yearFrom(last.Last + 1)
			if err := o.award(ctx, p, last, sample.pace); err != nil {
				return err
			}
		}
	}
	return nil
}

func yearFrom(first usage.Day) allocation.Span {
	return allocation.Span{First: first, Last: usage.DayOf(first.Time().AddDate(1, 0, -1))}
}

// award adds a period, with a round amount of which the project's jobs will spend about pace percent.
func (o office) award(ctx context.Context, p allocation.Project, span allocation.Span, pace int64) error {
	year, month, day := span.First.Time().Date()
	opens := time.Date(year, month, day, 0, 0, 0, 0, o.site.Zone.Location())
	spend := o.spend(p.Code, opens, span.Days())
	store := o.projects.At(opens)
	period, err := store.AddPeriod(ctx, o.admin, p, span, reason)
	if err != nil {
		return err
	}
	for _, unit := range o.site.Units() {
		amount := job.Whole(undrawnAward)
		if spend[unit].Sign() > 0 {
			amount = roundedUp(spend[unit].Mul(job.Whole(100)).Div(job.Whole(pace)))
		}
		if err := store.Post(ctx, o.admin, p, allocation.Posting{Kind: allocation.Grant, Period: period.ID, Unit: unit, Amount: amount, Reason: reason}); err != nil {
			return err
		}
	}
	return nil
}

// spend returns about what a project's jobs cost over so many days.
func (w workload) spend(code string, from time.Time, days int) allocation.Amounts {
	ran := map[*routine]time.Duration{}
	for _, j := range w.runsBetween(from, from.AddDate(0, 0, days), func(t *turn) bool { return t.code == code }) {
		ran[j.routine] += j.elapsed()
	}
	spend := allocation.Amounts{}
	for r, elapsed := range ran {
		cost := r.estimate.CostFor(r.limit()).Mul(job.Whole(int64(elapsed / time.Second))).Div(job.Whole(int64(r.limit() / time.Second)))
		spend[r.estimate.Cost.Unit] = spend[r.estimate.Cost.Unit].Add(cost)
	}
	return spend
}

// roundedUp returns the next amount of two significant digits.
func roundedUp(amount job.Amount) job.Amount {
	step := job.Whole(1)
	for amount.Div(step).Cmp(job.Whole(100)) >= 0 {
		step = step.Mul(job.Whole(10))
	}
	return amount.Div(step).Floor().Add(job.Whole(1)).Mul(step)
}
