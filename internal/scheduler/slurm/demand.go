package slurm

import (
	"cmp"
	"sort"

	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// demand is a request with its partition's defaults filled in, in the terms that decide an allocation.
type demand struct {
	minNodes, maxNodes int
	// fixedNodes says that -N gave one number, and ranged that it gave two.
	fixedNodes, ranged bool
	// tasks is the job's total, or 0 for tasksPerNode (at least one) on however many nodes it takes.
	tasks, tasksPerNode, tasksPerGPU int
	cpusPerTask, cpusPerGPU          int
	// threadsPerCore and tasksPerCore are ceilings, or 0.
	threadsPerCore, tasksPerCore int

	gpuType                              string
	gpusPerNode, gpusPerJob, gpusPerTask int
	gpuShares                            sharesWanted

	// At most one memory figure is set. With none, the job takes all of a node's.
	memPerNode, memPerCPU, memPerGPU job.Size
	exclusive                        bool
	// wantsWholeNodes says that the site has no other way to run a job, so all that it gets counts as asked for.
	wantsWholeNodes bool

	// unit is what CPUs are rounded up to. Without givesMemory, memory only decides which nodes are large enough.
	unit                      site.Allocates
	givesMemory, packsSockets bool
	// maxCPUs bounds the CPUs on a node, or is 0. leastCPUs is what a node's memory calls for, and addsCPUs says that memory raised them.
	maxCPUs, leastCPUs int
	addsCPUs           bool
	// cappedCPUs says that a node gives no more than leastCPUs, even if that cuts a task short.
	cappedCPUs bool
	version
}

func newDemand(s *site.Site, q *site.Queue, request job.Request) demand {
	r := request.Slurm
	perNode := cmp.Or(r.Gres, r.GPUsPerNode)
	d := demand{
		minNodes: max(1, r.MinNodes), maxNodes: cmp.Or(max(r.MinNodes, r.MaxNodes), job.MaxCount),
		fixedNodes: r.MinNodes > 0 && r.MaxNodes <= r.MinNodes, ranged: r.MaxNodes > r.MinNodes,
		tasks: r.Tasks, tasksPerNode: r.TasksPerNode, tasksPerGPU: r.TasksPerGPU, tasksPerCore: r.TasksPerCore,
		cpusPerTask: max(1, r.CPUsPerTask), cpusPerGPU: r.CPUsPerGPU, threadsPerCore: r.ThreadsPerCore,
		gpuType: r.GPUType(), gpusPerNode: perNode.Count, gpusPerJob: r.GPUs.Count, gpusPerTask: r.GPUsPerTask.Count,
		gpuShares: sharesWantedBy(s, r),
		exclusive: request.Sharing.Exclusive() || s.GivesWholeNodes(q), wantsWholeNodes: s.Rules.RequireExclusive,
		unit: s.Allocates(q).Unit(), givesMemory: s.Allocates(q).Memory(), packsSockets: s.Rules.PacksSockets, maxCPUs: q.Allocation.MaxCPUsPerNode,
	}
	if r.ThreadsPerCore == 0 && r.TasksPerCore == 0 && r.Hint != "" && r.Hint != "multithread" {
		d.threadsPerCore = 1
	}
	if s.Rules.OneTaskPerCore && r.TasksPerCore == 0 && r.Hint != "multithread" {
		d.tasksPerCore = 1
	}
	if r.CPUsPerTask == 0 && r.CPUsPerGPU == 0 && r.TasksPerGPU == 0 {
		d.cpusPerGPU = q.Defaults.CPUsPerGPU
	}
	d.countTasksAndNodes(r)
	d.chooseMemory(r, q.Defaults, s.Rules.ExclusiveTakesMemory)
	return d
}

// Extent adds up what a request asks for, without the defaults of any partition.
func (s Scheduler) Extent(r job.Request) job.Extent {
	d := newDemand(s.site, &site.Queue{}, r)
	tasks := max(d.tasks, d.minNodes*max(1, d.tasksPerNode))
	gpus := max(d.gpusPerJob, d.minNodes*d.gpusPerNode, tasks*d.gpusPerTask)
	// The one CPU that every node gives was not asked for.
	cpus := max(r.Slurm.Tasks, d.minNodes*d.tasksPerNode, tasks*r.Slurm.CPUsPerTask, gpus*d.cpusPerGPU)
	mem := max(times(d.memPerNode, d.minNodes), times(d.memPerCPU, max(tasks, cpus)), times(d.memPerGPU, gpus))
	return job.Extent{Nodes: d.minNodes, Resources: job.Resources{CPUs: cpus, GPUs: gpus, Mem: mem}, Shares: max(d.minNodes*r.Slurm.Shares.Count, tasks*r.Slurm.SharesPerTask.Count)}
}

// countTasksAndNodes derives the counts that follow from others.
func (d *demand) countTasksAndNodes(r job.SlurmRequest) {
	if d.gpusPerJob > 0 && d.gpusPerNode > 0 {
		d.minNodes = max(1, d.gpusPerJob/d.gpusPerNode)
		d.maxNodes, d.gpusPerJob = d.minNodes, 0
	}
	if d.gpusPerJob > 0 && d.gpusPerTask > 0 {
		d.tasks, d.gpusPerJob = max(1, d.gpusPerJob/d.gpusPerTask), 0
	}
	switch {
	case d.tasksPerGPU == 0:
	case d.gpusPerJob > 0:
		d.tasks = d.gpusPerJob * d.tasksPerGPU
	case d.gpusPerNode > 0:
		d.tasks = cmp.Or(d.tasks, d.minNodes*d.gpusPerNode*d.tasksPerGPU)
	default:
		d.gpusPerJob = d.tasks / d.tasksPerGPU
	}
	if d.tasks == 0 && d.fixedNodes && d.tasksPerNode > 0 {
		d.tasks = d.minNodes * d.tasksPerNode
	}
	if d.tasks > 0 {
		d.minNodes, d.maxNodes = min(d.minNodes, d.tasks), min(d.maxNodes, d.tasks)
	}
	if r.MinNodes == 0 && d.tasks > 0 && d.tasksPerNode > 0 {
		d.minNodes = max(d.minNodes, ceilDiv(d.tasks, d.tasksPerNode))
	}
}

func (d *demand) chooseMemory(r job.SlurmRequest, defaults site.QueueDefaults, exclusiveTakesAll bool) {
	switch {
	case r.Mem.Set || r.MemPerCPU.Set || r.MemPerGPU.Value > 0:
		d.memPerNode = r.Mem.Value.RoundUp(job.MiB)
		d.memPerCPU = r.MemPerCPU.Value.RoundUp(job.MiB)
		d.memPerGPU = r.MemPerGPU.Value.RoundUp(job.MiB)
	case d.exclusive && exclusiveTakesAll:
	case d.wantsGPUs() && defaults.MemPerGPU > 0:
		d.memPerGPU = defaults.MemPerGPU
	case defaults.MemPerCPU > 0:
		d.memPerCPU = defaults.MemPerCPU
	default:
		d.memPerNode = defaults.MemPerNode
	}
}

func (d *demand) wantsGPUs() bool { return d.gpusPerNode+d.gpusPerJob+d.gpusPerTask > 0 }

func (d *demand) takesAllMemory() bool { return d.memPerNode+d.memPerCPU+d.memPerGPU == 0 }

// gpusFor returns the fewest GPUs that a node with that many tasks gets.
func (d *demand) gpusFor(tasks int) int {
	gpus := max(d.gpusPerNode, d.gpusPerTask*tasks, min(1, d.gpusPerJob))
	if d.tasksPerGPU > 0 && d.gpusPerJob > 0 {
		return ceilDiv(tasks, d.tasksPerGPU)
	}
	return gpus
}

// share is a job's part of one node.
type share struct {
	model       *site.Model
	tasks, gpus int
}

// usableThreads returns how many threads of each core the job's tasks may use.
func (d *demand) usableThreads(m *site.Model) int {
	return min(m.Threads(), cmp.Or(d.threadsPerCore, m.Threads()))
}

// times caps the factor, which keeps an absurd request within range, and still too large.
func times(each job.Size, n int) job.Size {
	return each * min(job.Size(n), job.MaxSize*1024/max(1, each))
}

func (d *demand) memory(m *site.Model, cpus, gpus int) job.Size {
	switch {
	case d.memPerCPU > 0:
		return times(d.memPerCPU, cpus)
	case d.memPerGPU > 0:
		return times(d.memPerGPU, gpus)
	}
	return cmp.Or(d.memPerNode, m.Memory)
}

// vnode returns what a share asks for and what Slurm assigns to it, whether or not the node has that much.
func (d *demand) vnode(s share) job.Vnode {
	m, gpus := s.model, s.gpus
	if d.exclusive {
		gpus = max(gpus, m.Node().GPUs)
	}
	cpus, withMemory := d.cpus(s)
	v := job.Vnode{Asked: job.Resources{CPUs: d.askedCPUs(s), GPUs: s.gpus}, Assigned: job.Resources{CPUs: cpus, GPUs: gpus}}
	if d.wantsWholeNodes && !d.wantsGPUs() {
		v.Asked.GPUs = gpus
	}
	v.Asked.Mem = d.memory(m, min(withMemory, d.cores(s)*d.usableThreads(m)), s.gpus)
	if d.givesMemory {
		v.Assigned.Mem = d.memory(m, withMemory, gpus)
	}
	return v
}

// needs returns what a node must have for a share.
func (d *demand) needs(s share) job.Resources {
	needs := d.vnode(s).Assigned
	cores := max(d.cores(s), ceilDiv(d.leastCPUs, d.usableThreads(s.model)))
	if d.exclusive {
		cores = max(cores, d.coresOf(s.model))
	}
	needs.CPUs = cores * s.model.Threads()
	if !d.givesMemory {
		needs.Mem = max(d.memPerNode, d.memPerCPU)
	}
	return needs
}

func (d *demand) fits(s share) bool {
	if !d.hasGPUShares(s.model, s.tasks) {
		return false
	}
	needs := d.needs(s)
	return s.gpus <= gpusOf(s.model, d.gpuType) && d.threadsPerCore <= s.model.Threads() && needs.CPUs <= d.room(s.model) && needs.Mem <= s.model.Memory
}

// least returns the smallest share that the job can take of a node.
func (d *demand) least(m *site.Model) share {
	tasks := max(1, d.tasksPerNode)
	return share{m, tasks, d.gpusFor(tasks)}
}

// most returns the largest share that the job can take of a vacancy. It has no tasks if that is of no use.
func (d *demand) most(m *site.Model, v *job.Vacancy) share {
	s := d.least(m)
	if !d.fitsIn(s, v) {
		return share{model: m}
	}
	if d.tasks > 1 && d.tasksPerNode == 0 {
		s.tasks = sort.Search(d.tasks, func(n int) bool { return !d.fitsIn(share{m, n + 1, d.gpusFor(n + 1)}, v) })
		s.gpus = d.gpusFor(s.tasks)
	}
	for s.gpus < d.gpusPerJob && d.fitsIn(share{m, s.tasks, s.gpus + 1}, v) {
		s.gpus++
	}
	return s
}

// gpusOf returns how many GPUs of a type a node has. An empty type means any.
func gpusOf(m *site.Model, gpuType string) int {
	n := 0
	for _, g := range m.GPUs {
		if gpuType == "" || g.Type == gpuType {
			n += g.Count
		}
	}
	return n
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }
