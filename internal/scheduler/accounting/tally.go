package accounting

import (
	"cmp"
	"hash/maphash"
	"slices"
	"strings"
	"time"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/record"
)

// Summary is what some files hold.
type Summary struct {
	// Runs counts each once, however often it appears.
	Runs           int   `json:"runs"`
	ElapsedSeconds int64 `json:"elapsed_seconds"`
	// GPUSeconds counts the GPUs that were assigned.
	GPUSeconds int64 `json:"gpu_seconds"`
	// GPUSecondsMeasured are those that a mean over time was recorded for, and GPUSecondsIdle those of them whose mean was 0.
	GPUSecondsMeasured int64 `json:"gpu_seconds_measured"`
	GPUSecondsIdle     int64 `json:"gpu_seconds_idle"`
	// Unfinished counts the jobs that were last seen running or, by sacct, waiting.
	Unfinished   int `json:"unfinished"`
	RejectedRows int `json:"rejected_rows"`
}

// Tally adds entries up to a Summary. It knows a job by a hash of its name, so that an entry takes little room.
type Tally struct {
	seed     maphash.Seed
	zone     *time.Location
	server   string
	seen     []seenRun
	rejected int
	// events are by job.
	events map[uint64][]job.Run
	// measured is by the order of a record, for the few that have some.
	measured map[int32]job.GPUTime
}

// seenRun is a run, or a job that has been unfinished since the Start.
type seenRun struct {
	job uint64
	job.Outline
	order int32
	// offset is the run's ClockOffset in minutes, if it has one.
	offset   job.Optional[int16]
	finished bool
}

// NewTally returns a tally of nothing. The zone is that of the scheduler's clocks, as far as it is known.
func NewTally(zone *time.Location) *Tally {
	return &Tally{seed: maphash.MakeSeed(), zone: zone, events: map[uint64][]job.Run{}, measured: map[int32]job.GPUTime{}}
}

// Add counts one entry.
func (t *Tally) Add(e *record.Entry) {
	r := &e.Run
	switch e.Kind {
	case record.Rejected:
		t.rejected++
	case record.Finished:
		offset := job.Optional[int16]{Value: int16(r.ClockOffset.Value / time.Minute), Set: r.ClockOffset.Set} //nolint:gosec // Run.Check bounds it.
		t.see(seenRun{job: t.jobOf(r), Outline: r.Outline(), offset: offset, finished: true})
		t.measure(&t.seen[len(t.seen)-1], r)
	case record.Midway:
		id := t.jobOf(r)
		t.events[id] = append(t.events[id], *r)
		if r.Event.Kind == job.StillRunning {
			t.see(seenRun{job: id, Outline: job.Outline{Start: r.Start.Unix()}})
		}
	case record.Unfinished:
		t.see(seenRun{job: t.jobOf(r), Outline: job.Outline{Start: cmp.Or(r.Start, r.Submitted).Unix()}})
	case record.Notice:
	}
}

func (t *Tally) see(s seenRun) {
	s.order = int32(len(t.seen)) //nolint:gosec // Memory would run out first.
	t.seen = append(t.seen, s)
}

// measure notes a record's measured GPUs. Like the ledger, it leaves out figures for more GPUs than the job was given.
func (t *Tally) measure(s *seenRun, r *job.Run) {
	gpus := r.Use.GPUs()
	if gpus == nil {
		return
	}
	// Without AllocTRES, only the figures say what it was given.
	if r.Assigned.IsZero() {
		s.GPUs = int32(len(gpus)) //nolint:gosec // A figure has few enough.
	}
	if _, measured := job.CountMeasured(gpus); measured <= int(s.GPUs) {
		t.measured[s.order] = r.GPUTime()
	}
}

func (t *Tally) jobOf(r *job.Run) uint64 {
	name := [2]string{r.ID}
	// A file that names no server is taken to be from the first that any names.
	server, _, _ := strings.Cut(r.Server, ".")
	if t.server == "" {
		t.server = strings.Clone(server)
	} else if !strings.EqualFold(server, t.server) {
		name[1] = strings.ToLower(server)
	}
	return maphash.Comparable(t.seed, name)
}

// Summary returns the totals so far. As in the ledger, a run's first record stands, and later ones fill its gaps.
func (t *Tally) Summary() Summary {
	slices.SortFunc(t.seen, func(a, b seenRun) int {
		if a.job != b.job {
			return cmp.Compare(a.job, b.job)
		}
		return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.order, b.order))
	})
	sum := Summary{RejectedRows: t.rejected}
	var runs []seenRun
	for rest := t.seen; len(rest) > 0; {
		n := 1
		for n < len(rest) && rest[n].job == rest[0].job {
			n++
		}
		runs = t.appendRuns(runs[:0], rest[:n])
		for _, run := range runs {
			t.count(&sum, run)
		}
		if isUnfinished(rest[:n]) {
			sum.Unfinished++
		}
		rest = rest[n:]
	}
	return sum
}

// appendRuns joins the records of one job, which are in order of their start.
func (t *Tally) appendRuns(runs, records []seenRun) []seenRun {
	const mostAtOnce = 64
	for _, r := range records {
		if !r.finished {
			continue
		}
		same := job.Find(runs[max(0, len(runs)-mostAtOnce):], func(run *seenRun) bool { return run.SameRun(r.Outline) })
		if same == nil {
			runs = append(runs, r)
			continue
		}
		same.Outline = same.Join(r.Outline)
		if t.measured[r.order].Measured > t.measured[same.order].Measured {
			t.measured[same.order] = t.measured[r.order]
		}
	}
	return runs
}

// isUnfinished reports whether the last start among a job's records has no end.
func isUnfinished(records []seenRun) bool {
	last := records[len(records)-1]
	return !last.finished && !slices.ContainsFunc(records, func(r seenRun) bool {
		// A launch that failed at once may be followed by another in the same second.
		return r.finished && (r.End > last.Start || r.Start == last.Start && !r.GoesOn)
	})
}

func (t *Tally) count(sum *Summary, run seenRun) {
	sum.Runs++
	var phases []job.Phase
	if t.events[run.job] != nil {
		r := run.Sketch()
		r.ClockOffset = job.Optional[time.Duration]{Value: time.Duration(run.offset.Value) * time.Minute, Set: run.offset.Set}
		phases = r.PhasesBy(t.events[run.job], t.zone)
	}
	if measured := t.measured[run.order]; len(phases) <= 1 {
		sum.GPUSecondsMeasured += measured.Measured
		sum.GPUSecondsIdle += measured.Idle
	}
	if phases == nil {
		sum.add(int64(run.Seconds), int(run.GPUs))
	}
	for _, p := range phases {
		sum.add(int64(p.Elapsed/time.Second), p.Assigned.GPUs)
	}
}

func (s *Summary) add(seconds int64, gpus int) {
	s.ElapsedSeconds += seconds
	s.GPUSeconds += seconds * int64(gpus)
}
