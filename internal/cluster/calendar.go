package cluster

import (
	"cmp"
	"math"
	"slices"
	"sort"
	"strings"
	"sync"
	"time"

	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// calendar is what a server's nodes have for a job of one rank, now and as their bookings come and go.
type calendar struct {
	site  *site.Site
	taken time.Time
	rank  int
	nodes []Node
	// pools has a node for each set that have one model and the same queues. poolOf is each node's place there, or -1.
	pools  []*Node
	poolOf []int
	// now has the openings for a start at once, in the nodes' order, and cuts has the same in order of their ends.
	now, cuts []opening
	// all has every opening, in order of its start.
	all []opening
	// withGPUs, if set, is the same calendar with only the openings that are idle or have a GPU. A busy cluster has few of them.
	withGPUs *calendar
}

func newCalendar(s *site.Site, o *Overview, rank int) *calendar {
	c := &calendar{site: s, taken: o.Taken, rank: rank, nodes: o.Nodes, poolOf: make([]int, len(o.Nodes))}
	type kind struct{ model, queues string }
	pools := map[kind]int{}
	for i := range c.nodes {
		n := &c.nodes[i]
		if !describes(s.Model(n.Model), n) {
			c.poolOf[i] = -1
			continue
		}
		key := kind{n.Model, strings.Join(n.Queues, ",")}
		if _, known := pools[key]; !known {
			pools[key] = len(c.pools)
			c.pools = append(c.pools, n)
		}
		c.poolOf[i] = pools[key]
		c.now = append(c.now, c.openings(i, "", 1)...)
	}
	return c
}

// describes reports whether a job could be priced on a node by its model.
func describes(m *site.Model, n *Node) bool {
	return m != nil && len(n.Vnodes) > 0 && (m.VnodeCount() == 1 || m.VnodeCount() == len(n.Vnodes))
}

// addFuture fills in the openings for later starts.
func (c *calendar) addFuture() *calendar {
	for i := range c.nodes {
		if c.poolOf[i] >= 0 {
			c.all = append(c.all, c.openings(i, "", job.MaxCount)...)
		}
	}
	slices.SortFunc(c.all, func(a, b opening) int { return cmp.Compare(a.from, b.from) })
	return c.index()
}

// index prepares a calendar that will not change again for many searches.
func (c *calendar) index() *calendar {
	c.cuts = slices.Clone(c.now)
	slices.SortFunc(c.cuts, func(a, b opening) int { return cmp.Compare(a.until, b.until) })
	thinned := func(all []opening) []opening {
		return slices.DeleteFunc(slices.Clone(all), func(o opening) bool { return !o.idle && o.room.GPUs == 0 })
	}
	few := *c
	few.now, few.cuts, few.all, few.withGPUs = thinned(c.now), thinned(c.cuts), thinned(c.all), nil
	c.withGPUs = &few
	return c
}

// reopen works out a node's openings for a start at once again.
func (c *calendar) reopen(node int, ownID string) {
	from := sort.Search(len(c.now), func(i int) bool { return c.now[i].node >= node })
	to := sort.Search(len(c.now), func(i int) bool { return c.now[i].node > node })
	c.now = slices.Replace(c.now, from, to, c.openings(node, ownID, 1)...)
}

// openings returns a node's openings for starts in so many of its stages. It sets aside the plan of the job with that id.
func (c *calendar) openings(node int, ownID string, mostStages int) []opening {
	n := c.nodes[node]
	n.Bookings = slices.DeleteFunc(slices.Clone(n.Bookings), func(b Booking) bool {
		return b.Kind == Planned && (b.Rank < c.rank || b.Job == ownID)
	})
	model, stages := c.site.Model(n.Model), stagesOf(&n, c.taken)
	var all []opening
	for i := range min(len(stages), mostStages) {
		all = append(all, openingsFrom(stages[i:], func(vnodes []job.FreeVnode) *job.Vacancy { return n.vacancyOf(model, vnodes) })...)
	}
	for i := range all {
		all[i].node, all[i].pool = node, c.poolOf[node]
	}
	return all
}

// without returns the calendar as a waiting job sees it, whose own plan is not in its way. It knows only the present.
func (c *calendar) without(id string) *calendar {
	own := *c
	own.now, own.all = slices.Clone(c.now), nil
	for i := range c.nodes {
		if c.poolOf[i] >= 0 && slices.ContainsFunc(c.nodes[i].Bookings, func(b Booking) bool { return b.Job == id }) {
			own.reopen(i, id)
		}
	}
	return own.index()
}

// calendars holds what is worked out from one snapshot, for as long as that is the latest.
type calendars struct {
	// hosts gives each node's place, and ranks are those of the planned starts, in order.
	hosts map[string]int
	ranks []int

	mu        sync.Mutex
	made      map[calendarKey]*calendar
	timelines map[*site.Site][]Timeline
}

type calendarKey struct {
	site *site.Site
	rank int
}

func newCalendars(nodes []Node) *calendars {
	c := &calendars{hosts: make(map[string]int, len(nodes)), made: map[calendarKey]*calendar{}, timelines: map[*site.Site][]Timeline{}}
	for i := range nodes {
		c.hosts[nodes[i].Name] = i
		for _, b := range nodes[i].Bookings {
			if b.Kind == Planned {
				c.ranks = job.AppendNew(c.ranks, b.Rank)
			}
		}
	}
	slices.Sort(c.ranks)
	return c
}

// calendarOf returns the calendar for jobs in a queue. Queues that the same plans bind share one.
func (f *Feed) calendarOf(s *site.Site, q *site.Queue) *calendar {
	c := f.calendars
	key := calendarKey{s, math.MaxInt}
	if at, _ := slices.BinarySearch(c.ranks, rankOf(s, q)); at < len(c.ranks) {
		key.rank = c.ranks[at]
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.made[key] == nil {
		c.made[key] = newCalendar(s, &f.Overview, key.rank).addFuture()
	}
	return c.made[key]
}

// Node returns the node of that name, or nil.
func (f Feed) Node(name string) *Node {
	if f.calendars == nil {
		return nil
	}
	at, listed := f.calendars.hosts[name]
	if !listed {
		return nil
	}
	return &f.Nodes[at]
}
