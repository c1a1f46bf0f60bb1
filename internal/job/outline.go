package job

import (
	"cmp"
	"hash/maphash"
	"time"
)

// Outline is what tells the runs of one job apart. It holds no pointer, so that millions are cheap to keep.
type Outline struct {
	// Times are seconds since 1970. A fact that the record left out is zero.
	Start, End, submitted int64
	Seconds, GPUs         int32
	count, nodes          int32
	user, place, state    uint32
	// Recorded says that Seconds is the scheduler's own count, and GoesOn that the job may have a later run.
	Recorded, GoesOn bool
	// clippable marks a record of sacct, whose -T cuts a run's times down to the window that was asked for.
	clippable, inDoubt bool
}

var outlineSeed = maphash.MakeSeed()

//nolint:gosec // Part of a hash will do.
func digest(text string) uint32 {
	if text == "" {
		return 0
	}
	return uint32(maphash.String(outlineSeed, text)) | 1
}

// Outline returns the outline of a run that has passed Check.
//
//nolint:gosec // Check bounds the numbers.
func (r *Run) Outline() Outline {
	return Outline{
		Start: r.Start.Unix(), End: r.End.Unix(), submitted: max(0, r.Submitted.Unix()),
		Seconds: int32(r.recordedDuration() / time.Second), GPUs: int32(r.Assigned.GPUs),
		count: int32(r.Count), nodes: int32(r.Assigned.Nodes),
		user: digest(r.User), place: digest(cmp.Or(r.ExecVnode, r.NodeList)), state: digest(string(r.EndState)),
		Recorded:  r.Elapsed.Set,
		GoesOn:    r.EndState == Requeued || r.EndState == Resized || r.EndState == Preempted || r.EndState == NodeFailure,
		clippable: r.ExecVnode == "" && !r.NeverStarted, inDoubt: r.HourInDoubt,
	}
}

// Sketch returns a run with the outline's times and size.
func (o Outline) Sketch() Run {
	r := Run{
		Start: time.Unix(o.Start, 0), End: time.Unix(o.End, 0), Submitted: time.Unix(o.submitted, 0),
		Elapsed:  Optional[time.Duration]{Value: time.Duration(o.Seconds) * time.Second, Set: o.Recorded},
		Assigned: Allotment{Nodes: int(o.nodes), Resources: Resources{GPUs: int(o.GPUs)}},
	}
	if o.GoesOn {
		r.EndState = Requeued
	}
	return r
}

func differ[T comparable](a, b T) bool {
	var unknown T
	return a != b && a != unknown && b != unknown
}

// alike reports whether two records could be of the same job in the same place, and end in the same way.
func (o Outline) alike(other Outline) bool {
	return !differ(o.state, other.state) && !differ(o.user, other.user) &&
		!differ(o.place, other.place) && !differ(o.nodes, other.nodes) && !differ(o.GPUs, other.GPUs)
}

// minute is how far apart, in seconds, old PBS servers write a rerun's two records, and sacct's windows may lie.
const minute = 60

// SameRun reports whether two records of one job id are of one run.
func (o Outline) SameRun(other Outline) bool {
	if other.Start < o.Start {
		o, other = other, o
	}
	sameSubmission := o.submitted != 0 && o.submitted == other.submitted
	gap := other.Start - o.End
	switch {
	case differ(o.count, other.count):
		return false
	case o.Start == other.Start && min(o.End, other.End) > o.Start:
		return true
	case o.Start == other.Start && o.GoesOn:
		// A run of no length leaves its second free for the next.
		timedApart := o.Recorded && other.Recorded && o.Seconds != other.Seconds && min(o.count, other.count) == 0
		twice := max(o.End, other.End)-o.Start <= minute && !timedApart
		return o.alike(other) && !differ(o.submitted, other.submitted) && (twice || o.clippable && sameSubmission)
	case o.Start == other.Start:
		return o.alike(other)
	case !o.clippable || !other.clippable || !o.alike(other):
		return false
	case gap < 0:
		// A job is never in two runs at once, though the hour that repeats can make it seem so.
		return sameSubmission || !o.inDoubt && !other.inDoubt
	case o.GoesOn:
		// Slurm gives each of a job's runs a time of submission of its own.
		return gap <= 1 && sameSubmission
	}
	return gap <= 1 || gap <= minute && sameSubmission
}

// IsWindowWith reports whether two records of one run may differ in their times only because sacct cut them to windows.
func (o Outline) IsWindowWith(other Outline) bool {
	return o.clippable && other.clippable && o.alike(other) && (o.Start != other.Start || o.End != other.End) && !o.shiftedFrom(other)
}

// shiftedFrom reports whether all of a record's times are off by the same amount, as when it was written in another time zone.
// A submission at the very start shows nothing, since that could have been cut to a window too.
func (o Outline) shiftedFrom(other Outline) bool {
	shift := o.Start - other.Start
	return o.submitted != o.Start && o.submitted-other.submitted == shift && o.End-other.End == shift
}

// Join returns what two records of one run show together. The first stands, and the other fills its gaps or widens it.
func (o Outline) Join(other Outline) Outline {
	switch {
	case o.IsWindowWith(other):
		o.widen(other)
	case other.Recorded && !o.Recorded:
		o.Seconds = other.Seconds
	}
	o.Recorded = o.Recorded || other.Recorded
	o.GPUs, o.count = cmp.Or(o.GPUs, other.GPUs), cmp.Or(o.count, other.count)
	return o
}

func (o *Outline) widen(other Outline) {
	own, others := o.End-o.Start-int64(o.Seconds), other.End-other.Start-int64(other.Seconds)
	// Suspended time that could lie in both windows is taken to.
	overlap := max(0, min(o.End, other.End)-max(o.Start, other.Start))
	suspended := own + others - min(own, others, overlap)
	o.Start, o.End = min(o.Start, other.Start), max(o.End, other.End)
	o.Seconds = int32(min(max(0, o.End-o.Start-suspended), int64(MaxWalltime/time.Second)))
}
