package estimate

import "gpuportal/internal/scheduler"

// loss is what a change takes from a job.
type loss struct {
	// shrinks says that the job has less in all of anything.
	shrinks bool
	// needsConsent says that it has fewer GPUs, nodes or array tasks, or less time. Only its user can choose that.
	needsConsent bool
	// addsGPUs says that it has more of them than it asked for, which nobody should pay for unasked.
	addsGPUs bool
	// risksPreemption says that it could now be stopped for other jobs, which only its user can accept.
	risksPreemption bool
}

// lossTo is the one judge of what a fix takes away, so that no fix can cut a job unasked by forgetting to say so.
func (e *Estimate) lossTo(fixed *Estimate) loss {
	// A node of "64 GB" often has 64,000 MB to give, and asking for that gives up nothing.
	const roundingPart = 16
	batch, before, after := scheduler.For(e.Site), e.Request, fixed.Request
	had, has := batch.Extent(before), batch.Extent(after)
	shorter := before.Walltime.Value > after.Walltime.Value || before.Slurm.Unlimited && !after.Slurm.Unlimited
	lessWork := shorter || has.GPUs < had.GPUs || has.Shares < had.Shares || after.Jobs() < before.Jobs()
	lessRoom := has.CPUs < had.CPUs || has.Mem < had.Mem-had.Mem/roundingPart
	return loss{
		shrinks:         lessWork || lessRoom,
		needsConsent:    lessWork || has.Nodes < had.Nodes,
		addsGPUs:        had.GPUs > 0 && has.GPUs > had.GPUs,
		risksPreemption: fixed.Destination.Preemptible() && !e.Destination.Preemptible(),
	}
}
