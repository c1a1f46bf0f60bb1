package cluster_test

import (
	"testing"
	"time"

	"gpuportal/internal/access"
	"gpuportal/internal/catalog"
	"gpuportal/internal/cluster"
	"gpuportal/internal/job"
	"gpuportal/internal/site/sitefile"
)

func TestLiveSharesArePricedAndLeaveTheirGPUsToOtherShares(t *testing.T) {
	f := open(t)
	must(f.sites.Publish(t.Context(), catalog.Publication{Site: must(sitefile.Load("../catalog/testdata/every-shared-gpu-field.yaml")), By: "test", Reason: "test"}))
	s, _ := f.sites.Site("shared-gpus", f.now)
	shards := job.Allotment{Nodes: 1, Resources: job.Resources{CPUs: 1, Mem: job.GiB}, Shares: []job.GPUShares{{Kind: job.Shard, Count: 5}}}
	listing := func(state job.ShareState) job.Snapshot {
		f.now = f.now.Add(time.Minute)
		vnode := job.VnodeState{Has: s.Models[0].Node(), Assigned: job.Resources{CPUs: 4, GPUs: 4, Mem: job.GiB}, Shares: state}
		return job.Snapshot{
			Server: "one", Taken: f.now, Interval: time.Minute, Nodes: []job.Node{{Name: "n1", Model: "sharded", Vnodes: []job.VnodeState{vnode}}},
			Jobs: []job.Live{
				{ID: "1", State: job.Running, Queue: "gpu", Start: f.now, Walltime: job.Some(2 * time.Hour), Asked: shards, Assigned: shards, NodeList: "n1"},
				{ID: "2", State: job.Queued, Queue: "gpu", Walltime: job.Some(time.Hour), Options: []string{"--gres=shard:6"}},
			},
		}
	}
	start := func(gres string) cluster.Start {
		return f.View(s).Start(cluster.Submission{Estimate: estimated(s, "-t 60 --mem=1G --gres="+gres, f.now)})
	}
	hasRoom := func(gres string) bool { return start(gres).Landing != nil }

	f.ingest(s, listing(job.ShareState{Kind: job.Shard, Has: 32, Assigned: 29, Free: 3, MostFree: 3, GPUs: 4}))
	same(t, []bool{true, false, false}, job.Each([]string{"shard:3", "shard:4", "gpu:a100:1"}, hasRoom))
	jobs := must(f.Jobs(t.Context(), access.Operator(), s, cluster.Filter{})).Jobs
	same(t, []string{"5 shards for 10", "6 shards for 6"}, job.Each(jobs, func(j cluster.Job) string { return j.Shares.String() + " for " + j.AtMost.Value.String() }))

	f.ingest(s, listing(job.ShareState{Kind: job.Shard, Has: 32, GPUs: 4}))
	same(t, "The scheduler does not say how many shares of its GPUs are free.", start("shard:3").Reason)
}
