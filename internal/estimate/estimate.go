// Package estimate is the one entry point to the engine: it checks, places and prices a request, compares it and advises on it.
package estimate

import (
	"slices"
	"time"

	"gpuportal/internal/charge"
	"gpuportal/internal/job"
	"gpuportal/internal/scheduler"
	"gpuportal/internal/site"
)

// Estimate is what a site would do with a request, and what that would cost.
type Estimate struct {
	Site    *site.Site
	Request job.Request
	// At is the moment of submission, which weekly windows depend on.
	At time.Time

	// Destination has a nil Queue when the job goes to none.
	Destination site.Destination
	// Route names the routing queues that the job passes through on its way there.
	Route    []string
	Walltime job.Optional[time.Duration]
	// Placement is nil when the job cannot be placed, and Cost also when no rate or time limit applies.
	Placement *job.Placement
	Cost      *Cost
	// Placer places the job on a busy cluster. It is set with Placement.
	Placer job.Placer
	// Findings are errors first, then warnings, then notes.
	Findings []Finding

	depth  depth
	rivals []rival
}

// depth is how much of an estimate is worked out.
type depth int

const (
	inFull depth = iota
	// withoutFixes is in full, but for the fixes that the estimate itself would propose.
	withoutFixes
	// forComparison is enough to weigh one job against another. The placement, total and errors are those of the full
	// estimate. There are no fixes, range or notes on the price, and only errors are sure to have a message.
	forComparison
)

// Request estimates a request, and tries out the fix for each finding.
func Request(s *site.Site, r job.Request, at time.Time) Estimate {
	e := evaluate(s, r, at, inFull)
	e.chooseFixes(&trials{left: mostTrials, try: func(fix job.Fix) (*Estimate, job.Source) { return e.with(*fix.Request), job.Source{} }})
	return *e
}

// Unpriced finds the errors that Request does, in less time, for those who weigh many jobs. It has no cost and no fixes.
func Unpriced(s *site.Site, r job.Request, at time.Time) Estimate {
	e, _ := place(s, r, at, forComparison)
	e.checkDestination()
	return *e
}

// OK reports whether the job would be accepted and could run.
func (e *Estimate) OK() bool {
	return !slices.ContainsFunc(e.Findings, func(f Finding) bool { return f.Severity == job.Error })
}

// Has reports whether there is a finding with that code.
func (e *Estimate) Has(code job.Code) bool {
	return slices.ContainsFunc(e.Findings, func(f Finding) bool { return f.Code == code })
}

func evaluate(s *site.Site, r job.Request, at time.Time, d depth) *Estimate {
	e, alternatives := place(s, r, at, d)
	if e.Placement != nil {
		e.price(alternatives)
		e.checkIdleGPUs()
		if d != forComparison {
			e.addNotices()
		}
	}
	e.checkDestination()
	return e
}

// with estimates another request at the same site and moment, for comparison.
func (e *Estimate) with(r job.Request) *Estimate { return evaluate(e.Site, r, e.At, forComparison) }

// place also returns where else a busy cluster might put the job.
func place(s *site.Site, r job.Request, at time.Time, d depth) (*Estimate, []job.Alternative) {
	outcome := scheduler.For(s).Place(r)
	if outcome.Listed != nil {
		return placeInList(s, r, at, d, outcome.Listed)
	}
	return fromOutcome(s, r, at, d, outcome), outcome.Alternatives
}

func fromOutcome(s *site.Site, r job.Request, at time.Time, d depth, outcome job.Outcome) *Estimate {
	e := &Estimate{
		Site: s, Request: r, At: at, Route: outcome.Route, Walltime: outcome.Walltime, Placer: outcome.Placer, depth: d,
		Destination: site.Destination{Queue: s.Queue(outcome.Queue, outcome.Server), QoS: s.QoSNamed(outcome.QoS)},
	}
	e.report(outcome.Findings...)
	if outcome.Placement != nil {
		e.Placement = new(charge.Hold(s, s.Charging, e.Destination, *outcome.Placement))
	}
	return e
}

// checkDestination is the last check, and puts the findings in order.
func (e *Estimate) checkDestination() {
	if e.Destination.Queue != nil {
		e.checkRoute()
		e.checkLimits()
		e.checkWindow()
	}
	e.checkUnmodelled()
	e.sortFindings()
}

func (e *Estimate) report(findings ...job.Finding) {
	e.Findings = slices.Grow(e.Findings, len(findings))
	for _, f := range findings {
		e.Findings = append(e.Findings, Finding{Finding: f})
	}
}

// sortFindings also drops those that the site has switched off, but for an error that explains why there is no placement.
func (e *Estimate) sortFindings() {
	e.Findings = slices.DeleteFunc(e.Findings, func(f Finding) bool {
		return slices.Contains(e.Site.Rules.FindingsOff, string(f.Code)) && (e.Placement != nil || f.Severity != job.Error)
	})
	slices.SortStableFunc(e.Findings, func(a, b Finding) int { return a.Severity.Compare(b.Severity) })
}

// model returns the model of the job's first node. The job must be placed.
func (e *Estimate) model() *site.Model { return e.Site.Model(e.Placement.Groups[0].Model) }

// Models returns the names of the models that the job is placed on, each once.
func (e *Estimate) Models() []string {
	var names []string
	if e.Placement != nil {
		for _, g := range e.Placement.Groups {
			if !slices.Contains(names, g.Model) {
				names = append(names, g.Model)
			}
		}
	}
	return names
}
