package slurm

import (
	"slices"
	"strings"

	"gpuportal/internal/charge"
	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// withShares deals a run's shards or MPS shares out over holdings that still have all their nodes' GPUs, in the order of those.
// A node's part is on one GPU if it can be. Any that the site does not describe are priced, but are no part of a card.
func (f footprint) withShares(s *site.Site, holdings []charge.Holding) []charge.Holding {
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
			if later := holdings[i+1:]; slices.ContainsFunc(later, func(h charge.Holding) bool { return poolsInOrder(s.Model(h.Model), h.GPUs, left) != nil }) {
				taken.Count = min(left.Count, perNode*h.Nodes)
			}
			h.Shares = append(h.Shares, taken)
			left.Count -= taken.Count
		}
		if last := &holdings[len(holdings)-1]; left.Count > 0 {
			last.Shares = append(last.Shares, left)
		}
	}
	return holdings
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
