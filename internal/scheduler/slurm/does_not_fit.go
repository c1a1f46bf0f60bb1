package slurm

import (
	"cmp"
	"fmt"
	"slices"
	"sort"

	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// whyNoFit says why no nodes of the partition can run the job.
func (a *attempt) whyNoFit() []job.Finding {
	found := a.nodeTooSmall()
	short := a.sharesDoNotFit()
	if short != nil {
		found = short
	} else if len(a.eligible) == 0 {
		found = []job.Finding{a.noSuchNodes()}
	} else if found == nil {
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
	s := a.crowded(m)
	has := m.Node()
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

func (a *attempt) tooFewNodes() job.Finding {
	var nodes, tasks, gpus int
	for _, m := range a.eligible {
		if most := a.most(m); most.tasks > 0 {
			nodes += m.Nodes
			tasks += m.Nodes * most.tasks
			gpus += m.Nodes * most.gpus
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
