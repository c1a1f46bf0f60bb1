package site

import "gpuportal/internal/job"

// Unmodelled is something that the scheduler does and the portal does not predict.
// Each estimate that it could touch is uncertain, until an admin dismisses it.
type Unmodelled struct {
	Setting   string    `yaml:"setting,omitempty"`
	Effect    string    `yaml:"effect"`
	Jobs      Jobs      `yaml:"jobs,omitempty"`
	Queues    []string  `yaml:"queues,omitempty"`
	QoS       []string  `yaml:"qos,omitempty"`
	Models    []string  `yaml:"models,omitempty"`
	Resources []string  `yaml:"resources,omitempty"`
	Above     Threshold `yaml:"above,omitempty"`
	Dismissed bool      `yaml:"dismissed,omitempty"`
}

var unmodelledFields = []Description{
	{Key: "setting", Help: "As the scheduler spells it, such as JobSubmitPlugins=lua."},
	{Key: "effect", Paragraph: true, Listed: true, Help: "What it can do to a job, in a sentence that users will read."},
	{
		Key: "dismissed", Listed: true,
		Help: "It changes no job here, or the site's rules now say what it does. Estimates then stop being uncertain about it.",
	},
	{
		Section: "The estimates that it could touch",
		Key:     "jobs", Listed: true, Help: "Estimates of other kinds of job stay certain.",
		Choices: []Choice{
			{string(AllJobs), "all"}, {string(GPUJobs), "with GPUs"}, {string(SeveralNodeJobs), "on several nodes"},
			{string(ExclusiveJobs), "exclusive"}, {string(ArrayJobs), "arrays"}, {string(NoJobs), "none"},
		},
	},
	{Key: "queues", Refers: ToQueue, Blank: "all", Listed: true, Help: "With none ticked, it holds in all."},
	{Key: "qos", Label: "QoS", Only: Slurm, Refers: ToQoS, Blank: "all", Help: "With none ticked, it holds for all."},
	{Key: "models", Label: "node models", Refers: ToModel, Blank: "all", Help: "With none ticked, it holds on all."},
	{Key: "resources", Only: PBS, spelling: nameSpelling, Blank: "any", Help: "It touches only the jobs that ask for one of these."},
	{Key: "above", Only: PBS, Fields: thresholdFields},
}

// Jobs is a kind of job. Left empty, it is AllJobs.
type Jobs string

// The kinds. NoJobs is for what is only worth knowing.
const (
	AllJobs         Jobs = "all"
	GPUJobs         Jobs = "with_gpus"
	SeveralNodeJobs Jobs = "several_nodes"
	ExclusiveJobs   Jobs = "exclusive"
	ArrayJobs       Jobs = "arrays"
	NoJobs          Jobs = "none"
)

// Key names the entry in a path.
func (u *Unmodelled) Key() string { return u.Setting }

// InDoubt reports whether it makes any estimate uncertain.
func (u *Unmodelled) InDoubt() bool { return !u.Dismissed && u.Jobs != NoJobs }

// Doubts returns the unmodelled settings that make some estimates uncertain.
func (s *Site) Doubts() []*Unmodelled { return job.Where(s.Unmodelled, (*Unmodelled).InDoubt) }

// Name is the setting together with where it is set: "LLN=YES in gpu and cpu".
func (u *Unmodelled) Name() string {
	switch {
	case len(u.Queues) > 0:
		return u.Setting + " in " + job.List(u.Queues, "and")
	case len(u.QoS) > 0:
		return u.Setting + " in QoS " + job.List(u.QoS, "and")
	case len(u.Models) > 0:
		return u.Setting + " on " + job.List(u.Models, "and") + " nodes"
	}
	return u.Setting
}
