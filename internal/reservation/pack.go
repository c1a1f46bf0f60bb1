package reservation

import (
	"cmp"
	"slices"
)

// priorities are the orders in which a quick packing offers nodes to jobs.
var priorities = [...]func(a, b task) int{widestFirst, slowestFirst, largestFirst, boundFirst}

func widestFirst(a, b task) int  { return cmp.Or(b.nodes-a.nodes, cmp.Compare(b.time, a.time)) }
func slowestFirst(a, b task) int { return cmp.Or(cmp.Compare(b.time, a.time), b.nodes-a.nodes) }
func largestFirst(a, b task) int { return cmp.Compare(b.area(), a.area()) }

// boundFirst leaves the gaps in the domains to the jobs that may spread.
func boundFirst(a, b task) int {
	switch {
	case a.bound == b.bound:
		return widestFirst(a, b)
	case a.bound:
		return -1
	}
	return 1
}

// ordersOf lists the tasks by each priority, and leaves out repeats.
func ordersOf(tasks []task) [][]int {
	var orders [][]int
	for _, priority := range priorities {
		order := make([]int, len(tasks))
		for i := range order {
			order[i] = i
		}
		slices.SortStableFunc(order, func(a, b int) int { return priority(tasks[a], tasks[b]) })
		if !slices.ContainsFunc(orders, func(other []int) bool { return slices.Equal(other, order) }) {
			orders = append(orders, order)
		}
	}
	return orders
}

// packShortest returns the shortest of a few greedy packings, on domains that have no limit.
func (p puzzle) packShortest() packing {
	var best packing
	for _, order := range p.orders {
		next := p.packTogether(order)
		if best == nil || next.length() < best.length() {
			best = next
		}
	}
	return best
}

// packQuickly returns the first of a few greedy packings that holds every job, or nil, and the effort that it took.
func (p puzzle) packQuickly() (packing, effort) {
	var spent effort
	for _, pack := range [...]func(order []int) packing{p.packTogether, p.packInTurn} {
		for _, order := range p.orders {
			found := pack(order)
			spent += effort((len(found) + len(p.tasks)) * (len(p.tasks) + len(p.domains)))
			if len(found) == p.jobs {
				return found, spent
			}
		}
	}
	return nil, spent
}

// packTogether fills all the domains at once.
func (p puzzle) packTogether(order []int) packing {
	return p.fill(make(packing, 0, p.jobs), order, p.counts(), p.empty())
}

// packInTurn fills one domain after another, which keeps like jobs together.
func (p puzzle) packInTurn(order []int) packing {
	all := make(packing, 0, p.jobs)
	left := p.counts()
	for i, d := range p.domains {
		free := make(vacancies, len(p.domains))
		free[i] = d.size
		all = p.fill(all, order, left, free)
	}
	slices.SortStableFunc(all, func(a, b placed) int { return cmp.Compare(a.start, b.start) })
	return all
}

// fill starts whatever fits the free nodes whenever a job ends, and adds it to a packing that has room for every job.
func (p puzzle) fill(all packing, order, left []int, free vacancies) packing {
	var running []*placed
	for now := seconds(0); len(all) < p.jobs; now = running[0].end {
		for len(running) > 0 && running[0].end == now {
			free.release(running[0].shares)
			running = running[1:]
		}
		room := free[:p.lasting(now)].total()
		for _, i := range order {
			for t := p.tasks[i]; left[i] > 0 && t.nodes <= room; left[i]-- {
				shares := p.fit(t, free[:p.lasting(now+t.time)])
				if shares == nil {
					break
				}
				free.take(shares)
				all = append(all, placed{task: i, start: now, end: now + t.time, shares: shares})
				room -= t.nodes
				at, _ := slices.BinarySearchFunc(running, now+t.time, func(r *placed, end seconds) int { return cmp.Compare(r.end, end) })
				running = slices.Insert(running, at, &all[len(all)-1])
			}
		}
		if len(running) == 0 {
			break
		}
	}
	return all
}

// fit returns the domain that holds a job and ends soonest, and of those the fullest. Failing that, a job that may spread takes any nodes.
func (p puzzle) fit(t task, free vacancies) []share {
	best := -1
	for domain, nodes := range free {
		if nodes >= t.nodes && (best < 0 || p.domains[domain].limit < p.domains[best].limit || nodes < free[best]) {
			best = domain
		}
	}
	switch {
	case best >= 0:
		return []share{{best, t.nodes}}
	case t.bound || free.total() < t.nodes:
		return nil
	}
	return free.gather(t.nodes)
}
