package sacct

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"reflect"
	"slices"
	"strings"
	"time"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/record"
	"gpuportal/internal/scheduler/slurm/jobstats"
)

// maxReadings bounds the ways in which one row's extra separators are tried.
const maxReadings = 500

// reading is a row, and the entry that it gives. A step gives none.
type reading struct {
	row
	entry *record.Entry
}

// readOverlong reads a row in which free text holds the separator, since sacct escapes nothing.
// It tries each way of giving the extra separators to those columns, and all that make sense must give the same run.
func (h *header) readOverlong(fields []string, zone *time.Location) (reading, error) {
	tooMany := fmt.Sprintf("the row has %d fields and the header has %d", len(fields), h.width)
	if h.separator == "," {
		return reading{}, fmt.Errorf("%s; sacct's own values hold commas, so give it another --delimiter", tooMany)
	}
	var found []reading
	var firstErr error
	unclear, tried := false, 0
	taken := make([]int, h.width)
	var share func(free []int, extra int)
	share = func(free []int, extra int) {
		if extra == 0 {
			w := row{h, h.rejoin(fields, taken)}
			e, err := w.entry(zone)
			tried++
			firstErr = cmp.Or(firstErr, err)
			if err == nil {
				found = append(found, reading{w, e})
			}
			unclear = tried > maxReadings || err == nil && !sameRun(found[0].entry, e)
			return
		}
		for n := extra; len(free) > 0 && !unclear && (n == extra || n >= 0 && len(free) > 1); n-- {
			taken[free[0]] = n
			share(free[1:], extra-n)
			taken[free[0]] = 0
		}
	}
	share(h.distinctFree(), len(fields)-h.width)
	switch {
	case unclear:
		return reading{}, fmt.Errorf("%s, and it is not clear which holds a %s; make the file with: %s", tooMany, job.Quote(h.separator), Command)
	case found == nil && firstErr != nil:
		return reading{}, fmt.Errorf("%s, and %w", tooMany, firstErr)
	case found == nil:
		return reading{}, errors.New(tooMany)
	}
	return likeliest(found), nil
}

// likeliest chooses among readings of one run. It keeps a blob only if all have it, since a user could write one in a job's name.
func likeliest(readings []reading) reading {
	if slices.ContainsFunc(readings, reading.isInPlace) {
		readings = slices.DeleteFunc(readings, func(r reading) bool { return !r.isInPlace() })
	}
	chosen := slices.MaxFunc(readings, func(a, b reading) int { return likelihood(a.get(colSubmitLine)) - likelihood(b.get(colSubmitLine)) })
	blob := jobstats.Blob(chosen.get(colAdminComment))
	if slices.ContainsFunc(readings, func(r reading) bool { return jobstats.Blob(r.get(colAdminComment)) != blob }) {
		chosen.fields[chosen.at[colAdminComment]] = ""
	}
	return chosen
}

// isInPlace is false if the figures of use have been moved out of their columns. A step has no comment.
func (r reading) isInPlace() bool {
	_, hasCPUTime := parseCPUTime(r.get(colTotalCPU))
	return (hasCPUTime || r.at[colTotalCPU] < 0) && (r.entry != nil || !r.hasComment())
}

// likelihood ranks the readings of a submit line. The longest that starts as one does leaves none of it in the job's name.
func likelihood(line string) int {
	command, _, _ := strings.Cut(line, " ")
	switch {
	case line == "":
		return 1
	case !strings.Contains(command, "|") && slices.Contains([]string{"sbatch", "salloc", "srun"}, path.Base(command)):
		return 1 + len(line)
	}
	return 0
}

// distinctFree leaves out each free column that has no column in use between itself and an earlier one.
func (h *header) distinctFree() []int {
	var kept []int
	for _, at := range h.free {
		if !slices.ContainsFunc(kept, func(other int) bool {
			return !slices.ContainsFunc(h.at[:], func(used int) bool { return used > min(at, other) && used < max(at, other) || used == at })
		}) {
			kept = append(kept, at)
		}
	}
	return kept
}

// rejoin gives each column as many more fields as taken says.
func (h *header) rejoin(fields []string, taken []int) []string {
	joined := make([]string, h.width)
	for i, more := range taken {
		joined[i], fields = strings.Join(fields[:more+1], h.separator), fields[more+1:]
	}
	return joined
}

// sameRun compares two readings in all but their free text.
func sameRun(a, b *record.Entry) bool {
	if a == nil || b == nil {
		return a == b
	}
	other := *b
	other.SubmitLine = a.SubmitLine
	other.Run.Name, other.Run.Constraint = a.Run.Name, a.Run.Constraint
	return reflect.DeepEqual(*a, other)
}
