//go:build slurm

package slurmlab

import (
	"testing"

	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

func TestExportedFlagsOtherLimitsAndAccessAreReadBackFromSlurm(t *testing.T) {
	c := startCollected(t)
	c.config.NoAccounting = true
	next := c.publishRevised(func(s *site.Site) {
		s.Rules.LimitsShapeJobs = true
		s.QoS = append(s.QoS, site.QoS{
			Name: "cap", Hidden: true, DenyOnLimit: true, Limits: site.Limits{MinGPUs: 1, MaxMem: 100 * job.GiB},
			TRESLimits: []site.TRESLimit{
				{Limit: site.MaxTRES, Resource: site.GPU, GPUType: "a100", Amount: 2},
				{Limit: "MaxTRESPA", Resource: site.Memory, Amount: 200_001},
				{Limit: "MaxTRESMins", Resource: site.BillingUnits, Amount: 1_000_000},
				{Limit: "GrpSubmit", Resource: site.Job, Amount: 50},
			},
		})
		low := s.QoSNamed("lowprio")
		low.Limits.NoGPUs, low.Overrides = true, site.Overrides{PartitionQoS: true, MaxNodes: true}
		s.Queue("gpu", "").PartitionQoS = "cap"
		s.Queue("prorata", "").AdminsOnly = true
	})
	// The partition's QoS, its flag for administrators, a limit and the flags of lowprio, and the QoS that Slurm lacks.
	if got := c.drift(next); len(got) != 5 {
		t.Errorf("%d differences before the commands, want 5: %q", len(got), got)
	}
	c.applyUntilCleanup(next)
	c.wantDrift(next)
	for _, args := range []string{"-p gpu -t 60", "-p gpu -t 60 --gres=gpu:a100:3", "-p gpu -t 60 --gres=gpu:1 -q lowprio", "-p prorata -t 60 --gres=gpu:1"} {
		wantVerdicts(t, next, args, false, false)
	}
}
