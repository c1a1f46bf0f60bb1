package charge_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"gpuportal/internal/charge"
	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

func TestAJobHoldsWhatItGetsAndWhatItKeepsFromOthers(t *testing.T) {
	s := &site.Site{Models: []site.Model{{Name: "m", Cores: 64, Memory: 512 * job.GiB, Vnodes: 4, GPUs: []job.GPUCount{{Type: "big", Count: 4}}}}}
	// 24 cores, 1 GPU and 60 GB reach into a second vnode.
	vnodes := []job.Vnode{{Assigned: job.Resources{CPUs: 16, GPUs: 1, Mem: 60 * job.GiB}}, {Assigned: job.Resources{CPUs: 8}}, {}, {}}
	node := job.Resources{CPUs: 64, GPUs: 4, Mem: 512 * job.GiB}
	for name, c := range map[string]struct {
		sharing  job.Sharing
		settings site.Charging
		billing  site.Billing
		want     job.Resources
	}{
		"shared holds what was assigned":      {want: job.Resources{CPUs: 24, GPUs: 1, Mem: 60 * job.GiB}},
		"shared may pay for each vnode's GPU": {settings: site.Charging{SharedPaysForVnodes: true}, want: job.Resources{CPUs: 24, GPUs: 2, Mem: 60 * job.GiB}},
		"excl holds the vnodes touched":       {sharing: job.ExclusiveVnodes, want: job.Resources{CPUs: 32, GPUs: 2, Mem: 256 * job.GiB}},
		"excl may hold the node":              {sharing: job.ExclusiveVnodes, settings: site.Charging{ExclHoldsNode: true}, want: node},
		"exclhost holds the node":             {sharing: job.ExclusiveNodes, want: node},
		"a queue may bill whole nodes":        {billing: site.Billing{WholeNodes: true}, want: node},
	} {
		t.Run(name, func(t *testing.T) {
			p := job.Placement{Sharing: c.sharing, Groups: []job.NodeGroup{{Model: "m", Count: 3, Vnodes: vnodes}}}
			got := charge.Hold(s, c.settings, site.Destination{Queue: &site.Queue{Billing: c.billing}}, p).Totals().Held
			if got != c.want.Times(3) {
				t.Errorf("holds %+v, want 3 × %+v", got, c.want)
			}
			if !p.Totals().Held.IsZero() {
				t.Error("the placement that was passed in has changed")
			}
		})
	}
}

func TestHeldGPUsComeFirstFromTheTypeAskedFor(t *testing.T) {
	s := &site.Site{Models: []site.Model{{Name: "m", GPUs: []job.GPUCount{{Type: "whole", Count: 2}, {Type: "slice", Count: 7}}}}}
	for gpus, want := range map[int][]job.GPUCount{
		3: {{Type: "slice", Count: 6}},
		9: {{Type: "slice", Count: 14}, {Type: "whole", Count: 4}},
	} {
		group := job.NodeGroup{Model: "m", Count: 2, GPUType: "slice", Vnodes: []job.Vnode{{Held: job.Resources{GPUs: gpus}}}}
		if diff := cmp.Diff(want, charge.Holdings(s, job.Placement{Groups: []job.NodeGroup{group}})[0].GPUs); diff != "" {
			t.Errorf("%d GPUs a node: %s", gpus, diff)
		}
	}
}
