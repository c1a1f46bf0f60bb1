package review

import (
	"cmp"
	"fmt"
	"strings"

	"gpuportal/internal/job"
	"gpuportal/internal/usage"
)

// nearLimit is how close to a limit, in percent, a run may have been held back by it. A job may save its work and stop just
// before its time is up, and a peak of memory stays just under what the kernel allows.
const nearLimit = 2

// shortage is how a run met one of its limits. It is zero for a run that kept clear of it.
type shortage struct {
	how string
	// ranOut is false for a run that completed all the same.
	ranOut bool
}

func timeShortage(run *usage.Run) shortage {
	f := &run.Facts
	if f.EndState == job.TimedOut {
		return shortage{"ran out of time", true}
	}
	return shortageOf(f, f.Duration().Seconds(), f.Walltime.Value.Seconds(), "time")
}

func memoryShortage(run *usage.Run) shortage {
	f := &run.Facts
	switch {
	case f.EndState == job.OutOfMemory:
		return shortage{"ran out of memory", true}
	case run.Killed() && f.EndState != job.TimedOut:
		return shortage{"was killed, perhaps for using more than it asked for", true}
	}
	used := f.Used()
	// Each node has its own limit, so the fullest counts as if all were like it.
	fullest := max(used.NodeMemory.Value, used.TaskMemory.Value)
	peak := max(float64(used.Memory.Value), float64(fullest)*float64(f.Assigned.Nodes))
	return shortageOf(f, peak, float64(MemoryGiven(f)), "memory")
}

func shortageOf(f *job.Run, used, limit float64, of string) shortage {
	if limit == 0 || 100*used < (100-nearLimit)*limit {
		return shortage{}
	}
	how := fmt.Sprintf("came within %d%% of its %s limit", nearLimit, of)
	if used >= limit {
		how = "reached its " + of + " limit"
	}
	return shortage{how, f.EndState != job.Completed}
}

// noteLimits keeps the first run that met each limit. Only a run of the same request can stop every cut.
func (e *evidence) noteLimits(run *usage.Run, name string, sameRequest bool) {
	note := func(first *string, s shortage) {
		if s.how != "" {
			*first = cmp.Or(*first, name+" "+s.how)
		}
		if s.ranOut && sameRequest {
			e.ranOut = cmp.Or(e.ranOut, name+" "+s.how)
		}
	}
	note(&e.shortOfTime, timeShortage(run))
	note(&e.shortOfMemory, memoryShortage(run))
}

// mustKeep returns what of a job's resources no advice may cut.
func (e *evidence) mustKeep(had job.Resources) (kept job.Resources) {
	if e.ranOut != "" {
		return had
	}
	if e.shortOfTime != "" {
		kept.CPUs = had.CPUs
	}
	if e.shortOfMemory != "" {
		kept.Mem = had.Mem
	}
	return kept
}

// withheld says which cuts are not offered, and why.
func (e *evidence) withheld() string {
	if e.ranOut != "" {
		return "No smaller request is offered, because " + e.ranOut + "."
	}
	var sentences []string
	if e.shortOfTime != "" {
		sentences = append(sentences, "Time and cores are not cut, because "+e.shortOfTime+".")
	}
	if e.shortOfMemory != "" {
		sentences = append(sentences, "Memory is not cut, because "+e.shortOfMemory+".")
	}
	return strings.Join(sentences, " ")
}

// Remedy says in a few words what may help a run that ran out of time or memory. For any other it says nothing.
func Remedy(run *usage.Run) string {
	switch {
	case timeShortage(run).ranOut:
		return "Try more time, or save checkpoints."
	case memoryShortage(run).ranOut:
		return "Try more memory."
	}
	return ""
}
