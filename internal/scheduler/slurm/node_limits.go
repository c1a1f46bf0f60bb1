package slurm

import (
	"cmp"
	"strings"

	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// fewestNodes returns how many nodes Slurm gives a job that leaves their number open: the least that one of its partitions needs.
func (s Scheduler) fewestNodes(q *site.Queue, r job.Request) int {
	raised := r.Slurm.MinNodes == 0 || r.Slurm.MaxNodes > r.Slurm.MinNodes && s.site.Rules.EnforcePartLimits == site.NoPartition
	if !s.site.Rules.LimitsShapeJobs || !raised {
		return 0
	}
	fewest := site.Destination{Queue: q, QoS: s.qosOf(r)}.QueueLimits().MinNodes
	if fewest > 1 && strings.Contains(r.Queue, ",") {
		for name := range strings.SplitSeq(r.Queue, ",") {
			fewest = min(fewest, cmp.Or(s.partition(name, r), q).Limits.MinNodes)
		}
	}
	return fewest
}

// mostNodes returns the number of nodes within which Slurm looks for room, or 0 for any.
func (s Scheduler) mostNodes(q *site.Queue, r job.Request) int {
	if !s.site.Rules.LimitsShapeJobs {
		return 0
	}
	most := s.site.QoSNodes(site.Destination{Queue: q, QoS: s.qosOf(r)})
	if own := q.Limits.MaxNodes; r.Slurm.MinNodes == 0 && own > 0 {
		most = min(own, cmp.Or(most, own))
	}
	return most
}

// narrow keeps the job's number of nodes between two limits, as far as its own options allow.
func (d *demand) narrow(fewest, most int) {
	d.minNodes = max(d.minNodes, min(fewest, d.maxNodes))
	if most > 0 {
		d.maxNodes = max(d.minNodes, min(d.maxNodes, most))
	}
}

// nodeRangeAllowed reports an end of --nodes that the partition refuses, though the job would be placed within its limits.
func (a *attempt) nodeRangeAllowed(destination site.Destination) []job.Finding {
	r, limits := a.request.Slurm, destination.QueueLimits()
	top := min(r.MaxNodes, cmp.Or(a.tasks, r.MaxNodes))
	var f job.Finding
	switch {
	case !a.site.Rules.LimitsShapeJobs:
		return nil
	case r.MinNodes == 0 && len(a.shares) < a.queue.Limits.MinNodes && !strings.Contains(a.request.Queue, ","):
		return []job.Finding{job.Warnf(job.CodeUncertain, job.FieldNodes,
			"%s has a minimum of %s, to which some versions of Slurm raise this job. --nodes leaves no doubt.", a.queue.Name, job.Count(a.queue.Limits.MinNodes, "node"))}
	case limits.MaxNodes > 0 && top > limits.MaxNodes && len(a.shares) <= limits.MaxNodes:
		f = job.Errorf(job.CodeWrongQueue, job.FieldNodes, "%s allows %s and this job asks for up to %d.", a.queue.Name, job.Count(limits.MaxNodes, "node"), top)
	case a.ranged && a.minNodes < limits.MinNodes && len(a.shares) >= limits.MinNodes:
		f = job.Errorf(job.CodeWrongQueue, job.FieldNodes, "%s needs at least %s and this job would take as few as %d.", a.queue.Name, job.Count(limits.MinNodes, "node"), a.minNodes)
	default:
		return nil
	}
	nodes := len(a.shares)
	return []job.Finding{f.WithChange("Use "+job.Count(nodes, "node"), a.request, func(r *job.Request) { r.Slurm.MinNodes, r.Slurm.MaxNodes = nodes, nodes })}
}
