package reservation

import (
	"math"
	"slices"
	"time"

	"gpuportal/internal/job"
)

// seconds count from the start of the blocks.
type seconds int64

// forever is a limit that no work reaches.
const forever seconds = math.MaxInt64 / 2

// task is a row of the work as one model's nodes see it.
type task struct {
	nodes, count int
	time         seconds
	// bound keeps each job inside one domain.
	bound bool
}

func (t task) area() int64 { return int64(t.nodes) * int64(t.time) }

// load is all the work as one model's nodes see it.
type load struct {
	tasks []task
	jobs  int
	tiles []tile
	// orders are those in which a packing may take up the tasks, the first of which has the widest first.
	orders [][]int
}

func (w Work) load(gpusPerNode int) *load {
	l := &load{}
	for _, j := range w.Jobs {
		l.tasks = append(l.tasks, task{j.nodes(gpusPerNode), j.Count, seconds(w.withMargin(j.Time) / time.Second), !j.Spread})
		l.jobs += j.Count
	}
	l.tiles = tilesOf(l.tasks)
	l.orders = ordersOf(l.tasks)
	return l
}

func (l *load) counts() []int { return job.Each(l.tasks, func(t task) int { return t.count }) }

// spreads reports whether some job can be in two domains at once.
func (l *load) spreads() bool {
	return slices.ContainsFunc(l.tasks, func(t task) bool { return !t.bound && t.nodes > 1 })
}

// binds reports whether some job needs several nodes of one domain.
func (l *load) binds() bool {
	return slices.ContainsFunc(l.tasks, func(t task) bool { return t.bound && t.nodes > 1 })
}

// domain is the nodes of one block, on which jobs must end within a limit.
type domain struct {
	size  int
	limit seconds
}

// puzzle is a load to pack on domains, of which those with the latest limit come first.
type puzzle struct {
	*load
	domains []domain
}

// lastStarts gives, for each task, the last moment at which the domains could still take one of its jobs. It is negative if there is none.
func (p puzzle) lastStarts() []seconds {
	starts := slices.Repeat([]seconds{-1}, len(p.tasks))
	for i, t := range p.tasks {
		nodes := 0
		for _, d := range p.domains {
			nodes += d.size
			if d.size >= t.nodes || !t.bound && nodes >= t.nodes {
				starts[i] = d.limit - t.time
				break
			}
		}
	}
	return starts
}

// lasting counts the domains, from the first, that can run a job until some end.
func (p puzzle) lasting(end seconds) int {
	count := len(p.domains)
	for count > 0 && p.domains[count-1].limit < end {
		count--
	}
	return count
}

// nodeSeconds adds up what the domains give between two times.
func (p puzzle) nodeSeconds(from, to seconds) int64 {
	var total int64
	for _, d := range p.domains {
		total += int64(d.size) * int64(max(0, min(to, d.limit)-from))
	}
	return total
}

// share is the part of a job that lies in one domain.
type share struct{ domain, nodes int }

// placed is one job in a packing. Which nodes of a domain it takes is left open, since any that are free will do.
type placed struct {
	task       int
	start, end seconds
	shares     []share
}

// packing holds every job, in order of start.
type packing []placed

func (p packing) length() seconds {
	var last seconds
	for _, j := range p {
		last = max(last, j.end)
	}
	return last
}

// vacancies are the free nodes of each domain.
type vacancies []int

func (p puzzle) empty() vacancies { return job.Each(p.domains, func(d domain) int { return d.size }) }

func (v vacancies) take(shares []share) {
	for _, s := range shares {
		v[s.domain] -= s.nodes
	}
}

func (v vacancies) release(shares []share) {
	for _, s := range shares {
		v[s.domain] += s.nodes
	}
}

func (v vacancies) hold(shares []share) bool {
	return !slices.ContainsFunc(shares, func(s share) bool { return s.nodes > v[s.domain] })
}

func (v vacancies) total() int {
	total := 0
	for _, free := range v {
		total += free
	}
	return total
}

// gather takes free nodes from the last of some domains backwards, and so from those that end soonest. There must be enough.
func (v vacancies) gather(nodes int) []share {
	var shares []share
	for domain := len(v) - 1; nodes > 0; domain-- {
		taken := min(nodes, v[domain])
		if taken > 0 {
			shares = append(shares, share{domain, taken})
			nodes -= taken
		}
	}
	slices.Reverse(shares)
	return shares
}
