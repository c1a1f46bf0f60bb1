package review

import (
	"time"

	"gpuportal/internal/builder"
	"gpuportal/internal/estimate"
	"gpuportal/internal/job"
	"gpuportal/internal/site"
	"gpuportal/internal/usage"
)

// trialTime is long enough for most faults to show, and to measure a program's speed.
const trialTime = 15 * time.Minute

// Cheaper is a request that the builder prices below a run.
type Cheaper struct {
	Label string
	Form  builder.Form
	// Amount is its price for the time that the run took or, for a Trial, for all of its own shorter limit.
	Amount job.Amount
	Trial  bool
}

// FindCheaper returns a request that would run at the site today, and that costs less than both the run did and its
// request would now. For a run that failed or timed out, that may be a short trial. It returns nil if there is none.
func FindCheaper(s *site.Site, run *usage.Run, now time.Time) *Cheaper {
	e := estimateAgain(s, run, now)
	if e == nil || e.Cost == nil || e.Cost.Unit != run.Unit {
		return nil
	}
	elapsed := run.Facts.Duration()
	try := func(label string, request job.Request, trial bool) *Cheaper {
		// The price is that of the form as the builder will read it, which need not be the request word for word.
		form := builder.From(new(estimate.Request(s, request, now)))
		after := builder.Build(s, form, now).Estimate
		if after == nil || !after.OK() || after.Cost == nil || after.Cost.Unit != run.Unit || after.Has(job.CodeUncertain) {
			return nil
		}
		amount := after.Cost.For(elapsed)
		if trial {
			amount = after.Cost.Total
		}
		if amount.Cmp(run.Amount) >= 0 || amount.Cmp(e.Cost.For(elapsed)) >= 0 {
			return nil
		}
		return &Cheaper{label, form, amount, trial}
	}
	for _, advice := range e.Advise() {
		if found := try(advice.Label, *advice.Request, false); found != nil {
			return found
		}
	}
	if sums := run.Sums(); sums.Failed.IsZero() && sums.TimedOut.IsZero() {
		return nil
	}
	trial := e.Request.With(func(r *job.Request) { r.Walltime = job.Some(trialTime) })
	return try("Try it for "+job.FormatDuration(trialTime)+" first", trial, true)
}
