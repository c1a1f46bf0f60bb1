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
NodeName=adm1 CPUs=8 RealMemory=64000 Features=adm
NodeName=st1 CPUs=16 RealMemory=64000 Features=st
NodeName=g[1-4] CPUs=32 RealMemory=256000 Gres=gpu:a100:4
NodeName=c[1-4] CPUs=64 RealMemory=256000 Features=c
PartitionName=DEFAULT DefMemPerCPU=1000 TRESBillingWeights=CPU=1
PartitionName=admin Nodes=ALL RootOnly=YES
PartitionName=secret Nodes=ALL Hidden=YES
PartitionName=staff Nodes=st1,g[1-4] AllowGroups=staff TRESBillingWeights=CPU=0.5
PartitionName=gpu Nodes=g[1-4] MaxTime=1-0 QOS=cap TRESBillingWeights=CPU=2
PartitionName=spare Nodes=g[1-4] PreemptMode=REQUEUE
PartitionName=wide Nodes=c[1-4] OverSubscribe=EXCLUSIVE`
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

func TestQueuesThatAreNotOpenToAllComeLastAndSaySo(t *testing.T) {
	client := withPartitionQoS(t).As(nil)
	const secret = "build?hw=adm&queue=secret"
	for _, c := range []struct{ page, selector, want string }{
		{"build", "#queue strong", "gpu spare staff"},
		{"build", "#queue .choice:has([value=staff]) .badge", "⚠ not open to all"},
		{"build", "#queue .choice:has([value=staff]) .hint", "some groups only"},
		{"build", "#queue .choice:has([value=spare]) .hint", "can be pre-empted"},
		{"build", "#hw .hint", "a100 · 32 cores · 250 GB c · 64 cores · 250 GB st · 16 cores · about 63 GB · some groups only"},
		{secret, "#queue strong", "secret"},
		{secret, "#hw .choice:has([checked]) strong", "adm"},
		{"queues", "section:has(h2:contains('Partitions')) td a .unseen", ": gpu : spare : wide : staff"},
		{"queues", ".models h2", "a100 c adm st"},
		{"queues", ".models a .unseen", ": a100 : c : st"},
		{"queues", ".models section:first-child dt:contains('Rate')", "Rate in gpu Rate in spare Rate in staff (some groups only)"},
		{"queues", ".models section:nth-child(3) dt:contains('Rate')", "Rate in admin (admins only)"},
	} {
		if got := client.Get("/sites/ours/" + c.page).Want(http.StatusOK).Text(c.selector); got != c.want {
			t.Errorf("%s of %s is %q, want %q", c.selector, c.page, got, c.want)
		}
	}
}

func TestTheBuilderOffersNoSharingThatAPartitionOverrules(t *testing.T) {
	client := withPartitionQoS(t).As(nil)
	got := client.Get("/sites/ours/build?hw=c&queue=wide&share=shared").Want(http.StatusOK, "What the job holds", "wide gives every job whole nodes.").Text("#share")
	if strings.Contains(got, "Other jobs use") {
		t.Error(got)
	}
	client.Get("/sites/ours/build").Want(http.StatusOK, "Share the node, or keep it to yourself?", "Other jobs use what you leave.")
}

func TestPagesOfASiteWithAPartitionQoSAreAccessible(t *testing.T) {
	portal, tab := withPartitionQoS(t), browsertest.Open(t)
	for name, page := range map[string]string{"queues": "queues", "build": "build", "exclusive": "build?hw=c&queue=wide"} {
		tab.Go(portal.URL + "/sites/ours/" + page)
		tab.Inspect("partition-qos-" + name)
	}
}
