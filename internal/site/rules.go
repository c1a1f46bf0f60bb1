package site

import (
	"slices"

	"gpuportal/internal/job"
)

// Rules are what a site demands beyond its queues' limits.
// Options go by sbatch's long names, and on PBS by queue, select, place, walltime, array, name and project.
type Rules struct {
	RequiredOptions       []string      `yaml:"required_options,omitempty"`
	RecommendedOptions    []string      `yaml:"recommended_options,omitempty"`
	ForbiddenOptions      []string      `yaml:"forbidden_options,omitempty"`
	PluginOptions         []string      `yaml:"plugin_options,omitempty"`
	ProjectOption         ProjectOption `yaml:"project_option,omitempty"`
	MaxArraySize          int           `yaml:"max_array_size,omitempty"`
	SetsVisibleDevices    bool          `yaml:"sets_visible_devices,omitempty"`
	ModulesNeedLoginShell bool          `yaml:"modules_need_login_shell,omitempty"`
	FindingsOff           []string      `yaml:"findings_off,omitempty"`

	RequiredResources []string      `yaml:"required_resources,omitempty"`
	OtherResources    []string      `yaml:"other_resources,omitempty"`
	ChunkDefault      job.Resources `yaml:"chunk_default,omitempty"`
	ChunkMinimum      job.Resources `yaml:"chunk_minimum,omitempty"`

	QueueLabels         []string `yaml:"queue_labels,omitempty"`
	MaximumsAreDefaults bool     `yaml:"maximums_are_defaults,omitempty"`

	JobWideResources  []string `yaml:"job_wide_resources,omitempty"`
	JobWideRetired    bool     `yaml:"job_wide_retired,omitempty"`
	TotalsBecomeNodes bool     `yaml:"totals_become_nodes,omitempty"`
	CoresFollowGPUs   bool     `yaml:"cores_follow_gpus,omitempty"`
	RoutesByLabels    bool     `yaml:"routes_by_labels,omitempty"`

	RequireExclusive     bool     `yaml:"require_exclusive,omitempty"`
	WholeNodesAboveOne   bool     `yaml:"whole_nodes_above_one,omitempty"`
	ExclusiveTakesMemory bool     `yaml:"exclusive_takes_memory,omitempty"`
	OtherFeatures        []string `yaml:"other_features,omitempty"`

	Allocates      Allocates `yaml:"allocates,omitempty"`
	OneTaskPerCore bool      `yaml:"one_task_per_core,omitempty"`
	PacksSockets   bool      `yaml:"packs_sockets,omitempty"`
	SlurmVersion   string    `yaml:"slurm_version,omitempty"`

	LimitsShapeJobs   bool        `yaml:"limits_shape_jobs,omitempty"`
	EnforcePartLimits Enforcement `yaml:"enforce_part_limits,omitempty"`
	IgnoresUnknownQoS bool        `yaml:"ignores_unknown_qos,omitempty"`
}

var ruleFields = []Description{
	{Section: "Options", Key: "required_options", Refers: ToOption, Says: "Every job must give {and}.", Help: "A job that lacks any of these is refused."},
	{Key: "recommended_options", Refers: ToOption, Help: "A job that lacks any of these gets a warning."},
	{Key: "forbidden_options", Refers: ToOption, Says: "No job may give {or}.", Help: "A job with any of these is refused."},
	{
		Key: "plugin_options", Label: "options of plugins", Only: Slurm, spelling: pluginSpelling,
		Help: "Options that SPANK plugins add, and that change no price. Write = after one that takes a value, as in gpu-mps, tmp-size=.",
	},
	{
		Key: "project_option", Label: "project is named by", Only: PBS, Help: "The option that says whom a job is charged to.",
		Choices: []Choice{{string(Account), "account (-A)"}, {string(GroupList), "group_list (-W)"}, {string(Project), "project (-P)"}},
	},
	{Key: "max_array_size", Label: "largest array", Large: true, Blank: "the scheduler's default", Help: "PBS's max_array_size, or Slurm's MaxArraySize."},
	{Key: "required_resources", Only: PBS, spelling: nameSpelling, Says: "Every chunk must set {and}.", Help: "Every chunk must name these, such as model."},
	{Key: "other_resources", Only: PBS, spelling: nameSpelling, Help: "Custom resources that the server accepts, and that change no placement."},
	{
		Key: "queue_labels", Label: "labels that tie nodes to queues", Only: PBS, spelling: nameSpelling,
		Help: "Such as Qlist. A queue that gives its chunks one serves only the nodes that have it.",
	},
	{
		Key: "maximums_are_defaults", Label: "maximums are defaults, as in PBS", Only: PBS,
		Help: "Tick it if the queues' limits are PBS's own resources_max, and not a hook's.",
		Says: "A job with no select statement gets its queue's most GPUs and memory, unless it or a default says otherwise.",
	},
	{Key: "other_features", Only: Slurm, spelling: nameSpelling, Help: "Features of nodes that no model here describes."},
	{Key: "chunk_default", Only: PBS, Says: "A chunk defaults to {value}.", Fields: chunkFields("default", "For a chunk that does not say.")},
	{Key: "chunk_minimum", Only: PBS, Says: "A chunk needs at least {value}.", Fields: chunkFields("minimum", "A chunk that asks for less is refused.")},
	{
		Section: "What hooks do",
		Key:     "job_wide_resources", Label: "job-wide resources", Only: PBS, spelling: nameSpelling,
		Help: "Labels of nodes that a job may give once, as in -l gpu_type=a100, for all its chunks.",
	},
	{
		Key: "job_wide_retired", Label: "they now belong inside select", Only: PBS,
		Help: "A job that gives one for all its chunks still gets its price, with a warning and a fix.",
	},
	{
		Key: "totals_become_nodes", Label: "jobs give totals", Only: PBS, Help: "As in -l ncpus=96,ngpus=8, which a hook divides into whole nodes.",
		Says: "A job gives its totals, as in -l ncpus=…,mem=…. One that is larger than a node must ask for all the cores of its nodes.",
	},
	{
		Key: "cores_follow_gpus", Label: "cores follow GPUs", Only: PBS, Help: "A job must ask for exactly its GPUs' share of a node's cores.",
		Says: "A job with GPUs must ask for exactly their share of a node's cores.",
	},
	{
		Key: "routes_by_labels", Label: "routing goes by labels too", Only: PBS,
		Help: "A routing queue passes over a queue that has no nodes with the job's labels, such as its gpu_type. A job with no label and no GPU passes over GPU nodes.",
		Says: "A job is routed only to a queue that has the kind of node it asks for.",
	},
	{
		Section: "Whole nodes",
		Key:     "require_exclusive", Label: "every job is exclusive", Only: Slurm, Help: "A job without --exclusive is refused.",
		Says: "Every job must be exclusive.",
	},
	{
		Key: "whole_nodes_above_one", Label: "jobs of several nodes take them whole", Only: Slurm, Help: "They need --exclusive, and all the nodes' GPUs.",
		Says: "A job on several nodes must be exclusive and ask for all their GPUs.",
	},
	{Key: "exclusive_takes_memory", Label: "exclusive jobs get all the memory", Only: Slurm, Help: "Unless they ask for less."},
	{
		Section: "Limits",
		Key:     "limits_shape_jobs", Label: "limits shape jobs, as in Slurm", Only: Slurm,
		Help: "Tick it if each queue's limits and tier are its partition's own. Limits then fill in a job's time and nodes, and choose from a list of partitions.",
	},
	{
		Key: "enforce_part_limits", Label: "a list of partitions needs", Only: Slurm, Help: "Slurm's EnforcePartLimits.",
		Choices: []Choice{{string(AllPartitions), "all to allow the job (ALL)"}, {string(AnyPartition), "one to allow it (ANY)"}, {string(NoPartition), "none to, until it starts (NO)"}},
	},
	{Key: "ignores_unknown_qos", Label: "an unknown QoS is ignored", Only: Slurm, Help: "Slurm does so unless AccountingStorageEnforce has qos."},
	{
		Section: "Scripts",
		Key:     "sets_visible_devices", Label: "the scheduler sets CUDA_VISIBLE_DEVICES", Help: "The checker then objects to a script that sets it.",
		Says: "The scheduler sets CUDA_VISIBLE_DEVICES, so scripts must not.",
	},
	{
		Key: "modules_need_login_shell", Label: "modules need a login shell", Help: "The module command exists only under bash -l.",
		Says: "A script that uses module must start with #!/bin/bash -l.",
	},
	{
		Section: "Findings",
		Key:     "findings_off", Label: "findings that are switched off", Refers: ToFinding,
		Help: "For those that are false at this site. Users never see them. The user guide, docs/users.md, explains each code under Findings.",
	},
}

func chunkFields(which, help string) []Description {
	return []Description{
		{Section: "Chunks", Key: "cpus", Label: which + " CPUs of a chunk", Help: help},
		{Key: "gpus", Label: which + " GPUs of a chunk", Blank: "0", Help: help},
		{Key: "memory", Label: which + " memory of a chunk", Help: help},
	}
}

// Forbids reports whether the site refuses an option.
func (r Rules) Forbids(option string) bool { return slices.Contains(r.ForbiddenOptions, option) }

// ProjectOption is the option that says whom a job is charged to.
type ProjectOption string

// The options that can name a project. Slurm has only Account.
const (
	Account   ProjectOption = "account"
	GroupList ProjectOption = "group_list"
	Project   ProjectOption = "project"
)
