package job

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"time"
)

// Live is a job that a scheduler lists as running or waiting. A fact that the listing left out has its zero value.
type Live struct {
	// ID is written as a Run's is. Tasks that wait as one entry are 10_[4-8] or 6[].
	ID string
	// RawID is Slurm's own number for a started task of an array or part of a heterogeneous job.
	RawID string
	// Array is the number of the array that it belongs to, and Tasks how many waiting tasks the entry stands for, if not one.
	Array string
	Tasks int
	State State
	// Reason is why it waits, in the scheduler's words.
	Reason string

	Name, User              string
	Account, Group, Project string
	Queue, QoS              string

	Submitted, Start time.Time
	// Ran is the scheduler's count of the time that it has run, which leaves out time spent suspended.
	// If Resumed is set, Ran counts up to then.
	Ran     Optional[time.Duration]
	Resumed time.Time
	// EstimatedStart is the scheduler's own, or the time that the job is deferred to.
	EstimatedStart time.Time
	// PlannedNodes are those that the scheduler keeps for it from then: a Slurm node list, or a PBS exec_vnode.
	PlannedNodes string
	// InReservation says that it runs, or will run, on reserved nodes.
	InReservation bool
	Walltime      Optional[time.Duration]

	// Options are qsub's or sbatch's for the same resources, a word each, without the queue, QoS and time limit.
	Options []string
	// Asked and Assigned are for one task.
	Asked, Assigned Allotment
	// Select, Place, ExecHost, ExecVnode and JobWide are PBS's, as in a Run. NodeList and Exclusive are Slurm's.
	Select, Place, ExecHost, ExecVnode string
	JobWide                            ResourceList
	NodeList                           string
	Exclusive                          bool
	// Billing is the hourly figure that Slurm gave a started job.
	Billing Optional[int]
	// GPUUse has an entry for each of a running job's GPUs that is being measured.
	GPUUse []LiveGPU
}

// State is what a live job is doing.
type State string

// The states. A Held job waits for a person or another job, and a Deferred one for a time.
const (
	Running   State = "running"
	Suspended State = "suspended"
	Queued    State = "queued"
	Held      State = "held"
	Deferred  State = "deferred"
)

// Waiting reports whether a job in that state has yet to start.
func (s State) Waiting() bool { return s == Queued || s == Held || s == Deferred }

// Count returns how many jobs or tasks the entry stands for.
func (l *Live) Count() int { return max(1, l.Tasks) }

// Check returns the first reason why the facts cannot be those of a real job, or nil.
func (l *Live) Check() error {
	switch {
	case l.ID == "":
		return errors.New("it has no id")
	case !l.State.Waiting() && l.State != Running && l.State != Suspended:
		return fmt.Errorf("%s is not a state", Quote(string(l.State)))
	case l.Tasks < 0 || l.Tasks > maxRunCount || !l.Asked.inRange() || !l.Assigned.inRange():
		return fmt.Errorf("its resources are below zero or over %s CPUs, GPUs, nodes or tasks", Number(maxRunCount))
	case l.Walltime.Value < 0 || l.Walltime.Value > MaxWalltime:
		return errors.New("its time limit is out of range")
	case l.PlannedNodes != "" && (l.EstimatedStart.IsZero() || !l.State.Waiting()):
		return errors.New("it has planned nodes, and no start to wait for")
	case len(l.GPUUse) > MostMeasuredGPUs || slices.ContainsFunc(l.GPUUse, LiveGPU.outOfRange):
		return fmt.Errorf("it has figures for over %s GPUs, or a GPU's mean or idle time is out of range", Number(MostMeasuredGPUs))
	case len(l.GPUUse) > 0 && l.State != Running:
		return errors.New("it has figures for its GPUs, and is not running")
	}
	for _, at := range [...]time.Time{l.Submitted, l.Start, l.EstimatedStart} {
		if !at.IsZero() && (at.Unix() < 0 || at.Unix() >= year3000) {
			return errors.New("one of its times is outside the years 1970 to 2999")
		}
	}
	return checkNames(l.ID, l.Array, l.User, l.Account, l.Group, l.Project, l.Queue, l.QoS)
}

func (g LiveGPU) outOfRange() bool {
	return math.IsNaN(g.Mean) || g.Mean < 0 || g.Mean > 100 || g.IdleFor < 0 || g.IdleFor > MaxWalltime
}

// countLag is how far PBS's count may trail a running job, whose host reports every two minutes by default.
const countLag = 5 * time.Minute

// Elapsed returns how long a started job has run by some moment, without the time that it was suspended.
func (l *Live) Elapsed(at time.Time) time.Duration {
	whole := max(0, at.Sub(l.Start))
	switch {
	case !l.Resumed.IsZero():
		return max(0, min(whole, l.Ran.Value+at.Sub(l.Resumed)))
	case !l.Ran.Set, l.State == Running && whole-l.Ran.Value <= countLag:
		return whole
	}
	return max(0, min(whole, l.Ran.Value))
}

// RunFor returns the run that a started job will have been if it ends after so long.
func (l *Live) RunFor(server string, elapsed time.Duration) Run {
	return Run{
		Server: server, ID: l.ID, Name: l.Name, User: l.User, Account: l.Account, Group: l.Group, Project: l.Project,
		Queue: l.Queue, QoS: l.QoS, Submitted: l.Submitted, Start: l.Start, End: l.Start.Add(elapsed), Elapsed: Some(elapsed),
		Walltime: l.Walltime, Asked: l.Asked, Assigned: l.Assigned,
		Select: l.Select, Place: l.Place, ExecHost: l.ExecHost, ExecVnode: l.ExecVnode, JobWide: l.JobWide, NodeList: l.NodeList,
	}
}
