package pbs

import (
	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// chunksPerNode returns how many chunks of the first term fill the job's first node.
func (s Scheduler) chunksPerNode(r *job.Request, p *job.Placement) int {
	chunk := s.firstNeeds(r)
	return max(1, p.Groups[0].Node().Assigned.CPUs/max(1, chunk.CPUs))
}

// Scale asks for as many chunks as fill that many nodes.
func (s Scheduler) Scale(r *job.Request, p *job.Placement, nodes int) {
	if len(r.PBS.Chunks) > 0 {
		r.PBS.Chunks[0].Count = nodes * s.chunksPerNode(r, p)
	}
}

// Pack merges chunks into fewer and larger ones.
func (s Scheduler) Pack(r *job.Request, p *job.Placement, nodes int) {
	if len(r.PBS.Chunks) == 0 {
		return
	}
	factor := p.Totals().Nodes / nodes
	chunk := &r.PBS.Chunks[0]
	merged := s.firstNeeds(r).Times(factor)
	chunk.Count = (chunk.Count + factor - 1) / factor
	chunk.CPUs = job.Some(merged.CPUs)
	chunk.GPUs = job.Some(merged.GPUs)
	chunk.Mem = job.Some(merged.Mem)
	chunk.MPIProcs = job.Some(chunk.MPIProcs.Or(1) * factor)
}

// SetGPUsPerNode shares the GPUs among a node's chunks.
func (s Scheduler) SetGPUsPerNode(r *job.Request, p *job.Placement, gpus int) {
	if len(r.PBS.Chunks) > 0 {
		r.PBS.Chunks[0].GPUs = job.Some(gpus / s.chunksPerNode(r, p))
	}
}

// LimitMemory shares the memory among a node's chunks, and returns each one's part.
func (s Scheduler) LimitMemory(r *job.Request, p *job.Placement, perNode job.Size) job.Size {
	if len(r.PBS.Chunks) == 0 {
		return perNode
	}
	each := perNode / job.Size(s.chunksPerNode(r, p)) / job.MiB * job.MiB
	for i, chunk := range r.PBS.Chunks {
		if chunk.Mem.Value > each {
			r.PBS.Chunks[i].Mem = job.Some(each)
		}
	}
	return each
}

// Trim brings each chunk as near to its share as leaves a core for each rank.
func (s Scheduler) Trim(r *job.Request, _ *job.Placement, shareOf func(job.Resources) job.Resources) (asked, kept job.Resources) {
	q := s.queueOf(r)
	for i := range r.PBS.Chunks {
		chunk := &r.PBS.Chunks[i]
		before := s.needsIn(*chunk, r, q)
		share := shareOf(before)
		ranks := max(1, chunk.MPIProcs.Value)
		if cpus := max(share.CPUs, ranks); cpus < before.CPUs {
			chunk.CPUs = job.Some(cpus)
			chunk.OMPThreads.Value = min(chunk.OMPThreads.Value, cpus/ranks)
		}
		if share.Mem < before.Mem {
			chunk.Mem = job.Some(share.Mem)
		}
		if asked == kept {
			asked, kept = before, s.needsIn(*chunk, r, q)
		}
	}
	return asked, kept
}

// HardwareOf reads the labels of the first chunk.
func (s Scheduler) HardwareOf(r job.Request) (named site.Hardware, wantsGPUs bool) {
	if len(r.PBS.Chunks) == 0 {
		return site.Hardware{}, false
	}
	return site.Hardware{Labels: r.PBS.Chunks[0].Labels}, s.firstNeeds(&r).GPUs > 0
}

// SetHardware puts the hardware's labels in every chunk, in place of those that chose a model.
func (s Scheduler) SetHardware(r *job.Request, h site.Hardware) {
	for i := range r.PBS.Chunks {
		chunk := &r.PBS.Chunks[i]
		for _, name := range s.labelNames() {
			removeLabel(name)(chunk)
		}
		chunk.Labels = append(chunk.Labels, h.Labels...)
	}
}
