package reservation

import "slices"

// effort is counted in steps and not by the clock, so that the same work always gets the same plan.
type effort int

// search looks through every packing that could end within the domains' limits, until its effort runs out.
//
// It moves from one job's end to the next, and at each starts some jobs in a fixed order. It leaves out packings in which
// a job could have started earlier on the same nodes, and those that differ only in the names of like domains.
type search struct {
	puzzle
	effort     effort
	order      []int
	lastStarts []seconds
	// pooled treats all the nodes as one domain, which shrinks as the real ones end.
	pooled bool

	left   []int
	free   vacancies
	placed packing
	// taken counts the jobs that each domain has had.
	taken []int
}

// moment is a time at which jobs may start.
type moment struct {
	now seconds
	// idle is what was free just before, and slack the node-seconds that may still go unused.
	idle  vacancies
	slack int64
}

func newSearch(p puzzle, free vacancies, allowed effort) *search {
	return &search{
		puzzle: p, effort: allowed, order: p.orders[0], lastStarts: p.lastStarts(),
		left: p.counts(), free: free, taken: make([]int, len(free)),
	}
}

func (s *search) run() (packing, effort) {
	slack := s.nodeSeconds(0, forever)
	for _, t := range s.tasks {
		slack -= t.area() * int64(t.count)
	}
	if s.extend(moment{idle: make(vacancies, len(s.free)), slack: slack}, 0) {
		return s.placed, s.effort
	}
	return nil, s.effort
}

// extend starts one more job now, from those at or after a place in the order, or else waits.
func (s *search) extend(m moment, from int) bool {
	if len(s.placed) == s.jobs {
		return true
	}
	s.effort -= effort(len(s.placed) + len(s.tasks) + len(s.domains))
	if s.effort <= 0 {
		return false
	}
	room := s.free.total()
	for at := from; at < len(s.order); at++ {
		i := s.order[at]
		if s.left[i] > 0 && s.tasks[i].nodes <= room && s.place(m, at) {
			return true
		}
	}
	return s.wait(m)
}

// place tries each way to start a job of the task at a place in the order.
func (s *search) place(m moment, at int) bool {
	t := s.tasks[s.order[at]]
	if s.pooled {
		return t.nodes > m.idle[0] && s.poolHolds(m.now, t) && s.start(m, at, []share{{0, t.nodes}})
	}
	first := s.firstDomain(m, s.order[at])
	return s.divide(m, at, nil, first, t.nodes, s.free[first:s.lasting(m.now+t.time)].total())
}

// firstDomain has bound jobs that are alike, and start together, take their domains in order.
func (s *search) firstDomain(m moment, task int) int {
	last := len(s.placed) - 1
	if last >= 0 && s.tasks[task].bound && s.placed[last].task == task && s.placed[last].start == m.now {
		return s.placed[last].shares[0].domain
	}
	return 0
}

// divide tries each way to find the nodes that a job still needs, in the domains from one on. Those that last have room in all.
func (s *search) divide(m moment, at int, shares []share, domain, needed, room int) bool {
	if needed == 0 {
		return !m.idle.hold(shares) && s.start(m, at, shares)
	}
	fewest := 1
	if s.tasks[s.order[at]].bound {
		fewest = needed
	}
	for ; needed <= room && s.effort > 0; domain++ {
		room -= s.free[domain]
		if domain > 0 && s.domains[domain] == s.domains[domain-1] && s.taken[domain-1] == 0 {
			continue
		}
		s.taken[domain]++
		for nodes := min(needed, s.free[domain]); nodes >= max(fewest, needed-room); nodes-- {
			s.effort--
			if s.divide(m, at, append(slices.Clip(shares), share{domain, nodes}), domain+1, needed-nodes, room) {
				return true
			}
		}
		s.taken[domain]--
	}
	return false
}

func (s *search) start(m moment, at int, shares []share) bool {
	i := s.order[at]
	s.placed = append(s.placed, placed{task: i, start: m.now, end: m.now + s.tasks[i].time, shares: shares})
	s.free.take(shares)
	s.left[i]--
	if s.extend(m, at) {
		return true
	}
	s.left[i]++
	s.free.release(shares)
	s.placed = s.placed[:len(s.placed)-1]
	return false
}

// wait leaves the free nodes idle until the next job ends.
func (s *search) wait(m moment) bool {
	next, busy := moment{now: forever}, 0
	for _, job := range s.placed {
		if job.end > m.now {
			next.now = min(next.now, job.end)
			busy += s.tasks[job.task].nodes
		}
	}
	next.slack = m.slack - s.nodeSeconds(m.now, next.now) + int64(busy)*int64(next.now-m.now)
	if next.slack < 0 || s.tooLate(next.now) {
		return false
	}
	before := slices.Clone(s.free)
	next.idle = before
	if s.pooled {
		next.idle = vacancies{s.nodesUntil(next.now) - busy}
	}
	for _, job := range s.placed {
		if job.end == next.now {
			s.free.release(job.shares)
		}
	}
	if s.extend(next, 0) {
		return true
	}
	copy(s.free, before)
	return false
}

// tooLate reports whether some job that is left can no longer start.
func (s *search) tooLate(now seconds) bool {
	for i, last := range s.lastStarts {
		if s.left[i] > 0 && now > last {
			return true
		}
	}
	return false
}
