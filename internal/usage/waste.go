package usage

import (
	"context"
	"slices"

	"gpuportal/internal/access"
	"gpuportal/internal/job"
)

// Of returns one kind of avoidable spend.
func (s Sums) Of(kind Avoidable) job.Amount {
	switch kind {
	case IdleGPUs:
		return s.IdleGPUs
	case UnusedGPUs:
		return s.UnusedGPUs
	case Failed:
		return s.Failed
	case TimedOut:
		return s.TimedOut
	}
	return job.Amount{}
}

// Waste is one user's avoidable spend of one kind.
type Waste struct {
	User   string
	Kind   Avoidable
	Amount job.Amount
	// Example is a costly run from the day on which most of it was spent.
	Example Run
}

// exampleRuns is how many of that day's runs the example is chosen from.
const exampleRuns = 100

// Wastes returns the users who spent most on each kind, so many of each, the largest amount first.
// The amounts come from the daily totals, and only one day's runs are read for each example.
func (l *Ledger) Wastes(ctx context.Context, v access.Viewer, f Filter, unit string, each int) ([]Waste, error) {
	users, err := l.TotalsIn(ctx, v, f, ByUser, unit)
	if err != nil {
		return nil, err
	}
	var wastes []Waste
	for _, kind := range AvoidableKinds {
		slices.SortStableFunc(users, func(a, b Total) int { return b.Of(kind).Cmp(a.Of(kind)) })
		for _, user := range users[:min(each, len(users))] {
			if user.Of(kind).IsZero() {
				break
			}
			own := f
			own.User = job.Some(user.Key)
			example, err := l.example(ctx, v, own, unit, kind)
			if err != nil {
				return nil, err
			}
			if example != nil {
				wastes = append(wastes, Waste{user.Key, kind, user.Of(kind), *example})
			}
		}
	}
	slices.SortStableFunc(wastes, func(a, b Waste) int { return b.Amount.Cmp(a.Amount) })
	return wastes, nil
}

// example returns nil if an import has just changed the runs.
func (l *Ledger) example(ctx context.Context, v access.Viewer, f Filter, unit string, kind Avoidable) (*Run, error) {
	days, err := l.TotalsIn(ctx, v, f, ByDay, unit)
	if len(days) == 0 {
		return nil, err
	}
	f.From = slices.MaxFunc(days, func(a, b Total) int { return a.Of(kind).Cmp(b.Of(kind)) }).First
	f.To = f.From
	page, err := l.Runs(ctx, v, RunFilter{Filter: f, Avoidable: kind}, "", exampleRuns)
	if len(page.Runs) == 0 {
		return nil, err
	}
	inUnit := func(r Run) job.Amount { return Charged{{r.Unit, r.Sums().Of(kind)}}.In(unit) }
	return new(slices.MaxFunc(page.Runs, func(a, b Run) int { return inUnit(a).Cmp(inUnit(b)) })), err
}

// TotalsIn is Totals for the runs that are priced in one unit.
func (l *Ledger) TotalsIn(ctx context.Context, v access.Viewer, f Filter, by Grouping, unit string) ([]Total, error) {
	totals, err := l.Totals(ctx, v, f, by)
	return slices.DeleteFunc(totals, func(t Total) bool { return t.Unit != unit }), err
}
