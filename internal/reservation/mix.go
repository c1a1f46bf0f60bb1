package reservation

import (
	"cmp"
	"slices"

	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// How hard a plan may try to improve bookings by exchanging blocks, and then to rule out all that are cheaper.
const (
	exchangeEffort effort = 8_000_000
	surveyEffort   effort = 5_000_000
)

// A few jobs seldom need more, and then more is likely to settle them.
const (
	fewJobs              = 6
	fewJobsEffort effort = 60_000_000
)

// mixer looks for the cheapest booking among all the offers and lengths of one node model.
type mixer struct {
	*Plan
	load   *load
	offers []*site.Offer
	// useful are the lengths up to the deadline.
	useful []int
	// kinds are the blocks that can run some job, the longest first.
	kinds  []Block
	effort effort
}

// mix returns a schedule that is cheaper than Best, if it finds one, and sets Floor. It starts from the schedules that are known.
func (p *Plan) mix(known []schedule) *schedule {
	var cheapest *schedule
	bar := p.priceToBeat()
	mixers := p.mixers()
	for _, m := range mixers {
		m.effort = exchangeEffort / effort(len(mixers))
		found := m.improveAll(known)
		if found != nil && found.booking.Price().Cmp(bar) < 0 {
			cheapest, bar = found, found.booking.Price()
		}
	}
	var floors []job.Amount
	for _, m := range mixers {
		m.effort = surveyEffort / effort(len(mixers))
		if m.load.jobs <= fewJobs {
			m.effort = fewJobsEffort / effort(len(mixers))
		}
		s := newSurvey(m)
		for found := s.cheaperThan(bar); found != nil; found = s.cheaperThan(bar) {
			cheapest, bar = found, found.booking.Price()
		}
		if s.undecided {
			floors = append(floors, s.floor())
		}
	}
	floors = slices.DeleteFunc(floors, func(floor job.Amount) bool { return floor.Cmp(bar) >= 0 })
	if len(floors) > 0 {
		p.Floor = job.Some(slices.MinFunc(floors, job.Amount.Cmp))
	}
	return cheapest
}

// priceToBeat is that of Best, or else more than any booking costs.
func (p *Plan) priceToBeat() job.Amount {
	if p.Best != nil {
		return p.Best.Price()
	}
	dearest := slices.MaxFunc(p.Site.Reservations.Offers, func(a, b site.Offer) int { return a.Hourly.Cmp(b.Hourly) })
	return Lot{Block{&dearest, slices.Max(p.lengths)}, maxBlocks + 1}.Price()
}

func (p *Plan) mixers() []*mixer {
	var mixers []*mixer
	for i := range p.Site.Reservations.Offers {
		offer := &p.Site.Reservations.Offers[i]
		at := slices.IndexFunc(mixers, func(m *mixer) bool { return m.offers[0].Model == offer.Model })
		if at < 0 {
			at = len(mixers)
			mixers = append(mixers, &mixer{Plan: p, useful: p.usefulLengths(), load: p.Work.load(p.gpusPerNode(offer))})
		}
		mixers[at].add(offer)
	}
	return mixers
}

func (m *mixer) add(offer *site.Offer) {
	m.offers = append(m.offers, offer)
	for _, days := range m.useful {
		runs := func(t task) bool { return t.time <= m.inTime(days) && (!t.bound || t.nodes <= offer.Nodes) }
		if slices.ContainsFunc(m.load.tasks, runs) {
			m.kinds = append(m.kinds, Block{offer, days})
		}
	}
	slices.SortFunc(m.kinds, longestFirst)
}

// spareNodes counts the nodes that the ceilings allow beside a booking.
func (m *mixer) spareNodes(b Booking) int {
	largest := slices.MaxFunc(m.offers, func(a, b *site.Offer) int { return a.Nodes - b.Nodes })
	spare := (maxBlocks - len(b)) * largest.Nodes
	if m.Site.Reservations.MaxNodes == 0 {
		return spare
	}
	return min(spare, m.Site.Reservations.MaxNodes-b.Nodes())
}

func (m *mixer) domain(b Block) domain { return domain{b.Offer.Nodes, m.inTime(b.Days)} }

func (m *mixer) puzzle(b Booking) puzzle { return puzzle{m.load, job.Each(b, m.domain)} }

// packQuickly returns nil if no greedy packing fits a booking.
func (m *mixer) packQuickly(b Booking) *schedule {
	found, spent := m.puzzle(b).packQuickly()
	m.effort -= spent
	if found == nil {
		return nil
	}
	return m.trim(schedule{b, found})
}

// cheapestFirst also prefers, at one price, the booking that is less trouble to buy.
func cheapestFirst(a, b *schedule) int {
	return cmp.Or(a.booking.Price().Cmp(b.booking.Price()), len(a.booking)-len(b.booking))
}
