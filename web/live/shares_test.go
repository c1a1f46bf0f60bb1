package live_test

import (
	"testing"
	"time"

	"gpuportal/internal/browsertest"
	"gpuportal/internal/catalog"
	"gpuportal/internal/cluster"
	"gpuportal/internal/job"
	"gpuportal/internal/site/sitefile"
	"gpuportal/web/link"
	"gpuportal/web/spend/spendtest"
	"gpuportal/web/webtest"
)

func TestSharedGPUsInChromium(t *testing.T) {
	p, tab := start(t), browsertest.Open(t)
	s := spendtest.Must(sitefile.Load("../../internal/catalog/testdata/every-shared-gpu-field.yaml"))
	spendtest.Must(p.Catalog.Publish(t.Context(), catalog.Publication{Site: s, By: "test", Reason: "test"}))
	given := job.Allotment{Nodes: 1, Resources: job.Resources{CPUs: 4, Mem: job.GiB}, Shares: []job.GPUShares{{Kind: job.Shard, Count: 5}}}
	vnode := job.VnodeState{
		State: "mixed", Has: s.Models[0].Node(), Assigned: job.Resources{CPUs: 4, GPUs: 1, Mem: job.GiB},
		Shares: job.ShareState{Kind: job.Shard, Has: 32, Assigned: 5, Free: 27, MostFree: 8, GPUs: 1},
	}
	ingest(t, p.Portal.Portal, s.ID, job.Snapshot{
		Server: "one", Nodes: []job.Node{{Name: "n1", Model: "sharded", Vnodes: []job.VnodeState{vnode}}},
		Jobs: []job.Live{{ID: "1", State: job.Running, Queue: "gpu", Start: p.Now(), Walltime: job.Some(time.Hour), Asked: given, Assigned: given, NodeList: "n1"}},
	})
	p.GivePassword(p.Person("user001", s.ID))
	tab.Go(p.URL + link.LiveJobs(s.ID, cluster.Filter{}))
	tab.Type("#login", "user001")
	tab.Type("#password", webtest.Password)
	tab.Follow("main button")
	tab.Expect("#jobs tbody", "5 shards")
	tab.Inspect("shares-jobs")

	tab.Go(p.URL + link.Node(s.ID, "one", "n1"))
	tab.Expect("#node", "5 of 32 shards in use, on 1 GPU, and 27 free.")
	tab.Inspect("shares-node")

	tab.Go(p.URL + link.Limits(s.ID))
	tab.Expect("main", "small is 1/4 of a card")
	tab.Inspect("shares-queues")

	tab.Go(p.URL + link.Builder(s.ID) + "?hw=sharded:shard&gpus=3")
	tab.Expect("#resources", "Shards each")
	tab.Expect("main", "It gets 3 shards, 3 cores and 24 GB on 1 node.")
	tab.Inspect("shares-builder")
}
