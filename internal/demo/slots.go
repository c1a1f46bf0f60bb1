package demo

import (
	"hash/crc32"
	"math/rand/v2"
	"time"

	"gpuportal/internal/job"
)

// sampleJob waits from submitted, and runs from start to end. One that never runs starts as it ends.
type sampleJob struct {
	*routine
	id                    int64
	submitted, start, end time.Time
	endState              job.EndState
}

func (j sampleJob) elapsed() time.Duration { return j.end.Sub(j.start) }

const (
	// A job is numbered by the hour of its slot and by its habit. The numbers wrap round, as a scheduler's do.
	numbersPerHour, firstNumber, numbers = 500, 1_000_000, 9_000_000
	// slotsAhead is how many slots before its own a job can be submitted.
	slotsAhead = 2

	skippedPercent, cancelledPercent = 12, 2
	// The crowd skips jobs only outside working hours.
	skippedByNight = 9
)

// phase shifts the slots of habits that fill them, so that their jobs do not all end together.
func (r *routine) phase() time.Duration {
	if r.rhythm == nowAndThen && !r.inCrowd() {
		return 0
	}
	const parts, stride = 101, 37
	return (r.every/parts*time.Duration(r.number*stride%parts) + r.stagger()).Truncate(time.Second)
}

// stagger is how long after its array's first task this one's slot begins.
func (r *routine) stagger() time.Duration {
	return (r.every / 2 / time.Duration(max(1, r.tasks))).Truncate(time.Second) * time.Duration(r.task)
}

func (r *routine) slotAt(t time.Time) int64 {
	return t.Add(-r.phase()).Unix() / int64(r.every/time.Second)
}

type dice struct{ *rand.Rand }

// part returns between least and most percent of a time, in whole seconds.
func (d dice) part(whole time.Duration, least, most int) time.Duration {
	return (whole / 10_000 * time.Duration(least*100+d.IntN((most-least)*100))).Truncate(time.Second)
}

// jobIn returns the job of one routine in one of its slots, if there is one. The tasks of an array throw the same dice.
func (w workload) jobIn(r *routine, slot int64) (sampleJob, bool) {
	seed := uint64(crc32.ChecksumIEEE([]byte(r.code + r.user + r.name)))
	if r.inCrowd() {
		seed += uint64(r.number) //nolint:gosec // It is a small count.
	}
	d := dice{rand.New(rand.NewPCG(seed, uint64(slot)))} //nolint:gosec // Samples must repeat.
	opens := time.Unix(slot*int64(r.every/time.Second), 0).Add(r.phase())
	firstOpens := opens.Add(-r.stagger())
	j := sampleJob{routine: r, id: firstNumber + (firstOpens.Unix()/3600*numbersPerHour+int64(r.number))%numbers}
	skipped := 0
	switch r.rhythm {
	case nowAndThen:
		j.fitInto(opens, d)
		skipped = skippedPercent
	case backToBack:
		// Most waits are short, and a few are long.
		j.submitted = firstOpens.Add(-d.part(d.part(r.every, 1, 100), 1, 100))
		j.start = opens.Add(d.part(r.every, 0, 1))
		j.endState, j.end = job.Completed, j.start.Add(d.part(r.every, 94, 99))
		if d.IntN(100) < r.failing {
			j.endState, j.end = job.Failed, j.start.Add(d.part(r.every, 1, 70))
		}
		if !inWorkingHours(w.site.Local(firstOpens)) {
			skipped = skippedByNight
		}
	case chained:
		j.submitted, j.start = opens.Add(-r.every), opens
		j.endState, j.end = job.Completed, opens.Add(r.every-d.part(r.every, 0, 1)-time.Second)
	case held, hopeless:
		j.submitted = opens
		j.start = opens.Add(r.every)
		j.end = opens.Add(r.every)
	}
	stopped := r.stoppedDaysAgo > 0 && j.end.After(w.founded.Add(-time.Duration(r.stoppedDaysAgo)*job.Day))
	return j, !stopped && d.IntN(100) >= skipped
}

// fitInto has the job submitted, started and ended within the slot.
func (j *sampleJob) fitInto(opens time.Time, d dice) {
	limit := j.estimate.Walltime.Value
	slack := j.every - limit
	j.submitted = opens.Add(d.part(slack, 0, 70))
	j.start = j.submitted.Add(d.part(min(slack/4, limit), 0, 100))
	switch roll := d.IntN(100); {
	case roll < j.failing:
		j.endState, j.end = job.Failed, j.start.Add(d.part(limit, 1, 70))
	case roll < j.failing+j.overrunning:
		j.endState, j.end = job.TimedOut, j.start.Add(limit)
	case roll < j.failing+j.overrunning+cancelledPercent:
		j.endState, j.end = job.Cancelled, j.start.Add(d.part(limit, 1, 40))
	default:
		j.endState, j.end = job.Completed, j.start.Add(d.part(limit, 55, 95))
	}
}

func inWorkingHours(local time.Time) bool {
	return local.Weekday() != time.Saturday && local.Weekday() != time.Sunday && local.Hour() >= 7 && local.Hour() < 21
}
