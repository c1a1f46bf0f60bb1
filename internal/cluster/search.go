package cluster

import (
	"cmp"
	"slices"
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
	takesScraps := func(need job.Optional[job.Need]) bool { return need.Set && !need.Value.Idle && need.Value.GPUs == 0 }
	if c.withGPUs != nil && !slices.ContainsFunc(s.needs, takesScraps) {
		s.calendar = c.withGPUs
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

// roomTo adds up what is free now, and stays so until an end.
func (s *search) roomTo(end moment) (nodes int, room job.Resources) {
	for i := range s.calendar.now {
		if o := &s.calendar.now[i]; o.holdsTo(end) && s.mayUse(o) {
			nodes, room = nodes+1, room.Add(o.room)
		}
	}
	return nodes, room
}

// vacanciesTo returns that room node by node. It is nil if that is plainly too little.
func (s *search) vacanciesTo(end moment) []*job.Vacancy {
	nodes, room := s.roomTo(end)
	if nodes == 0 || !s.least.Within(room) {
		return nil
	}
	vacancies := make([]*job.Vacancy, 0, nodes)
	for i := range s.calendar.now {
		if o := &s.calendar.now[i]; o.holdsTo(end) && s.mayUse(o) {
			vacancies = append(vacancies, o.vacancy)
		}
	}
	return vacancies
}

func (s *search) fitsTo(end moment) bool { return s.Placer.On(s.vacanciesTo(end)) != nil }

// earliest returns a start between two moments at which the bookings leave room for the whole job. It is the first,
// or soon after: the job is tried again once the usable nodes have grown by an eighth, or have doubled within one moment.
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
		if at+length > o.until || o.next <= at || !s.mayUse(o) {
			continue
		}
		if at > start && added > len(usable)/growth || added > len(usable)/2 {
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
	for i := range s.calendar.cuts {
		if o := &s.calendar.cuts[i]; s.mayUse(o) && (cuts == nil || cuts[len(cuts)-1].until != o.until) {
			cuts = append(cuts, o)
		}
	}
	_, last := job.Largest(0, len(cuts)-1, func(i int) (*opening, bool) { return cuts[i], s.fitsTo(cuts[i].until) })
	return last
}
