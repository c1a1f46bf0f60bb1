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

// Summarise counts the hosts, and each job or array task. One that is in several listings counts as in the first.
func Summarise(listings ...record.Listing) Summary {
	type key struct {
		of           record.Subject
		server, name string
	}
	var s Summary
	firstIn := map[key]int{}
	for i, l := range listings {
		counts := func(name string) bool {
			k := key{l.Of, l.Server, name}
			if _, seen := firstIn[k]; !seen {
				firstIn[k] = i
			}
			return firstIn[k] == i
		}
		for _, n := range l.Nodes {
			if has, assigned := n.Sum(); counts(n.Name) {
				s.Nodes++
				s.GPUs += has.GPUs
				s.GPUsAssigned += assigned.GPUs
			}
		}
		for _, j := range l.Jobs {
			switch {
			case !counts(j.ID):
			case j.State == job.Running:
				s.Running += j.Count()
			case j.State.Waiting():
				s.Waiting += j.Count()
			}
		}
	}
	return s
}
