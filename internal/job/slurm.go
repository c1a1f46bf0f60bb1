package job

import "cmp"

// SlurmRequest is the resource options of a Slurm job. A zero count means that the option was not given.
type SlurmRequest struct {
	// MaxNodes equals MinNodes unless a range was given.
	MinNodes, MaxNodes int

	Tasks, TasksPerNode, TasksPerGPU int
	CPUsPerTask, CPUsPerGPU          int
	// Hint is the value of --hint, such as HintNoMultithread.
	Hint                         string
	ThreadsPerCore, TasksPerCore int

	// Gres is the GPU part of --gres, and GPUs is --gpus, which counts for the whole job.
	Gres, GPUs, GPUsPerNode, GPUsPerTask GPUCount
	// Shares is the shards or MPS shares in --gres, which counts for each node, and SharesPerTask those in --tres-per-task.
	Shares, SharesPerTask GPUShares

	Mem, MemPerCPU, MemPerGPU Optional[Size]

	// Prefer is a constraint that is dropped if no node can meet it.
	Constraint, Prefer string
	Segment            int

	// Reservation is only noted. The portal does not know which nodes it has.
	Reservation string

	// Unlimited asks for no time limit. A Walltime that is set comes first.
	Unlimited bool
}

// GPUOptions returns the four options that ask for GPUs: --gres, --gpus-per-node, --gpus and --gpus-per-task.
func (r *SlurmRequest) GPUOptions() [4]*GPUCount {
	return [...]*GPUCount{&r.Gres, &r.GPUsPerNode, &r.GPUs, &r.GPUsPerTask}
}

// AnyShares returns the shares that the job asks for in either way.
func (r *SlurmRequest) AnyShares() GPUShares { return cmp.Or(r.Shares, r.SharesPerTask) }

// SetGPUType names a type, or none, in every option that asks for GPUs or shares of them.
func (r *SlurmRequest) SetGPUType(name string) {
	for _, gpus := range r.GPUOptions() {
		if gpus.Count > 0 {
			gpus.Type = name
		}
	}
	for _, shares := range [...]*GPUShares{&r.Shares, &r.SharesPerTask} {
		if shares.Count > 0 {
			shares.Type = name
		}
	}
}

// GPUType returns the first type that an option for GPUs or shares names.
func (r *SlurmRequest) GPUType() string {
	return cmp.Or(r.Gres.Type, r.GPUsPerNode.Type, r.GPUs.Type, r.GPUsPerTask.Type, r.Shares.Type, r.SharesPerTask.Type)
}

// CountsGPUs reports whether one of GPUOptions is given.
func (r *SlurmRequest) CountsGPUs() bool {
	return r.Gres.Count+r.GPUsPerNode.Count+r.GPUs.Count+r.GPUsPerTask.Count > 0
}

// HintNoMultithread gives each CPU that a job asks for a whole core.
const HintNoMultithread = "nomultithread"
