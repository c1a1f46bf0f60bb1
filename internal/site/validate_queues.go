package site

import (
	"slices"
	"strings"

	"gpuportal/internal/job"
)

func (v *validator) queues() {
	s := v.site
	distinct(v, s.Queues, func(q *Queue) string {
		if len(s.Servers) < 2 {
			return q.Name
		}
		return q.Name + "@" + s.serverOf(q.Server)
	})
	qosNames := distinct(v, s.QoS, func(q *QoS) string { return q.Name })
	defaults := make(map[string]*Queue)
	for i := range s.Queues {
		q := &s.Queues[i]
		v.queue(q)
		v.referAll(q.QoS, "QoS", qosNames)
		if server := s.serverOf(q.Server); q.Default && defaults[server] != nil {
			v.report(&q.Default, "%s is already the default queue", job.Quote(defaults[server].Name))
		} else if q.Default {
			defaults[server] = q
		}
	}
	for i := range s.QoS {
		q := &s.QoS[i]
		v.spell(nameSpelling, &q.Name)
		v.limits(&q.Limits)
		v.billing(&q.Billing)
		if first := find(s.QoS, func(q *QoS) bool { return q.Default }); q.Default && first != q {
			v.report(&q.Default, "%s is already the default QoS", job.Quote(first.Name))
		}
	}
}

func (v *validator) queue(q *Queue) {
	v.spell(nameSpelling, &q.Name)
	v.spellAll(nameSpelling, q.Projects)
	v.refer(&q.Server, "server", v.site.ServerNames())
	v.referAll(q.Models, "model", v.site.modelNames())
	v.limits(&q.Limits)
	v.billing(&q.Billing)
	v.reach(q)
	if longest := q.Limits.MaxWalltime; longest > 0 && q.Defaults.Walltime > longest {
		v.report(&q.Defaults.Walltime, "%s is above the longest wall time, %s", job.FormatDuration(q.Defaults.Walltime), job.FormatDuration(longest))
	}
	for i, w := range q.Windows {
		if w.Opens == w.Closes {
			v.report(&q.Windows[i], "opens and closes at the same time; a queue that always runs has no windows")
		}
	}
}

// reach reports a queue that no job could use. It leaves alone one whose names are already reported as unknown.
func (v *validator) reach(q *Queue) {
	s := v.site
	if s.Server(q.Server) == nil || len(s.Models) == 0 {
		return
	}
	server := s.serverOf(q.Server)
	nodes, sure := 0, true
	for i, name := range q.Models {
		m := s.Model(name)
		sure = sure && m != nil
		if m != nil && s.Server(m.Server) != nil && s.serverOf(m.Server) != server {
			v.report(&q.Models[i], "%s belongs to server %s, and this queue to %s", job.Quote(name), job.Quote(s.serverOf(m.Server)), job.Quote(server))
			sure = false
		}
	}
	for i := range s.Models {
		m := &s.Models[i]
		if s.serverOf(m.Server) == server && allows(q.Models, m.Name) {
			nodes += m.Nodes
		}
		sure = sure && m.Nodes > 0 && s.Server(m.Server) != nil
	}
	switch {
	case sure && nodes == 0:
		v.report(q, "no job could run, because server %s has no model", job.Quote(server))
	case sure && q.Limits.MinNodes > nodes:
		v.report(&q.Limits.MinNodes, "no job could run, because the queue has only %s", job.Count(nodes, "node"))
	case sure && !q.Closed:
		v.roomForSmallestJob(q)
		v.someQoSFits(q, nodes)
	}
}

func (v *validator) limits(l *Limits) {
	if l.MaxNodes > 0 && l.MinNodes > l.MaxNodes {
		v.report(&l.MinNodes, "%d is above the most nodes, %d", l.MinNodes, l.MaxNodes)
	}
}

func (v *validator) billing(b *Billing) {
	if b.Factor != nil {
		v.amount(&b.Factor, *b.Factor, job.ChargePlaces)
	}
}

// amount keeps a price times a factor within the 19 places that an Amount multiplies exactly.
func (v *validator) amount(field any, a job.Amount, places uint8) {
	const largest = 1_000_000_000
	switch {
	case a.Sign() < 0:
		v.report(field, "%s is below zero", a)
	case a.Cmp(job.Whole(largest)) > 0:
		v.report(field, "is over the portal's limit of %s", job.Number(largest))
	case !a.Round(places).Equal(a):
		v.report(field, "%s has more than %d decimal places", a, places)
	}
}

func (v *validator) rates() {
	s := v.site
	queues, models, types := keys(s.Queues, func(q *Queue) string { return q.Name }), s.modelNames(), s.gpuTypeNames()
	for i := range s.Rates {
		r := &s.Rates[i]
		v.refer(&r.Queue, "queue", queues)
		v.refer(&r.Model, "model", models)
		oneOf(v, &r.Combine, Sum, Max)
		if slices.ContainsFunc(s.Rates[:i], func(earlier Rate) bool { return earlier.Queue == r.Queue && earlier.Model == r.Model }) {
			v.report(r, "an earlier rate has the same queue and model")
		}
		distinct(v, r.Terms, func(t *Term) string { return strings.TrimSpace(string(t.Resource) + " " + t.GPUType) })
		for j := range r.Terms {
			v.term(&r.Terms[j])
			v.refer(&r.Terms[j].GPUType, "GPU type", types)
		}
	}
}

func (v *validator) term(t *Term) {
	const pricePlaces = 12
	v.amount(&t.Price, t.Price, pricePlaces)
	oneOf(v, &t.Resource, Node, GPU, CPU, Memory)
	if _, unknown := v.found[&t.Resource]; unknown {
		return
	}
	if t.GPUType != "" && t.Resource != GPU {
		v.report(&t.GPUType, "is only for a gpu term")
	}
	switch {
	case t.Resource != Memory && t.PerMemory != 0:
		v.report(&t.PerMemory, "is only for a memory term; others use per")
	case t.Resource == Memory && t.Per != 0:
		v.report(&t.Per, "a memory term uses per_memory, such as 1 GB")
	case t.Resource == Memory && t.PerMemory == 0:
		v.report(&t.PerMemory, "a memory term needs the amount that its price buys, such as 1 GB")
	}
}
