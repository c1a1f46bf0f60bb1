//go:build slurm

package slurmlab

import (
	"flag"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"
)

var portal = flag.String("portal", "../../bin/portal", "the program to time")

const timedScript = "#!/bin/bash\n#SBATCH -p gpu -t 2:00:00\n#SBATCH -N 2 --ntasks-per-node=4 -c 8\n#SBATCH --gres=gpu:a100:4 --mem=200G\nsrun ./a.out\n"

func median(times []float64) float64 { return slices.Sorted(slices.Values(times))[len(times)/2] }

// BenchmarkEstimateBesideSbatch times both as whole processes, in turn, so that any other load falls on both.
func BenchmarkEstimateBesideSbatch(b *testing.B) {
	cpu := map[string]time.Duration{}
	timed := func(cmd *exec.Cmd) float64 {
		cmd.Stdin = strings.NewReader(timedScript)
		began := time.Now()
		if printed, err := cmd.CombinedOutput(); err != nil {
			b.Fatalf("%s: %v\n%s", cmd, err, printed)
		}
		cpu[cmd.Args[0]] += cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
		return time.Since(began).Seconds() * 1000
	}
	var ours, theirs []float64
	for b.Loop() {
		ours = append(ours, timed(exec.Command(*portal, "estimate", "--site", siteFile, "-")))
		theirs = append(theirs, timed(sbatch(timedScript, "--test-only")))
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(ours), "estimate-ms")
	b.ReportMetric(median(theirs), "sbatch-ms")
	b.ReportMetric(median(ours)/median(theirs), "ratio")
	b.ReportMetric(cpu[*portal].Seconds()*1000/float64(b.N), "estimate-cpu-ms")
	b.ReportMetric(cpu["sbatch"].Seconds()*1000/float64(b.N), "sbatch-cpu-ms")
}
