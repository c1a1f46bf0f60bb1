package slurm

import (
	"cmp"
	"slices"
	"strings"

	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// RequestOf takes the GPUs from what was asked for. It takes CPUs and memory from what was assigned, since ReqTRES
// shows neither the partition's defaults nor the threads that came with whole cores.
func (s Scheduler) RequestOf(run *job.Run, model *site.Model) (job.Request, bool) {
	asked, given := run.Asked, run.Assigned
	if asked.IsZero() {
		asked = given
	}
	if run.NeverStarted {
		given = asked
	}
	nodes := given.Nodes
	if nodes == 0 || nodes > job.MaxCount || len(given.GPUTypes) > 1 {
		return job.Request{}, false
	}
	request := job.Request{Slurm: job.SlurmRequest{MinNodes: nodes, MaxNodes: nodes, Constraint: run.Constraint}}
	gpus := job.GPUCount{Type: s.gpuTypeOf(given, model), Count: asked.GPUs}
	if asked.GPUs%nodes != 0 {
		request.Slurm.GPUs = gpus
	} else if asked.GPUs > 0 {
		request.Slurm.Gres = job.GPUCount{Type: gpus.Type, Count: asked.GPUs / nodes}
	}
	request.Slurm.Shares = s.sharesAskedBy(run, nodes)
	whole := model != nil && given.CPUs == model.Node().CPUs*nodes && given.GPUs == model.Node().GPUs*nodes
	if whole && (asked.CPUs < given.CPUs || asked.GPUs < given.GPUs) || s.site.Rules.RequireExclusive || s.site.Rules.WholeNodesAboveOne && nodes > 1 {
		request.Sharing = job.ExclusiveNodes
	} else if !s.site.Rules.Forbids("cpus-per-task") {
		askForCPUs(&request.Slurm, given, model)
	}
	if given.Mem > 0 && !s.site.Rules.Forbids("mem") {
		s.askForMemory(&request.Slurm, given)
	}
	return request, true
}

// askForCPUs asks for a task on each node or, where the nodes cannot have given equal shares, for a task on each core.
func askForCPUs(r *job.SlurmRequest, given job.Allotment, model *site.Model) {
	threads := 1
	if model != nil && given.CPUs%model.Threads() == 0 {
		threads = model.Threads()
	}
	if cores := given.CPUs / threads; cores%given.Nodes != 0 && cores > given.Nodes {
		r.Tasks, r.CPUsPerTask = cores, threads
	} else {
		r.CPUsPerTask = ceilDiv(given.CPUs, given.Nodes)
	}
}

// askForMemory lets memory follow the CPUs where those are spread unevenly, if it could have been asked for in that way.
func (s Scheduler) askForMemory(r *job.SlurmRequest, given job.Allotment) {
	mib := job.Size(given.Mem.In(job.MiB))
	if r.Tasks > 0 && mib%job.Size(given.CPUs) == 0 && !s.site.Rules.Forbids("mem-per-cpu") {
		r.MemPerCPU = job.Some(mib / job.Size(given.CPUs) * job.MiB)
	} else {
		r.Mem = job.Some((given.Mem / job.Size(given.Nodes)).RoundUp(job.MiB))
	}
}

// gpuTypeOf names the GPUs that the run got, as the site spells them, where the site has more than one type.
func (s Scheduler) gpuTypeOf(given job.Allotment, model *site.Model) string {
	name := ""
	if len(given.GPUTypes) == 1 {
		name = given.GPUTypes[0].Type
	} else if model != nil && len(model.GPUs) == 1 {
		name = model.GPUs[0].Type
	}
	at := slices.IndexFunc(s.site.GPUTypes, func(g site.GPUType) bool { return strings.EqualFold(g.Name, name) })
	if at < 0 || len(s.site.GPUTypes) == 1 {
		return ""
	}
	return s.site.GPUTypes[at].Name
}

// Repeatable shares the totals that Slurm records evenly over the job's nodes, rounded up. The placement, if there is one,
// supplies what the request leaves to the scheduler.
func (s Scheduler) Repeatable(request job.Request, p *job.Placement) job.Request {
	r := request.Slurm
	nodes := max(1, r.MinNodes)
	if p != nil {
		nodes = p.Totals().Nodes
	}
	gpus := cmp.Or(r.Gres.Count, r.GPUsPerNode.Count, ceilDiv(r.GPUs.Count, nodes))
	tasks := cmp.Or(r.TasksPerNode, ceilDiv(r.Tasks, nodes), r.TasksPerGPU*gpus)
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
		even.Mem = job.Some(cmp.Or(r.Mem.Value, mem.RoundUp(job.MiB)))
	}
	if gpus > 0 {
		even.Gres = job.GPUCount{Type: r.GPUType(), Count: gpus}
	}
	even.Shares = r.AnyShares()
	if r.Shares.Count == 0 {
		even.Shares.Count *= max(1, tasks)
	}
	// A record has figures for what the site does not let a job ask for.
	if s.site.Rules.Forbids("cpus-per-task") {
		even.CPUsPerTask = 0
	}
	if s.site.Rules.Forbids("mem") {
		even.Mem = job.Optional[job.Size]{}
	}
	request.Slurm = even
	return request
}
