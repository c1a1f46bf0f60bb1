package usage

import (
	"gpuportal/internal/job"
)

// HeldCards returns the GPUs that a run is charged on in whole cards, which is what GPU-hours count.
func (c *Charge) HeldCards() job.Amount { return c.Cards.Or(job.Whole(int64(c.HeldGPUs.Value))) }

func (c *Charge) setCards(cards job.Amount) {
	if !cards.Equal(c.HeldCards()) {
		c.Cards = job.Some(cards)
	}
}

func cardsOf(stored *job.Amount) job.Optional[job.Amount] {
	if stored == nil {
		return job.Optional[job.Amount]{}
	}
	return job.Some(*stored)
}

// sharesText writes "shard=2,shard:a100=8".
func sharesText(shares []job.GPUShares) string {
	if shares == nil {
		return ""
	}
	return gpuTypesText(job.Each(shares, func(s job.GPUShares) job.GPUCount { return job.GPUCount{Type: s.Name(), Count: s.Count} }))
}

func sharesOf(text string) []job.GPUShares {
	if text == "" {
		return nil
	}
	return job.Each(gpuTypesOf(text), func(named job.GPUCount) job.GPUShares {
		shares, _ := job.SharesNamed(named.Type, named.Count)
		return shares
	})
}
