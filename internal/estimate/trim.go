package estimate

import "gpuportal/internal/job"

// trim cuts cores and memory down to the part of the node that goes with the job's GPUs, and says what that takes away.
func (e *Estimate) trim() (c change, givesUp string) {
	// The words describe the first part of the job that is cut.
	var asked, kept job.Resources
	part := "on each node"
	trimmed := e.Request.With(func(r *job.Request) {
		if len(r.PBS.Chunks) == 0 {
			asked = e.Placement.Groups[0].Node().Asked
			kept = trimSlurm(&r.Slurm, asked, e.shareOf(asked))
			return
		}
		part = "in each chunk"
		for i := range r.PBS.Chunks {
			before := r.PBS.Chunks[i].Resources(e.Site.Rules.ChunkDefault)
			if after := trimChunk(&r.PBS.Chunks[i], before, e.shareOf(before)); asked == kept {
				asked, kept = before, after
			}
		}
	})
	if asked == kept {
		return change{}, ""
	}
	var keeps, loses []string
	if kept.CPUs < asked.CPUs {
		keeps = append(keeps, job.Count(kept.CPUs, e.cpuNoun()))
		loses = append(loses, job.Count(asked.CPUs-kept.CPUs, e.cpuNoun()))
	}
	if kept.Mem < asked.Mem {
		keeps = append(keeps, kept.Mem.String())
		loses = append(loses, (asked.Mem-kept.Mem).String()+" of memory")
	}
	return change{"Use " + job.List(keeps, "and"), func(r *job.Request) { *r = trimmed }}, job.List(loses, "and") + " " + part + "."
}

// shareOf returns as much of asked as goes with its GPUs. A job without GPUs has no such share, and keeps all.
func (e *Estimate) shareOf(asked job.Resources) job.Resources {
	if asked.GPUs == 0 {
		return asked
	}
	return asked.Min(e.model().Share(asked.GPUs))
}

// trimChunk brings a chunk as near to its share as leaves a core for each rank, and returns what it then asks for.
func trimChunk(chunk *job.Chunk, asked, share job.Resources) job.Resources {
	ranks := max(1, chunk.MPIProcs.Value)
	if cpus := max(share.CPUs, ranks); cpus < asked.CPUs {
		asked.CPUs, chunk.CPUs = cpus, job.Some(cpus)
		chunk.OMPThreads.Value = min(chunk.OMPThreads.Value, cpus/ranks)
	}
	if share.Mem < asked.Mem {
		asked.Mem, chunk.Mem = share.Mem, job.Some(share.Mem)
	}
	return asked
}

// trimSlurm is trimChunk for one node of a Slurm job. It changes only options that were written, and no task count.
func trimSlurm(r *job.SlurmRequest, asked, share job.Resources) job.Resources {
	for _, each := range [...]*int{&r.CPUsPerTask, &r.CPUsPerGPU} {
		if *each > 0 && share.CPUs < asked.CPUs {
			fewer := max(1, *each*share.CPUs/asked.CPUs)
			asked.CPUs, *each = asked.CPUs*fewer / *each, fewer
		}
	}
	if r.Mem.Set && share.Mem < asked.Mem {
		asked.Mem, r.Mem = share.Mem, job.Some(share.Mem)
	}
	return asked
}
