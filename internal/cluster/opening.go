package cluster

import (
	"math"
	"slices"
	"time"

	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// moment is a time in Unix seconds, which a search over thousands of openings compares quickly.
type moment int64

const never = moment(math.MaxInt64 / 4)

func momentOf(t time.Time) moment { return moment(t.Unix()) }

func secondsOf(d time.Duration) moment { return moment(d / time.Second) }

func (m moment) time() time.Time { return time.Unix(int64(m), 0).UTC() }

// opening is what one node has for a job that starts from one moment up to next, and ends past after but by until.
type opening struct {
	node, pool               int
	from, next, after, until moment
	// room and idle repeat what vacancy says, so that most openings are passed over without a look at it.
	room    job.Resources
	idle    bool
	vacancy *job.Vacancy
	// cutBy is the kind of booking that begins at until.
	cutBy BookingKind
}

func (o *opening) meets(need job.Need) bool { return need.Within(o.room) && (o.idle || !need.Idle) }

func (o *opening) holdsTo(end moment) bool { return o.after < end && end <= o.until }

// stage is a node's state from a moment until the next stage.
type stage struct {
	from   time.Time
	vnodes []job.FreeVnode
	// takes is the kind of booking that begins with the stage, if one does.
	takes BookingKind
}

// stagesOf returns a node's present state, and each that its bookings lead to.
func stagesOf(n *Node, now time.Time) []stage {
	times := []time.Time{now}
	for _, b := range n.Bookings {
		times = append(times, b.From, b.Until)
	}
	times = slices.DeleteFunc(times, func(t time.Time) bool { return t.Before(now) })
	slices.SortFunc(times, time.Time.Compare)
	unbooked := n.unbooked(now)
	return job.Each(slices.CompactFunc(times, time.Time.Equal), func(at time.Time) stage {
		s := stage{from: at, vnodes: make([]job.FreeVnode, len(n.Vnodes))}
		for i := range n.Vnodes {
			v := &n.Vnodes[i]
			s.vnodes[i] = job.FreeVnode{Has: v.Has, Free: v.Has.Less(unbooked[i]), Closed: v.Down || v.Exclusive && n.stillKept(i, now, at)}
		}
		for i := range n.Bookings {
			if b := &n.Bookings[i]; b.holdsAt(at) {
				s.add(b)
			}
		}
		for i := range s.vnodes {
			// PBS passes over a vnode whose cores are all taken.
			v := &s.vnodes[i]
			v.Closed = v.Closed || v.Has.CPUs > 0 && v.Free.CPUs == 0
		}
		return s
	})
}

func (s *stage) add(b *Booking) {
	if b.From.Equal(s.from) && s.takes != Maintenance {
		s.takes = b.Kind
	}
	for i := range s.vnodes {
		s.vnodes[i].Closed = s.vnodes[i].Closed || b.Whole
	}
	for _, p := range b.Parts {
		v := &s.vnodes[p.Vnode]
		v.Free, v.Closed = v.Free.Less(p.Resources), v.Closed || p.Exclusive
	}
}

// stillKept reports whether a vnode that is exclusive now will be so at a later time. Without a booking to account for
// it, it stays so.
func (n *Node) stillKept(vnode int, now, at time.Time) bool {
	accounted := false
	for i := range n.Bookings {
		b := &n.Bookings[i]
		if b.holdsAt(now) && (b.Whole || slices.ContainsFunc(b.Parts, func(p Part) bool { return p.Vnode == vnode })) {
			if b.holdsAt(at) {
				return true
			}
			accounted = true
		}
	}
	return !accounted
}

// openingsFrom returns the openings for a job that starts in the first of some stages. The longer it runs, the less it can have.
func openingsFrom(stages []stage, vacancyOf func([]job.FreeVnode) *job.Vacancy) []opening {
	var all []opening
	o := opening{from: momentOf(stages[0].from), next: never}
	if len(stages) > 1 {
		o.next = momentOf(stages[1].from)
	}
	vnodes := stages[0].vnodes
	for stages = stages[1:]; slices.ContainsFunc(vnodes, func(v job.FreeVnode) bool { return !v.Closed }); o.after = o.until {
		o.vacancy = vacancyOf(vnodes)
		o.room, o.idle = o.vacancy.Room(), o.vacancy.Idle()
		cut := slices.IndexFunc(stages, func(s stage) bool { return s.takes != "" && !slices.Equal(lesser(vnodes, s.vnodes), vnodes) })
		if cut < 0 {
			o.until, o.cutBy = never, ""
			return append(all, o)
		}
		o.until, o.cutBy = momentOf(stages[cut].from), stages[cut].takes
		all = append(all, o)
		vnodes, stages = lesser(vnodes, stages[cut].vnodes), stages[cut+1:]
	}
	return all
}

// lesser returns what is free in both of two states.
func lesser(a, b []job.FreeVnode) []job.FreeVnode {
	both := slices.Clone(a)
	for i := range both {
		both[i].Free, both[i].Closed = a[i].Free.Min(b[i].Free), a[i].Closed || b[i].Closed
	}
	return both
}

// vacancyOf puts a state of the node in the terms of its model.
func (n *Node) vacancyOf(m *site.Model, vnodes []job.FreeVnode) *job.Vacancy {
	v := &job.Vacancy{Host: n.Name, Model: m.Name, Count: 1, Vnodes: vnodes}
	if len(vnodes) > 1 && m.VnodeCount() == 1 {
		whole := job.FreeVnode{Free: v.Room()}
		for _, vnode := range vnodes {
			whole.Has = whole.Has.Add(vnode.Has)
		}
		v.Vnodes = []job.FreeVnode{whole}
	}
	if v.Idle() {
		return v
	}
	// A listing says which GPUs and shares are free now, and not which a job will give back.
	listed := &n.Vnodes[0]
	if len(m.SharePools()) > 0 {
		v.Shares = &listed.Shares
	}
	if len(m.GPUs) > 1 {
		v.GPUs = surelyFree(m, listed.FreeGPUs, m.Node().GPUs-v.Room().GPUs)
	}
	return v
}

// surelyFree returns the GPUs that are free by type, in the model's order, while so many are taken in all.
func surelyFree(m *site.Model, listed []job.GPUCount, taken int) []job.GPUCount {
	return job.Each(m.GPUs, func(fitted job.GPUCount) job.GPUCount {
		free, _ := job.First(listed, func(g job.GPUCount) bool { return g.Type == fitted.Type })
		return job.GPUCount{Type: fitted.Type, Count: max(free.Count, fitted.Count-taken)}
	})
}
