package sacct

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/record"
)

// endStates holds every state that sacct gives. A job that has not ended has no end state.
var endStates = map[string]job.EndState{
	"COMPLETED": job.Completed, "FAILED": job.Failed, "LAUNCH_FAILED": job.Failed, "OUT_OF_MEMORY": job.OutOfMemory,
	"TIMEOUT": job.TimedOut, "DEADLINE": job.TimedOut, "CANCELLED": job.Cancelled, "REVOKED": job.Cancelled,
	"NODE_FAIL": job.NodeFailure, "BOOT_FAIL": job.NodeFailure, "PREEMPTED": job.Preempted,
	"REQUEUED": job.Requeued, "REQUEUE_HOLD": job.Requeued, "REQUEUE_FED": job.Requeued, "SPECIAL_EXIT": job.Requeued,
	"RESIZING": job.Resized,

	"PENDING": "", "RUNNING": "", "SUSPENDED": "", "CONFIGURING": "", "COMPLETING": "", "SIGNALING": "", "STAGE_OUT": "",
	"STOPPED": "", "RESV_DEL_HOLD": "",
}

// endStateOf reads a state such as "CANCELLED by 1001". In JSON a state comes with flags, and the first that is an
// end state counts, since a requeued run may be listed as PENDING and REQUEUED.
func endStateOf(states ...string) (job.EndState, error) {
	known := false
	for _, state := range states {
		word, _, _ := strings.Cut(state, " ")
		endState, isState := endStates[strings.ToUpper(word)]
		if endState != "" {
			return endState, nil
		}
		known = known || isState
	}
	if !known {
		return "", fmt.Errorf("%s is not a job state", job.Quote(strings.Join(states, ",")))
	}
	return "", nil
}

// revoke empties the record that a federation keeps of a job which another of its clusters ran.
func revoke(r *job.Run, states ...string) {
	if slices.Contains(states, "REVOKED") {
		r.EndState, r.End = job.Cancelled, cmp.Or(r.End, r.Start, r.Submitted)
		r.Start, r.NodeList, r.Elapsed = time.Time{}, "", job.Optional[time.Duration]{}
	}
}

const noNodes = "None assigned"

// settle decides what kind of entry a job makes, and fills in the times that follow from the others.
// Both the text and the JSON end here, so that they give the same run.
func settle(e *record.Entry, suspended time.Duration) error {
	r := &e.Run
	// Slurm's own Elapsed leaves suspended time out, so this is for a row that has none.
	passed := r.End.Sub(r.Start)
	if suspended > 0 && !r.Start.IsZero() && passed > 0 && r.Duration() == passed {
		r.Elapsed = job.Some(max(0, passed-suspended))
	}
	// Only -T gives a running job an end, or ends a job that had yet to start: both are the end of its window.
	if r.EndState == "" && !r.Start.IsZero() && passed > 0 && r.Duration() > 0 && r.Check() == nil {
		e.Kind, r.Event.Kind = record.Midway, job.StillRunning
		return nil
	}
	if r.EndState == "" || passed < 0 && !r.End.IsZero() && r.Elapsed == job.Some(time.Duration(0)) || r.End.IsZero() && (r.EndState == job.Requeued || r.EndState == job.Resized) && r.Elapsed.Value == 0 {
		e.Kind = record.Unfinished
		return nil
	}
	unplaced := strings.EqualFold(r.NodeList, noNodes)
	if unplaced {
		r.NodeList = ""
	}
	switch ran := r.Elapsed.Value > 0; {
	case r.End.IsZero() && (r.Start.IsZero() || !r.Elapsed.Set):
		return errors.New("the job has ended, but the row does not say when")
	case r.End.IsZero():
		r.End = r.Start.Add(r.Elapsed.Value + suspended)
	case r.Start.IsZero() && ran:
		return errors.New("the job ran, but the row has no start")
	case r.Start.IsZero(), unplaced && !ran && r.Start.Equal(r.End):
		r.NeverStarted, r.Start = true, r.End
		r.Assigned, r.Billing = job.Allotment{}, job.Optional[int]{}
	}
	if _, err := Hosts(r.NodeList); err != nil {
		return err
	}
	return r.Check()
}
