package estimate

import (
	"strconv"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler"
	"gpuportal/internal/scheduler/directive"
)

func (c *Check) checkRanks(s statement) {
	if name := s.name(); name != "mpirun" && name != "mpiexec" && name != "mpiexec_mpt" && name != "srun" {
		return
	}
	launched, number := directive.RanksLaunched(s.words[1:])
	asked := c.ranksAsked(s.name() == "srun")
	if launched <= asked {
		return
	}
	f := job.Warnf(CodeTooManyRanks, "", "%s starts %s and the job asks for %s, so it may refuse to start them.",
		s.name(), job.Count(launched, "rank"), job.Number(asked)).OnLine(s.span.Line)
	f = scheduler.For(c.Site).OfferRanks(f, c.Request, launched)
	c.report(f.WithFix(job.Fix{Label: "Start " + job.Count(asked, "rank"), Edits: []job.Edit{{Span: number, Text: strconv.Itoa(asked)}}, Optional: true}))
}

// ranksAsked returns how many ranks the job has room for.
func (c *Check) ranksAsked(bySrun bool) int {
	totals, slurm := c.Placement.Totals(), c.Request.Slurm
	ranks := 0
	for _, chunk := range c.Request.PBS.Chunks {
		ranks += chunk.Count * chunk.MPIProcs.Or(1)
	}
	switch {
	case c.Site.Rules.TotalsBecomeNodes && !c.Request.PBS.InSelect:
		return totals.Assigned.CPUs
	case ranks > 0:
		return ranks
	case bySrun && c.Request.Sharing.Exclusive():
		return totals.Assigned.CPUs
	case slurm.Tasks > 0:
		return slurm.Tasks
	case slurm.TasksPerNode > 0:
		return slurm.TasksPerNode * totals.Nodes
	case slurm.TasksPerGPU > 0:
		return slurm.TasksPerGPU * totals.Assigned.GPUs
	case slurm.GPUsPerTask.Count > 0:
		return totals.Asked.GPUs / slurm.GPUsPerTask.Count
	case bySrun || c.Request.Sharing.Exclusive() || c.Site.Rules.Forbids("ntasks"):
		return totals.Assigned.CPUs
	}
	return totals.Nodes
}
