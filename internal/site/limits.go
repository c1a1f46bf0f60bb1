package site

import (
	"time"

	"gpuportal/internal/job"
)

// Limits are the bounds of a queue or QoS. Zero means no bound.
// A new one needs a field here, its description below, its rule in BrokenBy unless it is on nodes, and its words in estimate/breach.go.
type Limits struct {
	MaxWalltime       time.Duration `yaml:"max_walltime,omitempty"`
	MinWalltime       time.Duration `yaml:"min_walltime,omitempty"`
	MinNodes          int           `yaml:"min_nodes,omitempty"`
	MaxNodes          int           `yaml:"max_nodes,omitempty"`
	MinChunks         int           `yaml:"min_chunks,omitempty"`
	MaxChunks         int           `yaml:"max_chunks,omitempty"`
	MinGPUs           int           `yaml:"min_gpus,omitempty"`
	MaxGPUs           int           `yaml:"max_gpus,omitempty"`
	NoGPUs            bool          `yaml:"no_gpus,omitempty"`
	MinCPUs           int           `yaml:"min_cpus,omitempty"`
	MaxCPUs           int           `yaml:"max_cpus,omitempty"`
	MinMem            job.Size      `yaml:"min_memory,omitempty"`
	MaxMem            job.Size      `yaml:"max_memory,omitempty"`
	MaxMemPerNode     job.Size      `yaml:"max_memory_per_node,omitempty"`
	MaxJobsPerUser    int           `yaml:"max_jobs_per_user,omitempty"`
	MaxRunningPerUser int           `yaml:"max_running_per_user,omitempty"`
	MaxGPUsPerUser    int           `yaml:"max_gpus_per_user,omitempty"`
}

const (
	noLimit = "no limit"
	inAll   = "On all of a job's nodes together."
)

var limitFields = []Description{
	{
		Section: "Limits of a job",
		Key:     "max_walltime", Label: "longest wall time", Blank: noLimit, Listed: true,
		Says:    "{value}",
		API:     &APIField{Example: "86400"},
		Setting: Setting{PBS: "resources_max.walltime", Partition: "MaxTime", QoS: QoSColumn{"MaxWall", "", "MaxWall"}},
	},
	{
		Key: "min_walltime", Label: "shortest wall time", Blank: noLimit,
		Says:    "at least {value}",
		Setting: Setting{PBS: "resources_min.walltime"},
	},
	// The queue page words the next two together, as a range.
	{
		Key: "min_nodes", Label: "fewest nodes", Blank: "1", Listed: true, Help: "Hosts, not chunks.",
		Setting: Setting{Partition: "MinNodes", QoS: QoSColumn{"MinTRES", "node", "MinTRESPerJob"}},
	},
	{
		Key: "max_nodes", Label: "most nodes", Blank: noLimit, Listed: true, Help: "Hosts, not chunks.",
		Setting: Setting{Partition: "MaxNodes", QoS: QoSColumn{"MaxTRES", "node", "MaxTRESPerJob"}},
	},
	{
		Key: "min_chunks", Label: "fewest chunks", Only: PBS, Blank: "1", Help: "What PBS calls nodect, wherever the chunks land.",
		Says: "at least {value}", Noun: "chunk",
		Setting: Setting{PBS: "resources_min.nodect"},
	},
	{
		Key: "max_chunks", Label: "most chunks", Only: PBS, Blank: noLimit, Help: "What PBS calls nodect, wherever the chunks land.",
		Says: "up to {value}", Noun: "chunk",
		Setting: Setting{PBS: "resources_max.nodect"},
	},
	{
		Key: "min_gpus", Label: "fewest GPUs", Blank: noLimit, Help: inAll,
		Says: "at least {value}", Noun: "GPU",
		Setting: Setting{PBS: "resources_min.ngpus", QoS: QoSColumn{"MinTRES", "gres/gpu", "MinTRESPerJob"}},
	},
	{
		Key: "max_gpus", Label: "most GPUs", Blank: noLimit, Listed: true, Help: inAll,
		Says: "up to {value}", Noun: "GPU",
		Setting: Setting{PBS: "resources_max.ngpus", QoS: QoSColumn{"MaxTRES", "gres/gpu", "MaxTRESPerJob"}},
	},
	// A scheduler says this with a 0 in the setting of max_gpus.
	{Key: "no_gpus", Label: "takes no GPU jobs", Says: "no GPUs", Help: "It refuses every job that would hold a GPU."},
	{
		Key: "min_cpus", Label: "fewest CPUs", Blank: noLimit, Large: true, Help: inAll,
		Says: "at least {value}", Noun: "CPU",
		Setting: Setting{PBS: "resources_min.ncpus", QoS: QoSColumn{"MinTRES", "cpu", "MinTRESPerJob"}},
	},
	{
		Key: "max_cpus", Label: "most CPUs", Blank: noLimit, Large: true, Help: inAll,
		Says: "up to {value}", Noun: "CPU",
		Setting: Setting{PBS: "resources_max.ncpus", QoS: QoSColumn{"MaxTRES", "cpu", "MaxTRESPerJob"}},
	},
	{
		Key: "min_memory", Label: "least memory", Blank: noLimit, Help: inAll,
		Says:    "at least {value} in all",
		Setting: Setting{PBS: "resources_min.mem", QoS: QoSColumn{"MinTRES", "mem", "MinTRESPerJob"}},
	},
	{
		Key: "max_memory", Label: "most memory", Blank: noLimit, Help: inAll,
		Says:    "up to {value} in all",
		Setting: Setting{PBS: "resources_max.mem", QoS: QoSColumn{"MaxTRES", "mem", "MaxTRESPerJob"}},
	},
	{
		Key: "max_memory_per_node", Label: "most memory per node", Blank: noLimit,
		Says:    "up to {value} a node",
		API:     &APIField{Name: "max_mem_per_node_mib"},
		Setting: Setting{Partition: "MaxMemPerNode", Inherited: true, QoS: QoSColumn{"MaxTRESPerNode", "mem", "MaxTRESPerNode"}},
	},
	{
		Section: "Limits of a user",
		Key:     "max_jobs_per_user", Label: "jobs per user", Blank: noLimit, Listed: true, Help: "Queued or running, with each task of an array counted.",
		Says: "{value}, queued or running", Noun: "job", PerUser: true,
		API:     &APIField{Doc: "Queued or running."},
		Setting: Setting{PBS: "max_queued", QoS: QoSColumn{"MaxSubmitPU", "", "MaxSubmitJobsPerUser"}},
	},
	{
		Key: "max_running_per_user", Label: "running jobs per user", Blank: noLimit, Help: "Further jobs wait.",
		Says: "{value} running", Noun: "job", PerUser: true,
		Setting: Setting{PBS: "max_run", OldPBS: "max_user_run", QoS: QoSColumn{"MaxJobsPU", "", "MaxJobsPerUser"}},
	},
	{
		Key: "max_gpus_per_user", Label: "GPUs per user", Blank: noLimit, Help: "In all of a user's running jobs.",
		Says: "{value}", Noun: "GPU", PerUser: true,
		Setting: Setting{PBS: "max_run_res.ngpus", OldPBS: "max_user_res.ngpus", QoS: QoSColumn{"MaxTRESPU", "gres/gpu", "MaxTRESPerUser"}},
	},
}
