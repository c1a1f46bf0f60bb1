package acctlog

import (
	"iter"
	"strconv"
	"strings"

	"gpuportal/internal/job"
)

// The lists that Altair's DCGM hook adds to resources_used, each like node1:(gpu0:7%+gpu1:*%)+node2:(gpu0:0%).
const (
	gpuMeans  = "GPU_smUtilization_average_per_node_gpu"
	gpuMemory = "GPU_maxGpuMemoryUsed_per_node_gpu"
)

// isGPUList reports whether a resource is one of the hook's lists by node, which are long and mostly of clocks and times.
func isGPUList(name string) bool {
	return strings.HasPrefix(name, "GPU_") && strings.Contains(name, "_per_node")
}

type card struct {
	node   string
	device int
}

// gpuFigure gives a GPU no mean where the hook wrote * for it.
func gpuFigure(means, peaks string) job.Use {
	var gpus []job.GPUUse
	places := map[card]int{}
	gpuOf := func(c card) *job.GPUUse {
		if _, seen := places[c]; !seen {
			places[c] = len(gpus)
			gpus = append(gpus, job.GPUUse{Node: c.node, Device: c.device})
		}
		return &gpus[places[c]]
	}
	for c, value := range eachCard(means) {
		g := gpuOf(c)
		mean, err := strconv.ParseFloat(strings.TrimSuffix(value, "%"), 64)
		if err == nil && mean >= 0 && mean <= 100 {
			g.Mean, g.Seen = job.Some(mean), 100
		}
	}
	for c, value := range eachCard(peaks) {
		if peak, err := job.ParseSize(value); err == nil {
			gpuOf(c).PeakMemory = job.Some(peak)
		}
	}
	return job.GPUFigure(gpus)
}

// eachCard passes over what is not in a list's form, and all of a list of too many GPUs.
func eachCard(list string) iter.Seq2[card, string] {
	return func(yield func(card, string) bool) {
		if strings.Count(list, "+") >= job.MostMeasuredGPUs {
			return
		}
		for part := range strings.SplitAfterSeq(list, ")") {
			node, items, _ := strings.Cut(strings.TrimPrefix(part, "+"), ":(")
			items, closed := strings.CutSuffix(items, ")")
			if !closed || !job.IsHostName(node) {
				continue
			}
			for item := range strings.SplitSeq(items, "+") {
				name, value, _ := cut(item, ':')
				device, ok := parseDigits(strings.TrimPrefix(name, "gpu"))
				if ok && device < job.MostMeasuredGPUs && !yield(card{node, int(device)}, value) {
					return
				}
			}
		}
	}
}
