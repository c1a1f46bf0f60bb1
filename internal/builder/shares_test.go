package builder_test

import (
	"net/url"
	"strings"
	"testing"

	"gpuportal/internal/builder"
	"gpuportal/internal/estimate"
	"gpuportal/internal/job"
)

// sharedGPUs charges 8 for a GPU, 1 for a shard and 8 for 100 MPS shares. Its nodes have 32 cores and 256 GB.
const sharedGPUs = "internal/catalog/testdata/every-shared-gpu-field.yaml"

func TestSharesAreAChoiceOfHardwareThatBringsItsPartOfTheNode(t *testing.T) {
	s := loadSite(t, sharedGPUs)
	for query, want := range map[string]struct{ options, total string }{
		// 2 of a node's 32 shards, and 25 of its 200 MPS shares.
		"hw=sharded:shard&gpus=2": {"--cpus-per-task=2\n#SBATCH --gres=shard:a100:2\n#SBATCH --mem=16G\n", "2"},
		"hw=mps:mps&gpus=25":      {"--cpus-per-task=4\n#SBATCH --gres=mps:v100:25\n#SBATCH --mem=32G\n", "2"},
		"hw=sharded&gpus=2":       {"--cpus-per-task=16\n#SBATCH --gres=gpu:a100:2\n#SBATCH --mem=128G\n", "16"},
	} {
		values, _ := url.ParseQuery("v=1&time=1h&" + query)
		form, _ := builder.Parse(s, values)
		j := builder.Build(s, form, monday)
		assertRuns(t, j)
		if !strings.Contains(j.Script(), want.options) || total(j) != want.total {
			t.Errorf("%s costs %s, with the script\n%s", query, total(j), j.Script())
		}
	}
}

func TestALargerSliceBringsMoreOfItsNode(t *testing.T) {
	s := loadSite(t, sharedGPUs)
	// The node is two cards, of which one is in quarters.
	s.Models[2].GPUs = append(s.Models[2].GPUs, job.GPUCount{Type: "a100", Count: 1})
	for hardware, cpus := range map[string]int{"sliced/small": 4, "sliced/a100": 16} {
		j := builder.Build(s, builder.Form{Hardware: hardware, Rows: []builder.Row{{GPUs: "1"}}}, monday)
		if j.Request.Slurm.CPUsPerTask != cpus {
			t.Errorf("one of %s brings %d CPUs, want %d", hardware, j.Request.Slurm.CPUsPerTask, cpus)
		}
	}
}

func TestAScriptWithSharesOpensInTheBuilderAndRunsAgain(t *testing.T) {
	s := loadSite(t, sharedGPUs)
	for options, hardware := range map[string]string{
		"--gres=shard:a100:4": "sharded:shard", "--gres=mps:v100:50": "mps:mps", "--gres=shard:4": builder.AnyHardware,
		"-n2 --tres-per-task=gres/shard:a100=2": "sharded:shard",
	} {
		c := estimate.Source(s, job.Source{Script: "#!/bin/bash\n#SBATCH -t 60 -N1 --mem=8G " + options + "\n./train\n"}, monday)
		j, differences := opened(t, &c)
		assertRuns(t, j)
		if differences != nil || j.Form.Hardware != hardware || total(j) != "4" {
			t.Errorf("%s opens on %s at %s, with %q", options, j.Form.Hardware, total(j), differences)
		}
		again := builder.Build(s, builder.From(&c.Estimate), monday)
		assertRuns(t, again)
		if total(again) != "4" {
			t.Errorf("%s runs again at %s", options, total(again))
		}
	}
}

func TestTheFixOfTooManySharesMovesTheFormToWholeGPUs(t *testing.T) {
	s := loadSite(t, sharedGPUs)
	j := builder.Build(s, builder.Form{Hardware: "mps:mps", Time: "1h", Rows: []builder.Row{{GPUs: "150"}}}, monday)
	fixed := builder.Build(s, j.Asking(j.Estimate.Findings[0].Fix.Request), monday)
	assertRuns(t, fixed)
	if fixed.Form.Hardware != "mps" || total(fixed) != "16" {
		t.Errorf("the fix gives %s, at %s", fixed.Form.Query(), total(fixed))
	}
}
