package pbs

import (
	"slices"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/directive"
)

// asSubmitted rewords a recorded select statement, which a hook may have written, as the site takes it from a user.
// It adds those of the recorded job-wide resources that the site's rules go by.
func (s Scheduler) asSubmitted(r job.Request, queue string, recorded job.ResourceList) job.Request {
	rules := &s.site.Rules
	// A value with no factor is kept only where it leaves the job without a price.
	_, unpriced := s.site.PriceFactorsIn(queue, recorded)
	for _, label := range recorded.Labels() {
		switch {
		case slices.Contains(rules.JobWideResources, label.Name):
			addToChunks(r.PBS.Chunks, label)
		case s.site.PriceFactor(label) != nil, unpriced != nil && s.pricedResource(label.Name) != "":
			r.PBS.Choices = r.PBS.Choices.With(label)
		}
	}
	if rules.TotalsBecomeNodes && rules.Forbids(keySelect) {
		named := r.Queue
		r.Queue = queue
		r = s.asTotals(r)
		r.Queue = named
	}
	return r
}

// OptionsOf returns a live job's options as its user would give them.
func (s Scheduler) OptionsOf(l *job.Live) []string {
	rules := &s.site.Rules
	if len(s.site.PriceFactors) == 0 && len(rules.JobWideResources) == 0 && !rules.TotalsBecomeNodes {
		return l.Options
	}
	reading := s.Read(job.Source{Args: l.Options})
	if reading.Incomplete || len(l.Options) == 0 {
		return l.Options
	}
	return slices.Concat(directive.Words(s.Options(s.asSubmitted(reading.Request, l.Queue, l.JobWide)), nil)...)
}
