package reason_test

import (
	"testing"

	"gpuportal/internal/scheduler/reason"
)

func TestWhatAJobWaitsFor(t *testing.T) {
	for kind, texts := range map[reason.Kind][]string{
		reason.ForRoom: {
			"", "None", "Priority", "Resources", "ReqNodeNotAvail, Reserved for maintenance",
			"Nodes required for job are DOWN, DRAINED or reserved for jobs in higher priority partitions",
			"Not Running: Insufficient amount of resource: ngpus (R: 4 A: 1 T: 8)", "Not Running: Job would conflict with reservation or top job",
		},
		reason.ForOwnLimit: {
			"QOSMaxJobsPerUserLimit", "QOSMaxGRESPerUser", "AssocGrpGRES", "AssocMaxJobsLimit",
			"Not Running: User has reached queue gpu running job limit.",
		},
		reason.ForOther: {
			"Dependency", "BeginTime", "JobArrayTaskLimit", "PartitionTimeLimit", "QOSMaxWallDurationPerJobLimit",
			"Can Never Run: Insufficient amount of resource: ngpus (R: 9 A: 8 T: 8)", "Not Running: Queue not started.",
		},
	} {
		for _, text := range texts {
			if got := reason.KindOf(text); got != kind {
				t.Errorf("%q is of kind %d, want %d", text, got, kind)
			}
		}
	}
}
