package reservation

import (
	"slices"

	"gpuportal/internal/site"
)

// The search for shorter packings of fleets may try this hard, and one booking may take a third of that.
const fleetEffort effort = 3_000_000

// fleet is some blocks of one offer, of no length yet, with the shortest packing that is known.
type fleet struct {
	offer   *site.Offer
	count   int
	load    *load
	packing packing
	length  seconds
}

func (f *fleet) schedule(days int) schedule {
	return schedule{slices.Repeat(Booking{{f.offer, days}}, f.count), f.packing}
}

func (f *fleet) within(limit seconds) puzzle {
	return puzzle{f.load, slices.Repeat([]domain{{f.offer.Nodes, limit}}, f.count)}
}

// fleetsOf packs the work on more and more blocks, until more could not end it sooner.
func (p *Plan) fleetsOf(o *site.Offer) []*fleet {
	l := p.Work.load(p.gpusPerNode(o))
	widest, longest := 0, seconds(0)
	for _, t := range l.tasks {
		widest, longest = max(widest, t.nodes), max(longest, t.time)
	}
	var fleets []*fleet
	for count := ceilDiv(widest, o.Nodes); count <= p.mostBlocks(o); count++ {
		f := &fleet{offer: o, count: count, load: l}
		f.packing = f.within(forever).packShortest()
		f.length = f.packing.length()
		fleets = append(fleets, f)
		if f.length == longest {
			break
		}
	}
	return fleets
}

// attempt is a length for a fleet that its quick packing does not fit, and that counting tiles does not rule out.
type attempt struct {
	Lot
	fleet *fleet
	limit seconds
}

// tighten searches for shorter packings, the cheapest booking first.
func (p *Plan) tighten(fleets []*fleet) {
	var attempts []attempt
	for _, f := range fleets {
		for _, days := range slices.Backward(p.usefulLengths()) {
			limit := p.inTime(days)
			if limit >= f.length {
				continue
			}
			if !f.within(limit).mayFit() {
				break
			}
			attempts = append(attempts, attempt{Lot{Block{f.offer, days}, f.count}, f, limit})
		}
	}
	slices.SortStableFunc(attempts, func(a, b attempt) int { return a.Price().Cmp(b.Price()) })
	budget := fleetEffort
	for _, a := range attempts {
		if a.fleet.length <= a.limit {
			continue
		}
		allowed := min(budget, fleetEffort/3)
		found, left := a.fleet.within(a.limit).solve(allowed)
		budget -= allowed - left
		if found != nil {
			a.fleet.packing, a.fleet.length = found, found.length()
		}
	}
}

// usefulLengths leaves out those after the first that reaches the deadline.
func (p *Plan) usefulLengths() []int {
	longest, _ := p.shortest(p.inTime(slices.Max(p.lengths)), p.inTime)
	return p.lengths[:slices.Index(p.lengths, longest)+1]
}
