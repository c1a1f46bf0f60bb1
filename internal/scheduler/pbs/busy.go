package pbs

import (
	"slices"

	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// addAlternatives adds the placements that other jobs can force on this one.
func (p *placer) addAlternatives(l layout) {
	usable := slices.DeleteFunc(slices.Clone(l.models), func(m *site.Model) bool {
		return !slices.ContainsFunc(p.terms, func(t term) bool { return t.matches(m) && t.needs.Within(p.room(m)) })
	})
	for i, first := range usable {
		l.models = usable
		if i > 0 {
			l.models = slices.Concat([]*site.Model{first}, usable[:i], usable[i+1:])
			p.addLayout(l, "it may run on "+first.Name+" nodes")
		}
		// A job that takes whole hosts gets only empty ones, which fill as they do on an empty cluster.
		if takesWholeHosts(first, p.sharing) {
			continue
		}
		p.addPartlyTaken(l, first)
		if spread := l; !l.pack && l.perHost == 0 {
			nodes := max(1, nodeCount(usable))
			spread.perHost = (chunkCount(p.request.PBS.Chunks) + nodes - 1) / nodes
			p.addLayout(spread, "its chunks may be spread over more nodes")
		}
	}
	// Only a job that shares vnodes takes scraps of them, and only this setting makes it pay for that.
	shares := func(m *site.Model) bool { return !m.Sharing.Gives(p.sharing).Exclusive() }
	if p.site.Charging.SharedPaysForVnodes && slices.ContainsFunc(usable, shares) && !l.vscatter {
		widest := *p.Placement
		for _, a := range p.Alternatives {
			if a.Placement.Totals().Nodes > widest.Totals().Nodes {
				widest = a.Placement
			}
		}
		p.addPlacement(inScraps(widest.Groups), "its chunks may be split over more vnodes")
	}
}

// addPartlyTaken tries hosts on which other jobs have some vnodes. Chunks then fill gaps that they would otherwise
// leave, which can be cheaper for a job that pays for every vnode that it touches.
func (p *placer) addPartlyTaken(l layout, m *site.Model) {
	paysForVnodes := m.Sharing.Gives(p.sharing).Exclusive() || p.site.Charging.SharedPaysForVnodes
	if !paysForVnodes || l.vscatter || l.perHost == 1 || chunkCount(p.request.PBS.Chunks) < 2 {
		return
	}
	const mostTried = 8
	fewest := p.Placement.Totals().AssignedVnodes
	for left := min(m.VnodeCount()-1, mostTried); left > 0; left-- {
		for _, hosts := range [...]int{1, m.Nodes} {
			taken, rest := m.Empty(), m.Empty()
			taken.Count, rest.Count = hosts, m.Nodes-hosts
			for i := range taken.Vnodes[left:] {
				taken.Vnodes[i].Free, taken.Vnodes[i].Closed = job.Resources{}, true
			}
			groups, unplaced := l.placeOn([]*job.Vacancy{taken, rest})
			if touched := (job.Placement{Groups: groups}).Totals().AssignedVnodes; unplaced == nil && touched < fewest {
				fewest = touched
				p.addPlacement(groups, "its chunks may share more of their vnodes")
			}
		}
	}
}

func (p *placer) addLayout(l layout, reason string) {
	if groups, left := l.place(); left == nil {
		p.addPlacement(groups, reason)
	}
}

func (p *placer) addPlacement(groups []job.NodeGroup, reason string) {
	same := func(other job.Placement) bool {
		return slices.EqualFunc(groups, other.Groups, func(a, b job.NodeGroup) bool {
			return a.Model == b.Model && a.Count == b.Count && slices.Equal(a.Vnodes, b.Vnodes)
		})
	}
	if !same(*p.Placement) && !slices.ContainsFunc(p.Alternatives, func(a job.Alternative) bool { return same(a.Placement) }) {
		p.Alternatives = append(p.Alternatives, job.Alternative{Placement: job.Placement{Groups: groups, Sharing: p.sharing}, Reason: reason})
	}
}

// inScraps spreads what a job has on each node evenly over all its vnodes.
func inScraps(groups []job.NodeGroup) []job.NodeGroup {
	groups = slices.Clone(groups)
	for i, g := range groups {
		rest := g.Node().Assigned
		groups[i].Vnodes = nil
		for n := len(g.Vnodes); n > 0; n-- {
			share := job.Resources{CPUs: rest.CPUs / n, GPUs: rest.GPUs / n, Mem: rest.Mem / job.Size(n)}
			groups[i].Vnodes = append(groups[i].Vnodes, job.Vnode{Asked: share, Assigned: share})
			rest = rest.Sub(share)
		}
	}
	return groups
}
