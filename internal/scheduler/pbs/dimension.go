package pbs

import "gpuportal/internal/job"

// dimension is one of the three resources that a chunk consumes.
type dimension struct {
	// name is the resource's name in a select statement.
	name  string
	field job.Field
	of    func(job.Resources) int64
	set   func(*job.Chunk, int64)
	show  func(int64) string
}

var dimensions = [...]dimension{
	{
		name: "ngpus", field: job.FieldGPUs,
		of:   func(r job.Resources) int64 { return int64(r.GPUs) },
		set:  func(c *job.Chunk, n int64) { c.GPUs = job.Some(int(n)) },
		show: func(n int64) string { return job.Count(int(n), "GPU") },
	},
	{
		name: "ncpus", field: job.FieldCPUs,
		of:   func(r job.Resources) int64 { return int64(r.CPUs) },
		set:  func(c *job.Chunk, n int64) { c.CPUs = job.Some(int(n)) },
		show: func(n int64) string { return job.Count(int(n), "core") },
	},
	{
		name: "mem", field: job.FieldMemory,
		of:   func(r job.Resources) int64 { return int64(r.Mem) },
		set:  func(c *job.Chunk, n int64) { c.Mem = job.Some(job.Size(n)) },
		show: func(n int64) string { return job.Size(n).String() },
	},
}
