package site

import (
	"slices"

	"gpuportal/internal/job"
)

// roomForSmallestJob reports a queue whose limits or nodes are below the least that a job may ask for.
func (v *validator) roomForSmallestJob(q *Queue) {
	l, chunk := &q.Limits, v.site.Rules.ChunkMinimum
	nodes := max(1, l.MinNodes)
	if least := nodes * max(1, chunk.CPUs); l.MaxCPUs > 0 && l.MaxCPUs < least {
		v.report(&l.MaxCPUs, "no job could run, because the smallest needs %s", job.Count(least, "CPU"))
	}
	if least := nodes * chunk.GPUs; l.MaxGPUs > 0 && l.MaxGPUs < least {
		v.report(&l.MaxGPUs, "no job could run, because the smallest needs %s", job.Count(least, "GPU"))
	}
	if l.MaxMemPerNode > 0 && l.MaxMemPerNode < chunk.Mem {
		v.report(&l.MaxMemPerNode, "no job could run, because the smallest chunk needs %s", chunk.Mem)
	}
	holdsChunk := func(m *Model) bool { return chunk.Within(m.Node()) }
	if chunk != (job.Resources{}) && !slices.ContainsFunc(v.site.ModelsOf(q), holdsChunk) {
		v.report(q, "no job could run, because none of its nodes holds the smallest chunk that the rules allow")
	}
}

// roomForMinimums reports a minimum above what all of a queue's nodes hold together.
func (v *validator) roomForMinimums(q *Queue) {
	l := &q.Limits
	if l.MinGPUs == 0 && l.MinCPUs == 0 && l.MinMem == 0 {
		return
	}
	var all job.Resources
	for _, m := range v.site.ModelsOf(q) {
		all = all.Add(m.Node().Times(m.Nodes))
	}
	if l.MinGPUs > all.GPUs {
		v.report(&l.MinGPUs, "no job could run, because the queue has only %s", job.Count(all.GPUs, "GPU"))
	}
	if l.MinCPUs > all.CPUs {
		v.report(&l.MinCPUs, "no job could run, because the queue has only %s", job.Count(all.CPUs, "CPU"))
	}
	if all.Mem > 0 && l.MinMem > all.Mem {
		v.report(&l.MinMem, "no job could run, because the queue has only %s", all.Mem)
	}
}

// someQoSFits reports a queue, with that many nodes, whose range of nodes meets that of no QoS that it allows.
func (v *validator) someQoSFits(q *Queue, nodes int) {
	if q.Limits.MaxNodes > 0 {
		nodes = min(nodes, q.Limits.MaxNodes)
	}
	allowed := slices.DeleteFunc(slices.Clone(v.site.QoS), func(qos QoS) bool { return !q.AllowsQoS(qos.Name) })
	fits := func(qos QoS) bool {
		return qos.Limits.MinNodes <= nodes && (qos.Limits.MaxNodes == 0 || qos.Limits.MaxNodes >= q.Limits.MinNodes)
	}
	if len(allowed) > 0 && !v.site.Rules.LimitsShapeJobs && !slices.ContainsFunc(allowed, fits) {
		v.report(q, "no job could run, because no number of nodes suits both it and a QoS that it allows")
	}
}
