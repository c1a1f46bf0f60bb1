package estimate

import (
	"fmt"

	"gpuportal/internal/charge"
	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// checkIdleGPUs warns of GPUs that the job holds and did not ask for.
func (e *Estimate) checkIdleGPUs() {
	totals := e.Placement.Totals()
	if totals.Held.GPUs <= totals.Asked.GPUs {
		return
	}
	if e.depth == forComparison {
		e.report(job.Finding{Severity: job.Warning, Code: CodeIdleGPUs, Field: job.FieldSharing})
		return
	}
	_, why := e.whyMoreIsHeld()
	f := job.Warnf(CodeIdleGPUs, job.FieldSharing, "You would hold %s and use %d. %s", job.Count(totals.Held.GPUs, "GPU"), totals.Asked.GPUs, why)
	if e.depth == inFull {
		trim, _ := e.trim()
		for _, c := range [...]change{trim, e.share(), e.useHeldGPUs()} {
			if c.apply != nil {
				f = f.WithChoice(c.label, e.Request, c.apply)
			}
		}
	}
	e.report(f)
}

// whyMoreIsHeld names what makes the job hold more GPUs than it asks for, and explains it.
func (e *Estimate) whyMoreIsHeld() (cause, why string) {
	model := e.model()
	cause, why = e.exclusiveUnasked()
	switch sharing := e.Sharing(); {
	case charge.BillsWholeNodes(e.Destination):
		return "the queue", "This queue bills whole nodes."
	case e.InExclusiveQueue():
		return "the queue", "This queue gives every job whole nodes."
	case cause != "":
		return cause, why
	case sharing == job.ExclusiveNodes, sharing.Exclusive() && (model.VnodeCount() == 1 || e.Site.Charging.ExclHoldsNode):
		return "exclusivity", "An exclusive job holds whole nodes."
	}
	vnode := model.Vnode()
	for _, chunk := range e.Request.PBS.Chunks {
		if e.Destination.Queue != nil {
			e.Destination.Queue.Defaults.Chunk.Fill(&chunk)
		}
		asked := chunk.Resources(e.Site.Rules.ChunkDefault)
		byGPUs := (asked.GPUs + vnode.GPUs - 1) / max(1, vnode.GPUs)
		byCores, byMem := (asked.CPUs+vnode.CPUs-1)/vnode.CPUs, int(asked.Mem.In(vnode.Mem))
		switch {
		case byCores > byGPUs && byCores >= byMem:
			return "its " + e.cpuNoun() + "s", fmt.Sprintf("Your %s reach into %s, and each brings its GPU.", job.Count(asked.CPUs, e.cpuNoun()), job.Count(byCores, "vnode"))
		case byMem > byGPUs:
			return "its memory", fmt.Sprintf("Your %s of memory reach into %s, and each brings its GPU.", asked.Mem, job.Count(byMem, "vnode"))
		}
	}
	return "exclusivity", "The job holds every GPU of the vnodes that it touches."
}

// Driver says which resource decides the price. The request must have a cost.
func (e *Estimate) Driver() string {
	part := e.Cost.Parts[0]
	resource := part.Items[part.Largest].Term.Resource
	subject := map[site.Resource]string{
		site.Node: "nodes", site.GPU: "GPUs", site.CPU: "CPUs", site.Memory: "memory", site.Shard: "shards", site.MPS: "MPS shares",
	}[resource]
	totals := e.Placement.Totals()
	switch {
	case resource == site.GPU && totals.Held.GPUs > totals.Asked.GPUs:
		cause, _ := e.whyMoreIsHeld()
		return "The price counts GPUs held, and is driven up by " + cause + "."
	case len(part.Items) == 1:
		return "The price counts " + subject + " alone."
	case part.Rate.Combine == site.Max:
		return "The price goes by " + subject + ", the job's largest share of a node."
	}
	return "The largest part of the price is for " + subject + "."
}
