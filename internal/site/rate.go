package site

import (
	"cmp"
	"time"

	"gpuportal/internal/job"
)

// Rate prices an hour of what a job holds. An empty Queue or Model matches any.
type Rate struct {
	Queue         string  `yaml:"queue,omitempty"`
	Model         string  `yaml:"model,omitempty"`
	Jobs          Jobs    `yaml:"jobs,omitempty"`
	Unit          string  `yaml:"unit,omitempty"`
	Terms         []Term  `yaml:"terms"`
	Combine       Combine `yaml:"combine,omitempty"`
	RoundUpShares bool    `yaml:"round_up_shares,omitempty"`
	FloorHourly   bool    `yaml:"floor_hourly,omitempty"`
	FloatingPoint bool    `yaml:"floating_point,omitempty"`
}

var rateFields = []Description{
	{Key: "queue", Refers: ToQueue, Blank: "any", API: &APIField{Doc: "Left out for any."}, Help: "It applies only in queues of this name."},
	{Key: "model", Label: "node model", Refers: ToModel, Blank: "any", API: &APIField{Doc: "Left out for any."}, Help: "It applies only on these nodes."},
	{
		Key: "jobs", Only: PBS, API: &APIField{Doc: "with_gpus or without_gpus, where it is for such jobs alone."},
		Help:    "It applies only to jobs that ask for GPUs, or only to those that do not, whichever nodes they run on.",
		Choices: []Choice{{string(AllJobs), "all"}, {string(GPUJobs), "with GPUs"}, {string(CPUJobs), "without GPUs"}},
	},
	{Key: "unit", Refers: ToUnit, Blank: "{unit}", Help: "Only where it is not the site's own."},
	{
		Section: "Price",
		Key:     "terms", Label: "prices", Fields: termFields, Listed: true,
		Help: "Each row prices an hour of one resource, such as 37.86 per 4 GPUs, or 0.25 per 1 GB of memory.",
	},
	{
		Key: "combine", Label: "prices combine as", Listed: true, Help: "Slurm's MAX_TRES takes the largest, and MAX_TRES_GRES adds the GPUs to the largest of the rest.",
		Choices: []Choice{{string(Sum), "their sum"}, {string(Max), "the largest"}, {string(MaxPlusGPUs), "the largest, plus GPUs"}},
	},
	{Key: "round_up_shares", Label: "round shares up", Help: "Each row counts whole multiples of its quantity."},
	{Key: "floor_hourly", Label: "cut to a whole number", Help: "The hourly figure loses its fraction, as Slurm's billing does."},
	{Key: "floating_point", Label: "cut as Slurm's arithmetic does", Only: Slurm, Help: "Slurm makes 50 × 0.58 a little under 29, and so bills 28."},
}

// Combine says how the terms of a rate make one figure.
type Combine string

// The ways to combine terms.
const (
	Sum         Combine = "sum"
	Max         Combine = "max"
	MaxPlusGPUs Combine = "max_plus_gpus"
)

// Adds reports whether a term always counts. Of the others, only the dearest does.
func (r *Rate) Adds(t Term) bool {
	return r.Combine != Max && (r.Combine != MaxPlusGPUs || t.Resource.OfGPUs())
}

// Term is the price of an hour of some quantity of one resource, such as 37.86 for 4 GPUs.
type Term struct {
	Resource Resource `yaml:"resource"`
	// GPUType narrows a term for GPUs, or for shares of them, to one type.
	GPUType string     `yaml:"gpu_type,omitempty"`
	Price   job.Amount `yaml:"price"`
	// Per is the quantity for nodes, GPUs and CPUs, where zero means 1. PerMemory is the quantity for memory.
	Per       int      `yaml:"per,omitempty"`
	PerMemory job.Size `yaml:"per_memory,omitempty"`
}

var termFields = []Description{
	{Key: "resource"},
	{Key: "price", Label: "price an hour", places: 12},
	{Key: "per", Blank: "1"},
	{Key: "per_memory", Label: "per", Blank: "1"},
	{Key: "gpu_type", Label: "GPU type", Refers: ToGPUType, Blank: "any"},
}

// Quantity returns how much of the resource Price buys. Memory is in bytes.
func (t Term) Quantity() int64 {
	if t.Resource == Memory {
		return int64(t.PerMemory)
	}
	return int64(max(1, t.Per))
}

// Resource is something that a rate can price.
type Resource string

// The resources.
const (
	Node   Resource = "node"
	GPU    Resource = "gpu"
	CPU    Resource = "cpu"
	Memory Resource = "memory"
	Shard  Resource = Resource(job.Shard)
	MPS    Resource = Resource(job.MPS)
)

// OfGPUs reports whether the resource is GPUs or shares of them, and so may have a type.
func (r Resource) OfGPUs() bool { return r == GPU || r == Shard || r == MPS }

// Billing is what a queue or QoS adds to a rate.
type Billing struct {
	Factor     *job.Amount   `yaml:"factor,omitempty"`
	MinTime    time.Duration `yaml:"min_time,omitempty"`
	WholeNodes bool          `yaml:"whole_nodes,omitempty"`
}

var billingFields = []Description{
	{Section: "Billing", Key: "factor", Label: "price factor", Blank: "1", Says: "price × {value}", Help: "Multiplies the rate: 0.5 is half price, and 0 is free."},
	{Key: "min_time", Label: "shortest billed time", Says: "bills at least {value}", Help: "A shorter run pays for this long."},
	{Key: "whole_nodes", Label: "bills whole nodes", Says: "bills whole nodes", Help: "A job pays for all of each node that it touches."},
}

// Charging holds the site's answers to what a job pays for. A setting whose status is Assumed is an open question.
type Charging struct {
	SharedPaysForVnodes bool `yaml:"shared_pays_for_vnodes,omitempty"`
	ExclHoldsNode       bool `yaml:"excl_holds_node,omitempty"`
	WaiveNodeFailure    bool `yaml:"waive_node_failure,omitempty"`
	GPUsNotRecorded     bool `yaml:"gpus_not_recorded,omitempty"`
}

var chargingFields = []Description{
	{
		Key: "shared_pays_for_vnodes", Label: "shared jobs pay for their vnodes", Only: PBS,
		Help: "A shared job pays for the GPUs of every vnode that it touches. While this is assumed, estimates give both prices.",
	},
	{
		Key: "excl_holds_node", Label: "jobs with place=excl pay for whole nodes", Only: PBS,
		Help: "Otherwise they pay for the vnodes that they touch. While this is assumed, estimates give both prices.",
	},
	{
		Key: "waive_node_failure", Label: "node failures are free", Help: "A run that is lost to a node failure is not charged.",
		Says: "A run that is lost to a node failure is free.",
	},
	{Key: "gpus_not_recorded", Label: "accounting leaves GPUs out", Help: "A run whose record shows no GPU may have held some."},
}

// UnitOf returns what a rate counts in.
func (s *Site) UnitOf(r *Rate) string { return cmp.Or(r.Unit, s.Unit) }

// Key names the rate in a status path: "queue/model", either alone, or "default", and then any kind of job: "default/with_gpus".
func (r *Rate) Key() string {
	key := cmp.Or(r.Queue, r.Model, "default")
	if r.Queue != "" && r.Model != "" {
		key += "/" + r.Model
	}
	if r.Only() != "" {
		key += "/" + string(r.Jobs)
	}
	return key
}
