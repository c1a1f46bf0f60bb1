package api

import (
	"math"

	"gpuportal/internal/job"
	"gpuportal/internal/usage"
	"gpuportal/internal/usage/review"
	"gpuportal/web/link"
)

type runUse struct {
	CPUSeconds      *job.Amount `json:"cpu_seconds" nullable:"true" example:"3600"`
	CPUPercent      *job.Amount `json:"cpu_percent" nullable:"true" doc:"The share of its CPUs' time that it used." example:"12.5"`
	Memory          *int64      `json:"mem_bytes" doc:"Its peak."`
	MemoryIsPartial bool        `json:"mem_is_partial" doc:"True if mem_bytes is of only a part of the job, which may have used far more."`
	TaskMemory      *int64      `json:"task_mem_bytes" doc:"The peak of its largest task, which is Slurm's MaxRSS."`

	GPUPercent     *job.Amount `json:"gpu_percent" nullable:"true" doc:"The mean over time of the GPUs that were measured." example:"25"`
	GPUs           []gpuUse    `json:"gpus" doc:"Each GPU that has a figure."`
	UnmeasuredGPUs int         `json:"unmeasured_gpus" doc:"How many of its GPUs have no mean of their own."`
	PeakGPUPercent *int        `json:"peak_gpu_percent" doc:"The highest that Slurm saw in one poll. It is no mean, and 0 does not show that a GPU sat idle."`
	PeakGPUMemory  *int64      `json:"peak_gpu_mem_bytes" doc:"The same, for GPU memory."`
}

type gpuUse struct {
	Node        string      `json:"node"`
	Device      int         `json:"device" doc:"Its number on its node."`
	MeanPercent *job.Amount `json:"mean_percent" nullable:"true" doc:"Its mean over time. It sat idle if this is 0." example:"98.6"`
	SeenPercent int         `json:"seen_percent" doc:"The share of the run that the mean is over."`
	PeakMemory  *int64      `json:"peak_mem_bytes"`
	Memory      *int64      `json:"mem_bytes" doc:"All that it has."`
}

type fittedRequest struct {
	Args    []string       `json:"args" doc:"The options of qsub or sbatch that ask for it, as the route estimate takes them."`
	Builder string         `json:"builder" doc:"The address of the builder with it, from the portal's root."`
	Changes []fittedChange `json:"changes"`
	Unit    string         `json:"unit"`
	Amount  job.Amount     `json:"amount" doc:"Its price if it runs as long as this run did."`
	Saves   job.Amount     `json:"saves" doc:"How much less that is than the unchanged request would cost now. A shorter time limit saves nothing."`
	Total   job.Amount     `json:"total" doc:"Its price for all of its time limit."`
}

type fittedChange struct {
	Kind     review.ChangeKind `json:"kind" enum:"gpus,nodes,cpus,memory,walltime,sharing"`
	Change   string            `json:"change" example:"1 GPU instead of 4"`
	Evidence string            `json:"evidence" doc:"The reason and the headroom, in sentences."`
}

func runUseOf(f *job.Run) runUse {
	used := f.Used()
	cpuSeconds := job.Optional[float64]{Value: used.CPUTime.Value.Seconds(), Set: used.CPUTime.Set}
	return runUse{
		CPUSeconds: measured(cpuSeconds, 3), CPUPercent: measured(f.CPUPercent(), 2),
		Memory: measuredBytes(used.Memory), MemoryIsPartial: used.MemoryIsPartial, TaskMemory: measuredBytes(used.TaskMemory),
		GPUPercent: measured(review.GPUMean(used), 6), UnmeasuredGPUs: review.UnmeasuredGPUs(f, used),
		GPUs: each(used.GPUs, func(g job.GPUUse) gpuUse {
			return gpuUse{g.Node, g.Device, measured(g.Mean, 1), g.Seen, measuredBytes(g.PeakMemory), measuredBytes(g.Memory)}
		}),
		PeakGPUPercent: used.PeakGPUPercent.Pointer(), PeakGPUMemory: measuredBytes(used.PeakGPUMemory),
	}
}

// measured writes a figure as a decimal, as the API does every fraction.
func measured(figure job.Optional[float64], places int) *job.Amount {
	if !figure.Set {
		return nil
	}
	scale := math.Pow10(places)
	return new(job.Whole(int64(math.Round(figure.Value * scale))).Div(job.Whole(int64(scale))))
}

func measuredBytes(size job.Optional[job.Size]) *int64 { return (*int64)(size.Pointer()) }

func fittedOf(run *usage.Run, f *review.Fitted) *fittedRequest {
	if f == nil {
		return nil
	}
	changes := each(f.Changes, func(c review.Change) fittedChange { return fittedChange{c.Kind, c.Words, c.Evidence} })
	return &fittedRequest{f.Args, link.Job(run.Site, f.Form), changes, run.Unit, f.Amount, f.Saves(), f.Limit}
}
