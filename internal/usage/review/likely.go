package review

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"gpuportal/internal/estimate"
	"gpuportal/internal/job"
	"gpuportal/internal/usage"
)

// likelyRuns is how many of the latest comparable runs a likely cost goes by.
const likelyRuns = 10

// LikelyCost says what a priced job would cost if it took as long as earlier runs of its name, which come latest first.
// It says nothing if none is comparable.
func LikelyCost(e *estimate.Estimate, earlier []usage.Run) string {
	took, timedOut := timesOf(e, earlier)
	name := job.Quote(e.Request.Name)
	if len(took) == 0 {
		if timedOut == 0 {
			return ""
		}
		return fmt.Sprintf("Your last %s of %s ran out of time, so this may cost its full price.", latest(timedOut, "run"), name)
	}
	shortest, median, longest := took[0], took[len(took)/2], took[len(took)-1]
	sentences := []string{fmt.Sprintf("Your last %s of %s took %s, so this would likely cost about %s.",
		latest(len(took), "completed run"), name, span(shortest, longest), e.CostFor(median).DisplayIn(e.Cost.Unit))}
	if longest > e.Walltime.Value {
		sentences = append(sentences, "Its limit of "+job.FormatDuration(e.Walltime.Value)+" may be too short.")
	}
	if timedOut > 0 {
		sentences = append(sentences, job.Count(timedOut, "other run")+" ran out of time, so it may cost its full price.")
	}
	return strings.Join(append(sentences, "You pay for the time that it really runs."), " ")
}

// TooShort says how many of the runs behind a job's likely cost would not have fitted in a shorter limit, if any.
func TooShort(e *estimate.Estimate, earlier []usage.Run, limit time.Duration) string {
	took, _ := timesOf(e, earlier)
	longer := job.Where(took, func(d *time.Duration) bool { return *d > limit })
	if len(longer) == 0 || limit >= e.Walltime.Value {
		return ""
	}
	whose := "Your"
	if len(longer) < len(took) {
		whose = job.Number(len(longer)) + " of your"
	}
	return fmt.Sprintf("%s last %s would not have finished in %s.", whose, latest(len(took), "completed run"), job.FormatDuration(limit))
}

// timesOf returns how long the latest comparable runs took to complete, shortest first, and counts those that ran out of time.
func timesOf(e *estimate.Estimate, earlier []usage.Run) (took []time.Duration, timedOut int) {
	for i := 0; i < len(earlier) && len(took)+timedOut < likelyRuns; i++ {
		switch run := &earlier[i]; {
		case !isComparable(run, e):
		case run.Facts.EndState == job.Completed:
			took = append(took, run.Facts.Duration())
		case run.Facts.EndState == job.TimedOut:
			timedOut++
		}
	}
	slices.Sort(took)
	return took, timedOut
}

// isComparable reports whether a run had the same hardware, and as much of what sets a job's pace: its GPUs or else its
// cores, less any that it was measured not to need.
func isComparable(run *usage.Run, e *estimate.Estimate) bool {
	f, totals := &run.Facts, e.Placement.Totals()
	if !ranOn(run.Model, e) || len(f.Phases) > 1 || job.TotalShares(f.Assigned.Shares).Count != e.Placement.Shares().Count {
		return false
	}
	worked := f.Assigned.GPUs
	if run.GPUTime.Idle > 0 {
		worked = min(worked, workedGPUs(run, f.Use.GPUs()).inAll)
	}
	if totals.Assigned.GPUs == 0 {
		own := evidenceOf(run, nil)
		return worked == 0 && own.leastOf(f.Assigned.Resources, own.jobNeeds()).CPUs <= totals.Assigned.CPUs && totals.Assigned.CPUs <= f.Assigned.CPUs
	}
	return worked <= totals.Assigned.GPUs && totals.Assigned.GPUs <= f.Assigned.GPUs && sameGPUType(f.Assigned.GPUTypes, e.Request.Slurm.GPUType())
}

// sameGPUType tells a MIG slice from a whole card of the same node.
func sameGPUType(had []job.GPUCount, asked string) bool {
	return asked == "" || !slices.ContainsFunc(had, func(g job.GPUCount) bool { return !strings.EqualFold(g.Type, asked) })
}

func latest(n int, noun string) string { return strings.TrimPrefix(job.Count(n, noun), "1 ") }

// span leaves out the seconds of a time that has minutes.
func span(shortest, longest time.Duration) string {
	words := func(d time.Duration) string {
		if d > time.Minute {
			d = d.Round(time.Minute)
		}
		return job.FormatDuration(d)
	}
	return strings.Join(slices.Compact([]string{words(shortest), words(longest)}), " to ")
}
