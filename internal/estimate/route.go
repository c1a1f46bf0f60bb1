package estimate

import (
	"gpuportal/internal/job"
	"gpuportal/internal/scheduler"
	"gpuportal/internal/site"
)

// checkRoute holds the job to the limits of each routing queue that it passes through.
func (e *Estimate) checkRoute() {
	for _, q := range e.routingQueues() {
		e.reportBreaches(q.Name, [2]string{"queues", q.Key()}, e.queueBreaches(site.Destination{Queue: q}))
	}
}

func (e *Estimate) routingQueues() []*site.Queue {
	return job.Each(e.Route, func(name string) *site.Queue { return e.Site.Queue(name, e.Destination.Queue.Server) })
}

// entranceTo returns the queue to name so that the job runs in q, and whether a user may submit to one that would send it there.
func (e *Estimate) entranceTo(q *site.Queue) (name string, found bool) {
	if !q.Routed && !q.RouteOnly {
		return q.Name, true
	}
	return scheduler.For(e.Site).Entrance(e.Request, q)
}

func (e *Estimate) canEnter(q *site.Queue) bool {
	_, found := e.entranceTo(q)
	return found
}

// chunkBreaches words the limits on a PBS job's number of chunks.
func (e *Estimate) chunkBreaches(limits site.Limits, broken site.Broken, chunks int) []breach {
	switch {
	case broken.Has(site.TooFewChunks):
		b := under("min_chunks", CodeTooFewNodes, job.FieldNodes, job.Count(limits.MinChunks, "chunk"), "has "+job.Number(chunks))
		b.resize = e.inChunks(limits.MinChunks)
		return []breach{b}
	case broken.Has(site.TooManyChunks):
		b := over("max_chunks", CodeNodeLimit, job.FieldNodes, job.Count(limits.MaxChunks, "chunk"), "has "+job.Number(chunks))
		b.resize = e.inChunks(limits.MaxChunks)
		if e.Placement.Totals().Nodes == chunks {
			b.reshape = e.packedOnto(limits.MaxChunks)
		}
		return []breach{b}
	}
	return nil
}

func (e *Estimate) inChunks(count int) change {
	if len(e.Request.PBS.Chunks) != 1 {
		return change{}
	}
	return change{"Use " + job.Count(count, "chunk"), func(r *job.Request) { r.PBS.Chunks[0].Count = count }}
}

// explainCounts marks the breaches in which PBS counts other than what the job is given, as it does with a job-wide default.
func explainCounts(breaches []breach, given, counted job.Resources) {
	for i, b := range breaches {
		if b.field == job.FieldGPUs && given.GPUs != counted.GPUs || b.field == job.FieldCPUs && given.CPUs != counted.CPUs ||
			b.field == job.FieldMemory && given.Mem != counted.Mem {
			breaches[i].fact += ", as this queue counts it with its defaults"
		}
	}
}
