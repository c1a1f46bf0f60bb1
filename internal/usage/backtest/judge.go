// Package backtest estimates finished runs from what they asked for, and compares that with what they were given.
// It uses no database and no clock.
package backtest

import (
	"regexp"
	"slices"

	"gpuportal/internal/charge"
	"gpuportal/internal/estimate"
	"gpuportal/internal/job"
	"gpuportal/internal/scheduler"
	"gpuportal/internal/site"
	"gpuportal/internal/usage"
)

// Verdict is how a run's hourly price stands to its estimate.
type Verdict string

// The verdicts. A run is Declared if its estimate missed and had said that it was uncertain.
const (
	Exact          Verdict = "exact"
	InRange        Verdict = "in_range"
	Declared       Verdict = "declared"
	Wrong          Verdict = "wrong"
	UnknownRequest Verdict = "unknown_request"
)

// Judgement is what became of one run's estimate.
type Judgement struct {
	Verdict Verdict
	// Estimate is nil if the record does not hold enough for one.
	Estimate *estimate.Estimate
	// Refusal is the error with which the estimate refuses the job, or nil.
	Refusal *estimate.Finding
	// Unrecorded is what the job may have asked for unseen, such as "--exclusive", where that leaves its request unknown.
	Unrecorded string
	// Suspects would each explain a miss. The likeliest is first.
	Suspects []Suspect
}

// trial is one run beside the estimate for its request.
type trial struct {
	site  *site.Site
	run   *usage.Run
	given usage.Working
	Judgement
}

// Judge estimates a run that started. Its Charge and given are what usage.Price makes of it at the site.
func Judge(s *site.Site, run *usage.Run, given usage.Working) Judgement {
	// A request is given the nodes of the first phase.
	if run.Facts.Phases != nil {
		first := *run
		first.Facts = *run.Facts.AtFirst()
		run = &first
	}
	t := &trial{site: s, run: run, given: given}
	request, known := run.Request(s)
	if !known || run.Cause == usage.Incomplete || run.Cause == usage.GPUsUnknown {
		return Judgement{Verdict: UnknownRequest, Suspects: []Suspect{t.thinRecord(known)}}
	}
	// The scheduler took the name, whatever the portal thinks of it.
	request.Name = ""
	if len(s.QoS) > 0 {
		request.QoS = run.Facts.QoS
	}
	if t.inReservation() && run.Queue(s) == nil {
		request.Queue = ""
	}
	if queue := run.Queue(s); queue != nil && queue.RouteOnly {
		request = routedTo(s, queue, request)
	}
	t.Estimate = estimate.WithoutFixes(s, request, run.Facts.Start)
	t.Refusal = refusalOf(t.Estimate)
	t.Verdict = t.verdict(request)
	if t.Verdict != Exact {
		t.Suspects = t.suspects()
	}
	return t.Judgement
}

// routedTo submits a request to a routing queue, since its user cannot have named the queue that it ran in.
// The record does not say which one, so any will do that sends it there.
func routedTo(s *site.Site, queue *site.Queue, request job.Request) job.Request {
	name, found := scheduler.For(s).Entrance(request, queue)
	entrances := s.Entrances(queue)
	switch {
	case found:
		request.Queue, request.PBS.Routed = name, false
	case len(entrances) > 0:
		request.Queue, request.PBS.Routed = entrances[0].Name, false
	case len(s.RoutesInto(queue)) == 0:
		request.PBS.Routed = false
	}
	return request
}

func (t *trial) verdict(request job.Request) Verdict {
	exact, inRange := t.compare(t.Estimate)
	if exact {
		return Exact
	}
	// What a hidden --exclusive costs can fall within the range by chance.
	if t.given.Price != nil && (!inRange || t.gotWholeNodes()) {
		t.Unrecorded = scheduler.For(t.site).Unrecorded(&t.run.Facts, t.model(), t.nodes(), func(other job.Request) bool {
			other.Queue, other.QoS, other.Project, other.Walltime = request.Queue, request.QoS, request.Project, request.Walltime
			exact, inRange := t.compare(estimate.WithoutFixes(t.site, other, t.run.Facts.Start))
			return exact || inRange
		})
	}
	switch {
	case t.Unrecorded != "":
		return UnknownRequest
	case inRange:
		return InRange
	case t.doubt() != "":
		return Declared
	}
	return Wrong
}

func (t *trial) compare(e *estimate.Estimate) (exact, inRange bool) {
	price := t.given.Price
	if price == nil || e.Cost == nil || e.Cost.Unit != price.Unit || refusalOf(e) != nil {
		return false, false
	}
	total := price.For(e.Walltime.Value)
	return price.PerHour().Equal(e.Cost.PerHour()), e.Cost.Varies() && total.Cmp(e.Cost.Min) >= 0 && total.Cmp(e.Cost.Max) <= 0
}

func refusalOf(e *estimate.Estimate) *estimate.Finding {
	return job.Find(e.Findings, func(f *estimate.Finding) bool { return f.Severity == job.Error && !AboutWording(*f) })
}

// AboutWording reports a finding that a record cannot bear out. A scheduler keeps what a job asked for and not the
// options that it used, apart from those that name hardware.
func AboutWording(f estimate.Finding) bool {
	return (f.Code == job.CodeMissingOption || f.Code == job.CodeForbiddenOption) && f.Field != job.FieldHardware
}

// doubt returns why the user would have been told that the estimate is uncertain, or nothing.
func (t *trial) doubt() string {
	findings := job.Each(t.Estimate.Findings, func(f estimate.Finding) job.Finding { return f.Finding })
	if options := t.run.Facts.Options; options.Text != "" {
		findings = append(findings, scheduler.For(t.site).Read(job.Source{Args: options.Words()}).Findings...)
	}
	at := slices.IndexFunc(findings, func(f job.Finding) bool { return f.Code == job.CodeUncertain })
	switch {
	case at >= 0:
		return findings[at].Message
	case t.inReservation():
		return "A reservation has nodes and limits of its own, which the portal does not predict."
	}
	return ""
}

// reservationQueue matches the name of the queue that PBS makes for a reservation.
var reservationQueue = regexp.MustCompile(`^[RSM]\d+$`)

func (t *trial) inReservation() bool {
	return t.run.Facts.Reservation != "" || reservationQueue.MatchString(t.run.Facts.Queue)
}

// nodes returns all that the run's nodes have.
func (t *trial) nodes() job.Resources {
	var all job.Resources
	for _, h := range t.given.Holdings {
		all = all.Add(t.site.Model(h.Model).Node().Times(h.Nodes))
	}
	return all
}

func (t *trial) gotWholeNodes() bool {
	held, all := Held(t.given.Holdings), t.nodes()
	return held.CPUs == all.CPUs && held.GPUs == all.GPUs
}

// Held adds up holdings.
func Held(holdings []charge.Holding) job.Allotment {
	var all job.Allotment
	for _, h := range holdings {
		all.Nodes += h.Nodes
		all.Resources = all.Add(job.Resources{CPUs: h.CPUs, GPUs: job.CountGPUs(h.GPUs), Mem: h.Mem})
	}
	return all
}

// Counts reports whether a price depends on a resource.
func Counts(price *charge.Price, resource site.Resource) bool {
	return slices.ContainsFunc(price.Parts, func(part charge.Part) bool {
		return slices.ContainsFunc(part.Items, func(item charge.Item) bool { return item.Term.Resource == resource })
	})
}
