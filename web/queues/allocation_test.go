package queues_test

import (
	"net/http"
	"strings"
	"testing"

	"gpuportal/internal/browsertest"
	"gpuportal/internal/catalog"
	"gpuportal/internal/scheduler/config"
	"gpuportal/web/link"
	"gpuportal/web/webtest"
)

func TestThePageSaysWhatEachPartitionGivesItsJobs(t *testing.T) {
	const conf = `ClusterName=ours
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory,CR_ONE_TASK_PER_CORE
NodeName=g[1-4] Sockets=2 CoresPerSocket=16 RealMemory=262144 Gres=gpu:a100:4
PartitionName=whole Nodes=ALL Default=YES Exclusive=NODE
PartitionName=part Nodes=ALL MaxMemPerCPU=4096 MaxCPUsPerNode=16`
	im, err := config.Site([]config.File{{Content: strings.NewReader(conf)}})
	if err != nil {
		t.Fatal(err)
	}
	portal := webtest.Start(t)
	if _, err := portal.Catalog.Publish(t.Context(), catalog.Publication{Site: im.Site, By: "test", Reason: "test"}); err != nil {
		t.Fatal(err)
	}
	portal.As(nil).Get(link.Queues("ours")).
		Want(http.StatusOK, "gives whole nodes", "adds a CPU for each 4 GB", "up to 16 CPUs a node", "Tasks do not share a core.")
	tab := browsertest.Open(t)
	tab.Go(portal.URL + link.Queues("ours"))
	tab.Inspect("allocation")
}
