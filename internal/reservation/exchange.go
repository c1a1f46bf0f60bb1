package reservation

import (
	"iter"
	"slices"
	"sort"

	"gpuportal/internal/job"
)

// exchange takes some blocks out of a booking, and puts in others that cost less or are fewer.
type exchange struct{ out, in Booking }

// improveAll returns the cheapest schedule that exchanges lead to, or nil if none of the model's is in time.
func (m *mixer) improveAll(known []schedule) *schedule {
	var starts []*schedule
	for _, s := range known {
		if !slices.Contains(m.offers, s.booking[0].Offer) {
			continue
		}
		trimmed := m.trim(s)
		if trimmed != nil {
			starts = append(starts, trimmed)
		}
	}
	if len(starts) == 0 {
		return nil
	}
	slices.SortStableFunc(starts, cheapestFirst)
	// Half the effort goes on simple exchanges from many starts, and the rest on all exchanges from the best of those.
	reserve := m.effort / 2
	m.effort -= reserve
	for i, s := range starts {
		starts[i] = m.improve(s, false)
	}
	m.effort += reserve
	slices.SortStableFunc(starts, cheapestFirst)
	for i, s := range starts {
		starts[i] = m.improve(s, true)
	}
	return slices.MinFunc(starts, cheapestFirst)
}

// improve makes each exchange for as long as the work still fits, until none is left to make.
func (m *mixer) improve(s *schedule, splits bool) *schedule {
	for before := (*schedule)(nil); s != before && m.effort > 0; {
		before = s
		for e := range m.exchanges(before.booking, splits) {
			for next := m.try(e, s.booking); next != nil; next = m.try(e, s.booking) {
				s = next
			}
			if s != before && len(e.in) > 1 {
				break
			}
		}
	}
	return s
}

// try returns nil if the booking lacks the blocks to take out, or the work does not fit after the exchange.
func (m *mixer) try(e exchange, b Booking) *schedule {
	m.effort -= effort(len(b) + len(m.load.tiles))
	b = slices.Clone(b)
	for _, block := range e.out {
		at := slices.Index(b, block)
		if at < 0 {
			return nil
		}
		b = slices.Delete(b, at, at+1)
	}
	b = append(b, e.in...)
	slices.SortFunc(b, longestFirst)
	if m.spareNodes(b) < 0 || !m.puzzle(b).mayFit() {
		return nil
	}
	return m.packQuickly(b)
}

// exchanges gives up one or two blocks for none, for one or, with splits, for two. The last that it puts in is as long as the price allows.
func (m *mixer) exchanges(b Booking, splits bool) iter.Seq[exchange] {
	firsts := []Booking{nil}
	if splits {
		for _, kind := range m.kinds {
			firsts = append(firsts, Booking{kind})
		}
	}
	outs := singlesAndPairs(b)
	return func(yield func(exchange) bool) {
		for _, first := range firsts {
			for _, out := range outs {
				for _, in := range m.completions(first, out) {
					if m.effort <= 0 || !yield(exchange{out, in}) {
						return
					}
				}
			}
		}
	}
}

// completions adds to some blocks the longest of each offer with which they still beat those that go out.
func (m *mixer) completions(first, out Booking) []Booking {
	var found []Booking
	if first == nil {
		found = append(found, nil)
	}
	spare := out.Price().Sub(first.Price())
	fewer := len(first)+1 < len(out)
	beats := func(price job.Amount) bool { return price.Cmp(spare) < 0 || fewer && price.Equal(spare) }
	for _, offer := range m.offers {
		m.effort -= effort(len(m.useful))
		affordable := sort.Search(len(m.useful), func(i int) bool { return !beats(Block{offer, m.useful[i]}.Price()) })
		if affordable > 0 {
			found = append(found, append(slices.Clip(first), Block{offer, m.useful[affordable-1]}))
		}
	}
	return found
}

func singlesAndPairs(b Booking) []Booking {
	var singles, pairs []Booking
	lots := b.Lots()
	for i, lot := range lots {
		singles = append(singles, Booking{lot.Block})
		if lot.Count > 1 {
			pairs = append(pairs, Booking{lot.Block, lot.Block})
		}
		for _, other := range lots[i+1:] {
			pairs = append(pairs, Booking{lot.Block, other.Block})
		}
	}
	return append(singles, pairs...)
}
