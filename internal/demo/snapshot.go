package demo

import (
	"time"

	"gpuportal/internal/job"
	"gpuportal/internal/site"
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
		snap.Nodes, vnodesOf[h] = append(snap.Nodes, job.Node{Name: h.name, Model: h.model.Name, Vnodes: vnodes}), vnodes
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
				v.Assigned, v.Exclusive = v.Assigned.Add(assigned), v.Exclusive || s.excludes(i, j.estimate.Placement.Sharing)
			}
		}
	}
	for _, vnodes := range vnodesOf {
		for i := range vnodes {
			vnodes[i].State = stateOf(w.site.Scheduler, &vnodes[i])
		}
	}
	return snap
}

func stateOf(scheduler site.Scheduler, v *job.VnodeState) string {
	pbs, slurm := "free", "IDLE"
	switch {
	case v.Down:
		pbs, slurm = "offline", "IDLE+DRAIN"
	case v.Exclusive:
		pbs, slurm = "job-exclusive", "ALLOCATED"
	case v.Assigned.CPUs == v.Has.CPUs:
		pbs, slurm = "job-busy", "ALLOCATED"
	case !v.Assigned.IsZero():
		slurm = "MIXED"
	}
	if scheduler == site.Slurm {
		return slurm
	}
	return pbs
}
