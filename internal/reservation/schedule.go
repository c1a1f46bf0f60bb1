package reservation

import "slices"

// schedule is a booking with the work packed on it. Each block is the domain in the same place.
type schedule struct {
	booking Booking
	packing packing
}

// ends gives the time at which each block's last job ends, which is zero for one that has none.
func (s schedule) ends() []seconds {
	ends := make([]seconds, len(s.booking))
	for _, job := range s.packing {
		for _, share := range job.shares {
			ends[share.domain] = max(ends[share.domain], job.end)
		}
	}
	return ends
}

// trim books each block only for the days that its jobs need. It returns nil if some job would miss the deadline or outlast any block.
func (p *Plan) trim(s schedule) *schedule {
	blocks := slices.Clone(s.booking)
	var used []int
	for i, end := range s.ends() {
		days, inTime := p.shortest(end, p.inTime)
		if !inTime {
			return nil
		}
		if end > 0 {
			blocks[i].Days = days
			used = append(used, i)
		}
	}
	slices.SortStableFunc(used, func(a, b int) int { return longestFirst(blocks[a], blocks[b]) })
	trimmed := &schedule{packing: slices.Clone(s.packing)}
	places := make([]int, len(blocks))
	for place, i := range used {
		trimmed.booking = append(trimmed.booking, blocks[i])
		places[i] = place
	}
	for i, job := range trimmed.packing {
		shares := slices.Clone(job.shares)
		for n := range shares {
			shares[n].domain = places[shares[n].domain]
		}
		slices.SortFunc(shares, func(a, b share) int { return a.domain - b.domain })
		trimmed.packing[i].shares = shares
	}
	return trimmed
}
