package reservation

import (
	"cmp"
	"slices"
)

// solve returns a packing, and the effort that is left. With no packing, there is certainly none unless the effort has run out.
//
// Where jobs may spread, it first pools the nodes. What does not fit the pool cannot fit the domains, and is much quicker to rule out.
func (p puzzle) solve(allowed effort) (packing, effort) {
	if p.binds() && (!p.spreads() || len(p.domains) == 1) {
		return newSearch(p, p.empty(), allowed).run()
	}
	inPool := newSearch(p, vacancies{p.empty().total()}, allowed)
	inPool.pooled = true
	found, left := inPool.run()
	switch {
	case found == nil:
		return nil, left
	case p.binds():
		return newSearch(p, p.empty(), left).run()
	}
	return p.unpool(found), left
}

// nodesUntil counts the nodes that can run a job until some end.
func (p puzzle) nodesUntil(end seconds) int {
	nodes := 0
	for _, d := range p.domains[:p.lasting(end)] {
		nodes += d.size
	}
	return nodes
}

// poolHolds reports whether a job that starts now still has its nodes after each domain that ends before it does.
func (s *search) poolHolds(now seconds, t task) bool {
	for _, d := range s.domains[s.lasting(now+t.time):] {
		after := max(now, d.limit)
		busy := t.nodes
		for _, job := range s.placed {
			if job.end > after {
				busy += s.tasks[job.task].nodes
			}
		}
		s.effort -= effort(len(s.placed))
		if busy > s.nodesUntil(after+1) {
			return false
		}
	}
	return true
}

// unpool gives each job of a pooled packing its domains. Going back from the last to end, nodes are only ever added, so any that are free will do.
func (p puzzle) unpool(pooled packing) packing {
	all := slices.Clone(pooled)
	slices.SortStableFunc(all, func(a, b placed) int { return cmp.Compare(b.end, a.end) })
	for i, job := range all {
		free := p.empty()
		for _, later := range all[:i] {
			if later.start < job.end {
				free.take(later.shares)
			}
		}
		all[i].shares = p.fit(p.tasks[job.task], free[:p.lasting(job.end)])
	}
	slices.SortStableFunc(all, func(a, b placed) int { return cmp.Or(cmp.Compare(a.start, b.start), a.task-b.task) })
	return all
}
