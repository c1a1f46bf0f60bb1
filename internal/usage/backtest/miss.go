package backtest

import (
	"fmt"
	"strings"

	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// miss is a run that got something else than the estimate wanted it to.
type miss struct {
	*trial
	got, want job.Allotment
}

func (t *trial) exclusivePartition() Suspect {
	return t.suspect(WholeNodes, "{jobs} were given whole nodes.", "OverSubscribe=EXCLUSIVE", t.inQueue("allocation.exclusive"))
}

// onSlurm looks at memory only where the CPUs do not account for the price, since memory often follows them.
func (m miss) onSlurm() []Suspect {
	cpusCount := Counts(m.given.Price, site.CPU) || m.got.Mem == m.want.Mem
	switch {
	case m.got.GPUs > m.want.GPUs && m.got.GPUs == m.nodes().GPUs && m.got.CPUs >= m.want.CPUs:
		return []Suspect{m.exclusivePartition()}
	case m.got.CPUs > m.want.CPUs && cpusCount:
		return m.moreCPUs()
	case m.got.CPUs < m.want.CPUs && (cpusCount || m.got.GPUs < m.want.GPUs):
		return m.fewerCPUs()
	case m.got.Nodes > m.want.Nodes && m.got.CPUs == m.want.CPUs:
		return []Suspect{m.suspect(UsableResources, "{jobs} were spread over more nodes than they need.", "MaxCPUsPerNode", m.inQueue("allocation.max_cpus_per_node"))}
	case m.got.Mem != m.want.Mem && m.got.CPUs > m.want.CPUs:
		return append(m.moreCPUs(), m.otherMemory()...)
	case m.got.Mem != m.want.Mem:
		return m.otherMemory()
	}
	return nil
}

func (m miss) moreCPUs() []Suspect {
	var found []Suspect
	r, model := m.Estimate.Request.Slurm, m.model()
	extra, threads := m.got.CPUs-m.want.CPUs, max(2, model.Threads())
	if m.got.CPUs > m.nodes().CPUs {
		return []Suspect{m.suspect(Hardware, "{jobs} were given more CPUs than the site's "+model.Name+" nodes have.", "ThreadsPerCore", m.inModel("threads_per_core"))}
	}
	if m.gotWholeNodes() {
		found = append(found, m.exclusivePartition())
	}
	if extra < threads*m.got.Nodes && m.got.CPUs%threads == 0 && model.Threads() == 1 {
		found = append(found, m.suspect(WholeCores, "{jobs} had their CPUs rounded up to whole cores.", "ThreadsPerCore", m.inModel("threads_per_core")))
	} else if extra < threads*m.got.Nodes && m.got.CPUs%threads == 0 {
		found = append(found, m.suspect(WholeCores, "{jobs} had their CPUs rounded up to whole cores.", "SelectTypeParameters=CR_Core", allocates))
	}
	if gpus := m.got.GPUs; gpus > 0 && r.CPUsPerTask+r.CPUsPerGPU == 0 && m.got.CPUs%gpus == 0 {
		found = append(found, m.suspect(CPUsPerGPU, "{jobs} were given "+job.Count(m.got.CPUs/gpus, "CPU")+" for each GPU.",
			fmt.Sprintf("DefCpuPerGPU=%d", m.got.CPUs/gpus), m.inQueue("defaults.cpus_per_gpu")))
	}
	if socket := model.Node().CPUs / max(1, model.Sockets); model.Sockets > 1 && m.got.CPUs%socket == 0 {
		found = append(found, m.suspect(WholeSockets, "{jobs} had their CPUs rounded up to whole sockets.", "SelectTypeParameters=CR_Socket", allocates))
	}
	if model.Threads() > 1 && m.got.CPUs <= m.want.CPUs*threads && max(r.Tasks, r.TasksPerNode) > 1 {
		found = append(found, m.suspect(OneTaskPerCore, "{jobs} were given a whole core for each task.", "SelectTypeParameters=CR_ONE_TASK_PER_CORE", "rules.one_task_per_core"))
	}
	if (r.Mem.Set || r.MemPerCPU.Set || r.MemPerGPU.Set) && m.got.Mem/job.Size(m.got.CPUs) < m.want.Mem/job.Size(max(1, m.want.CPUs)) {
		found = append(found, m.suspect(MaxMemPerCPU, "{jobs} were given more CPUs to go with their memory.", "MaxMemPerCPU", m.inQueue("allocation.max_memory_per_cpu")))
	}
	return found
}

// allocates is where a site says whether it hands out CPUs, cores or sockets, and memory with them.
const allocates site.Path = "rules.allocates"

func (m miss) fewerCPUs() []Suspect {
	var found []Suspect
	request, model, all := m.Estimate.Request, m.model(), m.nodes()
	if m.want.CPUs == all.CPUs && 2*m.got.CPUs > all.CPUs && m.got.GPUs == m.want.GPUs {
		found = append(found,
			m.suspect(UsableResources, "Jobs on whole "+model.Name+" nodes were given only some of their CPUs.", "CoreSpecCount", m.inModel("reserved_cores")),
			m.suspect(UsableResources, "{jobs} were given only some of a node's CPUs.", "MaxCPUsPerNode", m.inQueue("allocation.max_cpus_per_node")))
	}
	if m.want.CPUs == all.CPUs && !request.Sharing.Exclusive() {
		found = append(found, m.suspect(WholeNodes, "{jobs} shared their nodes, and the site gives them whole ones.", "OverSubscribe", m.inQueue("allocation.exclusive")))
	}
	if gpus := m.got.GPUs; gpus > 0 && request.Slurm.CPUsPerTask+request.Slurm.CPUsPerGPU == 0 && m.Estimate.Destination.Queue.Defaults.CPUsPerGPU > 0 {
		found = append(found, m.suspect(CPUsPerGPU, "{jobs} were given fewer CPUs for each GPU than the site's default.", "DefCpuPerGPU", m.inQueue("defaults.cpus_per_gpu")))
	}
	return append(found, m.suspect(WholeCores, "{jobs} had their CPUs rounded up less than the site says.", "SelectTypeParameters", allocates))
}

func (m miss) otherMemory() []Suspect {
	var found []Suspect
	r, all := m.Estimate.Request.Slurm, m.nodes()
	if m.got.Mem == 0 || m.want.Mem == 0 {
		return []Suspect{m.suspect(MemoryAllocation, "The site and the cluster disagree on whether jobs are given memory.", "SelectTypeParameters", allocates)}
	}
	unasked := !r.Mem.Set && !r.MemPerCPU.Set && !r.MemPerGPU.Set
	if m.Estimate.Request.Sharing.Exclusive() && unasked && m.got.Mem == all.Mem {
		found = append(found, m.suspect(WholeNodes, "Exclusive jobs were given all of their nodes' memory.", "JobSubmitPlugins", "rules.exclusive_takes_memory"))
	}
	for _, each := range [...]struct {
		count              int
		noun, setting, key string
	}{{m.got.CPUs, "CPU", "DefMemPerCPU", "memory_per_cpu"}, {m.got.GPUs, "GPU", "DefMemPerGPU", "memory_per_gpu"}, {m.got.Nodes, "node", "DefMemPerNode", "memory_per_node"}} {
		if unasked && each.count > 0 && m.got.Mem%(job.Size(each.count)*job.MiB) == 0 {
			size := m.got.Mem / job.Size(each.count)
			found = append(found, m.suspect(DefaultMemory, "{jobs} that asked for no memory were given "+size.String()+" for each "+each.noun+".",
				fmt.Sprintf("%s=%d", each.setting, size.In(job.MiB)), m.inQueue("defaults."+each.key)))
		}
	}
	if m.want.Mem == all.Mem && (2*m.got.Mem > all.Mem || !unasked) {
		found = append(found, m.suspect(UsableResources, "Jobs that took all the memory of "+m.model().Name+" nodes were given another amount than the site says.",
			"RealMemory or MemSpecLimit", m.inModel("memory")))
	}
	return found
}

func (m miss) onPBS() []Suspect {
	assigned, expected := m.run.Facts.Assigned.Resources, m.Estimate.Placement.Totals().Assigned
	name := m.model().Name
	switch {
	case assigned != expected && !m.namesAll():
		return []Suspect{m.suspect(ChunkDefault, "{jobs} were given other amounts of what their chunks leave out.", "default_chunk", m.inQueue("defaults.chunk"))}
	case assigned != expected:
		return nil
	case m.gotWholeNodes() && m.got.Resources != m.want.Resources && m.run.Facts.Place != string(job.ExclusiveNodes) && m.got.Nodes == m.want.Nodes:
		return []Suspect{m.suspect(NodeSharing, "Jobs on "+name+" nodes kept them whole without asking to.", "sharing", m.inModel("sharing"))}
	case m.got.Resources != m.want.Resources && m.want.GPUs == m.nodes().GPUs && !m.Estimate.Request.Sharing.Exclusive():
		return []Suspect{m.suspect(NodeSharing, "Jobs shared "+name+" nodes, and the site gives them whole ones.", "sharing", m.inModel("sharing"))}
	case m.got.Resources != m.want.Resources || m.got.Nodes != m.want.Nodes:
		return []Suspect{m.suspect(Hardware, "Jobs on "+name+" nodes lay on their vnodes otherwise than estimated.", "resources_available", m.inModel("vnodes"))}
	}
	return nil
}

// namesAll reports whether each chunk of the recorded select names its CPUs, GPUs and memory.
func (m miss) namesAll() bool {
	selected := m.run.Facts.Select
	chunks := 1 + strings.Count(selected, "+")
	return min(strings.Count(selected, "ncpus="), strings.Count(selected, "ngpus="), strings.Count(selected, "mem=")) == chunks
}
