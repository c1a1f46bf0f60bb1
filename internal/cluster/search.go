package cluster

import (
	"cmp"
	"slices"
	"sort"
	"time"

	"gpuportal/internal/estimate"
	"gpuportal/internal/job"
	"gpuportal/internal/scheduler"
)

// leeway is added to a job's length. A scheduler takes a moment to come to a job, and Slurm plans in whole minutes.
const leeway = time.Minute

// search looks in a calendar for room for one job in one queue.
type search struct {
	*estimate.Estimate
	calendar *calendar
	// needs has an entry for each pool.
	needs []job.Optional[job.Need]
	// least is what any placement adds up to, or less.
	least job.Resources
}

func (c *calendar) search(e *estimate.Estimate) *search {
	least := scheduler.For(e.Site).Extent(e.Request).Min(e.Placement.Totals().Assigned)
	least.Mem = 0 // Not every scheduler hands memory out.
	s := &search{Estimate: e, calendar: c, needs: make([]job.Optional[job.Need], len(c.pools)), least: least}
	for i, n := range c.pools {
		if n.Takes(e.Site, e.Destination.Queue) {
			s.needs[i].Value, s.needs[i].Set = e.Placer.Need(n.Model)
		}
	}
	return s
}

// without returns the search kept off the pools that fail a test.
func (s *search) without(fails func(pool *Node) bool) *search {
	kept := *s
	kept.needs = slices.Clone(s.needs)
	for i, pool := range s.calendar.pools {
		kept.needs[i].Set = s.needs[i].Set && !fails(pool)
	}
	return &kept
}

func (s *search) hasNodes() bool {
	return slices.ContainsFunc(s.needs, func(need job.Optional[job.Need]) bool { return need.Set })
}

func (s *search) mayUse(o *opening) bool {
	need := &s.needs[o.pool]
	return need.Set && o.meets(need.Value)
}

// lengthOf returns how long a job must be sure of its nodes.
func lengthOf(walltime job.Optional[time.Duration]) moment {
	if !walltime.Set {
		return never / 2
	}
	return secondsOf(walltime.Value + leeway)
}

// untilNow, as the end of a job, asks only for what is free.
const untilNow = moment(1)

// vacanciesTo returns what is free now, and stays so until an end. It is nil if that is plainly too little.
func (s *search) vacanciesTo(end moment) []*job.Vacancy {
	var vacancies []*job.Vacancy
	var room job.Resources
	for _, openings := range s.calendar.now {
		for i := range openings {
			if o := &openings[i]; o.holdsTo(end) && s.mayUse(o) {
				vacancies, room = append(vacancies, o.vacancy), room.Add(o.room)
			}
		}
	}
	if !s.least.Within(room) {
		return nil
	}
	return vacancies
}

func (s *search) fitsTo(end moment) bool { return s.Placer.On(s.vacanciesTo(end)) != nil }

// earliest returns a start between two moments at which the bookings leave room for the whole job. It is the first,
// or soon after: the job is tried again only once the usable nodes have grown by an eighth.
func (s *search) earliest(first, last moment) (moment, bool) {
	const growth = 8
	all, length := s.calendar.all, lengthOf(s.Walltime)
	var usable []*opening
	added, start := 0, first
	for i := range all {
		o := &all[i]
		if o.from > last {
			break
		}
		at := max(first, o.from)
		if !s.mayUse(o) || o.next <= at || at+length > o.until {
			continue
		}
		if at > start && added > len(usable)/growth {
			if s.fitsAt(&usable, start, length) {
				return start, true
			}
			added = 0
		}
		usable, start = append(usable, o), at
		added++
	}
	return start, s.fitsAt(&usable, start, length)
}

// fitsAt tries the job at a start, and drops the openings that are past by then.
func (s *search) fitsAt(usable *[]*opening, start, length moment) bool {
	end := start + length
	*usable = slices.DeleteFunc(*usable, func(o *opening) bool { return o.next <= start || o.until < end })
	var room job.Resources
	for _, o := range *usable {
		room = room.Add(o.room)
	}
	if !s.least.Within(room) {
		return false
	}
	slices.SortFunc(*usable, func(a, b *opening) int { return cmp.Compare(a.node, b.node) })
	var vacancies []*job.Vacancy
	for _, o := range *usable {
		if o.holdsTo(end) {
			vacancies = append(vacancies, o.vacancy)
		}
	}
	return s.Placer.On(vacancies) != nil
}

// lastEnd returns the opening whose end is the latest that the job could run to if it started now, or nil if it has no room.
func (s *search) lastEnd() *opening {
	var cuts []*opening
	for _, openings := range s.calendar.now {
		for i := range openings {
			if o := &openings[i]; s.mayUse(o) && (cuts == nil || cuts[len(cuts)-1].until != o.until) {
				cuts = append(cuts, o)
			}
		}
	}
	slices.SortFunc(cuts, func(a, b *opening) int { return cmp.Compare(a.until, b.until) })
	cuts = slices.CompactFunc(cuts, func(a, b *opening) bool { return a.until == b.until })
	fitting := sort.Search(len(cuts), func(i int) bool { return !s.fitsTo(cuts[i].until) })
	if fitting == 0 {
		return nil
	}
	return cuts[fitting-1]
}
