package slurm

import (
	"cmp"
	"slices"
	"strings"

	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// RequestOf never looks at what the run was given. It reads the job's options and, unless those are whole, takes what
// they leave open from the totals that the job asked for, in the plainest words that give those totals.
func (s Scheduler) RequestOf(run *job.Run) (job.Request, bool) {
	request, read := s.readOptions(run.Options)
	switch {
	case read && run.Options.Whole:
		return request, true
	case run.Asked.IsZero():
		return request, read && run.Options.Text != ""
	}
	return s.withTotals(request, run, run.Asked)
}

// readOptions returns an empty request for options that cannot be read.
func (s Scheduler) readOptions(options job.Options) (job.Request, bool) {
	if options.Text == "" {
		return job.Request{}, true
	}
	reading := s.Read(job.Source{Args: options.Words()})
	if reading.Incomplete {
		return job.Request{}, false
	}
	return reading.Request, true
}

// withTotals fills in what a request leaves open. It reports false if no one request has such totals.
func (s Scheduler) withTotals(request job.Request, run *job.Run, totals job.Allotment) (job.Request, bool) {
	totals.Nodes = max(1, totals.Nodes)
	if totals.Nodes > job.MaxCount || len(totals.GPUTypes) > 1 {
		return job.Request{}, false
	}
	r, rules := &request.Slurm, s.site.Rules
	t := askedTotals{Allotment: totals, rules: rules}
	if queues, _ := s.partitions(job.Request{Queue: run.Queue}); len(queues) > 0 {
		t.models, t.defaults = s.site.ModelsOf(queues[0]), queues[0].Defaults
	}
	r.Constraint = cmp.Or(r.Constraint, run.Constraint)
	t.askForNodes(r)
	if totals.GPUs > 0 && !r.CountsGPUs() {
		t.askForGPUs(r, s.gpuTypeOf(totals))
	}
	if r.AnyShares().Count == 0 {
		r.Shares = s.sharesOnEachNode(totals)
	}
	t.askForCPUs(r)
	if totals.Mem > 0 && !asksForMemory(r) && !rules.Forbids("mem") {
		t.askForMemory(r)
	}
	if rules.RequireExclusive || rules.WholeNodesAboveOne && totals.Nodes > 1 {
		request.Sharing = job.ExclusiveNodes
	}
	return request, true
}

// askedTotals are a job's ReqTRES, with the partition that they were worked out for.
type askedTotals struct {
	job.Allotment
	rules    site.Rules
	models   []*site.Model
	defaults site.QueueDefaults
}

// askForNodes leaves the number open where the job cannot have named it: without --nodes, ReqTRES may say 1 for a job of any size.
func (t askedTotals) askForNodes(r *job.SlurmRequest) {
	holds := func(m *site.Model) bool { return t.CPUs <= m.Node().CPUs*t.Nodes && t.GPUs <= m.Node().GPUs*t.Nodes }
	open := t.Nodes == 1 && r.Tasks+r.GPUs.Count > 0 || t.models != nil && !slices.ContainsFunc(t.models, holds)
	if r.MinNodes == 0 && !open {
		r.MinNodes, r.MaxNodes = t.Nodes, t.Nodes
	}
}

func (t askedTotals) askForGPUs(r *job.SlurmRequest, gpuType string) {
	holds := func(m *site.Model) bool { return t.GPUs/t.Nodes <= m.Node().GPUs }
	if t.GPUs%t.Nodes == 0 && (r.MinNodes > 0 || slices.ContainsFunc(t.models, holds)) {
		r.Gres = job.GPUCount{Type: gpuType, Count: t.GPUs / t.Nodes}
	} else {
		r.GPUs = job.GPUCount{Type: gpuType, Count: t.GPUs}
	}
}

// askForCPUs asks for a task on each node or, where the nodes cannot have had equal shares, for a task on each CPU.
func (t askedTotals) askForCPUs(r *job.SlurmRequest) {
	tasks := max(r.Tasks, t.Nodes*r.TasksPerNode)
	if tasks == 0 && r.GPUsPerTask.Count > 0 {
		tasks = t.GPUs / r.GPUsPerTask.Count
		r.Tasks = tasks
	}
	switch each := max(1, r.CPUsPerTask); {
	case r.CPUsPerGPU+r.TasksPerGPU > 0, t.CPUs <= max(tasks, t.Nodes)*each:
	case r.CPUsPerTask == 0 && t.rules.Forbids("cpus-per-task"):
	case r.CPUsPerTask == 0 && tasks > 0:
		r.CPUsPerTask = t.CPUs / tasks
	case r.CPUsPerTask == 0 && r.MinNodes > 0 && t.CPUs%t.Nodes == 0:
		r.CPUsPerTask = t.CPUs / t.Nodes
	case tasks == 0 && t.CPUs%each == 0:
		r.Tasks = t.CPUs / each
	}
}

// askForMemory asks for none where the total is what the partition fills in for a job that asks for none.
// Slurm then shows a whole node's memory if there is no default or, in older versions, if it is one for each GPU.
func (t askedTotals) askForMemory(r *job.SlurmRequest) {
	d, perNode := t.defaults, t.Mem/job.Size(t.Nodes)
	all := slices.ContainsFunc(t.models, func(m *site.Model) bool { return m.Memory == perNode })
	switch {
	case t.GPUs > 0 && d.MemPerGPU > 0 && (all || t.Mem == times(d.MemPerGPU, t.GPUs)):
	case t.Mem == times(d.MemPerCPU, t.CPUs), perNode == d.MemPerNode, all && d.MemPerCPU+d.MemPerNode == 0:
	case all:
		r.Mem = job.Some(job.Size(0))
	case r.Tasks > t.Nodes && r.MinNodes != 1 && t.Mem%times(job.MiB, max(1, t.CPUs)) == 0 && !t.rules.Forbids("mem-per-cpu"):
		r.MemPerCPU = job.Some(t.Mem / job.Size(max(1, t.CPUs)))
	default:
		r.Mem = job.Some(perNode.RoundUp(job.MiB))
	}
}

func asksForMemory(r *job.SlurmRequest) bool { return r.Mem.Set || r.MemPerCPU.Set || r.MemPerGPU.Set }

// gpuTypeOf names the type of GPU that was asked for as the site spells it, where the site has more than one.
func (s Scheduler) gpuTypeOf(asked job.Allotment) string {
	if len(asked.GPUTypes) == 0 || len(s.site.GPUTypes) == 1 {
		return ""
	}
	name := asked.GPUTypes[0].Type
	known, _ := job.First(s.site.GPUTypes, func(g site.GPUType) bool { return strings.EqualFold(g.Name, name) })
	return cmp.Or(known.Name, name)
}

// Repeatable shares a recorded request evenly over the job's nodes, rounded up. The placement, if there is one,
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
	if r.ThreadsPerCore == 1 {
		even.Hint = job.HintNoMultithread
	}
	if p != nil {
		node := p.Groups[0].Node()
		gpus, even.TasksPerNode = node.Asked.GPUs, max(1, tasks)
		even.CPUsPerTask = cmp.Or(r.CPUsPerTask, max(1, node.Asked.CPUs/even.TasksPerNode))
		if mem := p.Totals().Memory() / job.Size(nodes); mem > 0 {
			even.Mem = job.Some(cmp.Or(r.Mem.Value, mem.RoundUp(job.MiB)))
		}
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
