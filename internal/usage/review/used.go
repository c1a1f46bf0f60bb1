package review

import (
	"cmp"
	"fmt"
	"strings"

	"gpuportal/internal/job"
)

// MemoryGiven returns what a run was given or, where the scheduler assigns no memory, what it asked for.
func MemoryGiven(f *job.Run) job.Size { return cmp.Or(f.AtFirst().Assigned.Mem, f.Asked.Mem) }

// GPUMean returns the mean use of the GPUs that were measured, each weighted by how long it was seen.
func GPUMean(used job.Used) job.Optional[float64] {
	var busy, seen float64
	for _, g := range used.GPUs {
		busy += g.Mean.Value * float64(g.Seen)
		seen += float64(g.Seen)
	}
	if seen == 0 {
		return used.JobGPUMean
	}
	return job.Some(busy / seen)
}

// UnmeasuredGPUs counts those of a run's GPUs that have no mean of their own.
func UnmeasuredGPUs(f *job.Run, used job.Used) int {
	_, measured := job.CountMeasured(used.GPUs)
	return max(cmp.Or(f.AtFirst().Assigned.GPUs, f.Asked.GPUs), len(used.GPUs)) - measured
}

// SizeWords rounds a measured size, which is seldom a whole number of any unit.
func SizeWords(size job.Size) string {
	if size < job.GiB {
		return job.Number(int(size.In(job.MiB))) + " MB"
	}
	return strings.TrimSuffix(fmt.Sprintf("%.1f", float64(size)/float64(job.GiB)), ".0") + " GB"
}
