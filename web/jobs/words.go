package jobs

import (
	"cmp"
	"strings"

	"gpuportal/internal/allocation"
	"gpuportal/internal/job"
	"gpuportal/internal/usage"
	"gpuportal/internal/usage/backtest"
	"gpuportal/web/ui"
)

var endStates = []job.EndState{
	job.Completed, job.Failed, job.OutOfMemory, job.TimedOut, job.Cancelled, job.Requeued, job.Preempted, job.NodeFailure, job.Resized,
}

func endStateWords(endState job.EndState) string {
	return cmp.Or(strings.ReplaceAll(string(endState), "_", " "), "ended")
}

func endStateTone(endState job.EndState) ui.Tone {
	switch endState {
	case job.Failed, job.OutOfMemory, job.TimedOut:
		return ui.Bad
	case job.Completed:
		return ui.Good
	default:
		return ui.Neutral
	}
}

var avoidableTitles = map[usage.Avoidable]string{
	usage.IdleGPUs:   "GPUs held but not asked for",
	usage.UnusedGPUs: "GPUs that sat idle",
	usage.Failed:     "Failed jobs",
	usage.TimedOut:   "Timed-out jobs",
}

// AvoidableTitle names a kind of avoidable spend.
func AvoidableTitle(kind usage.Avoidable) string { return avoidableTitles[kind] }

// Measured says what share of some GPU time was measured, and what that showed.
func Measured(s usage.Sums) string {
	said := "Use was measured for " + s.MeasuredShare() + " of the " + s.GPUHours().Round(1).Display() + " GPU-hours held"
	if s.GPUTime.Measured == 0 {
		return said + ", so it is not known whether any sat idle."
	}
	measured, idle, busy := s.GPUTime.Hours()
	return said + ". Of the measured hours, " + job.Percent(idle, measured) + " were on GPUs that sat idle, and the average use was " + job.Percent(busy, measured) + "."
}

var causeTitles = map[usage.Cause]string{
	usage.Incomplete:  "Incomplete record",
	usage.NoModel:     "No node model",
	usage.NoRate:      "No rate",
	usage.GPUsUnknown: "GPUs not recorded",
}

// CauseTitle names a cause of a missing price.
func CauseTitle(cause usage.Cause) string { return causeTitles[cause] }

// Name shows a name from a record, which may have left it out.
func Name(name string) string { return cmp.Or(name, "(not recorded)") }

// DayRange words the days from the first to the last, which may be one.
func DayRange(first, last usage.Day) string {
	return allocation.Span{First: first, Last: last}.Words()
}

// Amounts words an amount in each of some units.
func Amounts(charged usage.Charged) string {
	return job.List(job.Each(charged, func(c usage.UnitAmount) string { return c.Amount.DisplayIn(c.Unit) }), "and")
}

// Asked words a run's request, as far as its record shows it.
func Asked(f *job.Run) string { return Name(backtest.Asked(f)) }

func heldGPUs(run *usage.Run) string {
	if !run.HeldGPUs.Set {
		return "unknown"
	}
	return run.HeldCards().Display()
}

// flag is something to know about a run, in a few words and in full.
type flag struct{ brief, message string }

// flagsOf takes nil members to mean that membership is not in question.
func flagsOf(run *usage.Run, members *allocation.Members) []flag {
	var flags []flag
	if !run.Idle.IsZero() {
		flags = append(flags, flag{"GPUs not asked for", run.Idle.DisplayIn(run.Unit) + " of the charge paid for GPUs that the job held but did not ask for."})
	}
	if run.ExpectedBilling.Set {
		slurm := job.Number(run.Facts.Billing.Value)
		portal := job.Number(run.ExpectedBilling.Value)
		flags = append(flags, flag{
			"Slurm billed " + slurm + ", not " + portal,
			"Slurm recorded a billing of " + slurm + " an hour, and the portal's rate gives " + portal + ". The charge follows the portal's rate.",
		})
	}
	if members != nil && !members.Had(run.Facts.User, run.Day) {
		flags = append(flags, flag{"not a member", Name(run.Facts.User) + " was not a member of " + run.Project + " on the day that the job ended. The project is charged all the same."})
	}
	return flags
}
