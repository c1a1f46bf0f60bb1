package site

import (
	"slices"

	"gpuportal/internal/job"
)

// GPUType is a kind of GPU, or of MIG slice.
type GPUType struct {
	Name   string   `yaml:"name"`
	Title  string   `yaml:"title,omitempty"`
	Memory job.Size `yaml:"memory,omitempty"`
	Specs  []Spec   `yaml:"specs,omitempty"`
	// Slices and SlicesPerCard are read through Fraction.
	Slices        int `yaml:"slices,omitempty"`
	SlicesPerCard int `yaml:"slices_per_card,omitempty"`
}

const titleHelp = "What pages call it."

var gpuTypeFields = []Description{
	{Key: "name", spelling: gpuSpelling, Help: "As the scheduler spells it, such as a100 in gpu:a100:4."},
	{Key: "title", Listed: true, Help: titleHelp},
	{Key: "memory", Listed: true, Help: "Of one GPU."},
	specsField,
	{
		Section: "If it is a MIG slice",
		Key:     "slices", Blank: "as its name says", Help: "The 3 in 3g.40gb. In GPU-hours it counts as that many parts of a card.",
	},
	{Key: "slices_per_card", Label: "slices in a whole card", Blank: "as its name says", Help: "7 on an A100 or H100, and 4 on an A30."},
}

// Spec is a fact that is only shown, such as a compute capability.
type Spec struct {
	Name  string `yaml:"name"`
	Value string `yaml:"value"`
}

var specsField = Description{
	Key: "specs", namesakes: true, Label: "specifications", Help: "Facts that are only shown, such as the processor or the compute capability.",
	Fields: []Description{{Key: "name"}, {Key: "value"}}, Row: "{name}: {value}",
}

// Model is a set of identical nodes.
type Model struct {
	Name   string   `yaml:"name"`
	Title  string   `yaml:"title,omitempty"`
	Server string   `yaml:"server,omitempty"`
	Hosts  []string `yaml:"hosts,omitempty"`
	Nodes  int      `yaml:"nodes"`

	Sockets        int            `yaml:"sockets,omitempty"`
	Cores          int            `yaml:"cores"`
	ThreadsPerCore int            `yaml:"threads_per_core,omitempty"`
	Memory         job.Size       `yaml:"memory"`
	GPUs           []job.GPUCount `yaml:"gpus,omitempty"`
	Specs          []Spec         `yaml:"specs,omitempty"`

	Shards         []job.GPUCount `yaml:"shards,omitempty"`
	MPS            []job.GPUCount `yaml:"mps,omitempty"`
	SharesSpanGPUs bool           `yaml:"shares_span_gpus,omitempty"`

	Vnodes  int         `yaml:"vnodes,omitempty"`
	Labels  []job.Label `yaml:"labels,omitempty"`
	Sharing NodeSharing `yaml:"sharing,omitempty"`

	Features       []string `yaml:"features,omitempty"`
	Weight         int      `yaml:"weight,omitempty"`
	Module         string   `yaml:"module,omitempty"`
	MaxGPUsPerJob  int      `yaml:"max_gpus_per_job,omitempty"`
	ReservedCores  int      `yaml:"reserved_cores,omitempty"`
	ReservedByList bool     `yaml:"reserved_by_list,omitempty"`
	DomainNodes    int      `yaml:"nvlink_domain_nodes,omitempty"`
}

var modelFields = []Description{
	{Key: "name", spelling: nameSpelling, Help: "What queues, rates and commands call it."},
	{Key: "title", API: &APIField{}, Help: titleHelp},
	{Key: "server", Refers: ToServer, Help: "The server that its nodes belong to."},
	{Key: "nodes", Listed: true, Help: "How many there are."},
	{
		Key: "hosts", Listed: true,
		Help: "Patterns for the nodes' names, such as gpu[0-9]*, by which a finished job finds its model. [ ] is one character, not a range.",
	},
	{Section: "One node", Key: "cores", Listed: true, Help: "Of all its sockets together."},
	{Key: "reserved_cores", Only: Slurm, Blank: "0", Help: "Further cores, which are kept for the system."},
	{Key: "reserved_by_list", Label: "CpuSpecList names the reserved cores", Only: Slurm, Help: "Otherwise CoreSpecCount counts them."},
	{Key: "sockets", Blank: "1", Help: "They share the cores equally."},
	{Key: "threads_per_core", Blank: "1", Help: "The scheduler's CPUs are cores × threads."},
	{Key: "memory", Listed: true, Help: "What the scheduler has to give."},
	{
		Key: "gpus", Label: "GPUs", Listed: true, Help: "A row for each GPU type. A node without GPUs has none.",
		Fields: []Description{{Key: "type", Refers: ToGPUType}, {Key: "count"}}, Row: "{count} × {type}",
	},
	specsField,
	{
		Section: "Scheduling",
		Key:     "vnodes", Only: PBS, Blank: "1", Help: "How many equal parts PBS divides a node into.",
		API: &APIField{Doc: "How many equal parts PBS divides a node into."},
	},
	{
		Key: "labels", namesakes: true, Only: PBS, Help: "Resources that a chunk can match, such as model or gpu_type.",
		Fields: labelFields, Row: "{name}={value}",
	},
	nodeSharingField,
	{
		Key: "features", Only: Slurm, spelling: nameSpelling, Help: "The nodes' Features, with commas between them.",
		Says: "Features: {value}", API: &APIField{Doc: "Slurm's."},
	},
	{Key: "weight", Only: Slurm, Large: true, Blank: "0", Help: "The nodes' Weight. Slurm tries the lightest first."},
	{
		Key: "module", Only: Slurm, spelling: moduleSpelling, Help: "A module that asks for this model when it is loaded before sbatch.",
		Says: "Hardware module: {value}",
	},
	{Key: "max_gpus_per_job", Label: "most GPUs for a job", Blank: noLimit, Help: "A ceiling on jobs that may land on this model."},
	{Key: "nvlink_domain_nodes", Label: "nodes in an NVLink domain", Help: "Only where NVLink joins several nodes."},
	{
		Section: "Shared GPUs",
		Key:     "shards", Only: Slurm, Fields: shareFields, Row: "{count} on {type}",
		Help: "Only where jobs may ask for --gres=shard:N. A row counts those of all of a node's GPUs of one type.",
	},
	{Key: "mps", Label: "MPS shares", Only: Slurm, Fields: shareFields, Row: "{count} on {type}", Help: "The same for --gres=mps:N, usually 100 for each GPU."},
	{
		Key: "shares_span_gpus", Label: "a job's shares may span GPUs", Only: Slurm,
		Help: "Slurm's MULTIPLE_SHARING_GRES_PJ. Otherwise they must fit on one GPU of each node.",
	},
}

var shareFields = []Description{{Key: "type", Refers: ToGPUType}, {Key: "count"}}

// Threads returns how many CPUs the scheduler counts in one core.
func (m *Model) Threads() int { return max(1, m.ThreadsPerCore) }

// VnodeCount returns how many vnodes a node has.
func (m *Model) VnodeCount() int { return max(1, m.Vnodes) }

// Node returns all that one node has.
func (m *Model) Node() job.Resources {
	node := job.Resources{CPUs: m.Cores * m.Threads(), Mem: m.Memory}
	for _, g := range m.GPUs {
		node.GPUs += g.Count
	}
	return node
}

// Vnode returns all that one vnode has.
func (m *Model) Vnode() job.Resources {
	node := m.Node()
	n := m.VnodeCount()
	return job.Resources{CPUs: node.CPUs / n, GPUs: node.GPUs / n, Mem: node.Mem / job.Size(n)}
}

// Empty returns the model's nodes with no job on them.
func (m *Model) Empty() *job.Vacancy {
	vnode := job.FreeVnode{Has: m.Vnode(), Free: m.Vnode()}
	return &job.Vacancy{Model: m.Name, Count: m.Nodes, Vnodes: slices.Repeat([]job.FreeVnode{vnode}, m.VnodeCount())}
}

// Has reports whether the model carries a label with that value.
func (m *Model) Has(label job.Label) bool { return slices.Contains(m.Labels, label) }

// Flavour is a way to ask for whichever of several models comes free, such as any GPU with 80 GB.
// On PBS it is the labels that its models have in common.
type Flavour struct {
	Name       string   `yaml:"name"`
	Title      string   `yaml:"title"`
	Models     []string `yaml:"models"`
	Constraint string   `yaml:"constraint,omitempty"`
	Module     string   `yaml:"module,omitempty"`
}

var flavourFields = []Description{
	{Key: "name", spelling: nameSpelling, Help: "One that no model has."},
	{Key: "title", Listed: true, Help: "What the builder offers, such as Any GPU with 80 GB."},
	{Key: "models", Refers: ToModel, Listed: true, Help: "A job that asks for it may land on any of these."},
	{Key: "constraint", Only: Slurm, spelling: featuresSpelling, Listed: true, Help: "The --constraint that asks for it: features joined by & or |."},
	{Key: "module", Only: Slurm, spelling: moduleSpelling, Help: "A module that asks for it when it is loaded before sbatch."},
}
