package slurm

import (
	"slices"

	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// allocate returns the job's share of each node that it gets among models in order of Weight, or nil.
// Like Slurm, it brings in heavier nodes only when the lighter ones cannot run the job.
func (d *demand) allocate(models []*site.Model) []share {
	var offers []share
	for i, m := range models {
		if most := d.most(m); most.tasks > 0 {
			offers = append(offers, most)
		}
		if i+1 < len(models) && models[i+1].Weight == m.Weight {
			continue
		}
		if nodes := d.pick(offers); nodes != nil && (len(nodes) >= d.wantedNodes() || i+1 == len(models)) {
			return d.spread(nodes)
		}
	}
	// Small nodes may have used up the node count, so try again without them.
	for i := 1; i < len(offers); i++ {
		if nodes := d.pick(offers[i:]); nodes != nil {
			return d.spread(nodes)
		}
	}
	return nil
}

// wantedNodes returns how many nodes the job takes even if fewer would hold it: the top of a range.
func (d *demand) wantedNodes() int {
	if d.ranged && d.gpusPerJob+d.gpusPerTask == 0 {
		return d.maxNodes
	}
	return d.minNodes
}

// pick takes nodes in order until they hold the job, and returns the most that each can take.
func (d *demand) pick(offers []share) []share {
	var nodes []share
	tasks, gpus := d.tasks, d.gpusPerJob
	for _, offer := range offers {
		for range offer.model.Nodes {
			if len(nodes) >= d.wantedNodes() && tasks <= 0 && gpus <= 0 {
				return nodes
			}
			// The last node that the job may take must hold all that is left.
			if len(nodes) == d.maxNodes-1 && (offer.tasks < tasks || offer.gpus < gpus) {
				break
			}
			nodes = append(nodes, offer)
			tasks -= offer.tasks
			gpus -= offer.gpus
		}
	}
	if len(nodes) < d.minNodes || tasks > 0 || gpus > 0 || d.gpusPerJob > 0 && len(nodes) > d.gpusPerJob {
		return nil
	}
	return nodes
}

// spread deals the job out over its nodes. Slurm packs: each node gets the least, and then the first is filled.
func (d *demand) spread(most []share) []share {
	shares := make([]share, len(most))
	tasks, gpus := d.tasks, d.gpusPerJob
	for i := range shares {
		shares[i] = d.least(most[i].model)
		tasks, gpus = tasks-shares[i].tasks, gpus-shares[i].gpus
	}
	if d.gpusPerJob > 0 && gpus < 0 {
		return nil
	}
	for i := range shares {
		more := max(0, min(gpus, most[i].gpus-shares[i].gpus))
		shares[i].gpus, gpus = shares[i].gpus+more, gpus-more
	}
	add := func(s *share) {
		s.tasks, tasks = s.tasks+1, tasks-1
		s.gpus = max(s.gpus, d.gpusFor(s.tasks))
	}
	for i := range shares {
		s := &shares[i]
		for tasks > 0 && s.tasks < most[i].tasks && d.hasSpareCPUs(*s) {
			add(s)
		}
	}
	for i := range shares {
		for tasks > 0 && shares[i].tasks < most[i].tasks {
			add(&shares[i])
		}
	}
	d.addTasks(shares)
	return shares
}

// hasSpareCPUs reports whether a share can take one more task on the cores that it has anyway.
func (d *demand) hasSpareCPUs(s share) bool {
	if d.tasksPerGPU > 0 {
		return s.tasks < s.gpus*d.tasksPerGPU
	}
	return (d.fixedNodes || d.cpusPerGPU > 0) && d.gpusPerTask == 0 && d.cores(share{s.model, s.tasks + 1, s.gpus}) == d.cores(s)
}

// placement groups neighbouring nodes that get the same.
func (d *demand) placement(shares []share) *job.Placement {
	var p job.Placement
	for i, s := range shares {
		if i > 0 && s == shares[i-1] {
			p.Groups[len(p.Groups)-1].Count++
			continue
		}
		p.Groups = append(p.Groups, job.NodeGroup{Model: s.model.Name, Count: 1, GPUType: d.gpuType, Vnodes: []job.Vnode{d.vnode(s)}})
		d.addGPUShares(&p.Groups[len(p.Groups)-1], s)
	}
	return &p
}

// alternatives returns what the job may get when the nodes of its first choice are taken.
func (d *demand) alternatives(models []*site.Model, chosen []share) []job.Alternative {
	var all []job.Alternative
	for _, m := range models {
		alone := []*site.Model{m}
		shares := d.allocate(alone)
		if shares == nil {
			continue
		}
		if !slices.Equal(shares, chosen) {
			all = append(all, job.Alternative{Placement: *d.placement(shares), Reason: "it may run on " + m.Name + " nodes"})
		}
		for _, n := range [...]int{d.minNodes, min(m.Nodes, d.mostNodes())} {
			fixed := *d
			fixed.minNodes, fixed.maxNodes = n, n
			if other := fixed.allocate(alone); other != nil && n != len(shares) {
				all = append(all, job.Alternative{Placement: *d.placement(other), Reason: "it may get " + job.Count(n, m.Name+" node")})
			}
		}
	}
	return all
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
