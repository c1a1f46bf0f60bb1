package estimate

import (
	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// change is a proposal to alter a request. It is estimated before anyone sees it, so it may be optimistic.
type change struct {
	label string
	// apply is nil when there is nothing to propose.
	apply func(*job.Request)
}

// destinationName names what differs between a destination and the job's own.
func (e *Estimate) destinationName(destination site.Destination) string {
	switch {
	case destination.QoS == e.Destination.QoS || destination.QoS == nil:
		return destination.Queue.Name
	case destination.Queue == e.Destination.Queue:
		return "QoS " + destination.QoS.Name
	}
	return destination.Queue.Name + " with QoS " + destination.QoS.Name
}

func (e *Estimate) moveTo(destination site.Destination) change {
	return change{"Use " + e.destinationName(destination), func(r *job.Request) {
		if destination.Queue != e.Destination.Queue {
			r.Queue = destination.Queue.Name
			if r.Server != "" {
				r.Server = e.Site.Server(destination.Queue.Server).Name
			}
		}
		if destination.QoS != e.Destination.QoS && destination.QoS != nil {
			r.QoS = destination.QoS.Name
		}
	}}
}

// onNodes scales the job to that many nodes, each used as before.
func (e *Estimate) onNodes(nodes int) change {
	chunks, before := e.Request.PBS.Chunks, e.Placement.Totals().Nodes
	if nodes < 1 || len(chunks) > 1 {
		return change{}
	}
	return change{"Use " + job.Count(nodes, "node"), func(r *job.Request) {
		if len(chunks) == 1 {
			r.PBS.Chunks[0].Count = nodes * e.chunksPerNode()
			return
		}
		r.Slurm.MinNodes, r.Slurm.MaxNodes = nodes, nodes
		r.Slurm.Tasks = r.Slurm.Tasks * nodes / before
		r.Slurm.GPUs.Count = r.Slurm.GPUs.Count * nodes / before
	}}
}

// packedOnto keeps all that the job asks for on no more than that many nodes, by giving each the work of several.
func (e *Estimate) packedOnto(most int) change {
	nodes := e.Placement.Totals().Nodes
	each := e.Placement.Groups[0].Node().Asked
	fewer := most
	for nodes%fewer != 0 {
		fewer--
	}
	factor := nodes / fewer
	if len(e.Request.PBS.Chunks) > 1 || each.GPUs == 0 || !each.Times(factor).Within(e.model().Node()) {
		return change{}
	}
	return change{"Use " + job.Count(fewer, "node") + " with " + job.Count(each.GPUs*factor, "GPU") + " each", func(r *job.Request) {
		if len(r.PBS.Chunks) == 0 {
			s := &r.Slurm
			s.MinNodes, s.MaxNodes = fewer, fewer
			s.Gres.Count *= factor
			s.GPUsPerNode.Count *= factor
			s.TasksPerNode = max(1, s.TasksPerNode) * factor
			s.Mem.Value *= job.Size(factor)
			return
		}
		chunk := &r.PBS.Chunks[0]
		merged := chunk.Resources(e.Site.Rules.ChunkDefault).Times(factor)
		chunk.Count = (chunk.Count + factor - 1) / factor
		chunk.CPUs = job.Some(merged.CPUs)
		chunk.GPUs = job.Some(merged.GPUs)
		chunk.Mem = job.Some(merged.Mem)
		chunk.MPIProcs = job.Some(chunk.MPIProcs.Or(1) * factor)
	}}
}

// chunksPerNode returns how many chunks of the first term fill the job's first node.
func (e *Estimate) chunksPerNode() int {
	chunk := e.Request.PBS.Chunks[0].Resources(e.Site.Rules.ChunkDefault)
	node := e.Placement.Groups[0].Node().Assigned
	return max(1, node.CPUs/max(1, chunk.CPUs))
}

func (e *Estimate) withinGPUs(most int) change {
	if perNode := e.Placement.Groups[0].Node().Assigned.GPUs; perNode > 0 && perNode <= most {
		return e.onNodes(most / perNode)
	}
	return change{"Use " + job.Count(most, "GPU"), func(r *job.Request) { e.setGPUsPerNode(r, most) }}
}

func (e *Estimate) setGPUsPerNode(r *job.Request, gpus int) {
	switch slurm := &r.Slurm; {
	case len(r.PBS.Chunks) > 0:
		r.PBS.Chunks[0].GPUs = job.Some(gpus / e.chunksPerNode())
	case slurm.GPUs.Count > 0:
		slurm.GPUs.Count = gpus * e.Placement.Totals().Nodes
	case slurm.GPUsPerNode.Count > 0:
		slurm.GPUsPerNode.Count = gpus
	default:
		slurm.Gres.Count = gpus
	}
}

func (e *Estimate) withinMemory(perNode job.Size) change {
	each := perNode
	if len(e.Request.PBS.Chunks) > 0 {
		each = perNode / job.Size(e.chunksPerNode()) / job.MiB * job.MiB
	}
	return change{"Use " + each.String(), func(r *job.Request) {
		for i, chunk := range r.PBS.Chunks {
			if chunk.Mem.Value > each {
				r.PBS.Chunks[i].Mem = job.Some(each)
			}
		}
		if len(r.PBS.Chunks) == 0 {
			r.Slurm.Mem, r.Slurm.MemPerCPU, r.Slurm.MemPerGPU = job.Some(each), job.Optional[job.Size]{}, job.Optional[job.Size]{}
		}
	}}
}

func (e *Estimate) share() change {
	if !e.Request.Sharing.Exclusive() {
		return change{}
	}
	return change{"Share the node", func(r *job.Request) { r.Sharing = job.Shared }}
}

func (e *Estimate) useHeldGPUs() change {
	totals := e.Placement.Totals()
	if totals.Held.GPUs <= totals.Asked.GPUs || len(e.Request.PBS.Chunks) > 1 {
		return change{}
	}
	return change{"Use all " + job.Count(totals.Held.GPUs, "GPU"), func(r *job.Request) {
		e.setGPUsPerNode(r, e.Placement.Groups[0].Node().Held.GPUs)
	}}
}

func (e *Estimate) cpuNoun() string { return e.Site.CPUNoun(e.model()) }
