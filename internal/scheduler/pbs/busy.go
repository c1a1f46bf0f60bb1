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
		sharing := first.Sharing.Gives(p.sharing)
		wholeHosts := sharing == job.ExclusiveNodes || sharing.Exclusive() && first.VnodeCount() == 1
		if spread := l; !wholeHosts && !l.pack && l.perHost == 0 {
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
