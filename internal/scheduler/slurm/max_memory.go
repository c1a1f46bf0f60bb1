package slurm

import (
	"cmp"

	"gpuportal/internal/job"
)

// keepUnderMaxMemory raises the CPUs of a job that asks for more memory than its partition lets each CPU have.
func (a *attempt) keepUnderMaxMemory() {
	most := a.queue.Allocation.MaxMemPerCPU
	switch {
	case most == 0, a.memPerGPU > 0:
	case a.memPerCPU > most:
		factor := a.memPerCPU.In(most)
		a.cpusPerTask *= int(min(factor, job.MaxCount))
		a.memPerCPU = job.Size(a.memPerCPU.In(job.MiB*job.Size(factor))) * job.MiB
		a.addsCPUs = true
	case a.memPerCPU == 0:
		// A job that takes all of a node's memory is taken to ask for that of the partition's first node.
		memory := cmp.Or(a.memPerNode, a.site.ModelsOf(a.queue)[0].Memory)
		if least := int(min(memory.In(most), job.MaxCount)); least > a.cpusPerTask*max(1, a.tasksPerNode) {
			a.raiseCPUs(least)
		}
	}
	// Slurm 22.05 then takes the job to have named its CPUs.
	r := &a.request.Slurm
	if a.old && a.addsCPUs && r.CPUsPerGPU == 0 && (r.Mem.Set || r.MemPerCPU.Set) && a.tasksPerNode > 0 {
		a.cpusPerGPU = 0
	}
}

// raiseCPUs shares among the tasks the CPUs that the memory of each node calls for.
func (d *demand) raiseCPUs(least int) {
	d.addsCPUs, d.leastCPUs = true, least
	d.cappedCPUs = d.old && (d.tasksPerNode > 0 || d.tasks*d.cpusPerTask < least*d.minNodes)
	switch {
	case d.tasksPerNode > 0:
		d.cpusPerTask = ceilDiv(least, d.tasksPerNode)
	case d.old:
	case d.tasks > 0:
		// This can also be fewer than the tasks asked for.
		d.cpusPerTask, d.maxNodes = ceilDiv(least*d.minNodes, d.tasks), d.minNodes
	default:
		d.cpusPerTask = least
	}
}

// addTasks is how Slurm 22.05 raises a job's CPUs: it deals out as many whole tasks as they have room for.
func (d *demand) addTasks(shares []share) {
	if !d.cappedCPUs || d.tasksPerNode > 0 || d.trimsCores() && d.wantsGPUs() {
		return
	}
	nodes := len(shares)
	tasks := max(nodes*d.leastCPUs/d.cpusPerTask, nodes, d.tasks)
	for i := range shares {
		shares[i].tasks = ceilDiv(tasks-i, nodes)
	}
}

// addedCPUs warns of CPUs that the job is given, and pays for, only because of its memory.
func (a *attempt) addedCPUs() []job.Finding {
	if !a.addsCPUs || a.exclusive {
		return nil
	}
	most := a.queue.Allocation.MaxMemPerCPU
	plain := newDemand(a.site, a.queue, a.request)
	asked := plain.askedCPUs(plain.crowded(a.shares[0].model))
	given, _ := a.cpus(a.shares[0])
	f := job.Warnf(codeAddedCPUs, job.FieldMemory, "%s allows %s of memory for each CPU, so Slurm gives this job %s on a node, where it asks for %d.",
		a.queue.Name, most, job.Count(given, "CPU"), asked)
	name, value := a.memoryFor(asked)
	return []job.Finding{f.WithChoice("Use --"+name+"="+value, a.request, set(name, value))}
}

// memoryFor returns the job's memory option, with the most that it can ask for without getting more than some CPUs on a node.
func (a *attempt) memoryFor(cpus int) (name, value string) {
	most := a.queue.Allocation.MaxMemPerCPU
	if a.memPerCPU > 0 {
		return "mem-per-cpu", formatMemory(most)
	}
	return "mem", formatMemory(times(most, max(1, cpus)))
}

// exclusiveMemory reports an exclusive job that MaxMemPerNode refuses, though it would be given less.
// Slurm counts the memory of every CPU of the node, even those that are reserved or that the job would leave idle.
func (a *attempt) exclusiveMemory() []job.Finding {
	m, most := a.shares[0].model, a.queue.Limits.MaxMemPerNode
	if !a.exclusive || most == 0 || !a.site.Rules.LimitsShapeJobs {
		return nil
	}
	v, counted := a.vnode(a.shares[0]), times(a.memPerCPU, (m.Cores+m.ReservedCores)*m.Threads())
	if counted <= most || max(v.Asked.Mem, v.Assigned.Mem) > most {
		return nil
	}
	f := job.Errorf(job.CodeDoesNotFit, job.FieldMemory, "%s allows %s a node. An exclusive job's memory counts every CPU of the node, which makes %s.", a.queue.Name, most, counted)
	f.Brief = most.String() + " a node"
	return []job.Finding{f.WithChange("Use --mem="+formatMemory(most), a.request, func(r *job.Request) { Scheduler{}.LimitMemory(r, nil, most) })}
}
