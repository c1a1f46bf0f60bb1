package builder

import (
	"cmp"
	"slices"

	"gpuportal/internal/estimate"
	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// From returns the form for a request that a scheduler recorded. PBS keeps what was written, so that is asked for again.
// Slurm keeps only totals, which are shared out evenly over the job's nodes and rounded up.
func From(e *estimate.Estimate) Form {
	r := e.Request
	r.Walltime = e.Walltime
	if e.Site.Scheduler == site.PBS {
		return exactly(e.Site, r, nil)
	}
	r.Slurm = evenly(e.Site, r.Slurm, e.Placement)
	tasks := r.Slurm.TasksPerNode
	if e.Site.Rules.Forbids("ntasks-per-node") {
		r.Slurm.TasksPerNode = 0
	}
	form := exactly(e.Site, r, nil)
	form.Rows[0].Tasks = countText(tasks)
	return form
}

// exactly returns the form that asks for a request and for nothing more.
func exactly(s *site.Site, r job.Request, others [][]string) Form {
	form := describe(s, hardwareOf(s, r, Choices(s)), r, others)
	form.Blanks = OmitBlanks
	if !slices.Contains(Sharings(s), job.Sharing(form.Share)) {
		form.Share = ""
	}
	return form
}

// evenly asks the same of each node. The placement, if there is one, supplies what the request leaves to the scheduler.
func evenly(s *site.Site, r job.SlurmRequest, p *job.Placement) job.SlurmRequest {
	nodes := max(1, r.MinNodes)
	if p != nil {
		nodes = p.Totals().Nodes
	}
	each := func(total int) int { return (total + nodes - 1) / nodes }
	gpus := cmp.Or(r.Gres.Count, r.GPUsPerNode.Count, each(r.GPUs.Count))
	tasks := cmp.Or(r.TasksPerNode, each(r.Tasks), r.TasksPerGPU*gpus)
	gpus = cmp.Or(gpus, r.GPUsPerTask.Count*tasks)
	even := job.SlurmRequest{
		MinNodes: nodes, MaxNodes: nodes, TasksPerNode: tasks, CPUsPerTask: r.CPUsPerTask, Mem: r.Mem,
		Hint: r.Hint, Constraint: r.Constraint, Segment: r.Segment,
	}
	if p != nil {
		node := p.Groups[0].Node()
		gpus, even.TasksPerNode = node.Asked.GPUs, max(1, tasks)
		even.CPUsPerTask = cmp.Or(r.CPUsPerTask, max(1, node.Asked.CPUs/even.TasksPerNode))
		mem := p.Totals().Assigned.Mem / job.Size(nodes)
		even.Mem = job.Some(cmp.Or(r.Mem.Value, job.Size(mem.In(job.MiB))*job.MiB))
	}
	if gpus > 0 {
		even.Gres = job.GPUCount{Type: cmp.Or(r.Gres.Type, r.GPUs.Type, r.GPUsPerNode.Type, r.GPUsPerTask.Type), Count: gpus}
	}
	// A record has figures for what the site does not let a job ask for.
	if s.Rules.Forbids("cpus-per-task") {
		even.CPUsPerTask = 0
	}
	if s.Rules.Forbids("mem") {
		even.Mem = job.Optional[job.Size]{}
	}
	return even
}
