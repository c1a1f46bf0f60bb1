package slurm

import (
	"cmp"
	"fmt"
	"slices"
	"sort"

	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// misfits says why no nodes of the partition can run the job.
func (a *attempt) misfits() []job.Finding {
	var found []job.Finding
	if len(a.eligible) == 0 {
		found = []job.Finding{a.noSuchNodes()}
	} else if found = a.nodeTooSmall(); found == nil {
		found = []job.Finding{a.tooFewNodes()}
	}
	for i := range found {
		found[i] = a.offerHardware(New(a.site).offerPartitions(found[i], a.request, a.queue))
	}
	return found
}

func (a *attempt) noSuchNodes() job.Finding {
	wanted, field := "", job.FieldGPUs
	if a.wantsGPUs() {
		wanted = cmp.Or(a.gpuType, "any") + " GPUs"
	}
	text := a.request.Slurm.Constraint
	if text != "" && len(a.having(nil)) > 0 {
		wanted, field = job.List(slices.DeleteFunc([]string{wanted, "the features " + job.Quote(text)}, func(s string) bool { return s == "" }), "and"), job.FieldHardware
	}
	f := job.Errorf(job.CodeWrongQueue, field, "No node of %s has %s.", a.queue.Name, wanted)
	f.Brief = "no such nodes"
	c, _ := parseConstraint(text)
	if field == job.FieldHardware && slices.ContainsFunc(c.features(), func(name string) bool { return slices.Contains(a.site.Rules.OtherFeatures, name) }) {
		return job.Warnf(job.CodeUncertain, field, "The portal has no description of nodes with %s, so the job has no price.", wanted)
	}
	if field == job.FieldHardware {
		f = New(a.site).offerPartitions(f, a.request, a.queue).WithChoice("Remove --constraint", a.request, remove("constraint"))
	}
	return f
}

// crowded returns the smallest share that the fullest of the job's nodes can have.
func (a *attempt) crowded(m *site.Model) share {
	s := a.least(m)
	s.tasks = max(s.tasks, ceilDiv(a.tasks, a.maxNodes))
	s.gpus = max(a.gpusFor(s.tasks), ceilDiv(a.gpusPerJob, a.maxNodes))
	return s
}

// nodeTooSmall reports each resource that is short on the model that comes closest to holding one node's share.
func (a *attempt) nodeTooSmall() []job.Finding {
	var closest []job.Finding
	for _, m := range slices.Backward(a.eligible) {
		short := a.shortOn(m)
		if short == nil {
			return nil
		}
		if closest == nil || len(short) < len(closest) {
			closest = short
		}
	}
	return closest
}

func (a *attempt) shortOn(m *site.Model) []job.Finding {
	s, has := a.crowded(m), m.Node()
	needs := a.vnode(s).Assigned
	var found []job.Finding
	short := func(field job.Field, needed, room, why string) job.Finding {
		f := job.Errorf(job.CodeDoesNotFit, field, "This job needs %s on one node, and %s nodes have %s.%s", needed, m.Name, room, why)
		f.Brief = room + " a node"
		return f
	}
	if room := gpusOf(m, a.gpuType); s.gpus > room {
		found = append(found, a.otherGPUs(short(job.FieldGPUs, job.Count(s.gpus, "GPU"), job.Count(room, "GPU"), ""), s, room))
		// What comes with each GPU is short only because the GPUs are.
		s.gpus = room
		needs = a.vnode(s).Assigned
	}
	if a.threadsPerCore > m.Threads() {
		found = append(found, short(job.FieldCPUs, job.Count(a.threadsPerCore, "thread")+" a core", job.Number(m.Threads()), "").
			WithChange("Remove --threads-per-core", a.request, remove("threads-per-core")))
	} else if needs.CPUs > has.CPUs {
		why := ""
		if a.usableThreads(m) < m.Threads() {
			why = " With one thread to a core, each CPU asked for takes a whole core."
		}
		found = append(found, a.fewerCPUs(short(job.FieldCPUs, job.Count(needs.CPUs, "CPU"), job.Count(has.CPUs, "CPU"), why), s))
	}
	if mem := a.memory(m, min(needs.CPUs/m.Threads(), m.Cores), needs.GPUs); mem > has.Mem {
		found = append(found, a.lessMemory(short(job.FieldMemory, mem.String(), has.Mem.String(), a.whyMemory(mem, has.Mem)), s, needs))
	}
	return found
}

func (a *attempt) whyMemory(needed, room job.Size) string {
	switch {
	case a.exclusive && a.memPerNode == 0:
		return " An exclusive job's memory counts every CPU or GPU of the node."
	case needed%job.GiB == 0 && needed/job.GiB*1000*job.MiB <= room:
		return fmt.Sprintf(" To Slurm, %s is %d MB.", formatMemory(needed), needed/job.MiB)
	}
	return ""
}

// otherGPUs offers the same GPUs on more nodes, rounded up to the same on each, and then fewer GPUs.
func (a *attempt) otherGPUs(f job.Finding, s share, room int) job.Finding {
	if a.gpusPerTask > 0 && a.gpusPerTask <= room {
		return a.fewerTasks(f, room/a.gpusPerTask)
	}
	gpus := max(a.gpusPerJob, s.gpus*a.minNodes)
	nodes := ceilDiv(gpus, room)
	each, whole := ceilDiv(gpus, nodes), a.site.Rules.WholeNodesAboveOne
	label := fmt.Sprintf("Use %s with %s each", job.Count(nodes, "node"), job.Count(each, "GPU"))
	if whole {
		each, label = room, fmt.Sprintf("Use %s, with %s in all", job.Count(nodes, "whole node"), job.Count(nodes*room, "GPU"))
	}
	// Hardware that is kept for small jobs gains nothing from more nodes.
	ceiling := s.model.MaxGPUsPerJob
	if a.gpusPerTask == 0 && nodes <= s.model.Nodes && (ceiling == 0 || gpus <= ceiling) {
		f = f.WithChoice(label, a.request, func(r *job.Request) {
			a.spreadOver(r, nodes)
			setGPUsPerNode(r, each, nodes)
			if whole {
				r.Sharing = job.ExclusiveNodes
			}
		})
	}
	return f.WithChange("Use "+job.Count(room, "GPU"), a.request, func(r *job.Request) { setGPUsPerNode(r, room, a.minNodes) })
}

// spreadOver shares out over more nodes the tasks and the memory that the job asks of each.
func (a *attempt) spreadOver(r *job.Request, nodes int) {
	setNodes(r, nodes)
	s := &r.Slurm
	if s.Tasks > 0 {
		s.Tasks = max(s.Tasks, nodes)
	}
	if s.TasksPerNode < 2 && s.Tasks <= nodes {
		s.CPUsPerTask = ceilDiv(s.CPUsPerTask*max(a.minNodes, a.tasks), nodes)
	}
	s.TasksPerNode = ceilDiv(s.TasksPerNode*a.minNodes, nodes)
	s.Mem.Value = job.Size(times(s.Mem.Value, a.minNodes).In(job.MiB*job.Size(nodes))) * job.MiB
}

func (a *attempt) fewerCPUs(f job.Finding, s share) job.Finding {
	usable := s.model.Cores * a.usableThreads(s.model)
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
		r.Slurm.Tasks, r.Slurm.TasksPerNode = min(r.Slurm.Tasks, perNode*a.maxNodes), min(r.Slurm.TasksPerNode, perNode)
	})
}

func (a *attempt) lessMemory(f job.Finding, s share, needs job.Resources) job.Finding {
	name, room := "mem", s.model.Memory
	if a.memPerCPU > 0 {
		name, room = "mem-per-cpu", room/job.Size(min(needs.CPUs/s.model.Threads(), s.model.Cores)*a.usableThreads(s.model))
	} else if a.memPerGPU > 0 {
		name, room = "mem-per-gpu", room/job.Size(needs.GPUs)
	}
	value := formatMemory(max(job.MiB, room/job.MiB*job.MiB))
	return f.WithChange("Use --"+name+"="+value, a.request, func(r *job.Request) { _ = modelledOption(name).read(r, value) })
}

func (a *attempt) tooFewNodes() job.Finding {
	var nodes, tasks, gpus int
	for _, m := range a.eligible {
		if most := a.most(m); most.tasks > 0 {
			nodes, tasks, gpus = nodes+m.Nodes, tasks+m.Nodes*most.tasks, gpus+m.Nodes*most.gpus
		}
	}
	over := func(field job.Field, asked, room int, noun string, change func(*job.Request, int)) job.Finding {
		f := job.Errorf(job.CodeDoesNotFit, field, "This job asks for %s, and %s has room for %s like these.", job.Count(asked, noun), a.queue.Name, job.Number(room))
		f.Brief = job.Count(room, noun) + " at most"
		if n := sort.Search(room, func(n int) bool { return !a.works(func(r *job.Request) { change(r, n+1) }) }); n > 0 {
			f = f.WithChange("Use "+job.Count(n, noun), a.request, func(r *job.Request) { change(r, n) })
		}
		return f
	}
	switch {
	case a.gpusPerJob > gpus:
		return over(job.FieldGPUs, a.gpusPerJob, gpus, "GPU", func(r *job.Request, n int) { r.Slurm.GPUs.Count = n })
	case a.tasks > tasks && a.request.Slurm.Tasks > 0:
		return over(job.FieldTasks, a.tasks, tasks, "task", func(r *job.Request, n int) { r.Slurm.Tasks = n })
	case a.minNodes > nodes:
		return over(job.FieldNodes, a.minNodes, nodes, "node", setNodes)
	}
	f := job.Errorf(job.CodeDoesNotFit, job.FieldNodes, "No set of nodes in %s holds this job's tasks and GPUs together. Give each node the same, with --nodes, --ntasks-per-node and --gres.", a.queue.Name)
	f.Brief = "does not fit"
	return f
}

func setNodes(r *job.Request, n int) { r.Slurm.MinNodes, r.Slurm.MaxNodes = n, n }

// setGPUsPerNode changes the GPU options that the request has, or else adds --gres.
func setGPUsPerNode(r *job.Request, each, nodes int) {
	s := &r.Slurm
	if s.GPUsPerTask.Count > 0 || !namesGPUs(*s) {
		s.Gres, s.GPUsPerTask = job.GPUCount{Type: gpuType(*s), Count: each}, job.GPUCount{}
	}
	for i, g := range gpuOptions(s) {
		if g.Count > 0 {
			g.Count = [...]int{each, each, each * nodes, 0}[i]
		}
	}
}
