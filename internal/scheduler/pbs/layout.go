package pbs

import (
	"slices"

	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// layout is the rules by which chunks go onto the hosts of an empty cluster.
type layout struct {
	terms []term
	// models are tried in order, and so are the hosts of each.
	models []*site.Model
	// pack wants every chunk on one host, and perHost, unless it is 0, at most that many on each.
	pack    bool
	perHost int
	// vscatter gives each chunk a vnode to itself, and splits none.
	vscatter bool
	// hostsByTerm keeps terms from sharing a host.
	hostsByTerm bool
}

func (p *placer) layout(models []*site.Model) layout {
	l := layout{terms: p.terms, models: models, pack: p.arrangement == job.Pack, vscatter: p.arrangement == job.VScatter}
	if p.arrangement == job.Scatter {
		l.perHost = 1
	}
	// On a server whose hosts are all single vnodes, PBS hands exclusive jobs whole hosts, term by term.
	l.hostsByTerm = p.sharing.Exclusive() && !l.pack && !slices.ContainsFunc(p.site.Models, func(m site.Model) bool {
		return m.VnodeCount() > 1 && p.site.SameServer(m.Server, models[0].Server)
	})
	return l
}

// place returns the nodes that the chunks go to. If some find no room, left says how many of each term.
// Hosts that would fill alike are filled once, so the work does not grow with their number.
func (l layout) place() (groups []job.NodeGroup, left []int) {
	left = job.Each(l.terms, func(t term) int { return t.Count })
	for _, m := range l.models {
		for hosts := m.Nodes; hosts > 0; {
			group, placed := l.fill(m, left)
			if slices.Max(placed) == 0 || l.pack && !slices.Equal(placed, left) {
				break
			}
			group.Count = hosts
			for i, n := range placed {
				if n > 0 {
					group.Count = min(group.Count, left[i]/n)
				}
			}
			for i, n := range placed {
				left[i] -= n * group.Count
			}
			groups, hosts = addGroup(groups, group), hosts-group.Count
			if slices.Max(left) == 0 {
				return groups, nil
			}
		}
	}
	return groups, left
}

func addGroup(groups []job.NodeGroup, group job.NodeGroup) []job.NodeGroup {
	for i, g := range groups {
		if g.Model == group.Model && g.GPUType == group.GPUType && slices.Equal(g.Vnodes, group.Vnodes) {
			groups[i].Count += group.Count
			return groups
		}
	}
	return append(groups, group)
}

// fill puts as many of the chunks that are left as it can on one empty host, and says how many of each term.
func (l layout) fill(m *site.Model, left []int) (group job.NodeGroup, placed []int) {
	group, placed = job.NodeGroup{Model: m.Name}, make([]int, len(left))
	h := newHost(m)
	total := 0
	for i, t := range l.terms {
		most := left[i]
		if l.perHost > 0 {
			most = min(most, l.perHost-total)
		}
		switch {
		case most == 0 || !t.matches(m) || l.hostsByTerm && total > 0:
			continue
		case l.vscatter:
			placed[i] = h.takeVnodes(t.needs, most)
		default:
			placed[i] = h.take(t.needs, most)
		}
		total += placed[i]
		if placed[i] > 0 && group.GPUType == "" {
			group.GPUType = t.gpuType(m)
		}
	}
	group.Vnodes = make([]job.Vnode, len(h.free))
	for i, free := range h.free {
		assigned := h.capacity.Sub(free)
		group.Vnodes[i] = job.Vnode{Asked: assigned, Assigned: assigned}
	}
	return group, placed
}

// gpuType returns the one of a model's GPU types that a label of the term names, or "".
func (t term) gpuType(m *site.Model) string {
	named, _ := job.First(m.GPUs, func(gpus job.GPUCount) bool {
		return slices.ContainsFunc(t.match, func(label job.Label) bool { return label.Value == gpus.Type })
	})
	return named.Type
}
