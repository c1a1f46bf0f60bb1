package config_test

import (
	"fmt"
	"testing"
	"time"

	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

func TestSlurmConfIsReadAsSlurmReadsIt(t *testing.T) {
	im := made(t, file{"/copies/nodes.conf", `
nodename=g[08-11] gres=gpu:h100:4(S:0-1,3),tmp:300G feature=ib,fast  # Feature=slow
NodeName=g12 Gres=gpu:h100:4 Feature=ib,fast RealMemory=499000
NodeName=DEFAULT RealMemory=2000
NodeName=login1
`}, file{"slurm.conf", `
ClusterName = Big_Iron
DefMemPerCPU=2000
AccountingStorageTRES=gres/gpu
AccountingStorageEnforce=safe
JobSubmitPlugins=lua
NodeName=c[1-3] CPUs=48 Sockets=2 CoresPerSocket=24 ThreadsPerCore=2 RealMemory=200000 MemSpecLimit=8000 Weight=5
NodeName=DEFAULT Sockets=2 CoresPerSocket=32 \
   RealMemory=500000
Include /etc/slurm/nodes.conf
include /etc/slurm/power.conf
NodeSet=fast Feature=fast
PartitionName=cpu Nodes=c[1-3] MaxTime=90 Default=yes AllowQos=normal DefMemPerNode=4000
PartitionName=DEFAULT MaxTime=2-12 State=DRAIN
PartitionName=gpu Nodes=fast QOS=cap MaxNodes=4 AllowAccounts=bio,astro DenyQos=normal AllowGroups=staff TRESBillingWeights="Mem=.5,GRES/gpu=8,License/x=1"
PartitionName=empty Nodes=""
`}, file{"qos", `Welcome to Big Iron!
Name|Priority|MaxTRES|MaxTRESPU|MaxWall|MaxJobsPU|GrpTRES|
normal|0||||||
cap|0|node=2,gres/gpu=8|gres/gpu=16,cpu=1K||||
long|5|cpu=1K||7-00:00:00|0|gres/gpu=64|
`})
	s := im.Site
	same(t, "big-iron", s.ID)
	same(t, []site.Model{
		{Name: "h100", Hosts: []string{"g0[8-9]", "g1[0-2]"}, Nodes: 5, Sockets: 2, Cores: 64, Memory: 499000 * job.MiB,
			GPUs: []job.GPUCount{{Type: "h100", Count: 4}}, Features: []string{"ib", "fast"}, Weight: 1},
		{Name: "c", Hosts: []string{"c[1-3]"}, Nodes: 3, Sockets: 2, Cores: 48, Memory: 192000 * job.MiB, Weight: 5},
	}, s.Models)
	same(t, []site.Queue{
		{Name: "cpu", Models: []string{"c"}, Default: true, QoS: []string{"normal"},
			Limits: site.Limits{MaxWalltime: 90 * time.Minute}, Defaults: site.QueueDefaults{MemPerNode: 4000 * job.MiB}},
		{Name: "gpu", Models: []string{"h100"}, Closed: true, Projects: []string{"astro", "bio"}, QoS: []string{"cap", "long"},
			Groups: []string{"staff"}, PartitionQoS: "cap",
			Limits: site.Limits{MaxWalltime: 60 * time.Hour, MaxNodes: 4}, Defaults: site.QueueDefaults{MemPerCPU: 2000 * job.MiB}},
	}, s.Queues)
	same(t, []site.QoS{
		{Name: "normal", Default: true},
		{Name: "cap", Hidden: true, Limits: site.Limits{MaxNodes: 2, MaxGPUs: 8, MaxGPUsPerUser: 16},
			TRESLimits: []site.TRESLimit{{Limit: "MaxTRESPU", Resource: site.CPU, Amount: 1024}}},
		{Name: "long", Priority: 5, Limits: site.Limits{MaxWalltime: 7 * job.Day, MaxCPUs: 1024},
			TRESLimits: []site.TRESLimit{{Limit: "GrpTRES", Resource: site.GPU, Amount: 64}, {Limit: "MaxJobsPU", Resource: site.Job}}},
	}, s.QoS)
	same(t, []site.Term{{Resource: site.Memory, Price: must(job.ParseAmount("0.5")), PerMemory: job.MiB}, {Resource: site.GPU, Price: job.Whole(8)}}, s.Rate("gpu", "").Terms)
	for _, guess := range []site.Path{"time_zone", "models.h100.memory", "rates.cpu", "rates.gpu", "queues.gpu.projects", "qos.normal.default"} {
		same(t, fmt.Sprint(guess, site.Assumed), fmt.Sprint(guess, s.Statuses.At(guess)))
	}
	same(t, site.Documented, s.Statuses.At("queues.gpu.limits"))
	mentions(t, im.Dropped, "JobSubmitPlugins=lua", "generic resource tmp", "no partition: login1", "License/x=1",
		"Queue empty")
	mentions(t, im.Needed, "/etc/slurm/power.conf, which slurm.conf includes", "A rate for cpu", "License/x in AccountingStorageTRES")
}

func TestWhatChangesSlurmsBillIsCarriedOrSaid(t *testing.T) {
	const cluster = "NodeName=n1 CPUs=8 RealMemory=8000 Gres=gpu:2\nPartitionName=p Nodes=ALL TRESBillingWeights=CPU=1,GRES/gpu=4\n"
	with := func(line string) *site.Site { return made(t, file{"slurm.conf", cluster + line}).Site }
	same(t, site.Documented, with("").Statuses.At("rates.p"))
	same(t, true, with("").Charging.GPUsNotRecorded)
	same(t, site.Max, with("PriorityFlags=MAX_TRES,NO_FAIR_TREE").Rates[0].Combine)
	same(t, site.MaxPlusGPUs, with("PriorityFlags=MAX_TRES_GRES").Rates[0].Combine)
}

func TestQoSColumnsComeInAnyOrder(t *testing.T) {
	s := made(t, captured("24.11-slurm.conf"), file{"qos", "MaxWall | Name\n02:00:00 | quick\n"}).Site
	same(t, []site.QoS{{Name: "quick", Limits: site.Limits{MaxWalltime: 2 * time.Hour}}}, s.QoS)
}

func TestHostPatternsMatchTheirOwnNodesAndNoOthers(t *testing.T) {
	s := made(t, file{"slurm.conf", `
NodeName=r[1-40]n[001-500] CPUs=4 RealMemory=4000
NodeName=r41n[001-007,009,100],r1n501 CPUs=8 RealMemory=4000
PartitionName=all Nodes=ALL`}).Site
	same(t, []int{20_000, 10}, []int{s.Models[0].Nodes, s.Models[1].Nodes})
	for host, want := range map[string]*site.Model{
		"r1n001": &s.Models[0], "r40n500": &s.Models[0], "r19n099": &s.Models[0], "r41n009": &s.Models[1], "r1n501": &s.Models[1],
		"r41n008": nil, "r2n501": nil, "r1n000": nil, "r0n001": nil,
	} {
		if got := s.ModelOfHost(host); got != want {
			t.Errorf("%s belongs to %v, want %v", host, got, want)
		}
	}
}
