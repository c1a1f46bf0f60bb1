package estimate

import (
	"gpuportal/internal/job"
	"gpuportal/internal/scheduler"
)

// trim cuts cores and memory down to the part of the node that goes with the job's GPUs, and says what that takes away.
func (e *Estimate) trim() (c change, givesUp string) {
	// The words describe the first part of the job that is cut.
	var asked, kept job.Resources
	trimmed := e.Request.With(func(r *job.Request) { asked, kept = scheduler.For(e.Site).Trim(r, e.Placement, e.shareOf) })
	if asked == kept {
		return change{}, ""
	}
	var keeps, loses []string
	if kept.CPUs < asked.CPUs {
		keeps = append(keeps, job.Count(kept.CPUs, e.cpuNoun()))
		loses = append(loses, job.Count(asked.CPUs-kept.CPUs, e.cpuNoun()))
	}
	if kept.Mem < asked.Mem {
		keeps = append(keeps, kept.Mem.String())
		loses = append(loses, (asked.Mem-kept.Mem).String()+" of memory")
	}
	part := scheduler.TraitsOf(e.Site.Scheduler).EachPart
	return change{"Use " + job.List(keeps, "and"), func(r *job.Request) { *r = trimmed }}, job.List(loses, "and") + " " + part + "."
}

// shareOf returns as much of asked as goes with its GPUs. A job without GPUs has no such share, and keeps all.
func (e *Estimate) shareOf(asked job.Resources) job.Resources {
	if asked.GPUs == 0 {
		return asked
	}
	return asked.Min(e.Site.ShareOf(e.model(), e.Placement.Groups[0].GPUType, asked.GPUs))
}
