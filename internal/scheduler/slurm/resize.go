package slurm

import (
	"fmt"
	"strconv"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/directive"
	"gpuportal/internal/site"
)

// otherGPUs offers the same GPUs on more nodes, rounded up to the same on each, and then fewer GPUs.
func (a *attempt) otherGPUs(f job.Finding, s share, room int) job.Finding {
	if a.gpusPerTask > 0 && a.gpusPerTask <= room {
		return a.fewerTasks(f, room/a.gpusPerTask)
	}
	gpus := max(a.gpusPerJob, s.gpus*a.minNodes)
	// Hardware that is kept for small jobs gains nothing from more nodes, so a job too large for any one node leaves it.
	if ceiling := s.model.MaxGPUsPerJob; (ceiling == 0 || gpus <= ceiling) && gpus <= room*s.model.Nodes {
		f = a.offerNodes(f, gpus, room, "", func(*job.Request) {})
	} else if others := a.otherHardware(); len(others) > 0 {
		if h := directive.Widest(others); gpus > h.Models[0].Node().GPUs {
			f = a.offerNodes(f, gpus, h.Models[0].Node().GPUs, h.Name+" ", a.askingFor(h))
		}
	}
	return f.WithChange("Use "+job.Count(room, "GPU"), a.request, func(r *job.Request) { setGPUsPerNode(r, room, a.minNodes) })
}

// offerNodes adds the choice of the fewest nodes that hold some GPUs, with the same on each. Kind and ask may name other hardware.
func (a *attempt) offerNodes(f job.Finding, gpus, room int, kind string, ask func(*job.Request)) job.Finding {
	nodes := ceilDiv(gpus, room)
	each, whole := ceilDiv(gpus, nodes), a.site.Rules.WholeNodesAboveOne && nodes > 1
	label := fmt.Sprintf("Use %s with %s", job.Count(nodes, kind+"node"), job.Count(each, "GPU"))
	switch {
	case whole:
		each, label = room, fmt.Sprintf("Use %s, with %s in all", job.Count(nodes, "whole "+kind+"node"), job.Count(nodes*room, "GPU"))
	case nodes > 1:
		label += " each"
	}
	return f.WithChoice(label, a.request, func(r *job.Request) {
		a.spreadOver(r, nodes)
		setGPUsPerNode(r, each, nodes)
		ask(r)
		if whole {
			r.Sharing = job.ExclusiveNodes
		}
	})
}

// spreadOver shares out over another number of nodes the tasks and the memory that the job asks of each.
func (a *attempt) spreadOver(r *job.Request, nodes int) {
	setNodes(r, nodes)
	s := &r.Slurm
	if s.Tasks > 0 {
		s.Tasks = max(s.Tasks, nodes)
	}
	if s.TasksPerNode < 2 && s.Tasks <= nodes && nodes > a.minNodes {
		s.CPUsPerTask = ceilDiv(s.CPUsPerTask*max(a.minNodes, a.tasks), nodes)
	}
	s.TasksPerNode = ceilDiv(s.TasksPerNode*a.minNodes, nodes)
	s.Mem.Value = job.Size(times(s.Mem.Value, a.minNodes).In(job.MiB*job.Size(nodes))) * job.MiB
}

func (a *attempt) fewerCPUs(f job.Finding, s share) job.Finding {
	usable := a.room(s.model) / s.model.Threads() * a.usableThreads(s.model)
	if s.gpus*a.cpusPerGPU > usable {
		return f.WithChange(fmt.Sprintf("Use %s per GPU", job.Count(usable/s.gpus, "CPU")), a.request, func(r *job.Request) { r.Slurm.CPUsPerGPU = usable / s.gpus })
	}
	if each := usable / s.tasks; each > 0 && each < a.cpusPerTask {
		return f.WithChange(fmt.Sprintf("Use %s per task", job.Count(each, "CPU")), a.request, func(r *job.Request) { r.Slurm.CPUsPerTask = each })
	}
	return a.fewerTasks(f, max(1, usable/a.cpusPerTask))
}

// fewerTasks offers the same tasks on more nodes, and then fewer tasks.
func (a *attempt) fewerTasks(f job.Finding, perNode int) job.Finding {
	if nodes := ceilDiv(a.tasks, perNode); nodes > a.maxNodes {
		f = f.WithChoice("Spread it over "+job.Count(nodes, "node"), a.request, func(r *job.Request) { a.spreadOver(r, nodes) })
	}
	return f.WithChange(fmt.Sprintf("Use %s a node", job.Count(perNode, "task")), a.request, func(r *job.Request) {
		r.Slurm.Tasks = min(r.Slurm.Tasks, perNode*a.maxNodes)
		r.Slurm.TasksPerNode = min(r.Slurm.TasksPerNode, perNode)
	})
}

func (a *attempt) lessMemory(f job.Finding, m *site.Model, cpus, gpus int) job.Finding {
	name, room := "mem", m.Memory
	if a.memPerCPU > 0 {
		name, room = "mem-per-cpu", room/job.Size(cpus)
	} else if a.memPerGPU > 0 {
		name, room = "mem-per-gpu", room/job.Size(gpus)
	}
	value := formatMemory(max(job.MiB, room/job.MiB*job.MiB))
	return f.WithChange("Use --"+name+"="+value, a.request, set(name, value))
}

// set returns the change that gives an option a value that is known to be valid.
func set(name, value string) func(*job.Request) {
	return func(r *job.Request) { _ = modelledOption(name).read(r, value) }
}

func setNodes(r *job.Request, n int) { r.Slurm.MinNodes, r.Slurm.MaxNodes = n, n }

// setGPUsPerNode changes the GPU options that the request has, or else adds --gres.
func setGPUsPerNode(r *job.Request, each, nodes int) {
	s := &r.Slurm
	if s.GPUsPerTask.Count > 0 || !namesGPUs(*s) {
		s.Gres, s.GPUsPerTask = job.GPUCount{Type: s.GPUType(), Count: each}, job.GPUCount{}
	}
	for i, g := range s.GPUOptions() {
		if g.Count > 0 {
			g.Count = [...]int{each, each, each * nodes, 0}[i]
		}
	}
}

// OfferRanks offers --ntasks, unless the tasks follow from the nodes or the GPUs.
func (Scheduler) OfferRanks(f job.Finding, r job.Request, ranks int) job.Finding {
	if r.Slurm.TasksPerNode+r.Slurm.TasksPerGPU > 0 || ranks > job.MaxCount {
		return f
	}
	return f.WithChoice("Ask for --ntasks="+strconv.Itoa(ranks), r, func(r *job.Request) { r.Slurm.Tasks = ranks })
}
