package slurm

import (
	"cmp"
	"slices"
	"strings"

	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// doubtsAboutSettings reports a request that is plain in itself, and that real Slurm treats erratically under the partition's settings.
func (a *attempt) doubtsAboutSettings() []job.Finding {
	what := cmp.Or(a.doubtAboutAddedCPUs(), a.doubtAboutRounding(), a.doubtAboutOldSlurm())
	if what == "" || len(a.eligible) == 0 {
		return nil
	}
	return []job.Finding{job.Warnf(job.CodeUncertain, "", "In %s, Slurm is hard to predict with %s, and may give this job something else or refuse it.", a.queue.Name, what)}
}

func (a *attempt) doubtAboutAddedCPUs() string {
	several, most := len(a.shares) > 1, a.queue.Allocation.MaxMemPerCPU
	beyondLimit := func(m *site.Model) bool { return a.leastCPUs > a.room(m) && a.leastCPUs <= m.Node().CPUs }
	switch {
	case most > 0 && a.memPerGPU > 0:
		return "memory for each GPU under MaxMemPerCPU"
	case several && a.tasks%len(a.shares) != 0 && most > 0 && a.memPerCPU == 0 && cmp.Or(a.memPerNode, a.shares[0].model.Memory) > most:
		return "memory for each node and tasks that do not divide among the nodes, under MaxMemPerCPU"
	case !a.addsCPUs:
	case a.memPerCPU > 0 && a.splitsMemoryErratically(), a.leastCPUs > 0 && a.threadsPerCore > 0 && a.wantsGPUs() && a.mayBeOld():
		return "CPUs that are added for this job's memory"
	case a.leastCPUs > 0 && a.tasks > 1 && a.request.Slurm.MinNodes == 0 && a.cpusPerGPU > 0 && a.wantsGPUs():
		return "CPUs for each GPU and for memory on an open number of nodes"
	case a.tasksPerNode == 0 && (a.mayBeOld() || a.tasks > 1) && slices.ContainsFunc(a.eligible, beyondLimit):
		return "memory that calls for more CPUs than MaxCPUsPerNode"
	case several && (a.wantsGPUs() || a.maxCPUs > 0) && a.leastCPUs%cmp.Or(a.tasksPerNode, a.request.Slurm.CPUsPerTask, 1) != 0 && a.mayBeOld():
		return "CPUs that are added for memory on several nodes"
	}
	return ""
}

// splitsMemoryErratically reports a job to which Slurm may not give all the CPUs among which it divides the memory of each.
func (a *attempt) splitsMemoryErratically() bool {
	splitsCores := func(s share) bool { return s.tasks > 1 && a.cpusPerTask%s.model.Threads() != 0 }
	switch {
	case a.unit == site.Nodes, a.tasksPerCore == 1 && slices.ContainsFunc(a.shares, splitsCores):
		return true
	case a.wantsGPUs():
		return a.unit == site.Sockets && a.tasksPerNode > 1 && a.shares != nil
	}
	return len(a.shares) > 1 && (a.threadsPerCore > 0 || a.tasksPerNode > 0 && (a.mayBeOld() || a.maxCPUs > 0))
}

// doubtAboutRounding covers CPUs that the job is given beyond those that it asks for.
func (a *attempt) doubtAboutRounding() string {
	some := func(is func(share) bool) bool { return slices.ContainsFunc(a.shares, is) }
	most := a.queue.Limits.MaxMemPerNode
	switch {
	case a.unit == site.Nodes && slices.ContainsFunc(a.eligible, func(m *site.Model) bool { return a.usableThreads(m) < m.Threads() }):
		return "one thread to a core on whole nodes"
	case (a.exclusive || a.unit == site.Sockets && a.mayBeOld()) && a.tasks > 0 && a.tasksPerNode == 0 && !a.wantsGPUs() && some(func(s share) bool {
		return len(a.shares) > max(a.wantedNodes(), ceilDiv(a.tasks*a.cpusPerTask, s.model.Cores*a.usableThreads(s.model)))
	}):
		return "tasks that would fit fewer nodes if one could be split"
	case a.site.Rules.OneTaskPerCore && a.cpusPerGPU > 0 && a.wantsGPUs() && !a.exclusive && (a.threadsPerCore > 0 || a.maxCPUs > 0 && a.tasksPerNode == 0) &&
		slices.ContainsFunc(a.eligible, func(m *site.Model) bool { return m.Threads() > 1 }):
		return "CPUs for each GPU at one task to a core"
	case a.exclusive && a.wantsGPUs() && some(func(s share) bool { return s.model.Node().GPUs*a.cpusPerGPU > s.model.Node().CPUs }):
		return "more CPUs for each GPU than a whole node has for all of its GPUs"
	case most > 0 && a.site.Rules.LimitsShapeJobs && a.memPerCPU > 0 && !a.exclusive && a.tasksPerNode+a.request.Slurm.MinNodes == 0 &&
		times(a.memPerCPU, a.cpusPerTask) <= most && some(func(s share) bool { return a.vnode(s).Asked.Mem > most }):
		return "tasks that are above MaxMemPerNode only together, on an open number of nodes"
	case a.unit == site.Sockets && !a.exclusive && most > 0 && some(func(s share) bool { return a.vnode(s).Asked.Mem <= most && most < a.vnode(s).Assigned.Mem }):
		return "memory that is above MaxMemPerNode only on whole sockets"
	}
	return ""
}

// doubtAboutOldSlurm covers what Slurm 22.05 does and 24.11 does not.
func (a *attempt) doubtAboutOldSlurm() string {
	if a.shares == nil || !a.mayBeOld() {
		return ""
	}
	m := a.shares[0].model
	if a.unit == site.CPUs && m.Threads() > 1 && len(a.shares) > 1 && a.shares[0].gpus*a.cpusPerGPU > a.taskCPUs(a.shares[0]) && !a.exclusive {
		return "single threads for each GPU on several nodes"
	}
	if what := a.doubtAboutOldGPUJobs(m); what != "" {
		return what
	}
	if a.unit == site.CPUs && a.cappedCPUs && a.tasksPerNode == 0 && a.trimsCores() && a.askedCPUs(a.shares[0])%m.Threads() != 0 {
		return "memory that calls for more CPUs than its tasks have"
	}
	// The main scheduler starts such a job, unless backfill has come to it first.
	if !a.givesMemory && a.site.Rules.Allocates.Memory() && a.vnode(a.shares[0]).Asked.Mem > m.Memory {
		return "more memory than a node has, which the cluster counts and this partition does not"
	}
	for name := range strings.SplitSeq(a.request.Queue, ",") {
		if q := a.site.Queue(name, a.queue.Server); q != nil && q.Allocation.Exclusive && !a.exclusive {
			return "a list that also names " + name + ", which gives whole nodes"
		}
	}
	return ""
}

// doubtAboutOldGPUJobs covers the faults with which Slurm 22.05 picks the cores of a job that has GPUs.
func (a *attempt) doubtAboutOldGPUJobs(m *site.Model) string {
	if a.shares[0].gpus == 0 || a.exclusive {
		return ""
	}
	sharesCores := m.Threads() > 1 && a.shares[0].tasks > 1
	limitsNodes := func(qos site.QoS) bool { return qos.Limits.MaxNodes > 0 }
	switch {
	case a.cpusPerGPU > a.request.Slurm.CPUsPerGPU && a.usableThreads(m) < m.Threads():
		return "the default CPUs for each GPU at one thread to a core"
	// The next two are the fault of oddCPUs, where memory sets how many CPUs a node or a task has.
	case sharesCores && a.givesMemory && a.memPerCPU > 0 && a.leavesOddThreads(m):
		return "memory for an odd number of threads"
	case sharesCores && a.addsCPUs && a.cpusPerTask%2 == 1 && a.cpusPerTask > 1:
		return "memory that gives each task an odd number of threads"
	case a.gpusPerJob > 0 && a.tasks > 1 && !a.fixedNodes && a.queue.Allocation.MaxMemPerCPU > 0 && slices.ContainsFunc(a.site.QoS, limitsNodes):
		return "--gpus on an open number of nodes, under MaxMemPerCPU and a QoS's limit on nodes"
	}
	return ""
}

// leavesOddThreads reports whether the tasks that a node has memory for would end in the middle of a core.
func (a *attempt) leavesOddThreads(m *site.Model) bool {
	cpus := int(m.Memory / a.memPerCPU)
	return cpus < m.Node().CPUs && cpus/a.cpusPerTask*a.cpusPerTask%2 == 1 && (a.unit == site.CPUs || a.cpusPerTask > 1)
}
