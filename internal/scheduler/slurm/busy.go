package slurm

import (
	"slices"

	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// On places the job on a cluster in any state.
func (a *attempt) On(vacancies []*job.Vacancy) *job.Placement {
	for _, c := range a.choices {
		shares, nodes := a.allocateOn(a.having(c), vacancies)
		if shares == nil {
			continue
		}
		var p job.Placement
		for i, s := range shares {
			p.Groups = job.AddGroup(p.Groups, a.fill(nodes[i].vacancy.Group(), s))
		}
		return &p
	}
	return nil
}

// Need returns what the job's smallest share of a node takes.
func (a *attempt) Need(model string) (job.Need, bool) {
	m := a.site.Model(model)
	if !slices.ContainsFunc(a.choices, func(c constraint) bool { return slices.Contains(a.having(c), m) }) {
		return job.Need{}, false
	}
	least := a.least(m)
	need := job.Need{Idle: a.exclusive}
	if !a.exclusive {
		need.Resources = a.needs(least)
	}
	if !a.givesMemory || a.takesAllMemory() {
		need.Mem = 0
	}
	return need, a.fits(least)
}

// fitsIn reports whether a node could take a share, and has that much left.
func (d *demand) fitsIn(s share, v *job.Vacancy) bool {
	if !d.fits(s) || s.gpus > v.FreeGPUs(d.gpuType) || !d.gpuShares.freeIn(v, s) {
		return false
	}
	node, needs := v.Vnodes[0], d.needs(s)
	if d.exclusive && !node.Idle() || node.Closed {
		return false
	}
	// Every other job counts against MaxCPUsPerNode here, though Slurm counts only those of the partition.
	taken := max(0, s.model.Node().CPUs-node.Free.CPUs)
	switch {
	case !d.exclusive && needs.CPUs > d.room(s.model)-taken:
		return false
	case d.takesAllMemory():
		return !d.givesMemory || node.Free.Mem == node.Has.Mem
	case d.givesMemory:
		return needs.Mem <= node.Free.Mem
	}
	return needs.Mem <= node.Has.Mem
}

// freeIn reports whether a node has the job's shares free, on one GPU unless they may span several.
func (w sharesWanted) freeIn(v *job.Vacancy, s share) bool {
	if w.Count == 0 || v.Shares == nil {
		return true
	}
	wanted := w.on(s.tasks)
	return v.Shares.Kind == w.Kind && (wanted <= v.Shares.MostFree || s.model.SharesSpanGPUs && wanted <= v.Shares.Free)
}

// alternatives returns what the job may get when the nodes of its first choice are taken.
func (d *demand) alternatives(models []*site.Model, chosen []share) []job.Alternative {
	var all []job.Alternative
	for i, m := range models {
		// The job starts on this model, and goes on to the others only if it could use more nodes than there are.
		pool := []*site.Model{m}
		if m.Nodes < d.mostNodes() {
			pool = slices.Concat(models[i:], models[:i])
		}
		shares := d.allocate(pool)
		if shares == nil || shares[0].model != m {
			continue
		}
		if !slices.Equal(shares, chosen) {
			all = append(all, job.Alternative{Placement: *d.placement(shares), Reason: "it may run on " + m.Name + " nodes"})
		}
		for _, sign := range [...]int{-1, 1} {
			if other := d.regrouped(shares, sign); !slices.Equal(other, shares) {
				all = append(all, job.Alternative{Placement: *d.placement(other), Reason: "its tasks may be divided differently among its nodes"})
			}
		}
		nodes := job.Sum(pool, func(m *site.Model) int { return m.Nodes })
		for _, n := range [...]int{d.minNodes, min(nodes, d.mostNodes())} {
			fixed := *d
			fixed.minNodes, fixed.maxNodes = n, n
			if other := fixed.allocate(pool); other != nil && n != len(shares) {
				all = append(all, job.Alternative{Placement: *d.placement(other), Reason: "it may get " + nodesOf(other)})
			}
		}
	}
	return all
}

// nodesOf counts the nodes of some shares, and names their model if they have one.
func nodesOf(shares []share) string {
	m := shares[0].model
	if slices.ContainsFunc(shares, func(s share) bool { return s.model != m }) {
		return job.Count(len(shares), "node")
	}
	return job.Count(len(shares), m.Name+" node")
}

// regrouped moves single tasks from the first nodes to the last, so that rounding up to whole cores wastes less, or more, by a sign.
func (d *demand) regrouped(shares []share, sign int) []share {
	if d.tasksPerNode > 0 || d.gpusPerTask+d.tasksPerGPU > 0 {
		return shares
	}
	wasted := func(s share) int { return d.cores(s)*d.usableThreads(s.model) - d.askedCPUs(s) }
	helps := func(s share, more int) bool {
		changed := share{s.model, s.tasks + more, s.gpus}
		return changed.tasks > 0 && d.fits(changed) && sign*(wasted(changed)-wasted(s)) > 0
	}
	moved := slices.Clone(shares)
	for from, to := 0, len(moved)-1; from < to; to-- {
		if from+1 < to && !helps(moved[from], -1) && helps(moved[from+1], -1) {
			from++
		}
		if moved[from].tasks > 1 && helps(moved[to], 1) {
			moved[from].tasks--
			moved[to].tasks++
		}
	}
	return moved
}

// mostNodes returns how thinly a busy cluster can spread the job.
func (d *demand) mostNodes() int {
	switch {
	case d.gpusPerJob > 0:
		return min(d.maxNodes, d.gpusPerJob)
	case d.tasks > 0 && d.tasksPerNode == 0:
		return d.maxNodes
	}
	return d.wantedNodes()
}
