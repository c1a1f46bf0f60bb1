package slurmsync

import (
	"strconv"
	"strings"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/slurm/assoc"
)

// limit is one of the two that a sync sets to zero.
//
// What it was before is saved in the same association, as GrpTRESRunMins of a resource that no job is ever allocated.
// The zero and the saved value are thus written by one command, and neither is ever there without the other.
// An account's description would not do: all clusters share it, and a member has none.
type limit struct{ option, savedAs string }

var (
	grpJobs   = limit{"GrpJobs", "pages"}
	grpSubmit = limit{"GrpSubmitJobs", "vmem"}
)

// A saved value is 77 and then ten digits, which are all nines where there was no limit.
const (
	savedZero = 77_0000000000
	savedNone = 77_9999999999
	// cleared is how sacctmgr is told to take a limit away.
	cleared = -1
)

// saved returns what the limit is to be put back to, and whether a sync has set it to zero.
func (l limit) saved(a assoc.Association) (earlier int64, found bool) {
	for item := range strings.SplitSeq(a.GrpTRESRunMins, ",") {
		resource, amount, _ := strings.Cut(item, "=")
		n, _ := strconv.ParseInt(amount, 10, 64)
		switch {
		case resource != l.savedAs || n < savedZero || n > savedNone:
		case n == savedNone:
			return cleared, true
		default:
			return n - savedZero, true
		}
	}
	return 0, false
}

func isZero(value job.Optional[int]) bool { return value == job.Some(0) }

// edit is the options that change one association's limits.
type edit struct {
	limits, saves []string
	// zeroes is false for an edit that only lifts.
	zeroes bool
}

// editOf brings the two limits to zero or back. A zero that has no saved value is an admin's, and is left alone.
func editOf(a assoc.Association, zeroJobs, zeroSubmit bool) edit {
	var e edit
	e.settle(a, grpJobs, a.GrpJobs, zeroJobs)
	e.settle(a, grpSubmit, a.GrpSubmit, zeroSubmit)
	return e
}

func (e *edit) settle(a assoc.Association, l limit, value job.Optional[int], wantZero bool) {
	earlier, ours := l.saved(a)
	switch {
	case wantZero && !isZero(value):
		toSave := int64(savedNone)
		if value.Set {
			toSave = savedZero + int64(value.Value)
		}
		e.zeroes = true
		e.limits = append(e.limits, pair(l.option, 0))
		e.saves = append(e.saves, pair(l.savedAs, toSave))
	case !wantZero && ours:
		// Any other value is one that an admin has set since.
		if isZero(value) {
			e.limits = append(e.limits, pair(l.option, earlier))
		}
		e.saves = append(e.saves, pair(l.savedAs, cleared))
	}
}

func pair(name string, value int64) string { return name + "=" + strconv.FormatInt(value, 10) }

// options are nil where nothing changes.
func (e edit) options() []string {
	if e.saves == nil {
		return nil
	}
	return append(e.limits, "GrpTRESRunMins="+strings.Join(e.saves, ","))
}
