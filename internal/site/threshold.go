package site

import "gpuportal/internal/job"

// Threshold is a size of job. Zero is no figure.
type Threshold struct {
	Chunks int      `yaml:"chunks,omitempty"`
	CPUs   int      `yaml:"cpus,omitempty"`
	GPUs   int      `yaml:"gpus,omitempty"`
	Mem    job.Size `yaml:"memory,omitempty"`
}

var thresholdFields = []Description{
	{Section: "Only jobs that ask for more than one of these", Key: "chunks", Large: true, Help: inAll},
	{Key: "cpus", Label: "CPUs", Large: true, Help: inAll},
	{Key: "gpus", Label: "GPUs", Large: true, Help: inAll},
	{Key: "memory", Help: inAll},
}

// PassedBy reports whether a job asks for more than any of the figures.
func (t Threshold) PassedBy(e job.Extent) bool {
	limits := Limits{MaxChunks: t.Chunks, MaxCPUs: t.CPUs, MaxGPUs: t.GPUs, MaxMem: t.Mem}
	return limits.BrokenBy(job.Demand{Chunks: job.Some(e.Nodes), CPUs: job.Some(e.CPUs), GPUs: job.Some(e.GPUs), Mem: job.Some(e.Mem)}) != 0
}
