package pbs

import (
	"cmp"
	"slices"

	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// noQueue stands in for the queue of a job that has none, or none yet.
var noQueue = &site.Queue{}

var oneChunk = []job.Chunk{{Count: 1}}

// chunksOf returns the terms of a request. Without a select statement there is one, of one chunk.
func chunksOf(r *job.Request) []job.Chunk {
	if len(r.PBS.Chunks) == 0 {
		return oneChunk
	}
	return r.PBS.Chunks
}

// isJobWide reports a job that PBS makes a chunk for, out of its job-wide resources.
func isJobWide(r *job.Request) bool { return len(r.PBS.Chunks) == 0 || r.PBS.NoSelect }

// fillJobWide gives a chunk the job-wide values that it lacks: the queue's defaults, and then its maximums.
func (s Scheduler) fillJobWide(c *job.Chunk, q *site.Queue) {
	q.Defaults.Job.Fill(c)
	if s.site.Rules.MaximumsAreDefaults {
		// The most CPUs are never a default, because every server has resources_default.ncpus = 1.
		most := site.ResourceDefaults{CPUs: 1, GPUs: q.Limits.MaxGPUs, NoGPUs: q.Limits.NoGPUs, Mem: q.Limits.MaxMem}
		most.Fill(c)
	}
}

// completed returns a chunk of a job with the amounts that it gets in a queue. One that nothing gives stays unset.
func (s Scheduler) completed(c job.Chunk, r *job.Request, q *site.Queue) job.Chunk {
	if isJobWide(r) {
		s.fillJobWide(&c, q)
	}
	q.Defaults.Chunk.Fill(&c)
	usual := s.site.Rules.ChunkDefault
	servers := site.ResourceDefaults{CPUs: usual.CPUs, GPUs: usual.GPUs, Mem: usual.Mem}
	servers.Fill(&c)
	return c
}

// termsIn returns the terms of a request with the defaults of a queue.
func (s Scheduler) termsIn(r *job.Request, q *site.Queue) []term {
	chunks := chunksOf(r)
	terms := make([]term, len(chunks))
	for i, chunk := range chunks {
		match := chunk.Labels
		if isJobWide(r) {
			match = q.Defaults.Job.WithLabels(match)
		}
		match = q.Defaults.Chunk.WithLabels(match)
		if slices.ContainsFunc(match, s.noModelNames) {
			match = slices.DeleteFunc(slices.Clone(match), s.noModelNames)
		}
		terms[i] = term{Chunk: chunk, needs: s.needsIn(chunk, r, q), match: match}
	}
	return terms
}

// Demand adds up a job's chunks as the server does before it holds them to a queue's limits.
// A resource that no chunk has is judged by its job-wide default or maximum, though the job gets none of it.
func (s Scheduler) Demand(r *job.Request, q *site.Queue, _ *job.Placement) job.Demand {
	var total job.Chunk
	for _, written := range chunksOf(r) {
		c := s.completed(written, r, q)
		total.Count += c.Count
		total.CPUs = plus(total.CPUs, c.CPUs.Value*c.Count, c.CPUs.Set)
		total.GPUs = plus(total.GPUs, c.GPUs.Value*c.Count, c.GPUs.Set)
		total.Mem = plus(total.Mem, c.Mem.Value*job.Size(c.Count), c.Mem.Set)
	}
	s.fillJobWide(&total, q)
	return job.Demand{
		Walltime: s.site.Walltime(site.Destination{Queue: q}, r.Walltime), Jobs: r.Jobs(),
		Chunks: job.Some(total.Count), CPUs: total.CPUs, GPUs: total.GPUs, Mem: total.Mem,
	}
}

// placeIn returns a job's place statement in a queue. The default is for a select with no place, and is never merged with one.
func placeIn(r *job.Request, q *site.Queue) (job.Arrangement, job.Sharing) {
	if isJobWide(r) || r.PBS.Arrangement != "" || r.Sharing != "" || r.PBS.Group != "" {
		return r.PBS.Arrangement, r.Sharing
	}
	return q.Defaults.Arrangement, q.Defaults.Sharing
}

// queueOf returns the queue whose defaults a job gets. It spares the search where no queue has any.
func (s Scheduler) queueOf(r *job.Request) *site.Queue {
	if !s.site.HasJobDefaults() && job.Find(s.site.Queues, func(q *site.Queue) bool { return !q.Defaults.Chunk.IsZero() }) == nil {
		return noQueue
	}
	p := s.newPlacer(*r)
	p.chooseQueue()
	return cmp.Or(s.site.Queue(p.Queue, p.Server), noQueue)
}

// needsIn returns what a chunk of a job asks for, once a queue and the server have filled its gaps.
func (s Scheduler) needsIn(c job.Chunk, r *job.Request, q *site.Queue) job.Resources {
	return s.completed(c, r, q).Resources(job.Resources{})
}

// firstNeeds returns what a job's first chunk asks for in the queue that it goes to.
func (s Scheduler) firstNeeds(r *job.Request) job.Resources {
	return s.needsIn(chunksOf(r)[0], r, s.queueOf(r))
}

// withSelect returns a job of job-wide resources as a select statement that gets the same, by writing out its job-wide defaults.
func (s Scheduler) withSelect(r job.Request) job.Request {
	if !isJobWide(&r) || !s.site.HasJobDefaults() {
		return r
	}
	q := s.queueOf(&r)
	r.PBS.Chunks, r.PBS.NoSelect = slices.Clone(chunksOf(&r)), false
	for i := range r.PBS.Chunks {
		chunk := &r.PBS.Chunks[i]
		s.fillJobWide(chunk, q)
		chunk.Labels = q.Defaults.Job.WithLabels(chunk.Labels)
	}
	return r
}
