package review

import (
	"math"
	"time"

	"gpuportal/internal/builder"
	"gpuportal/internal/estimate"
	"gpuportal/internal/job"
	"gpuportal/internal/site"
	"gpuportal/internal/usage"
)

// rerun weighs other requests against a run's own, as the site would take them now.
type rerun struct {
	run  *usage.Run
	same *estimate.Estimate
	used evidence
}

// rerunOf reports false if the run's request is not known, or has no price in the run's unit.
func rerunOf(s *site.Site, run *usage.Run, others []usage.Run, now time.Time) (rerun, bool) {
	e := estimateAgain(s, run, now)
	if e == nil || e.Cost == nil || e.Cost.Unit != run.Unit {
		return rerun{}, false
	}
	return rerun{run, e, evidenceOf(run, others)}, true
}

// build reads a request as the builder will read its form, which need not be word for word.
func (r rerun) build(request job.Request) *builder.Job {
	s, now := r.same.Site, r.same.At
	return builder.Build(s, builder.From(new(estimate.Request(s, request, now))), now)
}

// check returns nil unless the engine accepts a request and vouches for its price, and it holds all that such runs used.
func (r rerun) check(request job.Request) *builder.Job {
	built := r.build(request)
	e := built.Estimate
	if e == nil || !e.OK() || e.Cost == nil || e.Cost.Unit != r.run.Unit || e.Has(job.CodeUncertain) {
		return nil
	}
	had, has := r.same.Placement.Totals().Held, e.Placement.Totals().Held
	used := job.Resources{CPUs: int(math.Round(r.used.cores.value)), GPUs: r.used.gpus.value, Mem: r.used.memory.value}
	if !used.Min(had).Within(has) {
		return nil
	}
	return built
}

// price is that of a job that takes as long as the run did.
func (r rerun) price(e *estimate.Estimate) job.Amount { return e.Cost.For(r.run.Facts.Duration()) }

// given returns what the scheduler lets a job use.
func given(e *estimate.Estimate) job.Resources {
	totals := e.Placement.Totals()
	totals.Assigned.Mem = totals.Memory()
	return totals.Assigned
}
