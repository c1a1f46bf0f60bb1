package job

import (
	"cmp"
	"slices"
	"time"
)

// Event marks a record that ends no run, and tells of something in the course of one.
type Event struct {
	Kind EventKind
	// Clock is what the PBS server's clocks showed, read as if in UTC, since a log's stamps have no zone.
	Clock time.Time
}

// EventKind is what an Event tells of. It is empty for the record of a finished run.
type EventKind string

// The kinds. PBS writes what a job held BeforeRelease of some nodes, and what it kept AfterRelease.
// StillRunning is the part of a run that sacct -T showed before the run had ended.
const (
	BeforeRelease EventKind = "before_release"
	AfterRelease  EventKind = "after_release"
	Suspension    EventKind = "suspension"
	Resumption    EventKind = "resumption"
	StillRunning  EventKind = "still_running"
)

var eventKinds = []EventKind{"", BeforeRelease, AfterRelease, Suspension, Resumption, StillRunning}

// Phase is a stretch of a run in which it held the same resources. Elapsed leaves out time spent suspended.
type Phase struct {
	Elapsed                     time.Duration
	Select, ExecHost, ExecVnode string
	Assigned                    Allotment
}

func phaseOf(r *Run, elapsed time.Duration) Phase {
	return Phase{elapsed, r.Select, r.ExecHost, r.ExecVnode, r.Assigned}
}

// During returns the run as if it had been just that phase.
func (r *Run) During(p Phase) *Run {
	during := *r
	during.Phases, during.Elapsed = nil, Some(p.Elapsed)
	during.Select, during.ExecHost, during.ExecVnode = cmp.Or(p.Select, r.Select), p.ExecHost, p.ExecVnode
	during.Assigned = p.Assigned
	// PBS assigns what was asked for, but may keep no count of GPUs on its vnodes.
	if p.ExecVnode != r.ExecVnode && r.Asked.GPUs == r.Assigned.GPUs {
		during.Asked = p.Assigned
	}
	return &during
}

// AtFirst returns the run with what it held when it started, which is what its request was given.
func (r *Run) AtFirst() *Run {
	if r.Phases == nil {
		return r
	}
	return r.During(r.Phases[0])
}

// PhasesBy divides a run by the events of its job, which may come in any order and more than once.
// It returns nil if they change nothing. The zone is that in which the server is thought to keep its clocks.
func (r *Run) PhasesBy(events []Run, zone *time.Location) []Phase {
	if r.NeverStarted || len(events) == 0 {
		return nil
	}
	var timeline []timedEvent
	first := r
	for i := range events {
		e := &events[i]
		at := r.momentOf(e.Event.Clock, zone)
		switch kind := e.Event.Kind; {
		case kind == Suspension || kind == Resumption:
			if !at.Before(r.Start) && !at.After(r.End) {
				timeline = append(timeline, timedEvent{at, e})
			}
		case !e.Start.Equal(r.Start) || r.End.Equal(r.Start):
		case kind == AfterRelease:
			timeline = append(timeline, timedEvent{at, e})
		case kind == BeforeRelease && bySize(e, first) > 0:
			// The record of a rerun shows only what the job had left.
			first = e
		}
	}
	released := slices.ContainsFunc(timeline, func(e timedEvent) bool { return e.Event.Kind == AfterRelease })
	if released || timeline != nil && !r.Elapsed.Set {
		return r.walk(first, timeline)
	}
	return r.withEarlierWindows(events)
}

type timedEvent struct {
	at time.Time
	*Run
}

func bySize(a, b *Run) int {
	x, y := &a.Assigned, &b.Assigned
	return cmp.Or(x.Nodes-y.Nodes, x.GPUs-y.GPUs, x.CPUs-y.CPUs, cmp.Compare(x.Mem, y.Mem), len(a.ExecVnode)-len(b.ExecVnode))
}

// momentOf goes by how far the server's clocks were from UTC when the run ended. A zone that agrees with that also
// knows whether they were changed in the course of the run.
func (r *Run) momentOf(clock time.Time, zone *time.Location) time.Time {
	_, offset := r.End.In(zone).Zone()
	atEnd := r.ClockOffset.Or(time.Duration(offset) * time.Second)
	at := clock.Add(-atEnd)
	if atEnd != time.Duration(offset)*time.Second {
		return at
	}
	_, then := at.In(zone).Zone()
	return clock.Add(-time.Duration(then) * time.Second)
}

// walk goes by the records' times, since PBS's own count of a run's time is wrong after a release.
func (r *Run) walk(first *Run, timeline []timedEvent) []Phase {
	// Within one second, a job's nodes only become fewer, and a suspension is taken to come before its resumption.
	slices.SortFunc(timeline, func(a, b timedEvent) int {
		return cmp.Or(a.at.Compare(b.at), bySize(b.Run, a.Run), slices.Index(eventKinds, a.Event.Kind)-slices.Index(eventKinds, b.Event.Kind))
	})
	phases := []Phase{phaseOf(first, 0)}
	reached, suspended := r.Start, false
	passTo := func(at time.Time) {
		step := max(0, min(at.Sub(reached), r.End.Sub(reached)))
		reached = reached.Add(step)
		if !suspended {
			phases[len(phases)-1].Elapsed += step
		}
	}
	for _, e := range timeline {
		passTo(e.at)
		switch kind := e.Event.Kind; {
		case kind != AfterRelease:
			suspended = kind == Suspension
		case e.ExecVnode != phases[len(phases)-1].ExecVnode:
			phases = append(phases, phaseOf(e.Run, 0))
		}
	}
	passTo(r.End)
	return phases
}

// withEarlierWindows adds the time that sacct showed a run to have had before the window in which it ended.
func (r *Run) withEarlierWindows(events []Run) []Phase {
	windows := Where(events, func(e *Run) bool { return e.Event.Kind == StillRunning })
	slices.SortFunc(windows, func(a, b *Run) int { return b.End.Compare(a.End) })
	whole := r.Outline()
	for _, e := range windows {
		window := e.Outline()
		if window.Start < whole.Start && whole.SameRun(window) {
			whole = whole.Join(window)
		}
	}
	if whole.Start == r.Start.Unix() {
		return nil
	}
	return []Phase{phaseOf(r, time.Duration(whole.Seconds)*time.Second)}
}
