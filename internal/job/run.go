package job

import (
	"errors"
	"fmt"
	"slices"
	"time"
)

// Run is what a scheduler recorded of one start of one job, so a requeued job has two. It holds no price.
// A fact that the record left out has its zero value.
type Run struct {
	// Server is the PBS server or Slurm cluster, and ID the job as users write it: 10_0, 123+0 or 6[1].
	Server, ID string
	Name, User string
	// The site's rules say which of Account, Group and Project is the code that it charges.
	Account, Group, Project string
	Queue, QoS, Reservation string

	Submitted, Start, End time.Time
	// HourInDoubt says that Start and End were clock times of the hour that repeats in autumn, and may be an hour early.
	HourInDoubt bool
	// ClockOffset is how far the PBS server's clocks were ahead of UTC when the run ended.
	ClockOffset Optional[time.Duration]
	// Count is which of its job's starts this is, from 1.
	Count int
	// NeverStarted marks a job that ended while it waited. It held nothing, and its Start is its End.
	NeverStarted bool
	// Elapsed is the scheduler's own count, which leaves out time spent suspended.
	Elapsed  Optional[time.Duration]
	EndState EndState
	// ExitStatus is the script's, or one of PBS's own if it is below zero.
	ExitStatus Optional[int]

	Walltime        Optional[time.Duration]
	Asked, Assigned Allotment

	// Select, Place, ExecHost and ExecVnode are PBS's own words for what the job asked for and where it ran.
	Select, Place, ExecHost, ExecVnode string
	JobWide                            ResourceList
	// Options, Constraint and NodeList are Slurm's, and Billing is the hourly figure that Slurm worked out.
	Options              Options
	Constraint, NodeList string
	Billing              Optional[int]
	Use                  Use

	// Event is set if this is no run, but a record from the course of one. Phases are what such records make of a run.
	Event  Event
	Phases []Phase
}

// Allotment is all that a job asked for or was given, over all its nodes.
type Allotment struct {
	Nodes int
	Resources
	// GPUTypes divides the GPUs by type where the record does, in order of name.
	GPUTypes []GPUCount
	// Shares are its shards or MPS shares, in order of name. They are not among its GPUs.
	Shares []GPUShares
}

// IsZero reports whether the record says nothing of it.
func (a Allotment) IsZero() bool { return a.Nodes == 0 && a.Resources.IsZero() }

// EndState is how a run ended.
type EndState string

// The end states. Slurm closes a run as Resized, and opens another, when a job gives up nodes.
const (
	Completed   EndState = "completed"
	Failed      EndState = "failed"
	OutOfMemory EndState = "out_of_memory"
	TimedOut    EndState = "timed_out"
	Cancelled   EndState = "cancelled"
	Requeued    EndState = "requeued"
	Preempted   EndState = "preempted"
	NodeFailure EndState = "node_failure"
	Resized     EndState = "resized"
)

// AskedOrAssigned returns what the job asked for or, if the record does not say, what it was given.
func (r *Run) AskedOrAssigned() Allotment {
	if r.Asked.IsZero() {
		return r.Assigned
	}
	return r.Asked
}

// Duration returns the time that the run is charged for: that of its phases, or Elapsed, or else End less Start.
func (r *Run) Duration() time.Duration {
	if r.Phases == nil {
		return r.recordedDuration()
	}
	var total time.Duration
	for _, p := range r.Phases {
		total += p.Elapsed
	}
	return min(total, MaxWalltime)
}

func (r *Run) recordedDuration() time.Duration { return r.Elapsed.Or(r.End.Sub(r.Start)) }

// The limits of a run's facts.
const (
	maxRunName   = 255
	maxRunCount  = 100_000_000
	maxRunMemory = 1000 * MaxSize
	year2000     = 946_684_800
	year3000     = 32_503_680_000
)

// Check returns the first reason why the facts cannot be those of a real run, or nil.
func (r *Run) Check() error {
	switch {
	case r.ID == "":
		return errors.New("the job has no id")
	case r.Start.Unix() < year2000 || r.End.Unix() >= year3000:
		return fmt.Errorf("the job ran from %s to %s, outside the years 2000 to 2999",
			r.Start.UTC().Format(time.DateOnly), r.End.UTC().Format(time.DateOnly))
	case r.End.Before(r.Start):
		return errors.New("the job ends before it starts")
	case r.Duration() < 0 || r.Duration() > MaxWalltime:
		return fmt.Errorf("the job's elapsed time is not between 0 and %s", FormatDuration(MaxWalltime))
	case r.Walltime.Value < 0 || r.Walltime.Value > 2*MaxWalltime:
		return errors.New("the job's time limit is out of range")
	case !r.Asked.inRange() || !r.Assigned.inRange():
		return fmt.Errorf("the job's resources are below zero or over %s CPUs, GPUs or nodes", Number(maxRunCount))
	case r.ExitStatus.Value != int(int32(r.ExitStatus.Value)) || r.Billing.Value < 0: //nolint:gosec // The overflow is the test.
		return errors.New("the job's exit status or billing is out of range")
	case r.Count < 0 || r.Count > maxRunCount || r.ClockOffset.Value.Abs() > Day:
		return errors.New("the job's run count or the offset of its clock is out of range")
	case r.Event.Kind != "" && max(r.Asked.Mem, r.Assigned.Mem) > MaxSize:
		return fmt.Errorf("the job's memory is over the portal's limit of %s", MaxSize)
	case !slices.Contains(eventKinds, r.Event.Kind):
		return fmt.Errorf("%s is not an event in a run", Quote(string(r.Event.Kind)))
	}
	switch r.EndState {
	case "", Completed, Failed, OutOfMemory, TimedOut, Cancelled, Requeued, Preempted, NodeFailure, Resized:
	default:
		return fmt.Errorf("%s is not a way for a run to end", Quote(string(r.EndState)))
	}
	return checkNames(r.Server, r.ID, r.User, r.Account, r.Group, r.Project, r.Queue)
}

func checkNames(names ...string) error {
	for _, name := range names {
		if len(name) > maxRunName {
			return fmt.Errorf("the name %s is over the portal's limit of %d bytes", Quote(name), maxRunName)
		}
	}
	return nil
}

func (a Allotment) inRange() bool {
	for _, s := range a.Shares {
		if !s.Kind.Valid() || s.Count < 1 || s.Count > maxRunCount {
			return false
		}
	}
	typed := 0
	for _, g := range a.GPUTypes {
		if g.Count < 0 || g.Count > a.GPUs {
			return false
		}
		typed += g.Count
	}
	return typed <= a.GPUs && min(a.Nodes, a.CPUs, a.GPUs) >= 0 && max(a.Nodes, a.CPUs, a.GPUs) <= maxRunCount &&
		a.Mem >= 0 && a.Mem <= maxRunMemory
}
