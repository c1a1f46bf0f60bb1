package jobs

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"gpuportal/internal/job"
	"gpuportal/internal/usage"
	"gpuportal/internal/usage/review"
)

const notMeasured = "not measured"

// A job's GPUs are listed unasked up to gpusInView, and at all up to gpusListed.
const (
	gpusInView = 8
	gpusListed = 512
)

// useView is what a run used, in words.
type useView struct {
	*usage.Detail
	job.Used
	// measured counts the GPUs that have a mean, and idle those of them whose mean is 0.
	measured, idle int
	// held is what the run was charged on, if it has a price.
	held job.Resources
}

func useOf(v *runView) *useView {
	u := &useView{Detail: &v.Detail, Used: v.Facts.Used()}
	if v.Charged != nil {
		u.held = v.Charged.Held
	}
	u.idle, u.measured = job.CountMeasured(u.GPUs)
	return u
}

func (u *useView) hasFigures() bool {
	return u.CPUTime.Set || u.Memory.Set || u.GPUs != nil || u.JobGPUMean.Set || u.PeakGPUPercent.Set || u.PeakGPUMemory.Set
}

// useLine sets what was used of something beside what the job had.
type useLine struct{ title, used, had, share string }

func (u *useView) lines() []useLine {
	lines := []useLine{u.timeLine(), u.cpuLine(), u.memoryLine()}
	if u.hadGPUs() {
		lines = append(lines, u.gpuLine())
	}
	return lines
}

func (u *useView) given() job.Allotment { return u.Facts.AtFirst().Assigned }

func (u *useView) hadGPUs() bool {
	return u.given().GPUs > 0 || u.given().Shares != nil || u.Facts.Asked.GPUs > 0 || u.GPUs != nil
}

func (u *useView) timeLine() useLine {
	took, limit := u.Facts.Duration(), u.Facts.Walltime.Value
	if limit == 0 {
		return useLine{"Time", job.FormatDuration(took), Name(""), ""}
	}
	return useLine{"Time", job.FormatDuration(took), job.FormatDuration(limit), percent(100 * took.Seconds() / limit.Seconds())}
}

func (u *useView) cpuLine() useLine {
	line := useLine{title: "CPUs", used: notMeasured, had: withHeld(u.given().CPUs, u.held.CPUs, countOrUnknown)}
	if u.CPUTime.Set && u.Facts.Duration() > 0 {
		line.used = decimal(u.CPUTime.Value.Seconds()/u.Facts.Duration().Seconds()) + " on average"
	}
	if share := u.Facts.CPUPercent(); share.Set {
		line.share = percent(share.Value)
	}
	return line
}

func (u *useView) memoryLine() useLine {
	line, had := useLine{title: "Memory", used: notMeasured, had: Name("")}, review.MemoryGiven(&u.Facts)
	if had > 0 {
		line.had = withHeld(had, u.held.Mem, review.SizeWords)
	}
	switch {
	case !u.Memory.Set:
	case u.MemoryIsPartial:
		line.used = "at least " + review.SizeWords(u.Memory.Value)
	default:
		line.used = review.SizeWords(u.Memory.Value) + " at its peak"
		if had > 0 {
			line.share = percent(100 * float64(u.Memory.Value) / float64(had))
		}
	}
	return line
}

func (u *useView) gpuLine() useLine {
	line := useLine{title: "GPUs", used: notMeasured, had: withHeld(u.given().GPUs, u.held.GPUs, countOrUnknown)}
	if u.given().Shares != nil {
		line.had = job.TotalShares(u.given().Shares).String()
	}
	switch mean := review.GPUMean(u.Used); {
	case u.measured > 0:
		line.used, line.share = job.Number(u.measured-u.idle)+" worked, "+job.Number(u.idle)+" sat idle", percent(mean.Value)
		if unmeasured := review.UnmeasuredGPUs(&u.Facts, u.Used); unmeasured > 0 {
			line.used += ", " + job.Number(unmeasured) + " " + notMeasured
			line.share += " of the " + job.Number(u.measured) + " measured"
		}
	case mean.Set:
		line.used, line.share = "known only for the whole job", percent(mean.Value)
	}
	return line
}

// notes say how far the figures can be trusted.
func (u *useView) notes() []string {
	var notes []string
	switch {
	case u.MemoryIsPartial && u.Memory == u.TaskMemory:
		notes = append(notes, "The memory is that of the job's largest task, so the whole job may have used far more.")
	case u.MemoryIsPartial:
		notes = append(notes, "The memory was measured for only a part of the job, so it may have used far more.")
	case u.TaskMemory.Set && review.SizeWords(u.TaskMemory.Value) != review.SizeWords(u.Memory.Value):
		notes = append(notes, "Its largest task used "+review.SizeWords(u.TaskMemory.Value)+" of memory.")
	}
	if peaks := u.peaks(); peaks != "" && u.measured == 0 {
		notes = append(notes, peaks)
	}
	if u.measured > 0 && u.idle == u.measured && u.PeakGPUPercent.Value > 0 {
		notes = append(notes, "Slurm saw a peak of "+job.Number(u.PeakGPUPercent.Value)+"% GPU use, so the job did some work that these means missed.")
	}
	return notes
}

func (u *useView) peaks() string {
	var peaks []string
	if u.PeakGPUPercent.Set {
		peaks = append(peaks, job.Number(u.PeakGPUPercent.Value)+"% GPU use")
	}
	if u.PeakGPUMemory.Set {
		peaks = append(peaks, review.SizeWords(u.PeakGPUMemory.Value)+" of GPU memory")
	}
	switch saw := "Slurm saw a peak of " + job.List(peaks, "and") + ". "; {
	case peaks == nil || !u.hadGPUs():
		return ""
	case u.PeakGPUPercent == job.Some(0):
		return saw + "A peak of 0 does not show that a GPU sat idle, since Slurm can miss its work."
	default:
		return saw + "A peak is one moment, and does not say how busy a GPU was over the run."
	}
}

// idleCost says what the GPUs that sat idle cost, or why they cost nothing.
func (u *useView) idleCost() string {
	sat := job.Count(u.idle, "GPU") + " sat idle. "
	if slices.ContainsFunc(u.GPUs, func(g job.GPUUse) bool { return g.Idle() && g.Seen < 100 }) {
		sat = job.Count(u.idle, "GPU") + " sat idle in the part of the run that was measured. "
	}
	switch {
	case u.Price == nil:
		return sat + "The job has no price yet, so neither has that."
	case u.GPUTime.Measured == 0:
		return sat + "No cost is put on that, because the figures cannot be matched to whole GPUs that this job held throughout."
	case u.Amount.IsZero():
		return sat + "The job was free, so that cost nothing."
	case usage.Unused(&u.Facts, u.idle, u.measured) == 0:
		return sat + "The job used as many as it asked for, so any cost of that counts under GPUs held but not asked for."
	case u.Unused.IsZero():
		return sat + "This rate does not charge for GPUs, so that added nothing to the charge. It kept them from other jobs."
	}
	cost := sat + u.Unused.DisplayIn(u.Unit) + " of the charge paid for that"
	if !u.Idle.IsZero() {
		cost += ", apart from the " + u.Idle.DisplayIn(u.Unit) + " for GPUs held but not asked for"
	}
	if !u.ChargesForGPUs() {
		cost += ". That is a share of the price of whole nodes, so only using fewer nodes would save it"
	}
	return strings.TrimSpace(cost + ". " + u.howItCounts())
}

// howItCounts explains why a project's avoidable spend has less under idle GPUs than the run's own figure.
func (u *useView) howItCounts() string {
	switch sums := u.Sums(); {
	case u.Prepaid:
		return "A prepaid block covered the job, so none of it came from the award."
	case u.Drawn().IsZero():
		return "The charge was refunded, so none of it came from the award."
	case !sums.Failed.IsZero():
		return "In avoidable spend the whole charge counts once, under failed jobs."
	case !sums.TimedOut.IsZero():
		return "In avoidable spend the whole charge counts once, under timed-out jobs."
	case !sums.UnusedGPUs.Equal(u.Unused):
		return "After the refund, " + sums.UnusedGPUs.DisplayIn(u.Unit) + " of it counts as avoidable."
	}
	return ""
}

// idleNodes names the nodes of a job of several on which every GPU sat idle, or counts them if they are many.
func (u *useView) idleNodes() string {
	const mostNamed = 3
	// A GPU that is not listed may have worked on any node.
	if u.given().Nodes < 2 || len(u.GPUs) < u.given().GPUs {
		return ""
	}
	worked := map[string]bool{}
	for _, g := range u.GPUs {
		worked[g.Node] = worked[g.Node] || !g.Idle()
	}
	maps.DeleteFunc(worked, func(_ string, did bool) bool { return did })
	if len(worked) > mostNamed {
		return job.Number(len(worked)) + " of its nodes"
	}
	return job.List(slices.Sorted(maps.Keys(worked)), "and")
}

// listedGPUs puts the least used first in a long list.
func (u *useView) listedGPUs() []job.GPUUse {
	if len(u.GPUs) <= gpusInView {
		return u.GPUs
	}
	const afterAll = 101
	byUse := func(a, b job.GPUUse) int { return cmp.Compare(a.Mean.Or(afterAll), b.Mean.Or(afterAll)) }
	return slices.SortedStableFunc(slices.Values(u.GPUs), byUse)[:min(len(u.GPUs), gpusListed)]
}

func gpuMemory(g job.GPUUse) string {
	switch {
	case !g.PeakMemory.Set:
		return notMeasured
	case !g.Memory.Set:
		return review.SizeWords(g.PeakMemory.Value)
	}
	return review.SizeWords(g.PeakMemory.Value) + " of " + review.SizeWords(g.Memory.Value)
}

// withHeld adds what a job held, if that is more than it was given.
func withHeld[T int | job.Size](given, held T, words func(T) string) string {
	if held <= given {
		return words(given)
	}
	return words(given) + " (" + words(held) + " held)"
}

func countOrUnknown(n int) string {
	if n == 0 {
		return Name("")
	}
	return job.Number(n)
}

func percent(share float64) string { return decimal(share) + "%" }

// decimal has one place at most, and never makes a little look like none.
func decimal(n float64) string {
	if n > 0 && n < 0.05 {
		return "under 0.1"
	}
	return strings.TrimSuffix(strconv.FormatFloat(n, 'f', 1, 64), ".0")
}
