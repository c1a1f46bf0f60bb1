package listing

import (
	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/record"
	"gpuportal/internal/scheduler/slurm/slurmlist"
)

// Snapshot joins listings of one cluster. A node or job that is in several is as in the first.
// Jobs is nil only if none of them lists jobs. Taken is the latest of their own times, or zero if none has one.
func Snapshot(listings ...record.Listing) job.Snapshot {
	var s job.Snapshot
	nodes, jobs := firstListed{}, firstListed{}
	reserved := map[job.Reservation]bool{}
	for i, l := range listings {
		if l.Taken.After(s.Taken) {
			s.Taken = l.Taken
		}
		if l.Of == record.Jobs && s.Jobs == nil {
			s.Jobs = make([]job.Live, 0, len(l.Jobs))
		}
		for _, n := range l.Nodes {
			if nodes.in(i, l.Server, n.Name) {
				s.Nodes = append(s.Nodes, n)
			}
		}
		for _, j := range l.Jobs {
			if jobs.in(i, l.Server, j.ID) {
				s.Jobs = append(s.Jobs, j)
			}
		}
		for _, r := range l.Reservations {
			if !reserved[r] {
				reserved[r] = true
				s.Reservations = append(s.Reservations, r)
			}
		}
		// One that could not be read may keep any node.
		s.ListsReservations = s.ListsReservations || l.Of == record.Reservations && l.Problems == nil
		s.NoBackfill = s.NoBackfill || l.NoBackfill
	}
	for _, l := range listings {
		if l.Of == record.Plans {
			slurmlist.AddPlans(s.Jobs, l.Plans)
		}
	}
	return s
}

// firstListed holds the number of the first listing that has each name of each server.
type firstListed map[[2]string]int

func (f firstListed) in(listing int, server, name string) bool {
	first, seen := f[[2]string{server, name}]
	if !seen {
		f[[2]string{server, name}] = listing
	}
	return !seen || first == listing
}
