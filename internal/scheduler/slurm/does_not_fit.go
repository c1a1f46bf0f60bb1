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
	switch {
	case short != nil:
		found = short
	case len(a.eligible) == 0:
		found = []job.Finding{a.noSuchNodes()}
	case found == nil:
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
func (d *demand) crowded(m *site.Model) share {
	s := d.least(m)
	s.tasks = max(s.tasks, ceilDiv(d.tasks, d.maxNodes))
	s.gpus = max(d.gpusFor(s.tasks), ceilDiv(d.gpusPerJob, d.maxNodes))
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
	needs := a.needs(s)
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
		needs = a.needs(s)
	}
	if a.threadsPerCore > m.Threads() {
		found = append(found, short(job.FieldCPUs, job.Count(a.threadsPerCore, "thread")+" a core", job.Number(m.Threads()), "").
			WithChange("Remove --threads-per-core", a.request, remove("threads-per-core")))
	} else if needs.CPUs > a.room(m) {
		found = append(found, a.tooManyCPUs(short(job.FieldCPUs, job.Count(needs.CPUs, "CPU"), job.Count(has.CPUs, "CPU"), ""), s))
	}
	// Memory that comes with each CPU is not short merely because the CPUs are.
	_, cpus := a.cpus(s)
	cpus = min(cpus, a.coresOf(m)*a.usableThreads(m))
	if mem := min(needs.Mem, a.memory(m, cpus, needs.GPUs)); mem > has.Mem {
		found = append(found, a.lessMemory(short(job.FieldMemory, mem.String(), has.Mem.String(), a.whyMemory(mem, has.Mem)), m, cpus, needs.GPUs))
	}
	return found
}

// tooManyCPUs adds the cause and the fixes to a finding about a share with more CPUs than a node has room for.
func (a *attempt) tooManyCPUs(f job.Finding, s share) job.Finding {
	m, room := s.model, a.room(s.model)
	if room < m.Node().CPUs {
		f.Message = fmt.Sprintf("This job needs %s on one node, and %s gives its jobs %d of each.", job.Count(a.needs(s).CPUs, "CPU"), a.queue.Name, room)
		f.Brief = job.Count(room, "CPU") + " a node"
	}
	plain := newDemand(a.site, a.queue, a.request)
	switch {
	case a.exclusive && room < m.Node().CPUs:
		f.Message += " An exclusive job needs all of a node's."
		return f.WithChange("Remove --exclusive", a.request, func(r *job.Request) { r.Sharing = "" })
	case a.addsCPUs && plain.needs(plain.crowded(m)).CPUs <= room:
		f.Field = job.FieldMemory
		f.Message += fmt.Sprintf(" Slurm gives it a CPU for each %s of its memory.", a.queue.Allocation.MaxMemPerCPU)
		name, value := a.memoryFor(room / m.Threads() * a.usableThreads(m) / s.tasks * s.tasks)
		return f.WithChange("Use --"+name+"="+value, a.request, set(name, value))
	case a.usableThreads(m) < m.Threads():
		f.Message += " With one thread to a core, each CPU asked for takes a whole core."
	}
	return a.fewerCPUs(f, s)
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
		if most := a.most(m, m.Empty()); most.tasks > 0 {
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
