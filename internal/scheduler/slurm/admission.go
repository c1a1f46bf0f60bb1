package slurm

import (
	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// Demand is all that a job is assigned, which is what Slurm holds to limits.
func (Scheduler) Demand(r *job.Request, _ *site.Queue, p *job.Placement) job.Demand {
	demand := job.Demand{Walltime: r.Walltime, Jobs: r.Jobs()}
	if p != nil {
		assigned := p.Totals().Assigned
		demand.CPUs, demand.GPUs, demand.Mem = job.Some(assigned.CPUs), job.Some(assigned.GPUs), job.Some(p.Totals().Memory())
	}
	return demand
}

// Entrance is the partition itself, since a job may name any.
func (Scheduler) Entrance(_ job.Request, q *site.Queue) (name string, found bool) {
	return q.Name, true
}
