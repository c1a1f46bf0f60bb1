package cluster_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"gpuportal/internal/job"
)

type dice struct{ *rand.Rand }

func (d dice) pick(choices string) string {
	all := strings.Split(choices, "|")
	return all[d.IntN(len(all))]
}

// crowd takes a random part of about half of the vnodes.
func (d dice) crowd(sc scene, nodes string) {
	sc.Nodes = snapshotOf(sc.site, nodes, monday).Nodes
	for _, n := range sc.Nodes {
		for i := range n.Vnodes {
			if v := &n.Vnodes[i]; d.IntN(2) == 0 {
				v.Assigned = job.Resources{CPUs: 1 + d.IntN(v.Has.CPUs), GPUs: d.IntN(v.Has.GPUs + 1), Mem: job.Size(d.Int64N(int64(v.Has.Mem)))}
			}
		}
	}
}

func (d dice) pbsOptions() string {
	chunk := func() string {
		return fmt.Sprintf("%s:ncpus=%s:ngpus=%s:mem=%sgb:model=mil_a100", d.pick("1|1|2|3"), d.pick("1|4|8|12|16|24"), d.pick("1|1|1|2"), d.pick("8|60|100|150"))
	}
	chunks := chunk()
	if d.IntN(4) == 0 {
		chunks += "+" + chunk()
	}
	return "-q gpu_normal@pbspl4 -l walltime=1:00:00 -l select=" + chunks + " -l place=" + d.pick("free|scatter|free:excl|scatter:excl|free:exclhost")
}

func (d dice) slurmOptions() string {
	return fmt.Sprintf("-p gpu -t 60 %s %s %s %s", d.pick("-N 1|-N 2|-n 3|-n 6|-N 1-3|-N 2 -n 5"), d.pick("|--gres=gpu:1|--gres=gpu:a100:2|--gpus=3"),
		d.pick("|-c 2|-c 3"), d.pick("|--mem=20G|--mem-per-cpu=2G|--exclusive"))
}

func TestThePriceOnABusyClusterLiesInTheEstimatesRange(t *testing.T) {
	d := dice{rand.New(rand.NewPCG(1, 2))}
	// Neither model has nodes enough for the widest jobs.
	few := slurmScene()
	few.site.Model("a100").Nodes, few.site.Model("l4").Nodes = 2, 2
	for _, c := range []struct {
		scene
		nodes   string
		options func() string
	}{
		{pbsScene(), strings.Repeat("mil_a100:.... ", 6), d.pbsOptions},
		{slurmScene(), strings.Repeat("a100:. l4:. ", 4), d.slurmOptions},
		{few, "a100:. a100:. l4:. l4:.", d.slurmOptions},
	} {
		differing := 0
		for range 1500 {
			d.crowd(c.scene, c.nodes)
			options := c.options()
			sub := c.submission(options)
			landing := c.view().Start(sub).Landing
			if landing == nil || sub.Has(job.CodeUncertain) || landing.Cost.Total.Equal(sub.Cost.Total) {
				continue
			}
			differing++
			if price := landing.Cost.Total; price.Cmp(sub.Cost.Min) < 0 || price.Cmp(sub.Cost.Max) > 0 {
				t.Errorf("%s costs %s where it lands, outside %s to %s", options, price, sub.Cost.Min, sub.Cost.Max)
			}
		}
		if differing < 20 {
			t.Errorf("on %s only %d prices differed from the empty cluster's", c.site.Scheduler, differing)
		}
	}
}
