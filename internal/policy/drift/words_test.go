package drift_test

import (
	"strings"
	"testing"

	"gpuportal/internal/scheduler/config"
	"gpuportal/internal/scheduler/setting"
	"gpuportal/internal/scheduler/slurm/slurmconf"
	"gpuportal/internal/site"
)

const (
	qosHeadings = "Name|Flags|MaxTRES|MaxTRESPU\nnormal|||\n"
	importedQoS = qosHeadings + "cap|DenyOnLimit|gres/gpu=4|gres/gpu:a100=2\nother|||\n"
)

func imported(t *testing.T) *site.Site {
	const conf = `ClusterName=cirrus
AccountingStorageEnforce=limits
NodeName=n1 CPUs=8 RealMemory=8000 Gres=gpu:A100:4
PartitionName=gpu Nodes=ALL QOS=cap`
	im, err := config.Site([]config.File{{Content: strings.NewReader(conf)}, {Content: strings.NewReader(importedQoS)}})
	if err != nil {
		t.Fatal(err)
	}
	im.Site.ID = "cirrus"
	return im.Site
}

func (f fixture) recordShown(enforced, partition, qos string) {
	limits, err := slurmconf.Limits("AccountingStorageEnforce = "+enforced, "PartitionName=gpu "+partition, qos)
	if err != nil {
		f.t.Fatal(err)
	}
	f.record(setting.LimitsReport{Taken: f.now, Limits: limits})
}

func TestAPartitionIsComparedApartFromItsQoS(t *testing.T) {
	f, s := start(t), imported(t)
	f.recordShown("associations,limits", "QoS=cap", importedQoS)
	f.want(s)

	s.Queues[0].PartitionQoS, s.Rules.LimitsShapeJobs = "", false
	f.want(s, "queues.gpu.limits.max_gpus 0 4")
}

func TestFlagsOtherLimitsAndAPartitionsQoSDriftAndCanBeTaken(t *testing.T) {
	f, s := start(t), imported(t)
	f.recordShown("associations,limits", "QoS=other State=DOWN", qosHeadings+"cap|OverPartQOS|gres/gpu=4|gres/gpu:a100=3,gres/gpu:h100=1\nother|||\n")
	c := f.want(s, "queues.gpu.partition_qos 0 0", "queues.gpu.stopped 0 1", "qos.cap.tres_limits 0 0", "qos.cap.overrides 0 0", "qos.cap.deny_on_limit 0 0")
	if d := c.Differences[2]; d.PortalWords != "MaxTRESPU=gres/gpu:a100=2" || d.SchedulerWords != "MaxTRESPU=gres/gpu:a100=3" {
		t.Errorf("the portal has %q and Slurm %q", d.PortalWords, d.SchedulerWords)
	}
	for _, d := range c.Differences {
		d.Take(s)
	}
	f.want(s)
	if problems := site.Validate(s); len(problems) > 0 {
		t.Error(problems)
	}
}

func TestLimitsThatSlurmDoesNotEnforceAreNone(t *testing.T) {
	f := start(t)
	f.recordShown("none", "QoS=cap", importedQoS)
	f.want(imported(t), "qos.cap.tres_limits 0 0", "qos.cap.limits.max_gpus 4 0")
}
