package estimate_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"gpuportal/internal/estimate"
	"gpuportal/internal/job"
)

const scavenging = "internal/estimate/testdata/scavenging.yaml"

func TestOnlyItsUserMovesAJobToWhereItCanBePreempted(t *testing.T) {
	const risk = ", where the job can be pre-empted"
	for name, c := range map[string]struct {
		site, args string
		code       job.Code
		want       []string
	}{
		"a job that forgets its GPU": {
			scavenging, "-p gpu -c 8 -t 600", estimate.CodeTooFewGPUs, []string{"Use cpu, on other nodes", "Use 1 GPU", "Use scavenge" + risk},
		},
		"a QoS that can be pre-empted": {scavenging, "-p cpu -t 3-0", estimate.CodeWalltimeLimit, []string{"Use QoS standby" + risk, "Ask for 48 h"}},
		"behind a routing queue": {
			"examples/sites/derecho.yaml", "-A P1 -q main -l select=4:ncpus=128 -l walltime=13:00:00", estimate.CodeWalltimeLimit,
			[]string{"Use preempt" + risk, "Ask for 12 h"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			before := check(t, c.site, c.args)
			labels := job.Each(finding(t, before.Estimate, c.code).Offered(), func(fix *estimate.Fix) string { return fix.Label })
			if diff := cmp.Diff(c.want, labels); diff != "" {
				t.Error(diff)
			}
			if _, applied := before.Fixed(); applied != nil {
				t.Errorf("applied %q", applied)
			}
		})
	}
}

func TestAJobThatCanBePreemptedAlreadyIsMovedUnasked(t *testing.T) {
	before := check(t, scavenging, "-p scavenge -t 3-0")
	_, applied := before.Fixed()
	if diff := cmp.Diff([]string{"Use QoS standby"}, applied); diff != "" {
		t.Error(diff)
	}
}
