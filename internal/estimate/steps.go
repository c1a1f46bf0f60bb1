package estimate

import (
	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// steppedBreaches is breaches, with the longest wall time lowered to what the queue allows a job of this size.
func (e *Estimate) steppedBreaches(d site.Destination, limits site.Limits) []breach {
	if len(d.Queue.WalltimeSteps) == 0 || e.Placement == nil {
		return e.breaches(d, limits)
	}
	step := d.Queue.WalltimeStep(e.Placement.Totals().Assigned.CPUs)
	if step == nil {
		return e.breaches(d, limits)
	}
	limits.MaxWalltime = step.MaxWalltime
	found := e.breaches(d, limits)
	if tooLong := job.Find(found, func(b *breach) bool { return b.code == CodeWalltimeLimit }); tooLong != nil {
		tooLong.rule += " above " + job.Count(step.AboveCPUs, "CPU") + ","
	}
	return found
}
