package cluster

import (
	"cmp"
	"math"
	"slices"
	"time"

	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// Window is what a queue has free of one model for a job that starts now and ends within some time.
type Window struct {
	Model string
	// Nodes counts those with any room, and MostGPUs is the most that are free on one.
	GPUs, CPUs, Nodes, WholeNodes, MostGPUs int
	// For is not Set where no end is in sight and no limit applies.
	For job.Optional[time.Duration]
	// EndedBy is empty where the queue's own limit or closing time ends it.
	EndedBy BookingKind
}

// mostWindows is how many are given for one model.
const mostWindows = 4

// Windows returns each model's windows, from the shortest and largest to the longest, which each earlier one includes.
func (f Feed) Windows(s *site.Site, q *site.Queue, at time.Time) []Window {
	if !f.SeesAhead() || !Open(s, q, at) {
		return nil
	}
	c := f.calendarOf(s, q)
	var all []Window
	for _, m := range s.ModelsOf(q) {
		lengths := c.windowLengths(q, m, at)
		var own []Window
		for _, w := range slices.Backward(lengths) {
			f.fillWindow(&w, c, q, at)
			if w.Nodes > 0 && (own == nil || w.GPUs > own[0].GPUs || w.GPUs == 0 && w.CPUs > own[0].CPUs) {
				own = slices.Insert(own, 0, w)
			}
		}
		all = append(all, own...)
	}
	return all
}

// usableIn visits the openings of a model's nodes in a queue that have enough left for a job of their kind.
func (c *calendar) usableIn(q *site.Queue, m *site.Model, visit func(*opening)) {
	least := leastJob(c.site)
	least.GPUs = min(1, m.Node().GPUs)
	takes := job.Each(c.pools, func(pool *Node) bool { return pool.Model == m.Name && pool.Takes(c.site, q) })
	for i := range c.now {
		if o := &c.now[i]; takes[o.pool] && (o.idle || least.Within(o.room)) {
			visit(o)
		}
	}
}

// windowLengths returns windows that say only how long they last, the shortest first.
func (c *calendar) windowLengths(q *site.Queue, m *site.Model, at time.Time) []Window {
	longest := longestJob(c.site, q, at)
	var lengths []Window
	c.usableIn(q, m, func(o *opening) {
		w := Window{Model: m.Name, For: longest}
		if length := timeUntil(at, o.until); o.until != never && (!longest.Set || length < longest.Value) {
			w.For, w.EndedBy = job.Some(length), o.cutBy
		}
		if w.For.Or(1) > 0 && !slices.ContainsFunc(lengths, func(known Window) bool { return known.For == w.For }) {
			lengths = append(lengths, w)
		}
	})
	slices.SortFunc(lengths, func(a, b Window) int { return cmp.Compare(a.For.Or(math.MaxInt64), b.For.Or(math.MaxInt64)) })
	if len(lengths) <= mostWindows {
		return lengths
	}
	spread := make([]Window, mostWindows)
	for i := range spread {
		spread[i] = lengths[i*(len(lengths)-1)/(mostWindows-1)]
	}
	return spread
}

// longestJob returns the longest time limit that a queue would start a job with at a moment.
func longestJob(s *site.Site, q *site.Queue, at time.Time) job.Optional[time.Duration] {
	limits := job.Each(s.DestinationsOf(q), s.MaxWalltime)
	var longest job.Optional[time.Duration]
	if len(limits) > 0 && slices.Min(limits) > 0 {
		longest = job.Some(slices.Max(limits))
	}
	if closes := closing(s, q, at); closes != never {
		left := timeUntil(at, closes)
		return job.Some(min(left, longest.Or(left)))
	}
	return longest
}

func (f *Feed) fillWindow(w *Window, c *calendar, q *site.Queue, at time.Time) {
	end := momentOf(at) + lengthOf(w.For)
	kept := job.Each(c.pools, func(pool *Node) bool { return f.mayKeep(c.site, q, pool, end) > 0 })
	c.usableIn(q, c.site.Model(w.Model), func(o *opening) {
		if !o.holdsTo(end) || kept[o.pool] {
			return
		}
		w.Nodes++
		w.GPUs, w.CPUs, w.MostGPUs = w.GPUs+o.room.GPUs, w.CPUs+o.room.CPUs, max(w.MostGPUs, o.room.GPUs)
		if o.idle {
			w.WholeNodes++
		}
	})
}
