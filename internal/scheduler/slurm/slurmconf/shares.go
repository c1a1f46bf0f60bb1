package slurmconf

import (
	"slices"
	"strings"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/setting"
	"gpuportal/internal/scheduler/slurm/sacct"
	"gpuportal/internal/scheduler/slurm/slurmlist"
	"gpuportal/internal/site"
)

var shareKinds = [...]job.ShareKind{job.Shard, job.MPS}

// readShares gives a model, whose GPUs are known, the shards or MPS shares in a node's Gres.
func readShares(im *setting.Import, l line, m *site.Model) {
	m.Shards = dealt(slurmlist.Gres(string(job.Shard), l.get("Gres")), m.GPUs)
	m.MPS = dealt(slurmlist.Gres(string(job.MPS), l.get("Gres")), m.GPUs)
	if m.Shards != nil && m.MPS != nil {
		m.MPS = nil
		im.Flag(site.Unmodelled{Setting: "Gres=shard,mps", Effect: "Some nodes have both, and the portal knows only their shards.", Jobs: site.GPUJobs})
	}
}

// dealt counts shares by the type of their GPUs. Like Slurm, it spreads those that name no type evenly over all.
func dealt(listed, gpus []job.GPUCount) []job.GPUCount {
	ofType := func(name string) int {
		return job.CountGPUs(slices.DeleteFunc(slices.Clone(listed), func(g job.GPUCount) bool { return !strings.EqualFold(g.Type, name) }))
	}
	var shares []job.GPUCount
	untyped, gpusLeft := ofType(""), job.CountGPUs(gpus)
	for _, fitted := range gpus {
		// What does not divide evenly goes to the last GPUs, one each.
		even := untyped/gpusLeft*fitted.Count + max(0, untyped%gpusLeft-(gpusLeft-fitted.Count))
		untyped, gpusLeft = untyped-even, gpusLeft-fitted.Count
		count := even + ofType(fitted.Type)
		if count > 0 {
			shares = append(shares, job.GPUCount{Type: fitted.Type, Count: count})
		}
	}
	return shares
}

// addSharedGPUs says how much of a card each MIG slice is, and how jobs get shares. It follows the rates.
func (c *conf) addSharedGPUs(im *setting.Import) {
	s := im.Site
	for i := range s.GPUTypes {
		addSlices(im, &s.GPUTypes[i])
	}
	for i := range s.Models {
		m := &s.Models[i]
		c.needSlicesTracked(im, m)
		pools := m.SharePools()
		m.SharesSpanGPUs = pools != nil && c.cluster.has("SelectTypeParameters", "MULTIPLE_SHARING_GRES_PJ")
		if pools != nil && len(m.GPUs) > 1 {
			im.Assume("models", m.Name, map[job.ShareKind]string{job.Shard: "shards", job.MPS: "mps"}[pools[0].Kind])
			im.Need("How the %ss of %s divide among its GPUs, if gres.conf gives some of them more than others.", pools[0].Kind.Noun(), m.Name)
		}
	}
	for _, kind := range shareKinds {
		if s.HasShares(kind) && !strings.Contains(strings.ToLower(c.cluster.get("AccountingStorageTRES")), "gres/"+string(kind)) {
			im.Need("AccountingStorageTRES=gres/%s in slurm.conf. Without it, Slurm's accounting does not say which jobs held %ss.", kind, kind.Noun())
		}
		c.flagTypedWeights(im, kind)
	}
}

// needSlicesTracked asks that the accounting tell a node's MIG slices from its other GPUs.
func (c *conf) needSlicesTracked(im *setting.Import, m *site.Model) {
	for _, g := range m.GPUs {
		if len(m.GPUs) > 1 && im.Site.GPUType(g.Type).Slices > 0 && !c.cluster.has("AccountingStorageTRES", "gres/gpu:"+g.Type) {
			im.Need("AccountingStorageTRES=gres/gpu:%s in slurm.conf. Without it, such a slice may count as a larger GPU in GPU-hours.", g.Type)
		}
	}
}

func addSlices(im *setting.Import, t *site.GPUType) {
	var beside []string
	for _, m := range im.Site.Models {
		if slices.ContainsFunc(m.GPUs, func(g job.GPUCount) bool { return g.Type == t.Name }) {
			beside = append(beside, job.Each(m.GPUs, func(g job.GPUCount) string { return g.Type })...)
		}
	}
	var sure bool
	t.Slices, t.SlicesPerCard, sure = site.MIGSlices(t.Name, beside...)
	switch {
	case t.Slices > 0 && !sure:
		im.Assume("gpu_types", t.Name, "slices_per_card")
		im.Need("Which card the MIG slice %s is part of. It counts as %d/%d of one in GPU-hours.", t.Name, t.Slices, t.SlicesPerCard)
	case t.Slices == 0 && strings.Contains(strings.ToLower(t.Name), "mig"):
		im.Assume("gpu_types", t.Name, "slices")
		im.Need("How much of a card %s is, if it is a MIG slice. It counts as a whole one in GPU-hours.", t.Name)
	}
}

// flagTypedWeights covers a weight for shares of one type, where slurm.conf lists shares without a type.
// Slurm learns it only from a running node, so whether the weight counts is not in the files.
func (c *conf) flagTypedWeights(im *setting.Import, kind job.ShareKind) {
	s := im.Site
	var untyped []string
	for _, l := range c.nodes {
		if slices.ContainsFunc(slurmlist.Gres(string(kind), l.get("Gres")), func(g job.GPUCount) bool { return g.Type == "" }) {
			hosts, _ := sacct.Hosts(l.get("NodeName")) // They have been read once.
			for _, host := range hosts {
				m := s.ModelOfHost(host)
				if m != nil {
					untyped = job.AppendNew(untyped, m.Name)
				}
			}
		}
	}
	for _, rate := range s.Rates {
		for _, term := range rate.Terms {
			if term.Resource != site.Resource(kind) || term.GPUType == "" {
				continue
			}
			models := slices.DeleteFunc(s.ModelNamesOf(s.Queue(rate.Queue, "")), func(name string) bool { return !slices.Contains(untyped, name) })
			if len(models) > 0 {
				im.Flag(site.Unmodelled{
					Setting: "GRES/" + string(kind) + ":" + term.GPUType, Queues: []string{rate.Queue}, Models: models, Jobs: site.GPUJobs,
					Effect: "Slurm may leave this weight out, since the nodes' Gres gives no type for " + string(kind) + ".",
				})
			}
		}
	}
}

// sharesGres writes a model's shares for its Gres. The type is left out where Slurm would spread them just so.
func sharesGres(s *site.Site, m *site.Model) []string {
	var gres []string
	for _, pool := range m.SharePools() {
		if len(m.GPUs) == 1 && !slices.Contains(sharesTRES(s), "gres/"+pool.Name()) {
			pool.Type = ""
		}
		gres = append(gres, pool.Gres())
	}
	return gres
}

// sharesTRES returns what Slurm must track of a site's shares: each kind, and each type that a rate prices.
func sharesTRES(s *site.Site) []string {
	var tracked []string
	for _, kind := range sharedKinds(s) {
		tracked = append(tracked, "gres/"+kind)
		for _, rate := range s.Rates {
			for _, term := range rate.Terms {
				if string(term.Resource) == kind && term.GPUType != "" {
					tracked = job.AppendNew(tracked, "gres/"+kind+":"+term.GPUType)
				}
			}
		}
	}
	return tracked
}

func sharedKinds(s *site.Site) []string {
	var kinds []string
	for _, kind := range shareKinds {
		if s.HasShares(kind) {
			kinds = append(kinds, string(kind))
		}
	}
	return kinds
}
