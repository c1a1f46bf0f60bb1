package demo

import (
	"slices"
	"time"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/sample"
)

// snapshot returns what a collector would find on a server at that moment.
func (w workload) snapshot(server string, at time.Time) job.Snapshot {
	snap := job.Snapshot{Server: server, Taken: at, Interval: interval, ListsReservations: true}
	began := roundOf(at)
	now := at.Sub(began)
	// inUse has only what holds the hosts now, and nothing that is to come.
	inUse := newCalendar(w.hosts)
	for _, b := range w.maintenanceAt(server, now) {
		snap.Reservations = append(snap.Reservations, w.reservationOf(b, began))
		if b.holdsAt(now) {
			inUse.add(b)
		}
	}
	jobs := slices.DeleteFunc(w.liveAt(at), func(j sampleJob) bool { return j.server() != server })
	for _, j := range jobs {
		if j.start <= now {
			inUse.add(j.seat)
		}
	}
	for _, j := range jobs {
		if j.start <= now {
			running := j.running()
			running.GPUUse = w.liveGPUs(j, now-j.start)
			snap.Jobs = append(snap.Jobs, running)
		} else {
			snap.Jobs = append(snap.Jobs, j.waiting(now, inUse))
		}
	}
	for _, h := range w.hostsOn(server) {
		snap.Nodes = append(snap.Nodes, h.listed(&inUse[h.place], now, sample.For(w.site)))
	}
	return snap
}

// node returns the host with no job on it.
func (h *host) node() job.Node {
	node := job.Node{Name: h.name, Model: h.model.Name, Vnodes: make([]job.VnodeState, h.model.VnodeCount())}
	for i := range node.Vnodes {
		node.Vnodes[i] = job.VnodeState{Name: h.vnodeName(i), Has: h.model.Vnode(), Down: h.fault != "", Note: h.fault}
	}
	return node
}

// listed returns the host as its scheduler would list it, under the bookings of a page.
func (h *host) listed(p *page, now time.Duration, dialect *sample.Dialect) job.Node {
	node := h.node()
	inMaintenance := slices.ContainsFunc(p.shares, func(s *share) bool { return s.placement == nil })
	for i := range node.Vnodes {
		v := &node.Vnodes[i]
		if inMaintenance {
			v.Down, v.State = true, dialect.InMaintenance
			continue
		}
		for _, s := range p.shares {
			v.Assigned, v.Exclusive = v.Assigned.Add(s.assigned[i]), v.Exclusive || s.excludes(i)
		}
		// A host's types are not divided among its vnodes.
		if len(node.Vnodes) == 1 {
			v.FreeGPUs = p.freeFor(span{from: now, until: now + time.Second}).GPUs
		}
		v.State = dialect.StateOf(v)
	}
	return node
}
