package webtest

import (
	"time"

	"gpuportal/internal/job"
)

// ListIdleJob takes in a snapshot of Cirrus with one job of a user's, whose only GPU has been idle for the two hours that it has run.
func (p *Portal) ListIdleJob(id, user string) {
	p.Advance(time.Second)
	given := job.Allotment{Nodes: 1, Resources: job.Resources{CPUs: 10, GPUs: 1}}
	start := p.Now().Add(-2 * time.Hour)
	_, err := p.Cluster.Ingest(p.t.Context(), "cirrus", job.Snapshot{
		Taken: p.Now(), Interval: time.Minute,
		Nodes: []job.Node{{Name: "cascade01", Vnodes: []job.VnodeState{{Name: "cascade01", Has: given.Resources}}}},
		Jobs: []job.Live{{
			ID: id, Name: "<b>train</b>", State: job.Running, User: user, Queue: "gpu-cascade", NodeList: "cascade01", Asked: given, Assigned: given,
			Submitted: start, Start: start, Walltime: job.Some(job.Day), GPUUse: []job.LiveGPU{{IdleFor: 2 * time.Hour}},
		}},
	})
	p.must(err)
}
