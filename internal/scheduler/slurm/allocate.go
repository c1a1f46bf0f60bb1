package slurm

import (
	"cmp"
	"slices"

	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// offer is the most that a job can take of a node, or of each of several that are alike.
type offer struct {
	share
	vacancy *job.Vacancy
}

func (o offer) size() int { return o.tasks + o.gpus }

// allocate returns the job's share of each node that it gets on an empty cluster, or nil.
func (d *demand) allocate(models []*site.Model) []share {
	shares, _ := d.allocateOn(models, job.Each(models, (*site.Model).Empty))
	return shares
}

// allocateOn returns the job's share of each node that it gets, and those nodes. The models are in order of Weight.
// Like Slurm, it brings in heavier nodes only when the lighter ones cannot run the job.
func (d *demand) allocateOn(models []*site.Model, vacancies []*job.Vacancy) ([]share, []offer) {
	var offers []offer
	for len(models) > 0 {
		alike := 1
		for alike < len(models) && models[alike].Weight == models[0].Weight {
			alike++
		}
		offers = d.addOffers(offers, models[:alike], vacancies)
		models = models[alike:]
		if nodes := d.pick(offers); nodes != nil && (len(nodes) >= d.wantedNodes() || len(models) == 0) {
			return d.spread(nodes), nodes
		}
	}
	// Small nodes may have used up the node count, so try again without them.
	for len(offers) > 1 && job.Sum(offers, func(o offer) int { return o.vacancy.Count }) > d.minNodes {
		smallest := slices.MinFunc(offers, func(a, b offer) int { return a.size() - b.size() }).size()
		offers = slices.DeleteFunc(offers, func(o offer) bool { return o.size() == smallest })
		if nodes := d.pick(offers); nodes != nil {
			return d.spread(nodes), nodes
		}
	}
	return nil, nil
}

// addOffers adds those of the vacancies of some models. It stops early once they hold the job, as later ones change nothing.
func (d *demand) addOffers(offers []offer, models []*site.Model, vacancies []*job.Vacancy) []offer {
	enough := len(offers) + d.wantedNodes()
	for _, v := range vacancies {
		m, found := job.First(models, func(m *site.Model) bool { return m.Name == v.Model })
		if !found {
			continue
		}
		if most := d.most(m, v); most.tasks > 0 {
			offers = append(offers, offer{most, v})
		}
		if len(offers) > enough {
			if d.pick(offers) != nil {
				break
			}
			enough *= 2
		}
	}
	return offers
}

// wantedNodes returns how many nodes the job takes even if fewer would hold it: the top of a range.
func (d *demand) wantedNodes() int {
	if d.ranged && d.gpusPerJob+d.gpusPerTask == 0 {
		return d.maxNodes
	}
	return d.minNodes
}

// pick takes nodes in order until they hold the job, and returns the most that each can take.
func (d *demand) pick(offers []offer) []offer {
	var nodes []offer
	tasks, gpus := d.tasks, d.gpusPerJob
	// Each node gets at least one of the GPUs of --gpus.
	most := min(d.maxNodes, cmp.Or(gpus, d.maxNodes))
	for _, offer := range offers {
		for range offer.vacancy.Count {
			if len(nodes) >= d.wantedNodes() && tasks <= 0 && gpus <= 0 {
				return nodes
			}
			// The last node that the job may take must hold all that is left.
			if len(nodes) == most-1 && (offer.tasks < tasks || offer.gpus < gpus) {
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
func (d *demand) spread(most []offer) []share {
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
		p.Groups = append(p.Groups, d.fill(job.NodeGroup{Model: s.model.Name, Count: 1}, s))
	}
	return &p
}

// fill puts a share on a node.
func (d *demand) fill(g job.NodeGroup, s share) job.NodeGroup {
	g.GPUType, g.Vnodes = d.gpuType, []job.Vnode{d.vnode(s)}
	d.addGPUShares(&g, s)
	return g
}
