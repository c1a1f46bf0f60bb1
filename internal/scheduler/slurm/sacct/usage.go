package sacct

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"gpuportal/internal/job"
)

// usage gathers the figures of a job and its steps, in seconds and bytes, so that text and JSON give the same.
type usage map[string]int

// The figures of TRESUsageInTot and TRESUsageInMax have their resource's name after these.
const (
	inTotal = "tot."
	inMax   = "max."
	cpuTime = "total_cpu"
	maxRSS  = inMax + "mem"
)

// add sums the steps' counters, and keeps the highest of their peaks.
func (u *usage) add(name string, value int) {
	if *u == nil {
		*u = usage{}
	}
	switch name {
	case inTotal + "energy", inTotal + "fs/disk", inTotal + "pages":
		(*u)[name] += value
	case inTotal + "cpu", inMax + "cpu":
		// TotalCPU has this.
	default:
		(*u)[name] = max((*u)[name], value)
	}
}

func (u *usage) addText(name, text string) {
	value, ok := parseScaled(text, 0)
	if ok {
		u.add(name, value)
	}
}

// addKnown is for a figure that sacct gives as zero when it has none.
func (u *usage) addKnown(name string, value int) {
	if value > 0 {
		u.add(name, value)
	}
}

func (u *usage) addWaits(eligible time.Time, suspended time.Duration, restarts int) {
	u.addKnown("restarts", restarts)
	u.addKnown("eligible", int(eligible.Unix()))
	u.addKnown("suspended", int(suspended/time.Second))
}

func (u usage) figures() job.Use {
	if u == nil {
		return ""
	}
	var text []byte
	for _, name := range slices.Sorted(maps.Keys(u)) {
		text = job.AppendFigure(text, name, strconv.Itoa(u[name]))
	}
	return job.Use(text)
}

// use is what a job's own row has. Its CPU time is already the sum of its steps'.
func (w row) use(zone *time.Location, suspended time.Duration) job.Use {
	// No charge rests on these, so one that cannot be read is left out.
	eligible, _ := parseMoment("", w.get(colEligible), zone)
	restarts, _ := strconv.Atoi(w.get(colRestarts))
	clock, _, _ := strings.Cut(w.get(colTotalCPU), ".")
	cpu, _ := parseSpan(clock)
	var u usage
	u.addWaits(eligible[0], suspended, restarts)
	u.addKnown(cpuTime, int(cpu/time.Second))
	w.addUsage(&u)
	return u.figures()
}

func (w row) addUsage(u *usage) {
	u.addText(maxRSS, w.get(colMaxRSS))
	u.addList(inTotal, w.get(colUsageTotal))
	u.addList(inMax, w.get(colUsageMax))
}

func (u *usage) addList(prefix, list string) {
	for item := range strings.FieldsFuncSeq(list, func(c rune) bool { return c == ',' }) {
		name, value, _ := strings.Cut(item, "=")
		u.addText(prefix+strings.ToLower(name), value)
	}
}

type jsonCPUTime struct{ Seconds, Microseconds Number }

func (t jsonCPUTime) seconds() int { return t.Seconds.Value + t.Microseconds.Value/1e6 }

func (j *jsonJob) usage() usage {
	var u usage
	u.addWaits(j.Time.Eligible.Time(), j.Time.Suspended.Duration(time.Second).Value, j.Restarts.Value)
	var steps []struct {
		Time struct{ Total jsonCPUTime }
		// What the text calls TRESUsageIn is called requested here.
		TRES struct {
			Requested struct{ Total, Max []jsonTRES }
		}
	}
	_ = json.Unmarshal(j.Steps, &steps) // Whatever can be read is kept.
	cpu := 0
	for _, step := range steps {
		cpu += step.Time.Total.seconds()
		u.addTRES(inTotal, step.TRES.Requested.Total)
		u.addTRES(inMax, step.TRES.Requested.Max)
	}
	// In 22.05 only the steps have it.
	u.addKnown(cpuTime, max(cpu, j.Time.Total.seconds()))
	return u
}

func (u *usage) addTRES(prefix string, list []jsonTRES) {
	for _, item := range list {
		if item.Count.Set {
			u.add(prefix+item.name(), item.Count.Value)
		}
	}
}
