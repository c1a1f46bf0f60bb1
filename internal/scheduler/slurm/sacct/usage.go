package sacct

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"gpuportal/internal/job"
)

// counts are figures in seconds and bytes, so that text and JSON give the same.
type counts map[string]int

// The figures of TRESUsageInTot and TRESUsageInMax have their resource's name after these.
const (
	inTotal = "tot."
	inMax   = "max."
)

// add sums the steps' counters, and keeps the highest of their peaks.
func (c *counts) add(name string, value int) {
	if *c == nil {
		*c = counts{}
	}
	switch name {
	case inTotal + "energy", inTotal + "fs/disk", inTotal + "pages":
		(*c)[name] = min((*c)[name]+value, largestCount)
	case inTotal + "cpu", inMax + "cpu":
		// TotalCPU has this.
	default:
		(*c)[name] = max((*c)[name], value)
	}
}

// addKnown is for a figure that sacct gives as zero when it has none.
func (c *counts) addKnown(name string, value int) {
	if value > 0 {
		c.add(name, value)
	}
}

func (c counts) figures() []byte {
	if c == nil {
		return nil
	}
	var text []byte
	for _, name := range slices.Sorted(maps.Keys(c)) {
		text = job.AppendFigure(text, name, strconv.Itoa(c[name]))
	}
	return text
}

func waits(eligible time.Time, suspended time.Duration, restarts int) job.Use {
	var c counts
	c.addKnown("restarts", restarts)
	c.addKnown("eligible", int(eligible.Unix()))
	c.addKnown("suspended", int(suspended/time.Second))
	return job.Use(c.figures())
}

// usage gathers what a job's record and its steps say that it used.
type usage struct {
	counts counts
	// CPU times are in milliseconds. The job's own is the sum of its steps', but is 0 in some JSON.
	ownCPU, stepsCPU, briefCPU int
	steps                      []step
	adminComment               string
}

// largestCount is far more than any step uses, and leaves room for sums.
const largestCount = 1 << 53

// mostCounts is far more than any cluster tracks.
const mostCounts = 100

// addTRES takes in one item of a step's lists.
func (u *usage) addTRES(s *step, name string, value int) {
	switch name {
	case inTotal + "mem":
		s.memory = value
	case job.LargestTask:
		s.largestTask = max(s.largestTask, value)
		u.counts.add(name, value)
	default:
		if _, known := u.counts[name]; known || len(u.counts) < mostCounts {
			u.counts.add(name, value)
		}
	}
}

// briefStep is two of Slurm's usual polls.
const briefStep = time.Minute

func (u *usage) addStep(s step) {
	u.stepsCPU = min(u.stepsCPU+s.cpu, largestCount)
	if s.isTimed() && s.end.Sub(s.start) < briefStep {
		u.briefCPU = min(u.briefCPU+s.cpu, largestCount)
	}
	if s.memory > 0 || s.largestTask > 0 {
		u.steps = append(u.steps, s)
	}
}

func (u *usage) figures(r *job.Run) job.Use {
	least, most := memoryAtOnce(u.steps, r.Assigned.CPUs)
	if least >= most*0.9 && u.briefCPU <= u.stepsCPU/2 {
		u.counts.addKnown(job.StepsMemory, int(min(least, largestCount)))
	} else {
		u.counts.addKnown(job.StepsMemoryFloor, int(min(least, largestCount)))
	}
	text := u.counts.figures()
	// It is 0 with -X, and where Slurm gathers nothing.
	if cpu := max(u.ownCPU, u.stepsCPU); cpu > 0 {
		text = job.AppendFigure(text, job.StepsCPU, strconv.FormatFloat(float64(cpu)/1000, 'f', -1, 64))
	}
	return job.Use(text)
}

// parseCPUTime reads [D-][HH:]MM:SS[.mmm] as milliseconds. On many cores it passes any limit of a job's time.
func parseCPUTime(text string) (int, bool) {
	days, clock, hasDays := strings.Cut(text, "-")
	if !hasDays {
		days, clock = "0", text
	}
	clock, fraction, _ := strings.Cut(clock, ".")
	span, ok := parseSpan(clock)
	whole, daysErr := strconv.ParseUint(days, 10, 20)
	milliseconds, fractionErr := strconv.ParseUint((fraction + "000")[:3], 10, 10)
	if !ok || daysErr != nil || fractionErr != nil {
		return 0, false
	}
	return int(whole)*int(job.Day.Milliseconds()) + int(span.Milliseconds()) + int(milliseconds), true
}

// parseUsed reads a count or a number of bytes, which sacct may have shortened, as in 37956M or 1.50T.
func parseUsed(text string) (int, bool) {
	if text == "" {
		return 0, false
	}
	scale := 1
	if at := strings.IndexByte("KMGTP", text[len(text)-1]&^0x20); at >= 0 {
		text, scale = text[:len(text)-1], 1<<(10*(at+1))
	}
	n, err := strconv.ParseFloat(text, 64)
	n *= float64(scale)
	return int(n), err == nil && n >= 0 && n <= largestCount
}
