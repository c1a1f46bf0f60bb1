package cluster

import (
	"slices"
	"strings"
	"time"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler"
	"gpuportal/internal/scheduler/pbs/acctlog"
	"gpuportal/internal/scheduler/slurm/sacct"
	"gpuportal/internal/site"
)

// Booking is a claim on a node for a stretch of time. It names no person, project or reservation.
type Booking struct {
	Kind BookingKind
	// From is zero for a job that has started, and Until where no end is in sight.
	From, Until time.Time `json:",omitzero"`
	// GPUs is how many of the node's it has. Where Slurm does not say, a job's are spread evenly.
	GPUs int `json:",omitempty"`
	// Whole says that it keeps the node from all others. Otherwise Parts are what it has.
	Whole bool   `json:",omitempty"`
	Parts []Part `json:",omitempty"`
	// Job and Rank are those of a planned start, which does not bind a job of a higher rank.
	Job  string `json:",omitempty"`
	Rank int    `json:",omitempty"`

	// vague says that a running job has more of the node than the listing tells.
	vague bool
}

// BookingKind says whose claim a booking is.
type BookingKind string

// The kinds.
const (
	Running     BookingKind = "running"
	Planned     BookingKind = "planned"
	Reserved    BookingKind = "reserved"
	Maintenance BookingKind = "maintenance"
)

// Part is what a booking has of one vnode, which is given by its place in the node.
type Part struct {
	Vnode int `json:",omitempty"`
	job.Resources
	Exclusive bool `json:",omitempty"`
}

// holdsAt reports whether the booking is in force at a moment.
func (b *Booking) holdsAt(at time.Time) bool {
	return !b.From.After(at) && (b.Until.IsZero() || b.Until.After(at))
}

func (b *Booking) endsAfter(other *Booking) bool {
	return !other.Until.IsZero() && (b.Until.IsZero() || b.Until.After(other.Until))
}

// rankOf orders queues as the scheduler serves them: by PriorityTier on Slurm, and by priority on PBS.
func rankOf(s *site.Site, q *site.Queue) int {
	switch {
	case q == nil: // A job in a queue that the site does not describe may come before any.
		return job.MaxCount
	case s.Scheduler == site.PBS:
		return q.Priority
	}
	return max(1, q.PriorityTier)
}

// booker enters a snapshot's jobs and reservations on its nodes.
type booker struct {
	site  *site.Site
	snap  *job.Snapshot
	hosts map[string]*Node
}

func addBookings(s *site.Site, snap *job.Snapshot, nodes []Node) {
	b := booker{site: s, snap: snap, hosts: make(map[string]*Node, len(nodes))}
	for i := range nodes {
		b.hosts[nodes[i].Name] = &nodes[i]
		for _, v := range nodes[i].Vnodes {
			b.hosts[v.Name] = &nodes[i]
		}
	}
	for i := range snap.Jobs {
		switch l := &snap.Jobs[i]; {
		case !l.State.Waiting():
			b.addRunning(l)
		case isPlanned(l):
			b.addPlanned(l)
		}
	}
	for _, r := range snap.Reservations {
		b.addReservation(r)
	}
	for i := range nodes {
		nodes[i].settleVague(snap.Taken)
	}
}

func isPlanned(l *job.Live) bool {
	return l.State != job.Held && l.PlannedNodes != "" && !l.EstimatedStart.IsZero()
}

// endOf returns when a running job reaches its time limit. It is zero for one that has none, and for one that is
// suspended, since the listing does not say when that goes on.
func endOf(l *job.Live, now time.Time) time.Time {
	switch {
	case !l.Walltime.Set || l.State != job.Running:
		return time.Time{}
	case l.Start.IsZero():
		return now.Add(l.Walltime.Value)
	}
	return now.Add(max(time.Second, l.Walltime.Value-l.Elapsed(now)))
}

func (b *booker) addRunning(l *job.Live) {
	booking := Booking{Kind: Running, Until: endOf(l, b.snap.Taken)}
	if l.ExecVnode != "" {
		b.onVnodes(booking, l.ExecVnode, "")
		return
	}
	booking.vague = l.Assigned.Nodes != 1 || len(l.Assigned.Shares) > 0 || l.Assigned.GPUs < l.Asked.GPUs
	if l.Assigned.Nodes == 1 {
		booking.Parts = []Part{{Resources: l.Assigned.Resources}}
	}
	b.onHosts(booking, l.NodeList, max(l.Assigned.GPUs, l.Asked.GPUs))
}

func (b *booker) addPlanned(l *job.Live) {
	booking := plan(b.site, b.snap, l, l.EstimatedStart)
	if booking.Whole {
		b.onHosts(booking, l.PlannedNodes, l.Asked.GPUs)
	} else {
		b.onVnodes(booking, l.PlannedNodes, l.Place)
	}
}

// plan returns the booking of a waiting job. It begins after the snapshot, in which the job has nothing yet.
func plan(s *site.Site, snap *job.Snapshot, l *job.Live, start time.Time) Booking {
	booking := Booking{Kind: Planned, From: snap.Taken.Add(time.Second), Job: storable(l.ID), Whole: scheduler.TraitsOf(s.Scheduler).PlansWholeNodes}
	if start.After(booking.From) {
		booking.From = start
	}
	if l.Walltime.Set {
		booking.Until = booking.From.Add(l.Walltime.Value)
	}
	booking.Rank = rankOfList(s, snap.Server, l.Queue)
	return booking
}

// rankOfList returns the highest rank among a job's partitions.
func rankOfList(s *site.Site, server, queues string) int {
	return slices.Max(job.Each(strings.Split(queues, ","), func(name string) int { return rankOf(s, s.Queue(name, server)) }))
}

func (b *booker) addReservation(r job.Reservation) {
	booking := Booking{Kind: Reserved, From: r.Start, Until: r.End}
	if r.Maintenance {
		booking.Kind = Maintenance
	}
	switch {
	case !r.End.IsZero() && !r.End.After(b.snap.Taken):
	case r.ExecVnode != "":
		b.onVnodes(booking, r.ExecVnode, r.Place)
	default:
		booking.Whole = true
		b.onHosts(booking, r.NodeList, 0)
	}
}

// onHosts books the nodes of a Slurm node list. A reservation has all of a node's GPUs.
func (b *booker) onHosts(booking Booking, nodeList string, gpus int) {
	hosts, _ := sacct.Hosts(nodeList) // Without hosts, what the job has stays taken for good.
	for at, host := range hosts {
		if n := b.hosts[host]; n != nil {
			booking.GPUs = (gpus + at) / len(hosts)
			n.book(booking)
		}
	}
}

// onVnodes books the vnodes of a PBS exec_vnode, under a place statement.
func (b *booker) onVnodes(booking Booking, execVnode, place string) {
	booking.Whole = booking.Kind == Maintenance || strings.Contains(place, string(job.ExclusiveNodes))
	exclusive := strings.Contains(place, string(job.ExclusiveVnodes))
	vnodes, _ := acctlog.AppendVnodes(nil, "", execVnode) // The same.
	parts := map[*Node][]Part{}
	for _, v := range vnodes {
		n := b.hosts[v.Name]
		if n == nil {
			continue
		}
		parts[n] = slices.Grow(parts[n], 1) // A host's own vnode may have no resources, and so no part.
		if at := slices.IndexFunc(n.Vnodes, func(own Vnode) bool { return own.Name == v.Name }); at >= 0 {
			parts[n] = append(parts[n], Part{Vnode: at, Resources: v.Resources, Exclusive: exclusive})
		}
	}
	for n, own := range parts {
		booking.Parts = own
		booking.GPUs = job.Sum(own, func(p Part) int { return p.GPUs })
		n.book(booking)
	}
}

func (n *Node) book(b Booking) {
	if b.Whole && (b.Kind == Reserved || b.Kind == Maintenance) {
		b.GPUs = n.GPUs().Total()
	}
	n.Bookings = append(n.Bookings, b)
}

// settleVague gives what no booking accounts for to the last of the vague ones to end, so that it is not free too soon.
func (n *Node) settleVague(now time.Time) {
	var last *Booking
	for i := range n.Bookings {
		if b := &n.Bookings[i]; b.vague && (last == nil || b.endsAfter(last)) {
			last = b
		}
	}
	if last != nil && len(n.Vnodes) == 1 {
		last.Parts = append(slices.Clip(last.Parts), Part{Resources: n.unbooked(now)[0]})
	}
}

// unbooked returns what each vnode has assigned beyond its bookings. Nothing says when that will be free.
func (n *Node) unbooked(now time.Time) []job.Resources {
	rest := job.Each(n.Vnodes, func(v Vnode) job.Resources { return v.Assigned })
	for i := range n.Bookings {
		if b := &n.Bookings[i]; b.holdsAt(now) {
			for _, p := range b.Parts {
				rest[p.Vnode] = rest[p.Vnode].Less(p.Resources)
			}
		}
	}
	return rest
}
