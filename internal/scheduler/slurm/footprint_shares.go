package slurm

import (
	"slices"
	"strings"

	"gpuportal/internal/charge"
	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/record"
	"gpuportal/internal/site"
)

// layout is fill for a run that may have shares. A site that describes none prices them as they were recorded.
func (f footprint) layout(s *site.Site, holdings []charge.Holding) record.Layout {
	excess := f.dealShares(s, holdings)
	l := f.fill(holdings)
	if excess != "" && describesShares(s) {
		l.ExcessGPUs = "more " + excess.Noun() + "s"
	}
	return l
}

// namesEveryType reports whether the record leaves no doubt about which of a node's GPUs the run had.
func (f footprint) namesEveryType() bool {
	untyped := func(s job.GPUShares) bool { return s.Type == "" }
	return job.CountGPUs(f.assigned.GPUTypes) == f.assigned.GPUs && !slices.ContainsFunc(f.assigned.Shares, untyped)
}

// dealShares deals a run's shards or MPS shares out over holdings that still have all their nodes' GPUs, in the order of those.
// A node's part is on one GPU if it can be. It returns the kind of any that the nodes do not have.
func (f footprint) dealShares(s *site.Site, holdings []charge.Holding) (excess job.ShareKind) {
	for _, left := range f.assigned.Shares {
		perNode := ceilDiv(left.Count, len(f.names))
		for i := range holdings {
			h := &holdings[i]
			pools := poolsInOrder(s.Model(h.Model), h.GPUs, left)
			if left.Count == 0 || len(pools) == 0 {
				continue
			}
			pool := pools[max(0, slices.IndexFunc(pools, func(p site.SharePool) bool { return perNode <= p.PerGPU() }))]
			taken := job.GPUShares{Kind: left.Kind, Type: pool.Type, Count: left.Count}
			hasSome := func(later charge.Holding) bool { return poolsInOrder(s.Model(later.Model), later.GPUs, left) != nil }
			if slices.ContainsFunc(holdings[i+1:], hasSome) {
				taken.Count = min(left.Count, perNode*h.Nodes)
			}
			h.Shares = append(h.Shares, taken)
			left.Count -= taken.Count
		}
		if left.Count > 0 {
			last := &holdings[len(holdings)-1]
			last.Shares = append(last.Shares, left)
			excess = left.Kind
		}
	}
	return excess
}

// poolsInOrder returns the pools that recorded shares could be from. A record has its types in lower case.
func poolsInOrder(m *site.Model, order []job.GPUCount, recorded job.GPUShares) []site.SharePool {
	var pools []site.SharePool
	for _, fitted := range order {
		if recorded.Type == "" || strings.EqualFold(recorded.Type, fitted.Type) {
			pools = append(pools, m.PoolsFor(job.GPUShares{Kind: recorded.Kind, Type: fitted.Type})...)
		}
	}
	return pools
}

// sharesOnEachNode returns the shares that a job asked for, with the type that it named as the site spells it.
func (s Scheduler) sharesOnEachNode(asked job.Allotment) job.GPUShares {
	shares := job.TotalShares(asked.Shares)
	shares.Count = ceilDiv(shares.Count, asked.Nodes)
	known, _ := job.First(s.site.GPUTypes, func(t site.GPUType) bool { return strings.EqualFold(t.Name, shares.Type) })
	shares.Type = known.Name
	return shares
}
