package qmgr

import (
	"cmp"
	"slices"
	"strings"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/setting"
	"gpuportal/internal/site"
)

func (m *importer) addQueues(groups []setting.Group) {
	for _, q := range m.lastingQueues() {
		m.addQueue(q, groups)
	}
	m.chooseQueueLabels()
	m.dropUnusableQueues()
	m.forgetUnservedModels()
	for i := range m.Site.Queues {
		m.flagQueue(&m.Site.Queues[i])
	}
}

func (m *importer) addQueue(q *object, groups []setting.Group) {
	entry, _ := m.entry(q)
	queue := entry.Queue()
	queue.Defaults.Chunk.Labels = m.defaultLabels(q, "default_chunk.")
	queue.Defaults.Job.Labels = m.defaultLabels(q, "resources_default.")
	// Without the default of 1 CPU that a new server has, a job gets the queue's most, or else what a chunk would.
	if cmp.Or(q.get(defaultCPUs), m.server.get(defaultCPUs)) == "" {
		cpus := cmp.Or(queue.Limits.MaxCPUs, queue.Defaults.Chunk.CPUs, m.Site.Rules.ChunkDefault.CPUs)
		if cpus > 1 {
			queue.Defaults.Job.CPUs = min(cpus, job.MaxCount)
		}
	}
	queue.Groups = q.groups()
	// The portal does not know who may use it, and so sends nobody there.
	queue.Hidden = q.is("acl_user_enable") || q.is("acl_host_enable") || q.is("acl_group_enable") && queue.Groups == nil
	models := m.modelsOf(q, groups)
	switch {
	case !site.IsName(q.name):
		m.Drop("Queue %s, whose name is not safe in an address or a script.", job.Quote(q.name))
		return
	case q.routes() && !queue.Routes():
		m.Drop("Queue %s, which routes to no queue of this server.", q.name)
		return
	case q.routes():
	case len(models) == 0:
		m.Drop("Queue %s, which has no nodes.", q.name)
		return
	case len(models) < len(m.Site.Models):
		queue.Models = models
	}
	m.Site.Queues = append(m.Site.Queues, queue)
}

// groups returns those whose members alone may use a queue. It is nil for a list that also shuts some out.
func (o *object) groups() []string {
	groups := slices.Compact(slices.Sorted(slices.Values(o.list("acl_groups"))))
	if !o.is("acl_group_enable") || slices.ContainsFunc(groups, func(name string) bool { return !site.IsName(name) }) {
		return nil
	}
	return groups
}

// modelsOf follows PBS: a queue with nodes of its own uses only those, and other queues use the rest of their partition.
func (p *printout) modelsOf(q *object, groups []setting.Group) []string {
	wanted := []string{"", q.get("partition")}
	if slices.ContainsFunc(p.vnodes.all, func(v *object) bool { return v.get("queue") == q.name }) {
		wanted[0] = q.name
	}
	usable := job.Where(groups, func(g *setting.Group) bool { return slices.Equal(g.Queues[:len(wanted)], wanted) })
	return job.Each(usable, func(g *setting.Group) string { return g.Model })
}

func (m *importer) unservedModels() []*site.Model {
	s := m.Site
	return job.Where(s.Models, func(model *site.Model) bool {
		return job.Find(s.Queues, func(q *site.Queue) bool { return s.Serves(q, model) }) == nil
	})
}

// forgetUnservedModels takes out of the queues the models that the site will not have.
func (m *importer) forgetUnservedModels() {
	for _, model := range m.unservedModels() {
		for i := range m.Site.Queues {
			q := &m.Site.Queues[i]
			q.Models = slices.DeleteFunc(q.Models, func(name string) bool { return name == model.Name })
		}
	}
}

// dropUnusableQueues leaves out those that could run no job, and then the routing queues that lead only to them.
func (m *importer) dropUnusableQueues() {
	s := m.Site
	for had := -1; had != len(s.Queues); {
		had = len(s.Queues)
		names := s.Names(site.ToQueue)
		for i := range s.Queues {
			q := &s.Queues[i]
			q.RoutesTo = slices.DeleteFunc(q.RoutesTo, func(name string) bool { return !slices.Contains(names, name) })
		}
		problems := site.Validate(s)
		s.Queues = slices.DeleteFunc(s.Queues, func(q site.Queue) bool {
			problem, unusable := job.First(problems, func(p site.FieldError) bool { return site.Path("queues").Child(q.Name).Covers(p.Path) })
			if unusable {
				m.Drop("Queue %s: %s.", q.Name, problem.Message)
			} else if m.queues.byName[q.Name].routes() && !q.Routes() {
				m.Drop("Queue %s, which routes to no queue that was carried over.", q.Name)
				return true
			}
			return unusable
		})
	}
}

// flagQueue flags what the site does not say of a queue, for the jobs that can pass through it.
func (m *importer) flagQueue(queue *site.Queue) {
	q := m.queues.byName[queue.Name]
	own := site.Unmodelled{Queues: []string{q.name}}
	m.flagAttributes(q, ofQueue, own)
	_, unread := m.entry(q)
	for _, name := range unread {
		m.Flag(site.Unmodelled{Setting: name, Effect: notKept, Queues: m.withRoutesInto(own.Queues)})
	}
	for _, destination := range q.list("route_destinations") {
		name, here := m.localName(destination)
		lost := m.queues.byName[name]
		if !here || !slices.Contains(queue.RoutesTo, name) && lost != nil && lost.is("enabled") {
			own.Setting = "route_destinations=" + destination
			own.Effect = "A job may be routed there, and the portal cannot say what becomes of it."
			m.Flag(own)
		}
	}
}

// localName returns the queue of a destination such as long@server, and whether it is on this server.
func (p *printout) localName(destination string) (name string, here bool) {
	name, server, addressed := strings.Cut(destination, "@")
	short, _, _ := strings.Cut(server, ".")
	short, _, _ = strings.Cut(short, ":")
	return name, !addressed || short == "localhost" || p.name != "" && strings.EqualFold(short, p.name)
}

// destinations returns the queues of this server that a routing queue tries, in order.
// Where the server's name is not known, any that it has is taken to be its own.
func (p *printout) destinations(q *object) []string {
	var names []string
	for _, destination := range q.list("route_destinations") {
		name, here := p.localName(destination)
		if (here || p.name == "") && q.routes() && p.queues.byName[name] != nil && site.IsName(name) {
			names = job.AppendNew(names, name)
		}
	}
	return names
}
