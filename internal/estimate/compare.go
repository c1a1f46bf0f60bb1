package estimate

import (
	"cmp"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler"
	"gpuportal/internal/site"
)

// Variant is the same job under one sharing.
type Variant struct {
	Sharing job.Sharing
	Title   string
	// Option is how the scheduler is asked for it.
	Option string
	// Chosen marks the sharing that the request has.
	Chosen bool
	*Estimate
}

// SharingsAt returns the sharings that a site's scheduler has, from the most open to the most exclusive, with empty estimates.
func SharingsAt(s *site.Site) []Variant {
	empty := &Estimate{Site: s}
	return job.Each(scheduler.TraitsOf(s.Scheduler).Sharings, func(sharing scheduler.Sharing) Variant {
		return Variant{Sharing: sharing.Sharing, Title: sharing.Title, Option: sharing.Option, Estimate: empty}
	})
}

// Variants estimates the job under each of SharingsAt. Only the chosen one has fixes, a range and notes on its price.
func (e *Estimate) Variants() []Variant {
	variants := SharingsAt(e.Site)
	own := cmp.Or(e.Request.Sharing, e.Sharing())
	for i := range variants {
		v := &variants[i]
		v.Estimate = e
		v.Chosen = v.Sharing == own || !v.Sharing.Exclusive() && !own.Exclusive()
		if !v.Chosen {
			v.Estimate = e.with(e.Request.With(func(r *job.Request) { r.Sharing = v.Sharing }))
		}
	}
	return variants
}

// In estimates the same job in another destination, with no fixes, range or notes on its price.
func (e *Estimate) In(destination site.Destination) *Estimate {
	if destination == e.Destination {
		return e
	}
	return e.with(e.Request.With(e.moveTo(destination).apply))
}

// DestinationObstacle returns the error that keeps the job from its destination, or nil. The destination's own limits come first, and a
// mistake in the job's name, project or mail address counts against no destination.
func (e *Estimate) DestinationObstacle() *Finding {
	counts := func(f Finding) bool {
		return f.Field != job.FieldName && f.Field != job.FieldProject && f.Field != job.FieldMail
	}
	own := e.firstError(func(f Finding) bool {
		return counts(f) && (f.Field == job.FieldQueue || f.Field == job.FieldQoS || e.BrokenLimit(f.Code) != "")
	})
	return cmp.Or(own, e.firstError(counts))
}

// Obstacle returns the error that stands in the way of the job, preferring one that other does not share, or nil.
func (e *Estimate) Obstacle(other *Estimate) *Finding {
	own := e.firstError(func(f Finding) bool { return f.Brief != "" || other.count(f.Finding) == 0 })
	return cmp.Or(own, e.firstError(func(Finding) bool { return true }))
}

// firstError returns the first error that passes a test, or nil.
func (e *Estimate) firstError(passes func(Finding) bool) *Finding {
	return job.Find(e.Findings, func(f *Finding) bool { return f.Severity == job.Error && passes(*f) })
}
