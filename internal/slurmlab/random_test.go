//go:build slurm

package slurmlab

import (
	"flag"
	"math/rand/v2"
	"testing"
)

var (
	seed     = flag.Uint64("seed", 1, "the seed of the random requests and configurations")
	requests = flag.Int("requests", 100, "how many random requests to make")
)

// randomOptions mixes options more freely than the builder does.
func randomOptions(random *rand.Rand) string {
	pick := dice{random}.pick
	partition := pick("smt|gpu|gpu|gpu|prorata")
	options := []string{
		"-p " + partition, pick("||||-N 1|-N 1|-N 2|-N 2|-N 3|-N 2-4"),
		pick("|-n " + pick("1|2|3|4|6|8|20|40") + "|--ntasks-per-node=" + pick("1|2|3|4|8")),
		pick("||||--hint=nomultithread"), pick("|||||--exclusive"),
	}
	cpus, memory := "|-c "+pick("1|2|3|4|5|8|12|16"), "||--mem="+pick("0|4G|48000|64G|200G")+"|--mem-per-cpu="+pick("500|2G|8G")
	if partition != "smt" {
		gpus := pick("1|1|2|3|4")
		if partition == "gpu" {
			gpus = pick(gpus + "|a100:" + gpus + "|l4:1")
			options = append(options, pick("||||||-C nvlink|-C nvme"))
		}
		options = append(options, pick("--gres=gpu:|--gres=gpu:|--gpus-per-node=|--gpus=|--gpus-per-task=")+gpus)
		cpus, memory = cpus+"|--cpus-per-gpu="+pick("2|4|5|10"), memory+"|--mem-per-gpu="+pick("16G|80G")
	}
	return words(append(options, pick(cpus), pick(memory))...)
}

func TestRandomRequestsAreExactUnlessUncertain(t *testing.T) {
	random := rand.New(rand.NewPCG(*seed, 0))
	skipped := 0
	for range *requests {
		options := randomOptions(random)
		t.Run(options, func(t *testing.T) {
			defer func() {
				if t.Skipped() {
					skipped++
				}
			}()
			agree(t, "#!/bin/bash\n#SBATCH "+options+"\ntrue\n")
		})
	}
	if t.Logf("%d of %d are uncertain", skipped, *requests); skipped > *requests/4 {
		t.Error("that is more than a quarter")
	}
}
