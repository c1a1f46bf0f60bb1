package cluster_test

import (
	"strings"
	"testing"
	"time"

	"gpuportal/internal/builder"
	"gpuportal/internal/cluster"
	"gpuportal/internal/job"
)

func TestTheLargestJobKeepsToWhatIsFreeAndAllowed(t *testing.T) {
	f := open(t)
	// It is Friday, inside np_gpu_wide's window.
	friday, monday := captured, captured.Add(3*job.Day)
	// A state is so many nodes, each with that much free, and no more GPUs than some number.
	type state struct {
		nodes, mostGPUs int
		free            job.Optional[job.Resources]
	}
	idle := func(nodes int) state { return state{nodes: nodes, mostGPUs: 8} }
	room := func(gpus, cpus int, gib job.Size) state {
		return state{1, 8, job.Some(job.Resources{GPUs: gpus, CPUs: cpus, Mem: gib * job.GiB})}
	}
	for name, c := range map[string]struct {
		site, queue, model string
		state              state
		at                 time.Time
		nodes, gpus        int
	}{
		"every idle node":                 {"cabeus", "gpu_normal", "mil_a100", idle(5), friday, 5, 20},
		"no more than the queue allows":   {"cabeus", "gpu_normal", "mil_a100", idle(100), friday, 32, 128},
		"part of a node":                  {"cabeus", "gpu_normal", "mil_a100", room(3, 48, 384), friday, 0, 3},
		"GPUs with few cores beside them": {"cabeus", "gpu_normal", "mil_a100", room(2, 17, 20), friday, 0, 2},
		"nothing free":                    {"cabeus", "gpu_normal", "mil_a100", room(0, 8, 20), friday, 0, 0},
		"enough for a wide queue":         {"cabeus", "np_gpu_wide", "mil_a100", idle(24), friday, 24, 96},
		"too few for it":                  {"cabeus", "np_gpu_wide", "mil_a100", idle(23), friday, 0, 0},
		"outside its window":              {"cabeus", "np_gpu_wide", "mil_a100", idle(24), monday, 0, 0},
		"a routed queue":                  {"imperial", "gpu72", "rome", idle(9), friday, 4, 32},
		"one GPU to a job on this model":  {"sciencecluster", "standard", "l4", idle(9), friday, 1, 1},
		"part of a node under Slurm":      {"sciencecluster", "standard", "a100", room(3, 4, 16), friday, 0, 3},
		"fewer GPUs than the site says":   {"sciencecluster", "standard", "h200", state{nodes: 2, mostGPUs: 4}, friday, 2, 8},
		"several nodes only if exclusive": {"cirrus", "gpu-cascade", "cascade", idle(9), friday, 9, 36},
		"nodes without GPUs":              {"sciencecluster", "standard", "intel", idle(3), friday, 3, 0},
	} {
		t.Run(name, func(t *testing.T) {
			s, _ := f.sites.Site(c.site, c.at)
			m := s.Model(c.model)
			snap := snapshotOf(s, strings.Repeat(c.model+":"+strings.Repeat(".", m.VnodeCount())+" ", c.state.nodes), c.at)
			for _, n := range snap.Nodes {
				left := c.state.free.Or(m.Node())
				for i := range n.Vnodes {
					v := &n.Vnodes[i]
					v.Has.GPUs = min(v.Has.GPUs, c.state.mostGPUs)
					v.Assigned = v.Has.Less(left)
					left = left.Less(v.Has)
				}
			}
			got := cluster.ViewOf(s, snap).Feed("").LargestJob(s, s.Queue(c.queue, ""), m, c.at)
			same(t, [...]int{c.nodes, c.gpus}, [...]int{got.WholeNodes, got.GPUs})
			if got.Fits() {
				same(t, c.gpus, builder.Build(s, got.Form, c.at).Estimate.Placement.Totals().Assigned.GPUs)
			}
		})
	}
}
