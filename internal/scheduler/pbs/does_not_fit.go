package pbs

import (
	"fmt"
	"slices"

	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

const waitsForEver = " PBS would accept the job and never run it."

// checkChunksFit reports each resource of which a chunk needs more than any node has, and whether all chunks fit.
func (p *placer) checkChunksFit(models []*site.Model) bool {
	fit := len(models) > 0
	for i, t := range p.terms {
		matching := slices.DeleteFunc(slices.Clone(models), func(m *site.Model) bool { return !t.matches(m) })
		if len(matching) == 0 || slices.ContainsFunc(matching, func(m *site.Model) bool { return t.needs.Within(p.room(m)) }) {
			continue
		}
		fit = false
		nearest := p.nearest(t.needs, matching)
		for _, d := range dimensions {
			if d.of(t.needs) > d.of(p.room(nearest)) && len(p.Findings) < mostFindings {
				p.reportTooBig(i, d, nearest, models)
			}
		}
	}
	return fit
}

// room returns the most that one chunk can have.
func (p *placer) room(m *site.Model) job.Resources {
	if p.arrangement == job.VScatter {
		return m.Vnode()
	}
	return m.Node()
}

// nearest returns the model that comes closest to having what is needed.
func (p *placer) nearest(needs job.Resources, models []*site.Model) *site.Model {
	best := models[0]
	for _, m := range models[1:] {
		has, bestHas := needs.Min(p.room(m)), needs.Min(p.room(best))
		if has != bestHas && bestHas.Within(has) {
			best = m
		}
	}
	return best
}

func (p *placer) reportTooBig(index int, d dimension, m *site.Model, models []*site.Model) {
	t := p.terms[index]
	asked, most := d.of(t.needs), d.of(p.room(m))
	f := job.Errorf(job.CodeDoesNotFit, d.field, "A chunk must fit on one node. This one asks for %s, and %s nodes have %s.", d.show(asked), m.Name, d.show(most))
	brief := d.show(most) + " a node"
	if p.room(m) != m.Node() {
		f.Message = fmt.Sprintf("With vscatter a chunk must fit on one vnode. This one asks for %s, and %s vnodes have %s.", d.show(asked), m.Name, d.show(most))
		brief = d.show(most) + " a vnode"
		if t.needs.Within(m.Node()) {
			f = f.WithChange("Use place=free", p.request, func(r *job.Request) { r.PBS.Arrangement = job.Free })
		}
	}
	if d.field == job.FieldGPUs && most > 0 {
		f = p.withSmallerChunks(f, index, int((asked+most-1)/most))
	}
	if d.field == job.FieldMemory {
		most = d.of(job.Resources{Mem: p.site.UnwarnedMemory(m, p.room(m).Mem)})
	}
	f = p.withChunk(f, "Use "+d.show(most), index, func(c *job.Chunk) { d.set(c, most) })
	if other, fits := job.First(models, func(other *site.Model) bool { return t.needs.Within(p.room(other)) }); fits {
		f.Message += fmt.Sprintf(" It fits on %s nodes.", other.Name)
		f = f.WithChoice("Use "+other.Name+" nodes", p.request, func(r *job.Request) {
			for i := range r.PBS.Chunks {
				// Chunks that were on the same hardware stay together.
				if chunk := &r.PBS.Chunks[i]; slices.Equal(chunk.Labels, t.Labels) {
					relabel(chunk, other)
				}
			}
		})
	}
	f.Message += waitsForEver
	p.report(f, brief)
}

// relabel gives each label that a chunk names the value that a model has.
func relabel(chunk *job.Chunk, m *site.Model) {
	for _, label := range m.Labels {
		if asksFor(*chunk, label.Name) {
			setLabel(label)(chunk)
		}
	}
}

// withSmallerChunks offers the same in more chunks. Only the user knows whether the program can span nodes.
func (p *placer) withSmallerChunks(f job.Finding, index, parts int) job.Finding {
	t := p.terms[index]
	part := func(whole int) int { return (whole + parts - 1) / parts }
	split := inChunk(index, func(c *job.Chunk) {
		c.Count, c.GPUs = c.Count*parts, job.Some(part(t.needs.GPUs))
		c.CPUs.Value, c.MPIProcs.Value = part(c.CPUs.Value), part(c.MPIProcs.Value)
		c.OMPThreads.Value = min(c.OMPThreads.Value, max(1, c.CPUs.Value/max(1, c.MPIProcs.Value)))
		c.Mem.Value = job.Size(c.Mem.Value.In(job.MiB*job.Size(parts))) * job.MiB
	})
	noun := "chunk"
	if p.arrangement == job.Scatter {
		noun = "node"
	}
	label := fmt.Sprintf("Use %s of %s", job.Count(t.Count*parts, noun), job.Count(part(t.needs.GPUs), "GPU"))
	return f.OnChunk(index).WithChoice(label, p.request, split)
}

// reportUnplaced explains why chunks that each fit on a node do not fit together.
func (p *placer) reportUnplaced(l layout, left []int) {
	if l.pack {
		p.reportUnpacked(l)
		return
	}
	index := slices.IndexFunc(left, func(n int) bool { return n > 0 })
	t := p.terms[index]
	usable := slices.DeleteFunc(slices.Clone(l.models), func(m *site.Model) bool { return !t.matches(m) || !t.needs.Within(p.room(m)) })
	nodes, fits := job.Count(nodeCount(usable), modelNames(usable)+" node"), t.Count-left[index]
	f := job.Errorf(job.CodeDoesNotFit, job.FieldNodes, "This asks for %s, and the site's %s can hold %s of them.%s",
		job.Count(t.Count, "chunk"), nodes, job.Number(fits), waitsForEver).OnChunk(index)
	if l.perHost == 1 {
		f = f.WithChange("Let chunks share nodes", p.request, func(r *job.Request) { r.PBS.Arrangement = job.Free })
	}
	if fits > 0 {
		f = p.withChunk(f, "Use "+job.Count(fits, "chunk"), index, func(c *job.Chunk) { c.Count = fits })
	}
	p.report(f, job.Count(nodeCount(usable), "node")+" in all")
}

func (p *placer) reportUnpacked(l layout) {
	matching := slices.DeleteFunc(slices.Clone(l.models), func(m *site.Model) bool { return !p.allMatch([]*site.Model{m}) })
	why := "its terms ask for different kinds of node"
	if len(matching) > 0 {
		why = "PBS takes the terms in the order written, which leaves no room for the last chunks"
		total := totalNeeds(p.terms)
		m := p.nearest(total, matching)
		if d, short := job.First(dimensions[:], func(d dimension) bool { return d.of(total) > d.of(m.Node()) }); short {
			why = fmt.Sprintf("its chunks ask for %s in all where %s nodes have %s", d.show(d.of(total)), m.Name, d.show(d.of(m.Node())))
		}
	}
	f := job.Errorf(job.CodeDoesNotFit, job.FieldArrangement, "With pack the whole job must fit on one node, but %s.%s", why, waitsForEver)
	l.terms = slices.Clone(l.terms)
	slices.Reverse(l.terms)
	if _, left := l.place(); left == nil {
		f = f.WithChange("Reverse the terms", p.request, func(r *job.Request) { slices.Reverse(r.PBS.Chunks) })
	}
	p.report(f.WithChange("Use place=free", p.request, func(r *job.Request) { r.PBS.Arrangement = job.Free }), "more than one node")
}

func nodeCount(models []*site.Model) int {
	return job.Sum(models, func(m *site.Model) int { return m.Nodes })
}
