package spend

import (
	"context"

	"gpuportal/internal/job"
	"gpuportal/internal/usage"
	"gpuportal/internal/usage/review"
	"gpuportal/web/ui"
)

// wastesOfEachKind is how many members are named for each kind of avoidable spend.
const wastesOfEachKind = 3

// waste is a member's avoidable spend of one kind. Its cheaper is nil if the engine finds no such request.
type waste struct {
	usage.Waste
	cheaper *review.Cheaper
}

func (p Pages) readWastes(ctx context.Context, d *dashboard) error {
	wastes, err := p.Ledger.Wastes(ctx, ui.Viewer(ctx), d.visible, d.balance.Unit, wastesOfEachKind)
	now := ui.VisitOf(ctx).Now
	for _, w := range wastes {
		others, err := p.Ledger.RunsNamedLike(ctx, ui.Viewer(ctx), &w.Example, usage.DayOf(d.site.Local(now)))
		if err != nil {
			return err
		}
		d.wastes = append(d.wastes, waste{w, review.FindCheaper(d.site, &w.Example, now, others...)})
	}
	return err
}

// why follows the job's id, and says what made the example cost more than it had to.
func (w waste) why() string {
	switch f := &w.Example.Facts; {
	case w.Kind == usage.TimedOut:
		return "timed out after " + job.FormatDuration(f.Duration())
	case f.EndState == job.OutOfMemory:
		return "ran out of memory after " + job.FormatDuration(f.Duration())
	case w.Kind == usage.Failed:
		return "failed after " + job.FormatDuration(f.Duration())
	case w.Kind == usage.UnusedGPUs:
		return "left " + job.Count(w.Example.UnusedGPUs(), "GPU") + " idle for " + job.FormatDuration(f.Duration())
	case f.Asked.IsZero():
		return "held " + job.Count(w.Example.HeldGPUs.Value, "GPU") + " and was given " + job.Number(f.Assigned.GPUs)
	default:
		return "held " + job.Count(w.Example.HeldGPUs.Value, "GPU") + " and asked for " + job.Number(f.Asked.GPUs)
	}
}

// cost is the part of the example's charge that is of this kind.
func (w waste) cost() string {
	part, whole := w.Example.Sums().Of(w.Kind), w.Example.Amount
	if part.Equal(whole) {
		return whole.DisplayIn(w.Example.Unit)
	}
	return part.Figure(w.Example.Unit) + " of its " + whole.DisplayIn(w.Example.Unit)
}

func (d *dashboard) avoidableAddress(kind usage.Avoidable, user job.Optional[string]) string {
	return d.jobsAddress(func(f *usage.RunFilter) { f.Avoidable, f.User = kind, user })
}
