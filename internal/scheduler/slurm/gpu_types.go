package slurm

import (
	"slices"

	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// withOtherGPUTypes adds to a job's alternatives. If it names no type of GPU, and a node has several, such as MIG slices
// beside whole cards, it gets whichever is free: at best the cheapest, and at worst the dearest.
func (a *attempt) withOtherGPUTypes(chosen job.Placement, alternatives []job.Alternative) []job.Alternative {
	mixed := func(m *site.Model) bool { return len(m.GPUs) > 1 }
	if a.gpuType != "" || a.exclusive || !a.wantsGPUs() && a.gpuShares.Count == 0 || !slices.ContainsFunc(a.eligible, mixed) {
		return alternatives
	}
	for _, known := range append([]job.Alternative{{Placement: chosen}}, alternatives...) {
		for _, sign := range [...]int{1, -1} {
			other, gpuType := a.byPrice(known.Placement, sign)
			if gpuType == "" {
				continue
			}
			reason := "it may get " + gpuType + " GPUs"
			if known.Reason != "" {
				reason = known.Reason + ", and get " + gpuType + " GPUs"
			}
			alternatives = append(alternatives, job.Alternative{Placement: other, Reason: reason})
		}
	}
	return alternatives
}

// byPrice has a placement take its cheapest GPUs first or, with a sign of -1, its dearest. It names the type that then
// comes first, or none if nothing changes.
func (a *attempt) byPrice(p job.Placement, sign int) (other job.Placement, first string) {
	p.Groups = slices.Clone(p.Groups)
	for i := range p.Groups {
		g := &p.Groups[i]
		m, rate, resource := a.site.Model(g.Model), a.site.Rate(a.queue.Name, g.Model), site.GPU
		if g.Shares.Count > 0 {
			resource = site.Resource(g.Shares.Kind)
		}
		order := slices.Clone(m.GPUs)
		slices.SortStableFunc(order, func(x, y job.GPUCount) int {
			return sign * ownPrice(rate, resource, x.Type).Cmp(ownPrice(rate, resource, y.Type))
		})
		if slices.Equal(order, m.GPUs) {
			continue
		}
		if g.Shares.Count == 0 {
			g.GPUOrder, first = order, order[0].Type
			continue
		}
		for _, fitted := range slices.Backward(order) {
			pools := m.PoolsFor(job.GPUShares{Kind: g.Shares.Kind, Type: fitted.Type})
			if pools != nil && g.Shares.Count <= a.gpuShares.room(m, pools[0]) {
				g.Shares.Type, first = fitted.Type, fitted.Type
			}
		}
	}
	return p, first
}

// ownPrice is what a rate asks for one GPU or share of a type, beyond what it asks for one of any type.
func ownPrice(rate *site.Rate, resource site.Resource, gpuType string) job.Amount {
	if rate == nil {
		return job.Amount{}
	}
	term := job.Find(rate.Terms, func(t *site.Term) bool { return t.Resource == resource && t.GPUType == gpuType })
	if term == nil {
		return job.Amount{}
	}
	return term.Price.Div(job.Whole(term.Quantity()))
}
