// Package wire is the JSON between a collector and the portal. A fact with no field here never leaves the cluster.
package wire

import (
	"time"

	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// The limits of one request. MaxBody holds before and after it is uncompressed.
const (
	MaxBody = 128 * job.MiB
	MaxRuns = 5000
)

// Briefing is what a collector needs to know of its site.
type Briefing struct {
	Scheduler    site.Scheduler `json:"scheduler" enum:"pbs,slurm"`
	Servers      []Progress     `json:"servers" nullable:"false"`
	TokenExpires time.Time      `json:"token_expires"`
}

// Progress says how far one PBS server's or Slurm cluster's accounting is in the ledger.
type Progress struct {
	Server  string `json:"server"`
	Cursor  string `json:"cursor" doc:"As it came with the latest batch of runs. It is empty before the first."`
	Failure string `json:"failure,omitempty" doc:"Why the accounting could not be read, until the next batch, which may have no runs."`
}

// Allotment is resources over all of a job's nodes, or those of one vnode.
type Allotment struct {
	Nodes    int         `json:"nodes,omitempty"`
	CPUs     int         `json:"cpus,omitempty"`
	GPUs     int         `json:"gpus,omitempty"`
	MemBytes int64       `json:"mem_bytes,omitempty"`
	GPUTypes []TypedGPUs `json:"gpu_types,omitempty" doc:"In order of name."`
	Shares   []GPUShares `json:"gpu_shares,omitempty" doc:"Shards or MPS shares, in order of name. They are not among the GPUs."`
}

// GPUShares is the shares of one kind and type.
type GPUShares struct {
	Kind  job.ShareKind `json:"kind" enum:"shard,mps"`
	Type  string        `json:"type,omitempty"`
	Count int           `json:"count"`
}

// TypedGPUs is the GPUs of one type.
type TypedGPUs struct {
	Type  string `json:"type"`
	Count int    `json:"count"`
}

func typedGPUsOf(g job.GPUCount) TypedGPUs { return TypedGPUs(g) }

func (g TypedGPUs) facts() job.GPUCount { return job.GPUCount(g) }

func allotmentOf(a job.Allotment) Allotment {
	types := job.Each(a.GPUTypes, typedGPUsOf)
	sent := Allotment{Nodes: a.Nodes, CPUs: a.CPUs, GPUs: a.GPUs, MemBytes: int64(a.Mem), GPUTypes: types}
	for _, s := range a.Shares {
		sent.Shares = append(sent.Shares, GPUShares(s))
	}
	return sent
}

func (a *Allotment) facts() job.Allotment {
	types := job.Each(a.GPUTypes, TypedGPUs.facts)
	facts := job.Allotment{Nodes: a.Nodes, Resources: job.Resources{CPUs: a.CPUs, GPUs: a.GPUs, Mem: job.Size(a.MemBytes)}, GPUTypes: types}
	for _, s := range a.Shares {
		facts.Shares = append(facts.Shares, job.GPUShares(s))
	}
	return facts
}

// JobFacts is what a live job and a finished run both have.
type JobFacts struct {
	ID              string    `json:"id" doc:"As users write it, with no server: 10_0, 123+0 or 6[1]."`
	Name            string    `json:"name,omitempty"`
	User            string    `json:"user,omitempty"`
	Account         string    `json:"account,omitempty"`
	Group           string    `json:"group,omitempty"`
	Project         string    `json:"project,omitempty"`
	Queue           string    `json:"queue,omitempty"`
	QoS             string    `json:"qos,omitempty"`
	Submitted       time.Time `json:"submitted,omitzero"`
	Start           time.Time `json:"start,omitzero"`
	WalltimeSeconds *int32    `json:"walltime_seconds,omitempty"`
	Asked           Allotment `json:"asked,omitzero"`
	Assigned        Allotment `json:"assigned,omitzero"`
	Select          string    `json:"select,omitempty"`
	Place           string    `json:"place,omitempty"`
	ExecHost        string    `json:"exec_host,omitempty" doc:"The host of each chunk of exec_vnode, joined by +."`
	ExecVnode       string    `json:"exec_vnode,omitempty"`
	JobWide         string    `json:"job_wide,omitempty" doc:"The site's own PBS resources whose value is one word: gpu_type=a100,job_priority=premium."`
	NodeList        string    `json:"node_list,omitempty"`
}

func secondsOf(d job.Optional[time.Duration]) *int32 {
	if !d.Set {
		return nil
	}
	return new(int32(d.Value / time.Second)) //nolint:gosec // A checked job's times are within 20 years.
}

func durationOf(seconds *int32) job.Optional[time.Duration] {
	if seconds == nil {
		return job.Optional[time.Duration]{}
	}
	return job.Some(time.Duration(*seconds) * time.Second)
}
