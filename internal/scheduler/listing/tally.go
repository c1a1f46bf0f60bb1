package listing

import (
	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/record"
)

// Summary is the JSON of portal cluster inspect. Programs rely on its names.
type Summary struct {
	Nodes        int `json:"nodes"`
	GPUs         int `json:"gpus"`
	GPUsAssigned int `json:"gpus_assigned"`
	Running      int `json:"running"`
	Waiting      int `json:"waiting"`
	// Planned counts the waiting jobs that have nodes kept for them.
	Planned int `json:"planned"`
	// Reservations counts each time of one that repeats, and Maintenance those among them that are for maintenance.
	Reservations int `json:"reservations"`
	Maintenance  int `json:"maintenance"`
	// ListsReservations and NoBackfill are as in a job.Snapshot.
	ListsReservations bool `json:"lists_reservations"`
	NoBackfill        bool `json:"no_backfill"`
}

// Summarise counts what listings hold together.
func Summarise(listings ...record.Listing) Summary { return Count(new(Snapshot(listings...))) }

// Count counts the hosts, and each job or array task.
func Count(snap *job.Snapshot) Summary {
	s := Summary{Nodes: len(snap.Nodes), Reservations: len(snap.Reservations), ListsReservations: snap.ListsReservations, NoBackfill: snap.NoBackfill}
	s.Maintenance = len(job.Where(snap.Reservations, func(r *job.Reservation) bool { return r.Maintenance }))
	for _, n := range snap.Nodes {
		has, assigned := n.Sum()
		s.GPUs += has.GPUs
		s.GPUsAssigned += assigned.GPUs
	}
	for _, j := range snap.Jobs {
		if j.PlannedNodes != "" {
			s.Planned++
		}
		switch {
		case j.State == job.Running:
			s.Running += j.Count()
		case j.State.Waiting():
			s.Waiting += j.Count()
		}
	}
	return s
}
