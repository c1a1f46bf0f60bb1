package reservation_test

import (
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"gpuportal/internal/job"
	"gpuportal/internal/reservation"
	"gpuportal/internal/site"
)

const mostNodes = 7

// bruteForce tries every order of the jobs on every set of nodes, each job starting as soon as its nodes are free.
type bruteForce struct {
	work    reservation.Work
	jobs    []reservation.Job
	blockOf []int
	limits  []time.Duration
	tried   map[progress]bool
}

type progress struct {
	done   uint
	freeAt [mostNodes]time.Duration
}

func fitsByForce(p *reservation.Plan, booking reservation.Booking) bool {
	b := bruteForce{work: p.Work, blockOf: blockOfEachNode(booking), tried: map[progress]bool{}}
	for _, j := range p.Work.Jobs {
		b.jobs = append(b.jobs, slices.Repeat([]reservation.Job{j}, j.Count)...)
	}
	for _, block := range booking {
		limit := time.Duration(block.Days)*day - time.Hour
		if !p.Work.Deadline.IsZero() {
			limit = min(limit, p.Work.Deadline.Sub(p.Start))
		}
		b.limits = append(b.limits, limit)
	}
	return b.fits(progress{})
}

func (b *bruteForce) fits(p progress) bool {
	if b.tried[p] {
		return false
	}
	b.tried[p] = true
	for i, j := range b.jobs {
		for set := uint(1); p.done>>i&1 == 0 && set < 1<<len(b.blockOf); set++ {
			first, last := bits.TrailingZeros(set), bits.Len(set)-1
			if bits.OnesCount(set) != j.Nodes || !j.Spread && b.blockOf[first] != b.blockOf[last] {
				continue
			}
			next, inTime := b.run(p, i, set)
			if inTime && b.fits(next) {
				return true
			}
		}
	}
	return bits.OnesCount(p.done) == len(b.jobs)
}

// run puts a job on a set of nodes.
func (b *bruteForce) run(p progress, i int, set uint) (next progress, inTime bool) {
	var end time.Duration
	for rest := set; rest != 0; rest &= rest - 1 {
		end = max(end, p.freeAt[bits.TrailingZeros(rest)]+needs(b.work, b.jobs[i]))
	}
	next = progress{p.done | 1<<i, p.freeAt}
	for rest := set; rest != 0; rest &= rest - 1 {
		node := bits.TrailingZeros(rest)
		if end > b.limits[b.blockOf[node]] {
			return next, false
		}
		next.freeAt[node] = end
	}
	// The nodes of a block are alike, so their order is no part of the progress.
	for first, last := 0, 1; last <= len(b.blockOf); last++ {
		if last == len(b.blockOf) || b.blockOf[last] != b.blockOf[first] {
			slices.Sort(next.freeAt[first:last])
			first = last
		}
	}
	return next, true
}

// everyBooking lists all that a site sells within its ceiling.
func everyBooking(r site.Reservations) []reservation.Booking {
	all := []reservation.Booking{nil}
	for i := range r.Offers {
		for _, days := range r.Days() {
			for at := 0; at < len(all); at++ {
				more := append(slices.Clip(all[at]), reservation.Block{Offer: &r.Offers[i], Days: days})
				if len(blockOfEachNode(more)) <= r.MaxNodes {
					all = append(all, more)
				}
			}
		}
	}
	return all[1:]
}

// smallSite sells blocks of a few nodes at random prices, for 1 to 3 days or for 5.
func smallSite(t *testing.T, r *rand.Rand) *site.Site {
	s := aws(t)
	s.Reservations.MaxNodes = mostNodes
	s.Reservations.Lengths = []site.Length{{StepDays: 1, MaxDays: 3}, {StepDays: 5, MaxDays: 5}}
	s.Reservations.Offers = nil
	for _, nodes := range [][]int{{3, 4}, {2, 4}, {2, 3, 4}}[r.IntN(3)] {
		hourly := job.Whole(int64(10*nodes + r.IntN(3)*r.IntN(4)))
		s.Reservations.Offers = append(s.Reservations.Offers, site.Offer{Name: job.Count(nodes, "node"), Model: "p6e-gb200", Nodes: nodes, Hourly: hourly})
	}
	return s
}

func TestOnSmallCasesNoCheaperBookingOfAnyMixFits(t *testing.T) {
	r, mixed := rand.New(rand.NewPCG(2, 2)), 0
	for range 300 {
		s, w := smallSite(t, r), randomWork(r, 2+r.IntN(2), 2, 4+r.IntN(2), 30+r.IntN(30))
		p := reservation.Make(s, w, now)
		check(t, p)
		if p.Floor.Set {
			t.Fatalf("%+v is not certain", w)
		}
		if p.Best != nil && p.Best.Mixed() {
			mixed++
		}
		for _, b := range everyBooking(s.Reservations) {
			beats := p.Best == nil || b.Price().Cmp(p.Best.Price()) < 0 || b.Price().Equal(p.Best.Price()) && p.Best.Mixed() && !b.Mixed()
			if beats && fitsByForce(p, b) {
				t.Fatalf("%+v gets %v of %+v, but fits %s", w, p.Best, s.Reservations.Offers, b)
			}
		}
	}
	if mixed < 50 {
		t.Errorf("only %d plans were mixed", mixed)
	}
}
