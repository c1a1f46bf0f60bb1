package pbs

import (
	"slices"

	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

const codeNoRoute job.Code = "no_route"

// route is the way that a job takes from the queue that it enters.
type route struct {
	// through are the routing queues, and end is the queue that runs the job. It is nil if the way is a loop.
	through []*site.Queue
	end     *site.Queue
	// stuck is the routing queue whose destinations all refuse the job, if there is one.
	// The way then goes on by the destination that comes nearest, so that the job has a price and limits to be told of.
	stuck *site.Queue
}

// follow routes a job. Once a routing queue has taken it, PBS does not come back to try the next destination.
func (s Scheduler) follow(r *job.Request, q *site.Queue) route {
	var way route
	for q.Routes() {
		if slices.Contains(way.through, q) {
			return way
		}
		way.through = append(way.through, q)
		next, admitted := s.destinationFrom(r, q)
		if !admitted && way.stuck == nil {
			way.stuck = q
		}
		q = next
	}
	way.end = q
	return way
}

// destinationFrom returns the first destination that admits a job, or else the one with the fewest reasons not to.
// Of two that are as near it takes the later, since routes go from small jobs to large ones.
// Routes that go by labels lead from the usual hardware to the rare, so there it takes the earlier.
func (s Scheduler) destinationFrom(r *job.Request, from *site.Queue) (nearest *site.Queue, admitted bool) {
	fewest := 0
	for _, name := range from.RoutesTo {
		q := s.site.Queue(name, from.Server)
		reasons := s.refusals(r, q)
		if reasons == 0 {
			return q, true
		}
		if nearest == nil || reasons < fewest || reasons == fewest && !s.site.Rules.RoutesByLabels {
			nearest, fewest = q, reasons
		}
	}
	return nearest, false
}

// refusals counts a queue's reasons to refuse a job. One that no change to the job's size could mend outweighs all others.
func (s Scheduler) refusals(r *job.Request, q *site.Queue) int {
	const beyondMending = 100
	if q.Closed || q.AdminsOnly || r.Project != "" && !q.AllowsProject(r.Project) || s.passesOver(r, q) {
		return beyondMending
	}
	demand := s.Demand(r, q, nil)
	broken := q.Limits.BrokenBy(demand)
	if broken.Has(site.AnyGPUs) || broken.Has(site.TooFewGPUs) && demand.GPUs.Value == 0 {
		return beyondMending - 1
	}
	return broken.Count()
}

// Entrance tries the job in each routing queue that leads to q, unless it may name q itself.
func (s Scheduler) Entrance(r job.Request, q *site.Queue) (name string, found bool) {
	if q.Routed {
		r.Queue = ""
		p := s.newPlacer(r)
		p.chooseQueue()
		if p.Queue == q.Name {
			return "", true
		}
	}
	if !q.RouteOnly {
		return q.Name, true
	}
	for _, entrance := range s.site.Entrances(q) {
		way := s.follow(&r, entrance)
		stopped := slices.ContainsFunc(way.through, func(passed *site.Queue) bool { return passed.Stopped })
		if way.end == q && way.stuck == nil && !stopped && s.refusals(&r, entrance) == 0 {
			return entrance.Name, true
		}
	}
	return q.Name, false
}

// reportRoute explains a way that does not end well. The limits that the job breaks on it are the estimate's to report.
func (p *placer) reportRoute(way route) {
	switch {
	case way.stuck != nil:
		f := job.Errorf(codeNoRoute, job.FieldQueue, "%s sends jobs to %s, and this one is not taken.", way.stuck.Name, job.List(way.stuck.RoutesTo, "or"))
		if way.end == nil {
			p.report(p.offerQueues(f), "no queue takes it")
			return
		}
		f.Severity = job.Note
		f.Message += " It comes nearest to " + way.end.Name + ", and is priced there."
		p.report(f, "")
	case way.end == nil:
		f := job.Errorf(codeNoRoute, job.FieldQueue, "This job would go round a loop of routing queues, %s, and never run.", job.List(p.Route, "and"))
		p.report(p.offerQueues(f), "routed in a loop")
	}
}

func (p *placer) reportRouteOnly(q *site.Queue) {
	f := job.Errorf(job.CodeWrongQueue, job.FieldQueue, "%s takes jobs only from a routing queue, so qsub refuses to submit to it.", q.Name)
	entrances := p.site.Entrances(q)
	if len(entrances) == 0 {
		p.report(p.offerQueues(f), "by routing only")
		return
	}
	f.Message += " Submit to " + job.List(job.Each(entrances, func(route *site.Queue) string { return route.Name }), "or") + "."
	for _, entrance := range entrances {
		f = f.WithChange("Use "+entrance.Name, p.request, func(r *job.Request) { r.Queue = entrance.Name })
	}
	p.report(f, "by routing only")
}
