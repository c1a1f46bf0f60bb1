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
)

// maxReadings bounds the ways in which one row's extra separators are tried.
const maxReadings = 500

// readOverlong reads a row in which free text holds the separator, since sacct escapes nothing.
// It tries each way of giving the extra separators to those columns, and all that make sense must give the same run.
func (h *header) readOverlong(fields []string, zone *time.Location) (*record.Entry, error) {
	tooMany := fmt.Sprintf("the row has %d fields and the header has %d", len(fields), h.width)
	if h.separator == "," {
		return nil, fmt.Errorf("%s; sacct's own values hold commas, so give it another --delimiter", tooMany)
	}
	var chosen *record.Entry
	var firstErr error
	found, unclear, tried := false, false, 0
	taken := make([]int, h.width)
	var share func(free []int, extra int)
	share = func(free []int, extra int) {
		if extra == 0 {
			e, err := row{h, h.rejoin(fields, taken)}.entry(zone)
			tried++
			switch {
			case err != nil:
				firstErr = cmp.Or(firstErr, err)
			case !found:
				chosen, found = e, true
			case !sameRun(chosen, e):
				unclear = true
			case e != nil && likelihood(e.SubmitLine) > likelihood(chosen.SubmitLine):
				chosen = e
			}
			unclear = unclear || tried > maxReadings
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
		return nil, fmt.Errorf("%s, and it is not clear which holds a %s; make the file with: %s", tooMany, job.Quote(h.separator), Command)
	case !found && firstErr != nil:
		return nil, fmt.Errorf("%s, and %w", tooMany, firstErr)
	case !found:
		return nil, errors.New(tooMany)
	}
	return chosen, nil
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
