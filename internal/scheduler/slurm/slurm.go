// Package slurm reads requests as sbatch does, predicts what Slurm allocates for them, and writes their scripts.
package slurm

import (
	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/directive"
	"gpuportal/internal/site"
)

const prefix = "#SBATCH"

// The codes that only Slurm raises.
const (
	codeIgnoredOption   job.Code = "ignored_option"
	codeFromEnvironment job.Code = "from_environment"
	codePluginOption    job.Code = "plugin_option"
	codeNodesLowered    job.Code = "nodes_lowered"
	codeSeveralNodes    job.Code = "several_nodes"
	codeAddedCPUs       job.Code = "memory_adds_cpus"
	codeOddCPUs         job.Code = "odd_cpus"
	codeWholeMemory     job.Code = "whole_memory"
	codeUnlimitedTime   job.Code = "unlimited_time"
	codeWholeNodes      job.Code = "whole_nodes"
	codeGPUCeiling      job.Code = "gpu_ceiling"
	codeNVLinkDomain    job.Code = "nvlink_domain"
)

// Scheduler is one site's Slurm.
type Scheduler struct {
	site    *site.Site
	version version
}

// New returns the scheduler of a Slurm site.
func New(s *site.Site) Scheduler { return Scheduler{s, versionOf(s)} }

// Rewrite changes a source, and so its reading, to ask for want. It touches only the options that differ.
func (s Scheduler) Rewrite(source job.Source, reading directive.Reading, want job.Request) (job.Source, directive.Reading) {
	if reading.Irregular {
		// Another scheduler's directive would beat whatever is written here, so it makes way.
		source = source.Apply(s.read(source).foreignLines)
		reading = s.Read(source)
	}
	return directive.Editor{Prefix: prefix, Read: s.Read, Options: s.Options}.Rewrite(source, reading, want)
}
