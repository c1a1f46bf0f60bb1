package charge

import (
	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// Cards returns the GPUs of some holdings in whole cards. A MIG slice, a shard and an MPS share each count as their part of one.
func Cards(s *site.Site, holdings []Holding) job.Amount {
	var cards job.Amount
	for _, h := range holdings {
		for _, g := range h.GPUs {
			cards = cards.Add(s.Cards(g.Type, int64(g.Count), 1))
		}
		for _, shares := range h.Shares {
			pools := s.Model(h.Model).PoolsFor(shares)
			if len(pools) > 0 {
				cards = cards.Add(s.Cards(pools[0].Type, int64(shares.Count)*int64(pools[0].GPUs), pools[0].Count))
			}
		}
	}
	return cards
}

// Shares adds up the shards or MPS shares of some holdings.
func Shares(holdings []Holding) job.GPUShares {
	var all []job.GPUShares
	for _, h := range holdings {
		all = append(all, h.Shares...)
	}
	return job.TotalShares(all)
}

// sharesOf counts the shares that a term prices.
func (h Holding) sharesOf(term site.Term) int64 {
	var count int64
	for _, shares := range h.Shares {
		if site.Resource(shares.Kind) == term.Resource && (term.GPUType == "" || term.GPUType == shares.Type) {
			count += int64(shares.Count)
		}
	}
	return count
}
