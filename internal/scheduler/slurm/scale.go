package slurm

import (
	"cmp"

	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// Scale changes the number of nodes, and the totals of tasks and GPUs with it.
func (Scheduler) Scale(r *job.Request, p *job.Placement, nodes int) {
	before := p.Totals().Nodes
	setNodes(r, nodes)
	r.Slurm.Tasks = r.Slurm.Tasks * nodes / before
	r.Slurm.GPUs.Count = r.Slurm.GPUs.Count * nodes / before
}

// Pack multiplies what the request asks of each node.
func (Scheduler) Pack(r *job.Request, p *job.Placement, nodes int) {
	factor := p.Totals().Nodes / nodes
	setNodes(r, nodes)
	r.Slurm.Gres.Count *= factor
	r.Slurm.GPUsPerNode.Count *= factor
	r.Slurm.TasksPerNode = max(1, r.Slurm.TasksPerNode) * factor
	r.Slurm.Mem.Value *= job.Size(factor)
}

// SetGPUsPerNode changes the first GPU option that the request has, or else adds --gres.
func (Scheduler) SetGPUsPerNode(r *job.Request, p *job.Placement, gpus int) {
	dropShares(r)
	switch {
	case r.Slurm.GPUs.Count > 0:
		r.Slurm.GPUs.Count = gpus * p.Totals().Nodes
	case r.Slurm.GPUsPerNode.Count > 0:
		r.Slurm.GPUsPerNode.Count = gpus
	default:
		r.Slurm.Gres.Count = gpus
	}
}

// LimitMemory puts --mem in place of any other memory option.
func (Scheduler) LimitMemory(r *job.Request, _ *job.Placement, perNode job.Size) job.Size {
	r.Slurm.Mem = job.Some(perNode)
	r.Slurm.MemPerCPU, r.Slurm.MemPerGPU = job.Optional[job.Size]{}, job.Optional[job.Size]{}
	return perNode
}

// Trim changes only options that were written, and no task count.
func (Scheduler) Trim(r *job.Request, p *job.Placement, shareOf func(job.Resources) job.Resources) (asked, kept job.Resources) {
	asked = p.Groups[0].Node().Asked
	share := shareOf(asked)
	kept = asked
	for _, each := range [...]*int{&r.Slurm.CPUsPerTask, &r.Slurm.CPUsPerGPU} {
		if *each > 0 && share.CPUs < kept.CPUs {
			fewer := max(1, *each*share.CPUs/kept.CPUs)
			kept.CPUs = kept.CPUs * fewer / *each
			*each = fewer
		}
	}
	if r.Slurm.Mem.Set && share.Mem < kept.Mem {
		kept.Mem = share.Mem
		r.Slurm.Mem = job.Some(share.Mem)
	}
	return asked, kept
}

// HardwareOf reads the GPU type and the constraint.
func (Scheduler) HardwareOf(r job.Request) (named site.Hardware, wantsGPUs bool) {
	gpus := cmp.Or(r.Slurm.Gres, r.Slurm.GPUs, r.Slurm.GPUsPerNode, r.Slurm.GPUsPerTask)
	shares := r.Slurm.AnyShares()
	if gpus.Count == 0 && shares.Count > 0 {
		return site.Hardware{GPUType: shares.Type, Constraint: r.Slurm.Constraint, Shares: shares.Kind}, true
	}
	return site.Hardware{GPUType: gpus.Type, Constraint: r.Slurm.Constraint}, gpus.Count > 0
}
