package pbs

import (
	"cmp"
	"slices"
	"strings"

	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// chooseQueue settles the queue and the server, and returns the models that the job can go to.
// A job that no queue takes is still placed on the server that has its nodes, so that it has a price.
func (p *placer) chooseQueue() []*site.Model {
	server := p.namedServer()
	named := job.Where(p.site.Queues, func(q *site.Queue) bool {
		meant := q.Name == p.request.Queue || p.request.Queue == "" && (q.Default || q.Routed)
		return meant && (server == nil || p.site.SameServer(q.Server, server.Name))
	})
	serving := slices.DeleteFunc(slices.Clone(named), func(q *site.Queue) bool { return !p.serves(q) })
	var models []*site.Model
	switch {
	case len(serving) > 0:
		models = p.submitTo(p.likeliest(serving))
	case len(named) == 0:
		p.reportNoQueue()
	case p.labelsAtFault():
		models = p.submitTo(named[0])
	default:
		p.reportWrongQueue(named[0])
	}
	if models != nil {
		return models
	}
	for _, server := range p.site.Servers {
		if models := job.Where(p.site.Models, func(m *site.Model) bool { return p.site.SameServer(m.Server, server.Name) }); p.allMatch(models) {
			return models
		}
	}
	return nil
}

// labelsAtFault reports a term whose labels no node has, which is no fault of a queue.
func (p *placer) labelsAtFault() bool {
	return slices.ContainsFunc(p.terms, func(t term) bool { return !p.anyModel(t.matches) })
}

// submitTo takes the job from the queue that it enters to the one that runs it, and returns that one's models, or nil.
func (p *placer) submitTo(entered *site.Queue) []*site.Model {
	routed := p.request.PBS.Routed || entered.Routed && p.request.Queue == ""
	if entered.RouteOnly && !routed {
		p.reportRouteOnly(entered)
	}
	way := p.follow(&p.request, entered)
	p.Route = job.Each(way.through, func(q *site.Queue) string { return q.Name })
	p.reportRoute(way)
	q := way.end
	switch {
	case q == nil:
		return nil
	case q != entered && !p.serves(q) && !p.labelsAtFault():
		p.reportWrongQueue(q)
		return nil
	}
	p.terms = p.termsFor(q)
	p.Queue, p.Server = q.Name, p.site.Server(q.Server).Name
	p.Walltime = p.site.Walltime(site.Destination{Queue: q}, p.request.Walltime)
	p.arrangement, p.sharing = placeIn(&p.request, q)
	return job.Where(p.site.Models, func(m *site.Model) bool { return p.site.Reaches(q, m) })
}

// termsFor returns the job's terms as they would be in a queue. It is for a job that has none yet.
func (p *placer) termsFor(q *site.Queue) []term {
	if q.Defaults.Chunk.IsZero() && !isJobWide(&p.request) {
		return p.terms
	}
	return p.termsIn(&p.request, q)
}

// likeliest picks among the queues that a job could enter: the first routed one that allows its time, or else the default.
func (p *placer) likeliest(queues []*site.Queue) *site.Queue {
	for _, q := range queues {
		if q.Routed && !q.Closed && p.allowsTime(q) {
			return q
		}
	}
	return queues[max(0, slices.IndexFunc(queues, func(q *site.Queue) bool { return q.Default }))]
}

func (p *placer) allowsTime(q *site.Queue) bool {
	return q.Limits.MaxWalltime == 0 || p.request.Walltime.Value <= q.Limits.MaxWalltime
}

// namedServer returns the server after the @, which may be written with its domain or port, or nil.
func (p *placer) namedServer() *site.Server {
	name := p.request.Server
	if name == "" {
		return nil
	}
	for i, server := range p.site.Servers {
		rest, found := strings.CutPrefix(strings.ToLower(name), strings.ToLower(server.Name))
		if found && (rest == "" || rest[0] == '.' || rest[0] == ':') {
			return &p.site.Servers[i]
		}
	}
	p.report(job.Errorf(job.CodeUnknownQueue, job.FieldQueue, "%s has no server %s. It has %s.", p.site.Name, job.Quote(name), job.List(p.site.ServerNames(), "and")).
		WithChange("Leave the server out", p.request, func(r *job.Request) { r.Server = "" }), "unknown server")
	return nil
}

// serves reports whether a queue, or one that it routes to, has nodes with the labels of every term.
func (p *placer) serves(q *site.Queue) bool {
	if q.Routes() {
		return slices.ContainsFunc(p.site.Ends(q), p.serves)
	}
	return p.unserved(q) < 0
}

// unserved returns the index of the first term for which a queue has no nodes, or -1.
func (p *placer) unserved(q *site.Queue) int {
	return slices.IndexFunc(p.termsFor(q), func(t term) bool {
		return !p.anyModel(func(m *site.Model) bool { return t.matches(m) && p.site.Reaches(q, m) })
	})
}

// allMatch reports whether each term has the labels of one of the models.
func (p *placer) allMatch(models []*site.Model) bool {
	return !slices.ContainsFunc(p.terms, func(t term) bool { return !slices.ContainsFunc(models, t.matches) })
}

func (p *placer) reportNoQueue() {
	f, brief := job.Errorf(job.CodeUnknownQueue, job.FieldQueue, "%s has no queue %s.", p.site.Name, job.Quote(p.request.Queue)), "unknown queue"
	switch {
	case p.request.Queue == "":
		f, brief = job.Errorf(job.CodeMissingOption, job.FieldQueue, "%s has no default queue, so the job must name one with -q.", p.site.Name), "needs a queue"
	case p.request.Server != "":
		f.Message = p.site.Name + " has no queue " + job.Quote(p.request.Queue+"@"+p.request.Server) + "."
	}
	p.report(p.offerQueues(f), brief)
}

func (p *placer) reportWrongQueue(q *site.Queue) {
	wanted := p.terms[p.unserved(p.site.Ends(q)[0])]
	f := job.Errorf(job.CodeWrongQueue, job.FieldQueue, "%s has no %s nodes.", q.Key(), modelNames(job.Where(p.site.Models, wanted.matches)))
	if len(p.Route) > 0 {
		f.Message = p.Route[0] + " sends this job to " + q.Name + ", and " + f.Message
	}
	if job.Where(p.site.Queues, p.serves) == nil {
		f.Message += " No queue has nodes for every term of this job."
	}
	p.report(p.offerQueues(f), "other hardware only")
}

// offerQueues adds the queues that have the job's nodes to a finding, the likeliest first.
func (p *placer) offerQueues(f job.Finding) job.Finding {
	queues := job.Where(p.site.Queues, func(q *site.Queue) bool {
		return q.Runs() && q.TakesSubmissions() && !q.Hidden && len(q.Groups) == 0 && !slices.Contains(p.Route, q.Name) && p.serves(q)
	})
	unlikely := func(q *site.Queue) int {
		if strings.EqualFold(q.Name, p.request.Queue) {
			return 0
		}
		return 1
	}
	slices.SortStableFunc(queues, func(a, b *site.Queue) int { return cmp.Compare(unlikely(a), unlikely(b)) })
	var names []string
	for _, q := range queues {
		name, server, label := q.Name, "", "Use "+q.Name
		switch {
		case q.Routed:
			name, label = "", "Name no queue"
		case p.request.Server != "":
			server = p.site.Server(q.Server).Name
			label = "Use " + q.Key()
		}
		f = f.WithChange(label, p.request, func(r *job.Request) { r.Queue, r.Server = name, server })
		if shown := strings.TrimPrefix(label, "Use "); !q.Routed && !slices.Contains(names, shown) {
			names = append(names, shown)
		}
	}
	if names != nil {
		f.Message += " The job can go to " + job.List(names, "or") + "."
	} else if len(queues) > 0 {
		f.Message += " Name none, and the job is routed to one."
	}
	return f
}
