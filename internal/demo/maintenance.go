package demo

import (
	"time"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/sample"
)

// A server's nodes are updated a few at a time, each once in a round, so that a maintenance is always near.
const (
	maintenanceEvery  = 8 * time.Hour
	maintenanceLength = 90 * time.Minute
	// maintenanceNotice is how far ahead it is listed, which is longer than any sample job may run.
	maintenanceNotice = 7 * job.Day
)

// planMaintenance covers the round and the next, which the last jobs must keep clear of too.
func (w workload) planMaintenance() []*booking {
	const shifts = int(round / maintenanceEvery)
	var all []*booking
	for _, server := range w.site.Servers {
		hosts := w.hostsOn(server.Name)
		for i := range 2 * shifts {
			from := time.Duration(i)*maintenanceEvery + maintenanceEvery/2
			b := &booking{from: from, until: from + maintenanceLength}
			shift := i % shifts
			for _, h := range hosts[shift*len(hosts)/shifts : (shift+1)*len(hosts)/shifts] {
				b.shares = append(b.shares, &share{booking: b, host: h, whole: true})
			}
			if b.shares != nil {
				all = append(all, b)
			}
		}
	}
	return all
}

// maintenanceAt returns what a server lists at a moment of the round.
func (w workload) maintenanceAt(server string, now time.Duration) []*booking {
	var listed []*booking
	for _, b := range w.maintenance {
		if now < b.until && b.from < now+maintenanceNotice && w.site.SameServer(b.shares[0].host.model.Server, server) {
			listed = append(listed, b)
		}
	}
	return listed
}

// reservationOf returns a maintenance as the scheduler would list it, in the round that began at a certain time.
func (w workload) reservationOf(b *booking, began time.Time) job.Reservation {
	r := job.Reservation{Start: began.Add(b.from), End: began.Add(b.until), Maintenance: true}
	sample.For(w.site).Reserve(&r, job.Each(b.shares, func(s *share) job.Node {
		node := s.host.node()
		for i := range node.Vnodes {
			node.Vnodes[i].Assigned.CPUs = node.Vnodes[i].Has.CPUs
		}
		return node
	}))
	return r
}
