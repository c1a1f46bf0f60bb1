package review

import (
	"slices"
	"time"

	"gpuportal/internal/builder"
	"gpuportal/internal/estimate"
	"gpuportal/internal/job"
	"gpuportal/internal/site"
	"gpuportal/internal/usage"
)

// Again returns a run's request as the builder's form, and false if the record does not hold it.
func Again(s *site.Site, run *usage.Run, now time.Time) (builder.Form, bool) {
	e := estimateAgain(s, run, now)
	if e == nil {
		return builder.Form{}, false
	}
	return builder.From(e), true
}

// estimateAgain returns nil if the record does not hold the request. It leaves out what would only be in the way of a
// price: a queue that the site no longer has, or never described, and a name that the scheduler took although the portal would not.
func estimateAgain(s *site.Site, run *usage.Run, at time.Time) *estimate.Estimate {
	request, held := run.Request(s)
	if !held {
		return nil
	}
	if !slices.ContainsFunc(s.Queues, func(q site.Queue) bool { return q.Name == request.Queue }) {
		request.Queue = ""
	}
	e := estimate.Request(s, request, at)
	if slices.ContainsFunc(e.Findings, func(f estimate.Finding) bool { return f.Severity == job.Error && f.Field == job.FieldName }) {
		request.Name = ""
		e = estimate.Request(s, request, at)
	}
	return &e
}
