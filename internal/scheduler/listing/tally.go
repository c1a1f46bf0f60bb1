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
}

// Summarise counts what listings hold together.
func Summarise(listings ...record.Listing) Summary { return Count(new(Snapshot(listings...))) }

// Count counts the hosts, and each job or array task.
func Count(snap *job.Snapshot) Summary {
	s := Summary{Nodes: len(snap.Nodes)}
	for _, n := range snap.Nodes {
		has, assigned := n.Sum()
		s.GPUs += has.GPUs
		s.GPUsAssigned += assigned.GPUs
	}
	for _, j := range snap.Jobs {
		switch {
		case j.State == job.Running:
			s.Running += j.Count()
		case j.State.Waiting():
			s.Waiting += j.Count()
		}
	}
	return s
}
