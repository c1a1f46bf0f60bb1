package listing

import (
	"slices"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/pbs/pbslist"
	"gpuportal/internal/scheduler/record"
	"gpuportal/internal/scheduler/slurm/slurmlist"
	"gpuportal/internal/site"
)

// Snapshot joins listings of one cluster. A node, job or reservation that is in several is as in the first.
// Jobs is nil only if none of them lists jobs. Taken is the latest of their own times, or zero if none has one.
func Snapshot(listings ...record.Listing) job.Snapshot {
	var s job.Snapshot
	nodes, jobs, reserved := firstListed[name]{}, firstListed[name]{}, firstListed[job.Reservation]{}
	for i, l := range listings {
		if l.Taken.After(s.Taken) {
			s.Taken = l.Taken
		}
		if l.Of == record.Jobs && s.Jobs == nil {
			s.Jobs = make([]job.Live, 0, len(l.Jobs))
		}
		for _, n := range l.Nodes {
			if nodes.in(i, name{l.Server, n.Name}) {
				s.Nodes = append(s.Nodes, n)
			}
		}
		for _, j := range l.Jobs {
			if jobs.in(i, name{l.Server, j.ID}) {
				s.Jobs = append(s.Jobs, j)
			}
		}
		for _, r := range l.Reservations {
			if reserved.in(i, r) {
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
	if settings, listed := job.First(listings, func(l record.Listing) bool { return l.Backfill.Set }); listed {
		s.BackfillFull = slurmlist.BackfillFull(settings.Backfill.Value, s.Jobs)
	}
	plannedOtherwise := func(l record.Listing) bool { return l.Scheduler == site.Slurm || l.SoftLimits }
	if !slices.ContainsFunc(listings, plannedOtherwise) {
		pbslist.DropOvertakenPlans(&s)
	}
	return s
}

// name is that of a node or a job, on a server.
type name struct{ server, own string }

// firstListed holds the number of the first listing that has each key.
type firstListed[Key comparable] map[Key]int

func (f firstListed[Key]) in(listing int, key Key) bool {
	first, seen := f[key]
	if !seen {
		f[key] = listing
	}
	return !seen || first == listing
}
