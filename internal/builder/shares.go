package builder

import (
	"slices"

	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// shareChoices returns a choice of shards or MPS shares for each choice of one model whose GPUs have them.
// The field for GPUs then counts those.
func shareChoices(s *site.Site, choices []site.Hardware) []site.Hardware {
	var shared []site.Hardware
	for _, h := range choices {
		pools := h.Models[0].SharePools()
		if pools == nil || len(h.Models) > 1 || s.Rules.RequireExclusive || s.Rules.Forbids("gres") {
			continue
		}
		shareable := slices.ContainsFunc(queuesFor(s, h), func(q *site.Queue) bool { return !s.GivesWholeNodes(q) })
		if shareable && slices.ContainsFunc(pools, func(p site.SharePool) bool { return h.GPUType == "" || p.Type == h.GPUType }) {
			h.Name, h.Shares = h.Name+":"+string(pools[0].Kind), pools[0].Kind
			shared = append(shared, h)
		}
	}
	return shared
}

// SharePool returns the shares that some hardware stands for. It must be a choice of shares.
func SharePool(h site.Hardware) site.SharePool {
	return h.Models[0].PoolsFor(job.GPUShares{Kind: h.Shares, Type: h.GPUType})[0]
}

// readShares takes a row's GPUs for shares, if the hardware is a choice of those. They are on one GPU, so the rest of
// the form goes by that.
func (j *Job) readShares(row *counts) {
	if j.Hardware.Shares != "" && row.gpus > 0 {
		row.shares, row.gpus = job.GPUShares{Kind: j.Hardware.Shares, Count: row.gpus}, 1
	}
}

// cutToShares turns what goes with one GPU into what goes with the job's shares of one.
func (j *Job) cutToShares(ofGPU job.Resources) job.Resources {
	if len(j.rows) == 0 || j.rows[0].shares.Count == 0 {
		return ofGPU
	}
	pool := SharePool(j.Hardware)
	shares, perGPU, threads := min(j.rows[0].shares.Count, pool.Count), pool.PerGPU(), j.Model().Threads()
	if !j.Model().SharesSpanGPUs {
		shares = min(shares, perGPU)
	}
	return job.Resources{
		CPUs: max(1, ofGPU.CPUs/threads*shares/perGPU) * threads,
		Mem:  max(job.MiB, ofGPU.Mem/job.MiB*job.Size(shares)/job.Size(perGPU)*job.MiB),
	}
}
