package accounting

import (
	"cmp"
	"hash/maphash"
	"slices"
	"strings"
	"time"

	"gpuportal/internal/scheduler/record"
)

// Summary is what some files hold.
type Summary struct {
	// Runs counts each once, however often it appears.
	Runs           int   `json:"runs"`
	ElapsedSeconds int64 `json:"elapsed_seconds"`
	// GPUSeconds counts the GPUs that were assigned.
	GPUSeconds int64 `json:"gpu_seconds"`
	// Unfinished counts the jobs that were last seen running or, by sacct, waiting.
	Unfinished   int `json:"unfinished"`
	RejectedRows int `json:"rejected_rows"`
}

// Tally adds entries up to a Summary. It knows a job by a hash of its name, so that an entry takes 32 bytes.
type Tally struct {
	seed     maphash.Seed
	server   string
	seen     []seenRun
	rejected int
}

// seenRun is a run that started at a time, or a job that has been unfinished since a time.
type seenRun struct {
	job                  uint64
	at                   int64
	order, seconds, gpus int32
	finished, recorded   bool
}

// NewTally returns a tally of nothing.
func NewTally() *Tally { return &Tally{seed: maphash.MakeSeed()} }

// Add counts one entry.
func (t *Tally) Add(e *record.Entry) {
	if e.Kind == record.Rejected {
		t.rejected++
	}
	if e.Kind != record.Finished && e.Kind != record.Unfinished {
		return
	}
	r := &e.Run
	name := [2]string{r.ID}
	// A file that names no server is taken to be from the first that any names.
	if server, _, _ := strings.Cut(r.Server, "."); t.server == "" {
		t.server = strings.Clone(server)
	} else if server != t.server {
		name[1] = server
	}
	s := seenRun{job: maphash.Comparable(t.seed, name), at: r.Start.Unix()}
	if e.Kind == record.Finished {
		s.finished, s.recorded = true, r.Elapsed.Set
		s.order = int32(len(t.seen))                  //nolint:gosec // Run.Check bounds them.
		s.seconds = int32(r.Duration() / time.Second) //nolint:gosec // Run.Check bounds them.
		s.gpus = int32(r.Assigned.GPUs)               //nolint:gosec // Run.Check bounds them.
	} else if r.Start.IsZero() {
		s.at = r.Submitted.Unix()
	}
	t.seen = append(t.seen, s)
}

// Summary returns the totals so far. As in the ledger, a run's first record stands, and later ones only fill its gaps.
func (t *Tally) Summary() Summary {
	slices.SortFunc(t.seen, func(a, b seenRun) int {
		if a.job != b.job {
			return cmp.Compare(a.job, b.job)
		}
		return cmp.Or(cmp.Compare(a.at, b.at), cmp.Compare(a.order, b.order))
	})
	sum := Summary{RejectedRows: t.rejected}
	for rest := t.seen; len(rest) > 0; {
		var run seenRun
		for run, rest = rest[0], rest[1:]; len(rest) > 0 && rest[0].job == run.job && rest[0].at == run.at; rest = rest[1:] {
			run.fillFrom(rest[0])
		}
		if run.finished {
			sum.Runs++
			sum.ElapsedSeconds += int64(run.seconds)
			sum.GPUSeconds += int64(run.seconds) * int64(run.gpus)
		} else if len(rest) == 0 || rest[0].job != run.job {
			sum.Unfinished++
		}
	}
	return sum
}

func (s *seenRun) fillFrom(again seenRun) {
	if again.finished && (!s.finished || again.recorded && !s.recorded) {
		s.finished, s.recorded, s.seconds = true, again.recorded, again.seconds
	}
	s.gpus = cmp.Or(s.gpus, again.gpus)
}
