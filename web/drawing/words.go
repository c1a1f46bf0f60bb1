package drawing

import (
	"strings"

	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// describe says in words all that the drawing shows.
func describe(s *site.Site, m *site.Model, l look) string {
	sentences := append(make([]string, 0, 5), "A "+m.Name+" node.")
	node, others := l.Node(), l.others.node()
	open := m.Node().Less(node.Held).Less(others)
	var takenShares, openShares job.GPUShares
	if l.Shares.Count > 0 {
		// The GPUs are counted in shares, and what is left is worded in whole GPUs as far as it goes.
		perGPU := sharesPerGPU(m, l.NodeGroup)
		left := max(0, (m.Node().GPUs-node.Held.GPUs)*perGPU-l.others.shares-l.Shares.Count)
		takenShares, openShares = l.Shares, l.Shares
		others.GPUs, takenShares.Count = 0, l.others.shares
		open.GPUs, openShares.Count = left/perGPU, left%perGPU
	}
	for _, part := range [...]struct {
		name      string
		resources job.Resources
		shares    job.GPUShares
	}{
		{name: "Yours", resources: node.Asked, shares: l.Shares},
		{name: "Held but idle", resources: node.Held.Sub(node.Asked)},
		{name: "Already taken", resources: others, shares: takenShares},
		{name: "Open to others", resources: open, shares: openShares},
	} {
		if !part.resources.IsZero() || part.shares.Count > 0 {
			sentences = append(sentences, part.name+": "+WithShares(s, m, part.resources, part.shares)+".")
		}
	}
	return strings.Join(sentences, " ")
}

// Resources words an amount of a model's resources, leaving out those of which there are none.
func Resources(s *site.Site, m *site.Model, r job.Resources) string {
	return WithShares(s, m, r, job.GPUShares{})
}

// WithShares is Resources together with any shards or MPS shares.
func WithShares(s *site.Site, m *site.Model, r job.Resources, shares job.GPUShares) string {
	parts := make([]string, 0, 3)
	if r.GPUs > 0 {
		parts = append(parts, job.Count(r.GPUs, "GPU"))
	}
	if shares.Count > 0 {
		parts = append(parts, shares.String())
	}
	if r.CPUs > 0 {
		parts = append(parts, job.Count(r.CPUs, s.CPUNoun(m)))
	}
	if r.Mem > 0 {
		parts = append(parts, r.Mem.Display())
	}
	return job.List(parts, "and")
}

func caption(m *site.Model, group job.NodeGroup) string {
	text := "1 node"
	if group.Count > 1 {
		text = "× " + job.Number(group.Count) + " nodes alike"
	}
	if m.VnodeCount() > 1 {
		used := job.Placement{Groups: []job.NodeGroup{{Count: 1, Vnodes: group.Vnodes}}}.Totals().AssignedVnodes
		return text + " · uses " + job.Number(used) + " of " + job.Count(m.VnodeCount(), "vnode")
	}
	if m.Threads() > 1 {
		return text + " · " + m.Name + " · " + job.Count(m.Threads(), "thread") + " a core"
	}
	return text + " · " + m.Name
}
