package site

import (
	"slices"

	"gpuportal/internal/job"
)

// Routes reports whether it is a routing queue, which runs no job itself.
func (q *Queue) Routes() bool { return len(q.RoutesTo) > 0 }

// TakesSubmissions reports whether a user can choose the queue, by naming it or, if it is Routed, by naming none.
func (q *Queue) TakesSubmissions() bool { return !q.RouteOnly || q.Routed }

// Ends returns the queues that run the jobs which enter q: q itself, or all that its routes lead to.
func (s *Site) Ends(q *Queue) []*Queue { return slices.DeleteFunc(s.downstream(q), (*Queue).Routes) }

// downstream returns q and every queue that its routes lead to, each once.
func (s *Site) downstream(q *Queue) []*Queue {
	found := []*Queue{q}
	for i := 0; i < len(found); i++ {
		for _, name := range found[i].RoutesTo {
			next := s.Queue(name, q.Server)
			if next != nil {
				found = job.AppendNew(found, next)
			}
		}
	}
	return found
}

// RoutesInto returns the other routing queues that lead to q, directly or in a chain.
func (s *Site) RoutesInto(q *Queue) []*Queue {
	return job.Where(s.Queues, func(route *Queue) bool {
		return route != q && route.Routes() && slices.Contains(s.downstream(route), q)
	})
}

// Entrances returns those of RoutesInto that a user may submit to, the default queue first.
func (s *Site) Entrances(q *Queue) []*Queue {
	entrances := slices.DeleteFunc(s.RoutesInto(q), func(route *Queue) bool { return route.RouteOnly || !route.Runs() || route.Hidden })
	at := slices.IndexFunc(entrances, func(route *Queue) bool { return route.Default })
	if at > 0 {
		entrances[0], entrances[at] = entrances[at], entrances[0]
	}
	return entrances
}

// LeadsTo reports whether jobs that enter a queue can end on the hardware.
func (s *Site) LeadsTo(q *Queue, h Hardware) bool {
	if !q.Routes() {
		return s.Offers(q, h)
	}
	return slices.ContainsFunc(s.Ends(q), func(end *Queue) bool { return s.Offers(end, h) })
}

// Reaches reports whether PBS lets a queue's jobs onto a model at all. A queue label may keep them off it, until a job sets its own.
func (s *Site) Reaches(q *Queue, m *Model) bool {
	return !q.Routes() && s.SameServer(q.Server, m.Server) && allows(q.Models, m.Name)
}

// hasQueueLabels reports whether a model carries the labels that tie nodes to a queue.
func (s *Site) hasQueueLabels(q *Queue, m *Model) bool {
	return !slices.ContainsFunc(q.Defaults.Chunk.Labels, func(label job.Label) bool {
		return slices.Contains(s.Rules.QueueLabels, label.Name) && !m.Has(label)
	})
}

func (v *validator) routes() {
	s := v.site
	for i := range s.Queues {
		q := &s.Queues[i]
		if q.Routes() {
			v.route(q)
		}
		v.resourceDefaults(&q.Defaults.Chunk)
		v.resourceDefaults(&q.Defaults.Job)
		reached := job.Find(s.Models, func(m *Model) bool { return s.Reaches(q, m) }) != nil
		if reached && s.ModelsOf(q) == nil {
			v.report(&q.Defaults.Chunk.Labels, "no job could run, because none of the queue's nodes has these labels")
		}
	}
	if len(s.Queues) > 0 && job.Find(s.Queues, (*Queue).TakesSubmissions) == nil {
		v.report(&s.Queues[0].RouteOnly, "no job could be submitted, because every queue takes jobs only from a routing queue")
	}
}

func (v *validator) route(q *Queue) {
	s := v.site
	for i, name := range q.RoutesTo {
		if s.Queue(name, q.Server) == nil && slices.Contains(s.Names(ToQueue), name) {
			v.report(&q.RoutesTo[i], "%s belongs to another server", job.Quote(name))
		}
	}
	unknown := func(name string) bool { return s.Queue(name, q.Server) == nil }
	if len(s.Ends(q)) == 0 && !slices.ContainsFunc(q.RoutesTo, unknown) {
		v.report(&q.RoutesTo, "no job could run, because these lead only to other routing queues")
	}
	if len(q.Models) > 0 {
		v.report(&q.Models, "a routing queue has no nodes of its own")
	}
}
