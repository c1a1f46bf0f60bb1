package queues_test

import (
	"net/http"
	"strings"
	"testing"

	"gpuportal/internal/browsertest"
	"gpuportal/internal/catalog"
	"gpuportal/internal/scheduler/config"
	"gpuportal/web/webtest"
)

func withPartitionQoS(t *testing.T) *webtest.Portal {
	const conf = `ClusterName=ours
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
AccountingStorageEnforce=limits,qos
NodeName=g[1-4] CPUs=32 RealMemory=256000 Gres=gpu:a100:4
PartitionName=admin Nodes=ALL RootOnly=YES
PartitionName=secret Nodes=ALL Hidden=YES
PartitionName=staff Nodes=ALL AllowGroups=staff
PartitionName=gpu Nodes=ALL MaxTime=1-0 QOS=cap`
	const qos = `Name|Flags|MaxWall|MaxTRES|MaxTRESPU|MinTRES
normal|||||
cap||12:00:00|gres/gpu=8|cpu=64|gres/gpu=2
long|OverPartQOS,PartitionTimeLimit|7-00:00:00|gres/gpu:a100=4||`
	im, err := config.Site([]config.File{{Content: strings.NewReader(conf)}, {Content: strings.NewReader(qos)}})
	if err != nil {
		t.Fatal(err)
	}
	portal := webtest.Start(t)
	if _, err := portal.Catalog.Publish(t.Context(), catalog.Publication{Site: im.Site, By: "test", Reason: "test"}); err != nil {
		t.Fatal(err)
	}
	return portal
}

func TestAPartitionShowsTheLimitsOfItsQoSAndWhoMayUseIt(t *testing.T) {
	client := withPartitionQoS(t).As(nil)
	reply := client.Get("/sites/ours/queues").Want(http.StatusOK)
	for selector, want := range map[string]string{
		"tr:has(th:contains('gpu')) td[data-label] p":           "a100 12 h at least 2 GPUs up to 8 GPUs 64 CPUs normal",
		"tr:has(th:contains('long')) td[data-label='Job size']": "up to 4 a100 GPUs",
		"tr:has(th:contains('admin')) th":                       "admin admins only",
		"th:contains('cap')":                                    "",
	} {
		if got := reply.Text(selector); got != want {
			t.Errorf("%s is %q, want %q", selector, got, want)
		}
	}
	builder := client.Get("/sites/ours/build").Want(http.StatusOK, "--partition=gpu", "✓ Within")
	if builder.Page.Find("[value='secret'], [value='cap']").Length() > 0 {
		t.Error("the builder offers a hidden partition or QoS")
	}
}

func TestPagesOfASiteWithAPartitionQoSAreAccessible(t *testing.T) {
	portal, tab := withPartitionQoS(t), browsertest.Open(t)
	for _, page := range []string{"queues", "build"} {
		tab.Go(portal.URL + "/sites/ours/" + page)
		tab.Inspect("partition-qos-" + page)
	}
}
