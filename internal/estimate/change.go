package estimate

import (
	"gpuportal/internal/job"
	"gpuportal/internal/scheduler"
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
	switch entrance, _ := e.entranceTo(destination.Queue); {
	case entrance != destination.Queue.Name && entrance != "":
		return destination.Queue.Name + " (through " + entrance + ")"
	case destination.QoS == e.Destination.QoS || destination.QoS == nil:
		return destination.Queue.Name
	case destination.Queue == e.Destination.Queue:
		return "QoS " + destination.QoS.Name
	}
	return destination.Queue.Name + " with QoS " + destination.QoS.Name
}

func (e *Estimate) moveTo(destination site.Destination) change {
	label := "Use " + e.destinationName(destination)
	entrance, _ := e.entranceTo(destination.Queue)
	switch {
	case entrance == "":
		label = "Name no queue"
	case entrance != destination.Queue.Name:
		label = "Use " + entrance
	}
	return change{label, func(r *job.Request) {
		if destination.Queue != e.Destination.Queue {
			r.Queue = entrance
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
	if nodes < 1 || e.Request.HasSeveralParts() {
		return change{}
	}
	return change{"Use " + job.Count(nodes, "node"), func(r *job.Request) { scheduler.For(e.Site).Scale(r, e.Placement, nodes) }}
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
	if e.Request.HasSeveralParts() || each.GPUs == 0 || !each.Times(factor).Within(e.model().Node()) {
		return change{}
	}
	return change{"Use " + job.Count(fewer, "node") + " with " + job.Count(each.GPUs*factor, "GPU") + " each", func(r *job.Request) {
		scheduler.For(e.Site).Pack(r, e.Placement, fewer)
	}}
}

func (e *Estimate) withinGPUs(most int) change {
	if perNode := e.Placement.Groups[0].Node().Assigned.GPUs; perNode > 0 && perNode <= most {
		return e.onNodes(most / perNode)
	}
	return e.withGPUsPerNode(most)
}

func (e *Estimate) withGPUsPerNode(gpus int) change {
	return change{"Use " + job.Count(gpus, "GPU"), func(r *job.Request) { scheduler.For(e.Site).SetGPUsPerNode(r, e.Placement, gpus) }}
}

// withGPUs gives the job's nodes at least that many GPUs between them.
func (e *Estimate) withGPUs(least int) change {
	if e.Request.HasSeveralParts() {
		return change{}
	}
	nodes := e.Placement.Totals().Nodes
	each := (least + nodes - 1) / nodes
	return change{"Use " + job.Count(each*nodes, "GPU"), func(r *job.Request) { scheduler.For(e.Site).SetGPUsPerNode(r, e.Placement, each) }}
}

func (e *Estimate) withinMemory(perNode job.Size) change {
	if perNode < job.MiB {
		return change{}
	}
	var each job.Size
	limited := e.Request.With(func(r *job.Request) { each = scheduler.For(e.Site).LimitMemory(r, e.Placement, perNode) })
	return change{"Use " + each.String(), func(r *job.Request) { *r = limited }}
}

func (e *Estimate) share() change {
	if !e.Sharing().Exclusive() || e.InExclusiveQueue() {
		return change{}
	}
	return change{"Share the node", func(r *job.Request) { r.Sharing = job.Shared }}
}

func (e *Estimate) useHeldGPUs() change {
	totals := e.Placement.Totals()
	if totals.Held.GPUs <= totals.Asked.GPUs || e.Request.HasSeveralParts() {
		return change{}
	}
	return change{"Use all " + job.Count(totals.Held.GPUs, "GPU"), func(r *job.Request) {
		scheduler.For(e.Site).SetGPUsPerNode(r, e.Placement, e.Placement.Groups[0].Node().Held.GPUs)
	}}
}

func (e *Estimate) cpuNoun() string { return e.Site.CPUNoun(e.model()) }
