package sacct

import (
	"cmp"
	"encoding/json"
	"math"
	"slices"
	"strings"
	"time"

	"gpuportal/internal/job"
)

// step is what one step used. A fact that its record left out is zero.
type step struct {
	start, end time.Time
	tasks      int
	// cpu is in milliseconds. memory is the sum over its tasks, which before Slurm 23.02.3 is that of the last poll.
	cpu, memory, largestTask int
}

func (s step) isTimed() bool { return !s.start.IsZero() && !s.end.Before(s.start) }

// memoryAtOnce returns the highest sum of the peaks of steps that ran at the same time: as they are recorded, and if each task
// were as large as its step's largest. The peaks need not have come together, so the first errs on the safe side.
func memoryAtOnce(steps []step, cores int) (least, most float64) {
	type change struct {
		at          int64
		least, most float64
	}
	changes := make([]change, 0, 2*len(steps))
	for _, s := range steps {
		from, until := int64(0), int64(math.MaxInt64)
		if s.isTimed() {
			from, until = s.start.Unix(), max(s.end.Unix(), s.start.Unix()+1)
		}
		recorded := float64(max(s.memory, s.largestTask))
		possible := max(recorded, float64(s.largestTask)*float64(cmp.Or(s.tasks, cores, job.MaxCount)))
		changes = append(changes, change{from, recorded, possible}, change{until, -recorded, -possible})
	}
	// A step that ends in the second in which another starts has made way for it.
	slices.SortFunc(changes, func(a, b change) int { return cmp.Or(cmp.Compare(a.at, b.at), cmp.Compare(a.least, b.least)) })
	var now change
	for _, c := range changes {
		now.least += c.least
		now.most += c.most
		least, most = max(least, now.least), max(most, now.most)
	}
	return least, most
}

// hasUsage reports whether any column says what a step used.
func (h *header) hasUsage() bool {
	return max(h.at[colTotalCPU], h.at[colMaxRSS], h.at[colUsageTotal], h.at[colUsageMax]) >= 0
}

// addJob takes in a job's own row. It has memory only in files that were put together from steps, and so gives only a floor.
func (u *usage) addJob(w row) {
	u.adminComment = w.get(colAdminComment)
	if w.hasUsage() {
		own := u.stepOf(w)
		u.ownCPU = own.cpu
		u.counts.addKnown(job.StepsMemoryFloor, own.memory)
	}
}

func (u *usage) addStepRow(w row, name string, zone *time.Location) {
	if !w.hasUsage() {
		return
	}
	// No charge rests on these, so one that cannot be read is left out.
	s := u.stepOf(w)
	start, _ := parseMoment("", w.get(colStart), zone)
	end, _ := parseMoment("", w.get(colEnd), zone)
	s.start, s.end = start[0], end[1]
	if tasks, ok := parseUsed(w.get(colTasks)); ok {
		s.tasks = tasks
	} else if name == "batch" {
		s.tasks = 1
	}
	u.addStep(s)
}

func (u *usage) stepOf(w row) step {
	var s step
	s.cpu, _ = parseCPUTime(w.get(colTotalCPU))
	if size, ok := parseUsed(w.get(colMaxRSS)); ok {
		u.addTRES(&s, job.LargestTask, size)
	}
	u.addList(&s, inTotal, w.get(colUsageTotal))
	u.addList(&s, inMax, w.get(colUsageMax))
	return s
}

func (u *usage) addList(s *step, prefix, list string) {
	for item := range strings.SplitSeq(list, ",") {
		name, text, _ := strings.Cut(item, "=")
		if value, ok := parseUsed(text); ok {
			u.addTRES(s, prefix+strings.ToLower(name), value)
		}
	}
}

// jsonCPUTime may have over a million microseconds.
type jsonCPUTime struct{ Seconds, Microseconds Number }

func (t jsonCPUTime) microseconds() int { return t.Seconds.Value*1e6 + t.Microseconds.Value }

type jsonStep struct {
	Time struct {
		Start, End Number
		Total      jsonCPUTime
	}
	Tasks struct{ Count Number }
	// What the text calls TRESUsageIn is called requested here.
	TRES struct {
		Requested struct{ Total, Max []jsonUsed }
	}
}

// jsonUsed is a jsonTRES that may count more bytes than a Number holds.
type jsonUsed struct {
	jsonResource
	Count *float64
}

func (j *jsonJob) usage() usage {
	u := usage{ownCPU: j.Time.Total.microseconds() / 1000, adminComment: strings.Join(j.Comment.Administrator, " ")}
	var steps []jsonStep
	if len(j.Steps) > len("[]") {
		_ = json.Unmarshal(j.Steps, &steps) // Whatever can be read is kept.
	}
	for _, listed := range steps {
		s := step{start: listed.Time.Start.Time(), end: listed.Time.End.Time(), tasks: listed.Tasks.Count.Value, cpu: listed.Time.Total.microseconds() / 1000}
		u.addJSONList(&s, inTotal, listed.TRES.Requested.Total)
		u.addJSONList(&s, inMax, listed.TRES.Requested.Max)
		u.addStep(s)
	}
	return u
}

func (u *usage) addJSONList(s *step, prefix string, list []jsonUsed) {
	for _, item := range list {
		if item.Count != nil && *item.Count >= 0 && *item.Count <= largestCount {
			u.addTRES(s, prefix+item.name(), int(*item.Count))
		}
	}
}
