package site

import (
	"math/bits"
	"time"

	"gpuportal/internal/job"
)

// Broken is a set of the limits by which a queue admits or refuses a job.
type Broken uint16

// The limits, one bit each.
const (
	TooShort Broken = 1 << iota
	TooLong
	TooFewChunks
	TooManyChunks
	TooFewGPUs
	TooManyGPUs
	AnyGPUs
	TooFewCPUs
	TooManyCPUs
	TooLittleMemory
	TooMuchMemory
	TooManyJobs
)

// Has reports whether a limit is in the set.
func (b Broken) Has(limit Broken) bool { return b&limit != 0 }

// Count returns how many limits are in the set.
func (b Broken) Count() int { return bits.OnesCount16(uint16(b)) }

// BrokenBy is the one rule of whether limits admit a job, for routing and for findings alike.
// It leaves out the limits on nodes, which only a placement can be held to.
func (l *Limits) BrokenBy(d job.Demand) Broken {
	broken := outside(d.Walltime, l.MinWalltime, l.MaxWalltime, TooShort, TooLong) |
		outside(d.Chunks, l.MinChunks, l.MaxChunks, TooFewChunks, TooManyChunks) |
		outside(d.GPUs, l.MinGPUs, l.MaxGPUs, TooFewGPUs, TooManyGPUs) |
		outside(d.CPUs, l.MinCPUs, l.MaxCPUs, TooFewCPUs, TooManyCPUs) |
		outside(d.Mem, l.MinMem, l.MaxMem, TooLittleMemory, TooMuchMemory) |
		outside(job.Some(d.Jobs), 0, l.MaxJobsPerUser, 0, TooManyJobs)
	if l.NoGPUs && d.GPUs.Value > 0 {
		broken |= AnyGPUs
	}
	return broken
}

func outside[T int | job.Size | time.Duration](asked job.Optional[T], least, most T, under, over Broken) Broken {
	switch {
	case asked.Set && asked.Value < least:
		return under
	case asked.Set && most > 0 && asked.Value > most:
		return over
	}
	return 0
}
