package cluster

import (
	"cmp"
	"slices"
	"time"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler"
	"gpuportal/internal/scheduler/directive"
	"gpuportal/internal/site"
)

// Job is a running or waiting job as of its snapshot, or a whole array. An array's facts are those of the task that is
// furthest on, apart from its counts and amounts, which are sums, and what it says of waiting.
type Job struct {
	Server, ID string
	// IsArray marks the row for a whole array. Its ID is the array's number, which Filter.Array takes.
	IsArray bool `json:",omitempty"`
	// Hidden says that the viewer may not see Name, User and Project, nor any text that could hold them.
	Hidden              bool   `json:"-"`
	Name, User, Project string `json:",omitempty"`
	// Model is empty if it is not known, and reads "a+b" for a job that spans two.
	Queue, QoS, Model string `json:",omitempty"`

	State job.State
	// Running and Waiting count tasks. A suspended one counts as running.
	Running, Waiting int `json:",omitempty"`
	// Reason is why it waits, in the scheduler's words, and Why is that in plain ones if the portal knows them.
	Reason    string    `json:",omitempty"`
	Why       string    `json:"-"`
	CannotRun *Obstacle `json:",omitempty"`
	// InReservation says that it runs, or will run, on reserved nodes.
	InReservation bool `json:",omitempty"`

	Submitted, Start, EstimatedStart time.Time                   `json:",omitzero"`
	Walltime                         job.Optional[time.Duration] `json:",omitzero"`

	// Nodes and GPUs are what one task holds, or would hold. AskedGPUs is fewer where exclusivity holds more.
	Nodes, GPUs, AskedGPUs int `json:",omitempty"`
	// Shares are its shards or MPS shares, which GPUs leaves out.
	Shares job.GPUShares `json:",omitzero"`
	// Hosts names the first few of its nodes.
	Hosts string `json:",omitempty"`
	// Options are those of job.Live.
	Options []string `json:",omitempty"`
	// GPUUse is that of job.Live.
	GPUUse []job.LiveGPU `json:",omitempty"`
	// Idle is those of its GPUs that have been idle for site.ShortestIdle or more.
	Idle Idle `json:",omitzero"`
	Cost
}

// Cost is what a live job costs.
type Cost struct {
	// Unit is empty for a job with no price, and Caveat then says why.
	Unit string `json:",omitempty"`
	// PerHour is for one task. SoFar is up to the snapshot, and AtMost is for the whole time limit, both over all tasks.
	PerHour, SoFar job.Amount
	AtMost         job.Optional[job.Amount] `json:",omitzero"`
	// Caveat is set for a price that the engine cannot vouch for, and must be shown with it.
	Caveat string `json:",omitempty"`
}

// Obstacle is why a waiting job can never run.
type Obstacle struct {
	Code    job.Code
	Message string
	// Fix is an order of a few words that was found to remove it, if there is one.
	Fix string
}

// Request returns what one task asks for, to estimate or to open in the builder. It reports false if that is not known.
func (j *Job) Request(s *site.Site) (job.Request, bool) {
	reading := j.read(s)
	return reading.Request, !reading.Incomplete
}

func (j *Job) read(s *site.Site) directive.Reading {
	reading := scheduler.For(s).Read(job.Source{Args: j.Options})
	reading.Incomplete = reading.Incomplete || len(j.Options) == 0
	r := &reading.Request
	r.Walltime = j.Walltime
	if queue := s.Queue(j.Queue, j.Server); queue == nil || !queue.Routed {
		r.Queue, r.PBS.Routed = j.Queue, queue != nil && queue.RouteOnly
	}
	if scheduler.TraitsOf(s.Scheduler).NamesServer && len(s.Servers) > 1 {
		r.Server = j.Server
	}
	if s.QoSNamed(j.QoS) != nil {
		r.QoS = j.QoS
	}
	return reading
}

// stages is the order of the job list.
var stages = []job.State{job.Running, job.Suspended, job.Queued, job.Deferred, job.Held}

func (j *Job) stage() int { return slices.Index(stages, j.State) }

// entry is a row of the table of live jobs.
type entry struct {
	Job
	array, taskPrefix string
	counted           counted
	// prediction is set for a waiting job.
	prediction *prediction
	// longIdle is set where the site alerts the job's user.
	longIdle Idle
}

// arraysOf returns a row for each array that the entries belong to.
func arraysOf(entries []entry) []entry {
	var arrays []entry
	index := map[string]int{}
	for i := range entries {
		e := &entries[i]
		if at, seen := index[e.array]; seen {
			arrays[at].Job = merge(arrays[at].Job, e.Job)
		} else if e.array != "" {
			index[e.array] = len(arrays)
			arrays = append(arrays, entry{Job: e.Job})
		}
	}
	for id, at := range index {
		arrays[at].ID, arrays[at].IsArray = id, true
		arrays[at].GPUUse, arrays[at].Idle = nil, Idle{} // One task's would pass for them all.
	}
	return arrays
}

const mixedUnits = "Its tasks are charged in different units."

func merge(a, b Job) Job {
	if b.stage() < a.stage() || b.stage() == a.stage() && b.Start.Before(a.Start) {
		a, b = b, a
	}
	a.Running, a.Waiting = a.Running+b.Running, a.Waiting+b.Waiting
	a.Reason = cmp.Or(a.Reason, b.Reason)
	a.CannotRun = cmp.Or(a.CannotRun, b.CannotRun)
	a.EstimatedStart = cmp.Or(a.EstimatedStart, b.EstimatedStart)
	a.Caveat = cmp.Or(a.Caveat, b.Caveat)
	if a.Unit != b.Unit {
		a.Cost = Cost{Caveat: cmp.Or(a.Caveat, mixedUnits)}
		return a
	}
	a.SoFar = a.SoFar.Add(b.SoFar)
	a.AtMost = job.Optional[job.Amount]{Value: a.AtMost.Value.Add(b.AtMost.Value), Set: a.AtMost.Set && b.AtMost.Set}
	return a
}
