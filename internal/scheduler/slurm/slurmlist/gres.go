package slurmlist

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gpuportal/internal/job"
)

// bracketed is a list of sockets or indices, which has commas and colons of its own.
var bracketed = regexp.MustCompile(`\([^)]*\)`)

// GPUs finds the GPUs in gpu:a100:4(S:0-1,3),tmp:300G, which may also be spelt gres:gpu:2, gres/gpu:2 or gres/gpu=2.
func GPUs(list string) []job.GPUCount { return Gres("gpu", list) }

// Gres is GPUs for a resource of any name, such as shard.
func Gres(name, list string) []job.GPUCount {
	if !strings.Contains(list, name) {
		return nil
	}
	var gpus []job.GPUCount
	for item := range strings.SplitSeq(bracketed.ReplaceAllString(list, ""), ",") {
		parts := strings.Split(strings.ReplaceAll(strings.TrimPrefix(strings.TrimPrefix(item, "gres:"), "gres/"), "=", ":"), ":")
		if parts[0] != name {
			continue
		}
		g, last := job.GPUCount{Count: 1}, len(parts)-1
		if n, err := strconv.ParseUint(parts[last], 10, 31); err == nil {
			g.Count, parts = int(n), parts[:last]
		}
		if len(parts) > 1 && parts[1] != "no_consume" {
			g.Type = parts[1]
		}
		if g.Count > 0 {
			gpus = append(gpus, g)
		}
	}
	return gpus
}

func countIn(list string) int { return job.CountGPUs(GPUs(list)) }

// typesIn sums GPUs by type, in order of name.
func typesIn(list string) []job.GPUCount {
	gpus := GPUs(list)
	slices.SortFunc(gpus, func(a, b job.GPUCount) int { return strings.Compare(a.Type, b.Type) })
	var types []job.GPUCount
	for _, g := range gpus {
		if last := len(types) - 1; last >= 0 && types[last].Type == g.Type {
			types[last].Count += g.Count
		} else if g.Type != "" {
			types = append(types, g)
		}
	}
	return types
}
