package pbs

import (
	"fmt"
	"slices"

	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// The codes that only a site's hook rules raise.
const (
	CodeRetiredOption job.Code = "retired_option"
	CodeFewerNodes    job.Code = "fewer_nodes"
)

// checkHookRules reports what the site's hook would refuse, and whether the job can still be placed.
// The request is given as it was before its totals were divided.
func (p *placer) checkHookRules(written job.Request, models []*site.Model) bool {
	rules := &p.site.Rules
	switch {
	case p.inTotals(written):
		if !p.checkTotals(written, models) {
			return false
		}
	case rules.TotalsBecomeNodes && rules.Forbids(keySelect):
		p.report(job.Errorf(job.CodeForbiddenOption, job.FieldNodes, "%s takes a job's totals, as in -l ncpus=…,mem=…, and no select or nodes statement.", p.site.Name).
			WithChange("Ask for the totals", p.request, func(r *job.Request) { *r = p.asTotals(*r) }), "totals only")
	}
	for i := range p.terms {
		if rules.CoresFollowGPUs && len(p.Findings) < mostFindings {
			p.checkCoresFollowGPUs(i, models)
		}
	}
	return true
}

// passesOver reports whether the site's hook keeps a job from a queue, because no node there has its labels.
func (s Scheduler) passesOver(r *job.Request, q *site.Queue) bool {
	if !s.site.Rules.RoutesByLabels {
		return false
	}
	return !slices.ContainsFunc(s.site.Ends(q), func(end *site.Queue) bool {
		models := s.site.ModelsOf(end)
		// Labels that no node has are reported as such, and say nothing of the queue.
		misplaced := func(t term) bool { return s.anyModel(t.matches) && !slices.ContainsFunc(models, t.isMeantFor) }
		return !slices.ContainsFunc(s.termsIn(r, end), misplaced)
	})
}

// isMeantFor is matches, except that a chunk with neither a GPU nor a label is not meant for GPU nodes.
func (t term) isMeantFor(m *site.Model) bool {
	return t.matches(m) && (t.needs.GPUs > 0 || len(t.match) > 0 || len(m.GPUs) == 0)
}

// asTotals rewords a select statement. Of its labels only those that choose nodes stay, since the hook adds others of its own.
func (s Scheduler) asTotals(r job.Request) job.Request {
	return s.divideTotals(r.With(func(r *job.Request) {
		r.PBS.InSelect = false
		removePlace(r)
		for i, c := range r.PBS.Chunks {
			r.PBS.Chunks[i].Labels = slices.DeleteFunc(c.Labels, s.noModelNames)
		}
	}))
}

func (p *placer) checkTotals(written job.Request, models []*site.Model) (placeable bool) {
	if written.Sharing.Exclusive() {
		p.report(job.Errorf(job.CodeConflictingOptions, job.FieldSharing, placeBesideTotals, p.site.Name).
			WithChange("Share the node", p.request, func(r *job.Request) { r.Sharing = "" }), "no -l place")
	}
	t := p.terms[0]
	t.needs = t.needs.Times(t.Count)
	m := modelForTotals(t, models)
	if m == nil && t.needs.GPUs > 0 && p.Queue != "" {
		p.reportNoGPUNodes()
	}
	if m == nil {
		return false
	}
	node, nodes := m.Node(), nodesFor(t.needs, m)
	switch meant := chunkCount(written.PBS.Chunks); {
	case !fillsNodes(t.needs, m):
		f := job.Errorf(job.CodeDoesNotFit, job.FieldCPUs, "At %s a job that is larger than a node takes whole nodes. This one asks for %s, and a %s node has %s.",
			p.site.Name, coresAndGPUs(t.needs), m.Name, coresAndGPUs(node))
		p.report(p.offerNodes(p.offerNodes(f, m, nodes, t.needs.Mem > node.Times(nodes).Mem), m, nodes-1, true), "whole nodes only")
		return false
	case t.needs.Mem > node.Times(nodes).Mem:
		p.reportMemoryBeyondNodes(t.needs.Mem, m, nodes)
		return false
	case meant > nodes:
		f := job.Warnf(CodeFewerNodes, job.FieldNodes, "%s goes by a job's totals, and puts %s on %s. To get %s, ask for all their cores.",
			p.site.Name, coresAndGPUs(t.needs), job.Count(nodes, "node"), job.Number(meant))
		p.report(p.offerNodes(f, m, meant, true), job.Count(nodes, "node"))
	}
	return true
}

func (p *placer) reportNoGPUNodes() {
	f := job.Errorf(job.CodeWrongQueue, job.FieldQueue, "The job asks for %s, and %s has no such nodes.", job.Count(totalNeeds(p.terms).GPUs, "GPU"), p.Queue)
	hasGPUs := func(q *site.Queue) bool { return modelForTotals(p.terms[0], p.site.ModelsOf(q)) != nil }
	for _, q := range job.Where(p.site.Queues, (*site.Queue).TakesSubmissions) {
		if slices.ContainsFunc(p.site.Ends(q), hasGPUs) {
			f = f.WithChange("Use "+q.Name, p.request, func(r *job.Request) { r.Queue = q.Name })
		}
	}
	p.report(f, "no GPUs")
}

func (p *placer) reportMemoryBeyondNodes(asked job.Size, m *site.Model, nodes int) {
	node := m.Node()
	f := job.Errorf(job.CodeDoesNotFit, job.FieldMemory, "The job asks for %s, and its cores are on %s with %s in all.",
		asked, job.Count(nodes, m.Name+" node"), node.Times(nodes).Mem)
	f = p.offerNodes(f, m, int(asked.In(node.Mem)), true)
	most := p.site.UnwarnedMemory(m, node.Mem)
	f = f.WithChoice("Use "+(most*job.Size(nodes)).String(), p.request, inChunk(0, func(c *job.Chunk) { c.Mem = job.Some(most) }))
	p.report(f, node.Mem.String()+" a node")
}

// offerNodes adds the fix that asks for all the cores of so many nodes. It keeps the job's GPUs and memory as far as they fit.
func (p *placer) offerNodes(f job.Finding, m *site.Model, nodes int, optional bool) job.Finding {
	node, asked := m.Node(), totalNeeds(p.terms)
	each := job.Resources{CPUs: node.CPUs, GPUs: (asked.GPUs + nodes - 1) / nodes, Mem: job.Size(asked.Mem.In(job.KiB*job.Size(nodes))) * job.KiB}.Min(node)
	if p.site.Rules.CoresFollowGPUs && each.GPUs > 0 {
		each.GPUs = node.GPUs
	}
	fixed := p.request.With(inChunk(0, func(c *job.Chunk) {
		c.Count, c.CPUs = nodes, job.Some(each.CPUs)
		c.GPUs.Value, c.Mem.Value = each.GPUs, each.Mem
	}))
	return f.WithFix(job.Fix{Label: fmt.Sprintf("Use %s: %s", job.Count(nodes, "whole node"), coresAndGPUs(each.Times(nodes))), Request: &fixed, Optional: optional})
}

func coresAndGPUs(r job.Resources) string {
	if r.GPUs == 0 {
		return job.Count(r.CPUs, "core")
	}
	return job.Count(r.CPUs, "core") + " and " + job.Count(r.GPUs, "GPU")
}

func (p *placer) checkCoresFollowGPUs(index int, models []*site.Model) {
	t := p.terms[index]
	fitting := slices.DeleteFunc(slices.Clone(models), func(m *site.Model) bool { return !t.matches(m) || t.needs.GPUs > m.Node().GPUs })
	follows := func(m *site.Model) bool { return m.Share(t.needs.GPUs).CPUs == t.needs.CPUs }
	if t.needs.GPUs == 0 || len(fitting) == 0 || slices.ContainsFunc(fitting, follows) {
		return
	}
	m := fitting[0]
	perGPU, cores := m.Share(1).CPUs, m.Share(t.needs.GPUs).CPUs
	// The figures are those that the user writes: totals, or those of one chunk.
	times := 1
	if p.inTotals(p.request) {
		times = t.Count
	}
	f := job.Errorf(job.CodeInvalidValue, job.FieldCPUs, "%s requires %s for each GPU on %s nodes, and this asks for %s.",
		p.site.Name, job.Count(perGPU, "core"), m.Name, coresAndGPUs(t.needs.Times(times)))
	f = p.withChunk(f, "Use "+job.Count(cores*times, "core"), index, func(c *job.Chunk) { c.CPUs = job.Some(cores) })
	if gpus := t.needs.CPUs / perGPU; gpus > t.needs.GPUs {
		f = p.withChunk(f, "Use "+job.Count(gpus*times, "GPU"), index, func(c *job.Chunk) { c.GPUs = job.Some(gpus) })
	}
	p.report(f, job.Count(perGPU, "core")+" a GPU")
}
