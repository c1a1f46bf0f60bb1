package site

import (
	"cmp"
	"regexp"
	"strings"

	"gpuportal/internal/job"
)

// Allocates is what Slurm hands out to jobs: CPUs in some unit, and perhaps memory. Left empty, it is CoresAndMemory.
type Allocates string

// The units, each of which hands out no memory, and Slurm's default.
const (
	Cores          Allocates = "cores"
	CPUs           Allocates = "cpus"
	Sockets        Allocates = "sockets"
	Nodes          Allocates = "nodes"
	CoresAndMemory           = Cores + andMemory
)

const andMemory = "_and_memory"

// WithMemory returns a unit together with memory.
func (a Allocates) WithMemory() Allocates { return a + andMemory }

// Unit returns Cores, CPUs, Sockets or Nodes.
func (a Allocates) Unit() Allocates {
	return cmp.Or(Allocates(strings.TrimSuffix(string(a), andMemory)), Cores)
}

// Memory reports whether jobs are given memory, and so pay for it.
func (a Allocates) Memory() bool { return a != a.Unit() }

func allocatesChoices(units ...Allocates) []Choice {
	var choices []Choice
	for _, unit := range units {
		name := strings.Replace(string(unit), "cpus", "CPUs", 1)
		choices = append(choices, Choice{string(unit.WithMemory()), name + " and memory"}, Choice{string(unit), name + " only"})
	}
	return choices
}

var selectionFields = []Description{
	{
		Section: "What Slurm allocates",
		Key:     "allocates", Label: "jobs are given", Only: Slurm, Choices: allocatesChoices(Cores, CPUs, Sockets, Nodes),
		Help: "SelectTypeParameters, or nodes for select/linear. A job's CPUs are rounded up to this unit, and it pays for memory only if it is given some.",
	},
	{
		Key: "one_task_per_core", Label: "each task gets its own core", Only: Slurm, Help: "CR_ONE_TASK_PER_CORE.",
		Says: "Tasks do not share a core.",
	},
	{
		Key: "packs_sockets", Label: "a job fills one socket before the next", Only: Slurm,
		Help: "CR_CORE_DEFAULT_DIST_BLOCK. It matters only where jobs are given sockets.",
	},
	{
		Key: "slurm_version", Label: "Slurm version", Only: Slurm, Blank: "not known",
		spelling: spelling{regexp.MustCompile(`^\d\d\.\d\d$`), "a release such as 24.11"},
		Help:     "Such as 24.11. While it is not known, a job that versions treat differently gets a range of prices.",
	},
}

// Allocation is how a partition changes what its jobs are given.
type Allocation struct {
	Exclusive      bool      `yaml:"exclusive,omitempty"`
	Allocates      Allocates `yaml:"allocates,omitempty"`
	MaxMemPerCPU   job.Size  `yaml:"max_memory_per_cpu,omitempty"`
	MaxCPUsPerNode int       `yaml:"max_cpus_per_node,omitempty"`
}

var allocationFields = []Description{
	{
		Section: "What a job is given",
		Key:     "exclusive", Label: "gives whole nodes", Says: "gives whole nodes",
		Help: "Every job gets all the CPUs and GPUs of its nodes, but only the memory that it asks for.",
	},
	{
		Key: "allocates", Label: "jobs are given", Blank: "what the site's rules say", Choices: allocatesChoices(Cores, Sockets),
		Help: "The partition's own SelectTypeParameters.",
	},
	{
		Key: "max_memory_per_cpu", Label: "most memory per CPU", Blank: noLimit, Says: "adds a CPU for each {value}",
		Help:    "MaxMemPerCPU. A job that asks for more is given more CPUs, and pays for them.",
		Setting: Setting{Partition: "MaxMemPerCPU", Inherited: true},
	},
	{
		Key: "max_cpus_per_node", Label: "most CPUs of a node", Blank: noLimit, Says: "up to {value} a node", Noun: "CPU",
		Help:    "MaxCPUsPerNode. The partition's jobs share this many, and the others are kept for other partitions.",
		Setting: Setting{Partition: "MaxCPUsPerNode"},
	},
}

// CoreSpecCount returns the reserved cores that Slurm picks itself.
func (m *Model) CoreSpecCount() int {
	if m.ReservedByList {
		return 0
	}
	return m.ReservedCores
}

// Allocates returns what jobs in a queue are given.
func (s *Site) Allocates(q *Queue) Allocates {
	return cmp.Or(q.Allocation.Allocates, s.Rules.Allocates)
}

// GivesWholeNodes reports whether every job in a queue is exclusive, without asking to be.
func (s *Site) GivesWholeNodes(q *Queue) bool {
	return q.Allocation.Exclusive || s.Allocates(q).Unit() == Nodes
}

// CPUsOn returns how many CPUs of a node the queue's jobs may have, in whole cores. Reserved cores count as theirs.
func (q *Queue) CPUsOn(m *Model) int {
	cores := m.Cores
	if most := q.Allocation.MaxCPUsPerNode; most > 0 {
		cores = min(cores, max(0, most/m.Threads()-m.ReservedCores))
	}
	return cores * m.Threads()
}

// Usable returns as much of a share of a node as a job can ask for in the queue without being refused or given more CPUs.
func (q *Queue) Usable(m *Model, share job.Resources) job.Resources {
	if q.Allocation.MaxCPUsPerNode > 0 {
		share.CPUs = min(share.CPUs, q.CPUsOn(m))
	}
	if each := q.Allocation.MaxMemPerCPU; each > 0 && share.Mem/each >= job.Size(share.CPUs) {
		share.Mem = each * job.Size(share.CPUs)
	}
	return share
}
