package slurm

import (
	"cmp"
	"slices"

	"gpuportal/internal/job"
)

// doubts reports a request on which real Slurm was seen to depart from the rules here, or its versions from each other.
func (a *attempt) doubts() []job.Finding {
	if c, _ := parseConstraint(a.request.Slurm.Constraint); c.counts() {
		return []job.Finding{job.Warnf(job.CodeUncertain, job.FieldHardware, "A count in --constraint asks for several kinds of node, which the portal does not predict.")}
	}
	if preferred, _ := parseConstraint(a.request.Slurm.Prefer); len(preferred) > 0 && a.allocate(a.having(preferred)) == nil {
		return []job.Finding{job.Warnf(job.CodeUncertain, job.FieldHardware, "No nodes of %s can meet --prefer for this job. Slurm may drop it, or refuse the job.", a.queue.Name).
			WithChange("Remove --prefer", a.request, remove("prefer"))}
	}
	if f := a.doubtsAboutSettings(); f != nil {
		return f
	}
	what := cmp.Or(a.doubtAboutCounts(), a.doubtAboutCPUs(), a.doubtAboutSpread())
	if what == "" || len(a.eligible) == 0 {
		return nil
	}
	return []job.Finding{job.Warnf(job.CodeUncertain, "", "Slurm is hard to predict with %s, and may give this job something else or refuse it. "+
		"--nodes, --ntasks-per-node, --cpus-per-task and --gres leave no doubt.", what)}
}

// doubtAboutCounts covers options that each imply a number of tasks or nodes.
func (a *attempt) doubtAboutCounts() string {
	r, nodes := a.request.Slurm, cmp.Or(len(a.shares), a.minNodes)
	switch {
	case r.Tasks > 0 && r.TasksPerNode > 0 && r.Tasks != nodes*r.TasksPerNode:
		return "--ntasks that is not --ntasks-per-node on every node"
	case a.ranged && r.TasksPerNode > 0 && r.Tasks == 0:
		return "--ntasks-per-node on a range of nodes"
	case r.GPUsPerTask.Count > 0 && r.Tasks == 0 && (r.TasksPerNode == 0 || !a.fixedNodes) && r.GPUs.Count == 0:
		return "--gpus-per-task and no --ntasks"
	case r.GPUsPerTask.Count > 0 && a.gpusPerNode > 0 && slices.ContainsFunc(a.shares, func(s share) bool { return s.tasks*a.gpusPerTask != a.gpusPerNode }):
		return "GPUs for each task and for each node"
	case r.TasksPerGPU > 0 && (nodes > 1 || r.CPUsPerTask+r.CPUsPerGPU+r.TasksPerCore > 0 || a.gpusPerJob == 0 || a.shares == nil):
		return "--ntasks-per-gpu"
	case a.gpusPerJob > 0 && r.TasksPerNode > 0 && !a.fixedNodes && (nodes > 1 || a.shares == nil && a.gpusPerJob > 1):
		return "--gpus for the job and --ntasks-per-node on an open number of nodes"
	}
	types := make(map[string]bool)
	for _, g := range r.GPUOptions() {
		if g.Count > 0 {
			types[g.Type] = true
		}
	}
	if len(types) > 1 {
		return "GPU options that do not name the same type"
	}
	return ""
}

// doubtAboutCPUs covers CPUs that are counted by the GPU or by the core.
func (a *attempt) doubtAboutCPUs() string {
	some := func(is func(share) bool) bool { return slices.ContainsFunc(a.shares, is) }
	smt := func(s share) bool { return s.model.Threads() > 1 }
	switch {
	case a.request.Slurm.TasksPerCore > 0 && (some(smt) || a.shares == nil) && (a.cpusPerTask > 1 || a.cpusPerGPU+a.gpusPerTask > 0):
		return "--ntasks-per-core beside other options for CPUs or GPUs"
	case a.cpusPerGPU == 0 || !a.wantsGPUs():
		return ""
	case a.gpusPerJob > 0 && max(a.tasks, a.tasksPerNode) > a.gpusPerJob*a.cpusPerGPU:
		return "more tasks than the GPUs bring CPUs"
	case some(func(s share) bool {
		return a.usableThreads(s.model) < s.model.Threads() && s.model.Sockets > 1 && a.cores(s)*s.model.Threads() > s.model.Cores/s.model.Sockets
	}):
		return "many CPUs for each GPU at one thread to a core"
	case len(a.shares) < 2:
		return ""
	case some(func(s share) bool {
		return smt(s) && (a.threadsPerCore > 0 || s.gpus*a.cpusPerGPU%s.model.Threads() != 0)
	}),
		some(func(s share) bool { return s.gpus != a.shares[0].gpus }) && a.tasksPerNode > 0,
		a.gpusPerTask > 0, a.request.Slurm.CPUsPerGPU > 0 && a.shares[0].gpus*a.cpusPerGPU%max(1, a.tasksPerNode) != 0:
		return "CPUs for each GPU on several nodes"
	}
	return ""
}

// doubtAboutSpread covers jobs whose nodes need not all get the same.
func (a *attempt) doubtAboutSpread() string {
	if a.shares == nil {
		// Slurm may add nodes that bring CPUs and no GPU.
		oneEach := func(r *job.Request) {
			r.Slurm.Gres, r.Slurm.GPUs = job.GPUCount{Type: a.gpuType, Count: 1}, job.GPUCount{}
		}
		if a.gpusPerJob > 0 && a.tasks > a.gpusPerJob && a.maxNodes > a.gpusPerJob && a.works(oneEach) {
			return "tasks that need more nodes than the job has GPUs"
		}
		return ""
	}
	first := a.shares[0]
	mixed := slices.ContainsFunc(a.shares, func(s share) bool { return s.model != first.model })
	passedOver := first.model != a.eligible[0] && a.most(a.eligible[0], a.eligible[0].Empty()).tasks > 0
	free := len(a.shares) > 1 && a.tasks > len(a.shares) && a.tasksPerNode == 0
	halfCores := a.cpusPerTask%a.usableThreads(first.model) != 0 && !a.exclusive
	switch {
	case mixed && a.gpusPerJob+a.gpusPerTask > 0,
		a.gpusPerJob > 0 && a.tasks > 0 && passedOver && (len(a.shares) > a.minNodes || a.maxNodes > a.gpusPerJob):
		return "GPUs on two kinds of node"
	case free && halfCores && (a.ranged && (a.wantsGPUs() || first.tasks%2 == 1) || (a.ranged || a.gpusPerJob > 0) && a.cpusPerTask > 1):
		return "tasks that share cores unevenly over several nodes"
	case free && !a.exclusive && !a.wantsGPUs() && slices.ContainsFunc(a.shares, a.leavesCores):
		return "tasks that fill a node but for a few cores"
	}
	return ""
}

// leavesCores reports a node on which the tasks leave whole cores, though too few for one more task.
func (a *attempt) leavesCores(s share) bool {
	return s.tasks > 1 && a.cores(s) < s.model.Cores && a.cores(share{s.model, s.tasks + 1, 0}) > s.model.Cores
}
