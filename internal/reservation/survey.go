package reservation

import (
	"slices"

	"gpuportal/internal/job"
)

// survey looks through every booking under a price, until its effort runs out. It adds blocks from the longest kind to the shortest,
// and turns back once the money or the nodes that are left cannot give every tile a place.
//
// It leaves out a booking that another under the price is sure to outdo. That other has more usable node time, or as much in fewer blocks,
// so some booking at the end of the chain is looked at.
type survey struct {
	*mixer
	// step divides the price of every booking.
	step job.Amount
	// bargains hold, for each kind and each tile, the best buys among that kind and those after it.
	bargains [][]bargain
	// undecided says that the last look neither packed nor ruled out some booking.
	undecided bool
}

// yield is how much a block gives for its price.
type yield struct {
	gives int64
	price job.Amount
}

// buys reports whether some money, spent at this yield, gives what is needed.
func (y yield) buys(needed int64, money job.Amount) bool {
	return needed <= 0 || y.gives > 0 && job.Whole(needed).Mul(y.price).Cmp(job.Whole(y.gives).Mul(money)) <= 0
}

func (y yield) best(other yield) yield {
	if y.buys(other.gives, other.price) {
		return y
	}
	return other
}

// bargain is the best yield of a tile's turns on single nodes, and of whole tiles inside one domain.
type bargain struct{ nodeTurns, bound yield }

// need is a tile that is still short of places, with its place in the load.
type need struct {
	tile
	index int
}

func newSurvey(m *mixer) *survey {
	s := &survey{mixer: m, bargains: make([][]bargain, len(m.kinds))}
	later := make([]bargain, len(m.load.tiles))
	for k, kind := range slices.Backward(m.kinds) {
		d := m.domain(kind)
		price := kind.Price()
		s.step = commonDivisor(s.step, price)
		for i, t := range m.load.tiles {
			later[i].nodeTurns = later[i].nodeTurns.best(yield{int64(d.size) * t.turns(d), price})
			later[i].bound = later[i].bound.best(yield{int64(d.size/t.width) * t.turns(d), price})
		}
		s.bargains[k] = slices.Clone(later)
	}
	return s
}

func commonDivisor(a, b job.Amount) job.Amount {
	for !b.IsZero() {
		a, b = b, a.Sub(a.Div(b).Floor().Mul(b))
	}
	return a
}

// stepsUp returns the least price of whole steps that is not below an amount.
func (s *survey) stepsUp(amount job.Amount) job.Amount {
	price := amount.Div(s.step).Floor().Mul(s.step)
	if price.Cmp(amount) < 0 {
		return price.Add(s.step)
	}
	return price
}

// floor returns a price under which the tiles cannot all have a place.
func (s *survey) floor() job.Amount {
	least := s.step
	raise := func(y yield, needed int64) {
		if !y.buys(needed, least) {
			least = s.stepsUp(y.price.Mul(job.Whole(needed)).Div(job.Whole(y.gives)))
		}
	}
	for i, t := range s.load.tiles {
		raise(s.bargains[0][i].nodeTurns, t.all*int64(t.width))
		raise(s.bargains[0][i].bound, t.bound)
	}
	return least
}

// cheaperThan returns a schedule under a price, or nil. Then there is certainly none, unless the survey is undecided.
func (s *survey) cheaperThan(price job.Amount) *schedule {
	s.undecided = false
	if len(s.kinds) == 0 {
		return nil
	}
	needs := make([]need, len(s.load.tiles))
	for i, t := range s.load.tiles {
		needs[i] = need{t, i}
	}
	return s.extend(nil, 0, s.stepsUp(price).Sub(s.step), needs)
}

// extend tries a booking with more blocks, of the kinds from one on, and then as it is.
func (s *survey) extend(b Booking, from int, money job.Amount, needs []need) *schedule {
	nodes := b.Nodes()
	spare := s.spareNodes(b)
	for k := from; k < len(s.kinds); k++ {
		kind := s.kinds[k]
		s.effort -= effort(len(b) + 1)
		if kind.Offer.Nodes > spare || kind.Price().Cmp(money) > 0 || s.joins(b, kind) {
			continue
		}
		if !s.mayMeet(needs, k, money, nodes, spare) {
			break
		}
		if s.effort <= 0 {
			s.undecided = true
			return nil
		}
		found := s.extend(append(slices.Clip(b), kind), k, money.Sub(kind.Price()), needsAfter(needs, s.domain(kind), nodes))
		if found != nil {
			return found
		}
	}
	if len(needs) > 0 || s.grows(b, money) {
		return nil
	}
	return s.pack(b)
}

// mayMeet is false only if blocks of the kinds from one on cannot meet the needs, for the money and within the spare nodes.
func (s *survey) mayMeet(needs []need, k int, money job.Amount, nodes, spare int) bool {
	longest := s.domain(s.kinds[k])
	for _, n := range needs {
		s.effort -= needEffort
		turns, best := n.turns(longest), s.bargains[k][n.index]
		nodeTurns := n.all*int64(n.width) - int64(nodes%n.width)*turns
		if nodeTurns > int64(spare)*turns || !best.nodeTurns.buys(nodeTurns, money) || !best.bound.buys(n.bound, money) {
			return false
		}
	}
	return true
}

// needEffort is what weighing one need takes, beside a step of a packing.
const needEffort effort = 8

func needsAfter(needs []need, d domain, nodesBefore int) []need {
	left := make([]need, 0, len(needs))
	for _, n := range needs {
		n.tile = n.less(d, nodesBefore)
		if !n.placed() {
			left = append(left, n)
		}
	}
	return left
}

// joins reports whether one block, for no more money, outdoes a new block together with one that is booked.
// It has the nodes of both or, if no job would span the two, runs the jobs of one after those of the other.
func (s *survey) joins(b Booking, next Block) bool {
	for _, block := range b {
		for _, offer := range s.offers {
			if block.Days == next.Days && offer.Nodes == block.Offer.Nodes+next.Offer.Nodes &&
				offer.Hourly.Cmp(block.Offer.Hourly.Add(next.Offer.Hourly)) <= 0 {
				return true
			}
		}
		days := block.Days + next.Days
		if block.Offer == next.Offer && s.inTime(days) >= s.inTime(block.Days)+s.inTime(next.Days) &&
			!s.load.spreads() && slices.Contains(s.lengths, days) {
			return true
		}
	}
	return false
}

// grows reports whether some money buys one more block, or a longer one.
func (s *survey) grows(b Booking, money job.Amount) bool {
	s.effort -= effort(len(s.kinds) * len(b))
	spare := s.spareNodes(b)
	return slices.ContainsFunc(s.kinds, func(kind Block) bool {
		lacking := kind.Price().Sub(money)
		replaces := func(block Block) bool {
			return block.Offer == kind.Offer && block.Days < kind.Days && lacking.Cmp(block.Price()) <= 0
		}
		return lacking.Sign() <= 0 && kind.Offer.Nodes <= spare || slices.ContainsFunc(b, replaces)
	})
}

// pack gives a booking half the effort that is left, so that one hard booking does not hide an easy one after it.
func (s *survey) pack(b Booking) *schedule {
	quick := s.packQuickly(b)
	if quick != nil {
		return quick
	}
	allowed := s.effort / 2
	found, left := s.puzzle(b).solve(allowed)
	s.effort -= allowed - left
	if found == nil {
		s.undecided = s.undecided || left <= 0
		return nil
	}
	return s.trim(schedule{b, found})
}
