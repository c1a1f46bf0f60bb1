package cluster

import (
	"math"
	"slices"
	"strings"
	"time"

	"gpuportal/internal/estimate"
	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/reason"
	"gpuportal/internal/site"
)

// Backlog is jobs that wait for room, and for which no nodes are known to be kept. They come before a new job.
type Backlog struct {
	// Queue may be a list of partitions. Models are those that the jobs could use, or none for any.
	Queue  string
	Models []string `json:",omitempty"`
	Jobs   int
	// Planned is the first moment from which the scheduler may keep nodes for one of them that the listing does not name.
	Planned time.Time `json:",omitzero"`
}

// wants reports whether the jobs could use a pool of nodes.
func (b *Backlog) wants(s *site.Site, server string, pool *Node) bool {
	if b.Models != nil && !slices.Contains(b.Models, pool.Model) {
		return false
	}
	for name := range strings.SplitSeq(b.Queue, ",") {
		q := s.Queue(name, server)
		if q == nil && (pool.Queues == nil || slices.Contains(pool.Queues, name)) || q != nil && pool.Takes(s, q) {
			return true
		}
	}
	return false
}

// ahead counts the waiting jobs that come before a new one in a queue, want a pool, and pass a test.
func (f *Feed) ahead(s *site.Site, q *site.Queue, pool *Node, counts func(*Backlog) bool) int {
	jobs := 0
	for i := range f.Backlog {
		b := &f.Backlog[i]
		if counts(b) && rankOfList(s, f.Server, b.Queue) >= rankOf(s, q) && (f.NoBackfill || b.wants(s, f.Server, pool)) {
			jobs += b.Jobs
		}
	}
	return jobs
}

// mayKeep counts the waiting jobs that may keep a pool from a job that starts now and runs to an end.
func (f *Feed) mayKeep(s *site.Site, q *site.Queue, pool *Node, end moment) int {
	return f.ahead(s, q, pool, func(b *Backlog) bool { return f.NoBackfill || !b.Planned.IsZero() && momentOf(b.Planned) < end })
}

// mostSeatings bounds how often the waiting jobs of one snapshot are tried on its nodes.
const mostSeatings = 1000

// backlogOf first books the waiting jobs that have room, which the scheduler has yet to come to, and then counts the others.
func backlogOf(s *site.Site, snap *job.Snapshot, o *Overview, entries []entry) []Backlog {
	var all []Backlog
	seats := seating{snap: snap, calendar: newCalendar(s, o, math.MinInt), hosts: newCalendars(o.Nodes).hosts, left: mostSeatings}
	for i := range entries {
		l, p := &snap.Jobs[i], entries[i].prediction
		if l.State != job.Queued || l.InReservation || p.CannotRun != nil || reason.KindOf(l.Reason) != reason.ForRoom {
			continue
		}
		b := Backlog{Queue: storable(l.Queue), Jobs: l.Count()}
		switch {
		case snap.NoBackfill:
		case isPlanned(l):
			b.Jobs--
		case !l.EstimatedStart.IsZero():
			b.Planned = l.EstimatedStart
		default:
			b.Jobs -= seats.seat(l, p)
			// The scheduler has yet to plan it, and will do that before it comes to a new job.
			if snap.BackfillFull || reason.IsNext(l.Reason) {
				b.Planned = snap.Taken
			}
		}
		if b.Jobs > 0 {
			b.Models = p.usableModels()
			all = addBacklog(all, b)
		}
	}
	return all
}

func addBacklog(all []Backlog, more Backlog) []Backlog {
	same := job.Find(all, func(b *Backlog) bool {
		return b.Queue == more.Queue && slices.Equal(b.Models, more.Models) && b.Planned.IsZero() == more.Planned.IsZero()
	})
	if same == nil {
		return append(all, more)
	}
	same.Jobs += more.Jobs
	if more.Planned.Before(same.Planned) {
		same.Planned = more.Planned
	}
	return all
}

// seating puts waiting jobs on the room that there is.
type seating struct {
	snap     *job.Snapshot
	calendar *calendar
	hosts    map[string]int
	left     int
}

// seat books as many of a job's tasks as could start now, and returns how many.
func (st *seating) seat(l *job.Live, p *prediction) int {
	e, seated := p.estimate, 0
	if e == nil || e.Placer == nil || e.Destination.Queue == nil || e.Has(job.CodeUncertain) || !Open(e.Site, e.Destination.Queue, e.At) {
		return 0
	}
	for ; seated < l.Count() && !p.hasNoRoom && st.left > 0; seated++ {
		st.left--
		landed := e.On(st.calendar.search(e).vacanciesTo(momentOf(e.At) + lengthOf(e.Walltime)))
		if landed == nil {
			p.hasNoRoom = true
			break
		}
		st.book(plan(e.Site, st.snap, l, e.At), landed)
	}
	return seated
}

func (st *seating) book(b Booking, landed *estimate.Estimate) {
	c, sharing := st.calendar, landed.Sharing()
	for _, g := range landed.Placement.Groups {
		for _, host := range g.Hosts {
			at := st.hosts[host]
			n := &c.nodes[at]
			b.Whole = sharing == job.ExclusiveNodes || len(g.Vnodes) != len(n.Vnodes)
			b.GPUs, b.Parts = g.Node().Assigned.GPUs, nil
			for i, v := range g.Vnodes {
				if !v.Assigned.IsZero() {
					b.Parts = append(b.Parts, Part{Vnode: i, Resources: v.Assigned, Exclusive: sharing.Exclusive()})
				}
			}
			n.book(b)
			c.reopen(at, "")
		}
	}
}
