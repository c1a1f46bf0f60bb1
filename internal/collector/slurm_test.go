package collector_test

import (
	"regexp"
	"strings"
	"testing"
	"time"
)

// noJobs is how Slurm 22.05 answers for an empty window.
const noJobs = `{"errors": [{"description": "Nothing found", "error_number": 9003, "error": "Nothing found with query"}], "jobs": []}`

var windowArguments = regexp.MustCompile(`^--local --allusers --allocations --duplicates --json --starttime=2026-12-(\S+):40 --endtime=2026-12-(\S+):40$`)

// windows returns what sacct has been asked for, from the day to the minute.
func (r *rig) windows() (asked []string) {
	for _, call := range r.calls("sacct") {
		if !strings.Contains(call, "--jobs=") {
			asked = append(asked, windowArguments.ReplaceAllString(call, "$1 $2"))
		}
	}
	return asked
}

func TestSacctIsAskedForOverlappingWindowsWithNoGap(t *testing.T) {
	r := slurmRig(t)
	r.collect()
	runs := len(r.ledger())
	r.calls("sacct")
	r.collect()
	same(t, []string{"25T19:22 25T19:33"}, r.windows())

	for want, line := range map[string]string{
		"sacct failed":            "exit 1",
		"sacct printed nothing":   "true",
		"cut short":               `head -c 50000 "$0.out"`,
		"sacct reported an error": `echo '{"jobs": [], "errors": [{"description": "no database"}]}'`,
	} {
		r.standIn("sacct", line)
		r.wantFailure(want)
	}
	r.calls("sacct")
	r.standIn("sacct", `cat "$0.out"`)
	r.collect()
	same(t, []string{"25T19:23 25T19:38"}, r.windows())
	r.wantRuns(runs)
	same(t, true, runs > 0)
}

func TestRecordsThatSlurmHeldBackDuringAnOutageAreFoundLater(t *testing.T) {
	r := slurmRig(t)
	r.replay("sacct", noJobs)
	r.collect()
	for range 2 {
		r.Advance(59 * time.Minute)
		r.collect()
	}
	// The outage begins at 21:32, and the first answers after it are still empty.
	r.calls("sacct")
	r.Advance(10*time.Hour - time.Minute)
	r.collect()
	same(t, []string{"25T19:22 26T01:32", "26T01:22 26T07:32"}, r.windows())

	r.collect()
	same(t, []string{"26T07:22 26T07:33"}, r.windows())
	r.Advance(58 * time.Minute)
	r.collect()
	same(t, []string{"25T20:22 26T02:32", "26T02:22 26T08:32"}, r.windows())
}

func TestACursorOfAnotherKindIsNotGuessedAt(t *testing.T) {
	r := slurmRig(t)
	must(r.DB.Pool.Exec(t.Context(), "INSERT INTO collector_cursors VALUES ('slurm-lab', 'lab', 'page 7')"))
	r.wantFailure("give --since")
	r.config.Since = captured.Add(-time.Hour)
	r.collect()
	same(t, "25T18:21 25T19:33", strings.Join(r.windows(), ","))
}
