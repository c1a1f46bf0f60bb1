package demo

import (
	"time"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/sample"
)

// snapshot returns what a collector would find on a server at that moment.
func (w workload) snapshot(server string, at time.Time) job.Snapshot {
	snap := job.Snapshot{Server: server, Taken: at, Interval: interval}
	vnodesOf := map[*host][]job.VnodeState{}
	for _, h := range w.hosts {
		if !w.site.SameServer(h.model.Server, server) {
			continue
		}
		vnodes := make([]job.VnodeState, len(h.room))
		for i := range vnodes {
			vnodes[i] = job.VnodeState{Name: h.vnodeName(i), Has: h.model.Vnode(), Down: h.fault != "", Note: h.fault}
		}
		snap.Nodes = append(snap.Nodes, job.Node{Name: h.name, Model: h.model.Name, Vnodes: vnodes})
		vnodesOf[h] = vnodes
	}
	for _, j := range w.liveAt(at) {
		if j.server() != server {
			continue
		}
		live := j.listed(at)
		snap.Jobs = append(snap.Jobs, live)
		if live.State != job.Running {
			continue
		}
		for _, s := range j.shares {
			for i, assigned := range s.assigned {
				v := &vnodesOf[s.host][i]
				v.Assigned = v.Assigned.Add(assigned)
				v.Exclusive = v.Exclusive || s.excludes(i, j.estimate.Placement.Sharing)
			}
		}
	}
	for _, vnodes := range vnodesOf {
		for i := range vnodes {
			vnodes[i].State = sample.For(w.site).StateOf(&vnodes[i])
		}
	}
	return snap
}
