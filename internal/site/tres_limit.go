package site

import (
	"slices"
	"strings"

	"gpuportal/internal/job"
)

// TRESLimit is a limit of a Slurm QoS, in Slurm's own terms, that has no field in Limits. The portal holds one job alone to it.
type TRESLimit struct {
	Limit    LimitKind `yaml:"limit"`
	Resource Resource  `yaml:"resource"`
	GPUType  string    `yaml:"gpu_type,omitempty"`
	// Amount is in MB for memory. Zero is a limit like any other.
	Amount int `yaml:"amount,omitempty"`
}

// What a limit can count, besides the resources that a rate can price.
const (
	BillingUnits Resource = "billing"
	Job          Resource = "job"
)

// LimitKind is a column of sacctmgr's list of QoS.
type LimitKind string

// These are the kinds that some code treats specially.
const (
	MaxTRES        LimitKind = "MaxTRES"
	MinTRES        LimitKind = "MinTRES"
	MaxTRESPerNode LimitKind = "MaxTRESPerNode"
	GrpTRESMins    LimitKind = "GrpTRESMins"
)

// LimitMeaning says what a kind of limit counts.
type LimitMeaning struct {
	Kind LimitKind
	// Option sets it with sacctmgr, and Scope ends the phrase "allows 4 GPUs".
	Option, Scope string
	Counts        Measure
}

// Measure is what a limit holds against its amount.
type Measure int

// The measures. Minutes is a resource times the time limit, and an array is as many QueuedJobs as it has tasks.
const (
	Holdings Measure = iota
	Minutes
	QueuedJobs
	RunningJobs
)

// LimitMeanings lists every kind.
var LimitMeanings = []LimitMeaning{
	{MaxTRES, "MaxTRESPerJob", "", Holdings},
	{MinTRES, "MinTRESPerJob", "", Holdings},
	{MaxTRESPerNode, "MaxTRESPerNode", " a node", Holdings},
	{"MaxTRESPU", "MaxTRESPerUser", " per user", Holdings},
	{"MaxTRESPA", "MaxTRESPerAccount", " per account", Holdings},
	{"GrpTRES", "GrpTRES", " for all jobs together", Holdings},
	{"MaxTRESMins", "MaxTRESMinsPerJob", "", Minutes},
	{"MaxTRESRunMinsPU", "MaxTRESRunMinsPerUser", " running per user", Minutes},
	{"MaxTRESRunMinsPA", "MaxTRESRunMinsPerAccount", " running per account", Minutes},
	{"GrpTRESRunMins", "GrpTRESRunMins", " running for all jobs together", Minutes},
	{GrpTRESMins, "GrpTRESMins", " for all jobs ever", Minutes},
	{"MaxSubmitPU", "MaxSubmitJobsPerUser", " per user", QueuedJobs},
	{"MaxSubmitPA", "MaxSubmitJobsPerAccount", " per account", QueuedJobs},
	{"GrpSubmit", "GrpSubmitJobs", " for all users together", QueuedJobs},
	{"MaxJobsPU", "MaxJobsPerUser", " running per user", RunningJobs},
	{"MaxJobsPA", "MaxJobsPerAccount", " running per account", RunningJobs},
	{"GrpJobs", "GrpJobs", " running for all users together", RunningJobs},
}

var tresLimitFields = []Description{
	{Key: "limit", Choices: job.Each(LimitMeanings, func(m LimitMeaning) Choice { return Choice{string(m.Kind), string(m.Kind)} })},
	{Key: "resource", Choices: []Choice{
		{string(GPU), "GPUs"}, {string(CPU), "CPUs"}, {string(Memory), "MB of memory"}, {string(Node), "nodes"}, {string(BillingUnits), "billing"},
		{string(Job), "jobs"}, {string(Shard), "shards"}, {string(MPS), "MPS shares"},
	}},
	{Key: "gpu_type", Label: "GPU type", Refers: ToGPUType, Blank: "any"},
	{Key: "amount", Large: true, Blank: "0"},
}

// Meaning returns what the kind counts.
func (k LimitKind) Meaning() LimitMeaning {
	meaning, _ := job.First(LimitMeanings, func(m LimitMeaning) bool { return m.Kind == k })
	return meaning
}

// CountsJobs reports whether the limit is on a number of jobs, and not on what they hold.
func (m LimitMeaning) CountsJobs() bool { return m.Counts == QueuedJobs || m.Counts == RunningJobs }

// SameAs reports whether two are the same setting, whatever their amounts.
func (l TRESLimit) SameAs(other TRESLimit) bool {
	other.Amount = l.Amount
	return l == other
}

// SetBy reports whether a QoS, which may be nil, has an amount of its own for the same setting.
func (l TRESLimit) SetBy(q *QoS) bool { return q != nil && slices.ContainsFunc(q.TRESLimits, l.SameAs) }

// Quantity words an amount of what the limit counts: "4 a100 GPUs", or "600 CPU-minutes".
func (l TRESLimit) Quantity(n int) string {
	noun := string(l.Resource)
	switch l.Resource {
	case GPU:
		noun = strings.TrimSpace(l.GPUType + " GPU")
	case CPU:
		noun = "CPU"
	case Memory:
		noun = "MB"
	case BillingUnits:
		noun = "billing unit"
	case Shard, MPS:
		noun = strings.TrimSpace(l.GPUType + " " + job.ShareKind(l.Resource).Noun())
	case Node, Job:
	}
	switch {
	case l.Limit.Meaning().Counts == Minutes:
		return job.Count(n, noun+"-minute")
	case l.Resource == Memory:
		return (job.Size(n) * job.MiB).String()
	}
	return job.Count(n, noun)
}

// Allowed words the amount with its scope: "4 a100 GPUs per user".
func (l TRESLimit) Allowed() string { return l.Quantity(l.Amount) + l.Limit.Meaning().Scope }

func (v *validator) tresLimits(q *QoS) {
	for i := range q.TRESLimits {
		switch l := &q.TRESLimits[i]; {
		case slices.ContainsFunc(q.TRESLimits[:i], l.SameAs):
			v.report(l, "an earlier row has the same limit and resource")
		case l.GPUType != "" && !l.Resource.OfGPUs():
			v.report(&l.GPUType, "is only for a limit on GPUs")
		case l.Limit.Meaning().CountsJobs() && l.Resource != Job:
			v.report(&l.Resource, "must be job, since %s counts jobs", l.Limit)
		case l.Limit.Meaning().Kind != "" && !l.Limit.Meaning().CountsJobs() && l.Resource == Job:
			v.report(&l.Resource, "cannot be job, since %s counts what jobs hold", l.Limit)
		}
	}
}
