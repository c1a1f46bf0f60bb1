package site

import (
	"slices"
	"strings"

	"gpuportal/internal/job"
)

func (v *validator) queues() {
	s := v.site
	distinct(v, s.Queues, func(q Queue) string {
		if len(s.Servers) < 2 {
			return q.Name
		}
		return q.Name + "@" + s.serverOf(q.Server)
	})
	defaults := make(map[string]*Queue)
	for i := range s.Queues {
		q := &s.Queues[i]
		v.queue(q)
		if server := s.serverOf(q.Server); q.Default && defaults[server] != nil {
			v.report(&q.Default, "%s is already the default queue", job.Quote(defaults[server].Name))
		} else if q.Default {
			defaults[server] = q
		}
	}
	for i := range s.QoS {
		q := &s.QoS[i]
		// Slurm takes a QoS whose limits contradict each other, since another QoS may hide either.
		if !s.Rules.LimitsShapeJobs {
			v.limits(&q.Limits)
		}
		v.tresLimits(q)
		if first := job.Find(s.QoS, func(q *QoS) bool { return q.Default }); q.Default && first != q {
			v.report(&q.Default, "%s is already the default QoS", job.Quote(first.Name))
		}
	}
}

func (v *validator) queue(q *Queue) {
	v.limits(&q.Limits)
	v.reach(q)
	// PBS lets its server's default stand above a queue's limit, and then refuses a job that names no time.
	if longest := q.Limits.MaxWalltime; longest > 0 && q.Defaults.Walltime > longest && !v.site.Rules.MaximumsAreDefaults {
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
	if s.Server(q.Server) == nil || len(s.Models) == 0 || q.Routes() {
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
		v.roomForMinimums(q)
		v.someQoSFits(q, nodes)
	}
}

func (v *validator) limits(l *Limits) {
	if l.MaxNodes > 0 && l.MinNodes > l.MaxNodes {
		v.report(&l.MinNodes, "%d is above the most nodes, %d", l.MinNodes, l.MaxNodes)
	}
	if l.MaxChunks > 0 && l.MinChunks > l.MaxChunks {
		v.report(&l.MinChunks, "%d is above the most chunks, %d", l.MinChunks, l.MaxChunks)
	}
	if l.MaxWalltime > 0 && l.MinWalltime > l.MaxWalltime {
		v.report(&l.MinWalltime, "%s is above the longest wall time, %s", job.FormatDuration(l.MinWalltime), job.FormatDuration(l.MaxWalltime))
	}
	if l.MaxGPUs > 0 && l.MinGPUs > l.MaxGPUs {
		v.report(&l.MinGPUs, "%d is above the most GPUs, %d", l.MinGPUs, l.MaxGPUs)
	}
	if l.NoGPUs && l.MinGPUs+l.MaxGPUs > 0 {
		v.report(&l.NoGPUs, "cannot stand beside a number of GPUs for a job")
	}
	if l.MaxCPUs > 0 && l.MinCPUs > l.MaxCPUs {
		v.report(&l.MinCPUs, "%d is above the most CPUs, %d", l.MinCPUs, l.MaxCPUs)
	}
	if l.MaxMem > 0 && l.MinMem > l.MaxMem {
		v.report(&l.MinMem, "%s is above the most memory, %s", l.MinMem, l.MaxMem)
	}
}

func (v *validator) rates() {
	s := v.site
	for i := range s.Rates {
		r := &s.Rates[i]
		if slices.ContainsFunc(s.Rates[:i], func(earlier Rate) bool {
			return earlier.Queue == r.Queue && earlier.Model == r.Model && earlier.Only() == r.Only()
		}) {
			v.report(r, "an earlier rate has the same queue and model")
		}
		distinct(v, r.Terms, func(t Term) string { return strings.TrimSpace(string(t.Resource) + " " + t.GPUType) })
		for j := range r.Terms {
			v.term(&r.Terms[j])
		}
	}
}

func (v *validator) term(t *Term) {
	oneOf(v, &t.Resource, Node, GPU, CPU, Memory, Shard, MPS)
	if _, unknown := v.found[&t.Resource]; unknown {
		return
	}
	if t.GPUType != "" && !t.Resource.OfGPUs() {
		v.report(&t.GPUType, "is only for a gpu, shard or mps term")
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
