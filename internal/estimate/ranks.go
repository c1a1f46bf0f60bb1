package estimate

import (
	"strconv"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/directive"
	"gpuportal/internal/site"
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
	if chunks := c.Request.PBS.Chunks; len(chunks) > 0 && !chunks[0].MPIProcs.Set {
		f.Message += " A chunk has one rank unless mpiprocs gives it more."
	}
	if chunks := c.Request.PBS.Chunks; len(chunks) == 1 {
		if each := (launched-1)/chunks[0].Count + 1; each <= chunks[0].Resources(c.Site.Rules.ChunkDefault).CPUs {
			f = f.WithChange("Ask for mpiprocs="+strconv.Itoa(each), c.Request, func(r *job.Request) { r.PBS.Chunks[0].MPIProcs = job.Some(each) })
		}
	}
	if slurm := c.Request.Slurm; c.Site.Scheduler == site.Slurm && slurm.TasksPerNode+slurm.TasksPerGPU == 0 && launched <= job.MaxCount {
		f = f.WithFix(c.optional("Ask for --ntasks="+strconv.Itoa(launched), func(r *job.Request) { r.Slurm.Tasks = launched }))
	}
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
